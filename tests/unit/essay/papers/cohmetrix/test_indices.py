import numpy as np
import pytest

from interp_scorer.errors import InputError
from interp_scorer.essay.papers.cohmetrix.document import Document
from interp_scorer.essay.papers.cohmetrix.indices import compute_indices, load_norms
from interp_scorer.essay.papers.trees import ParsedEssay


def test_indices_match_hand_computed_values(wordnet, build_sentence):
    sentences = [
        build_sentence("We/PRP/1/nsubj built/VBD/-1/root cars/NNS/1/obj"),
        build_sentence(
            "Cars/NNS/2/nsubj:pass were/VBD/2/aux:pass built/VBN/-1/root by/IN/4/case us/PRP/2/obl"
        ),
    ]
    document = Document(ParsedEssay("We built cars.\nCars were built by us.", sentences), wordnet)
    glove = {"cars": np.array([3, 4], np.float32)}
    indices = compute_indices(document, glove, {"WRDCNCc": {"car": 5}})
    expected = {
        "DESPC": 2,
        "DESSL": 4,
        "DESSLd": 1,
        "CRFCWO1": 1,
        "LSASS1": 1,
        "LDTTRc": 2 / 4,
        "LDVOCD": 6,
        "SMCAUSv": 1000 * 2 / 8,
        "SMINTEp": 1000 * 1 / 8,
        "SYNLE": 1.5,
        "DRPVAL": 0,
        "WRDCNCc": 5,
        "WRDHYPn": 2,
    }
    assert {label: indices[label] for label in expected} == pytest.approx(expected)


def test_norms_are_read_under_published_headers_without_missing_ratings(tmp_path):
    path = tmp_path / "norms.csv"
    path.write_text("Word,Conc.M,AoA\nDog,4.5,3\ncat,4,NA\n")
    expected = {"WRDAOAc": {"dog": 3}, "WRDCNCc": {"dog": 4.5, "cat": 4}}
    assert load_norms(str(path)) == expected


def test_norms_without_rating_column_raise_input_error(tmp_path):
    path = tmp_path / "norms.csv"
    path.write_text("word,length\ndog,3\n")
    with pytest.raises(InputError, match="needs one of: aoa"):
        load_norms(str(path))
