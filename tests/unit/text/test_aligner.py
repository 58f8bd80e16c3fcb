import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import integers

from interp_scorer.data.items import Item
from interp_scorer.data.meaning import MarkEstimates, UnitVerdict
from interp_scorer.text.aligner import LABEL_CHANGE_PENALTY, MeaningAligner, decode_labels
from interp_scorer.text.normalization import normalize_response
from tests.fake_cross_encoder import create_fake_aligner

ITEM = Item("1", "", ("Farmers picked green tea. Ships carried fine silk. Trains ran very late.",))


def align_text(text, item=ITEM, aligner=None):
    return (aligner or create_fake_aligner()).align_response(item, normalize_response(text, item))


def test_units_are_found_in_any_order_with_omissions_and_additions():
    alignment = align_text("Trains ran very late, we won a prize, farmers picked green tea")

    assert [(unit.verdict, unit.response_text) for unit in alignment.units] == [
        (UnitVerdict.RENDERED, "farmers picked green tea"),
        (UnitVerdict.OMITTED, ""),
        (UnitVerdict.RENDERED, "trains ran very late"),
    ]
    [addition] = alignment.additions
    assert (addition.response_text, addition.token_indices) == ("we won a prize", [4, 5, 6, 7])
    assert sum(unit.weight for unit in alignment.units) == pytest.approx(1, abs=1e-3)


def test_unit_spread_over_response_is_quoted_with_gap():
    [first, *_] = align_text("Farmers picked, ships carried fine silk, green tea").units
    assert first.response_text == "farmers picked ... green tea"


def test_reference_itself_is_perfect_without_running_model():
    alignment = align_text(ITEM.references[0].upper(), aligner=MeaningAligner(None, None))
    assert {unit.get_probability(UnitVerdict.RENDERED) for unit in alignment.units} == {1}
    assert (alignment.additions, alignment.estimates) == ([], MarkEstimates())


def test_words_of_other_windows_are_not_additions():
    words = ["".join(letters) + "k" for letters in itertools.product("bcdfg", repeat=4)][:400]
    sentences = [" ".join(batch) + "." for batch in itertools.batched(words, 10, strict=True)]
    alignment = align_text(" ".join(reversed(sentences)), Item("1", "", (" ".join(sentences),)))
    assert alignment.is_passage and not alignment.additions
    assert [unit.response_text + "." for unit in alignment.units] == sentences


@given(arrays(float, (5, 3), elements=integers(-8, 0)))
def test_decoded_labels_maximize_penalized_total(log_probs):
    def compute_total(labels):
        change_count = np.count_nonzero(np.diff(labels))
        return log_probs[range(5), labels].sum() - LABEL_CHANGE_PENALTY * change_count

    best_total = max(map(compute_total, itertools.product(range(3), repeat=5)))
    assert compute_total(decode_labels(log_probs)) == best_total
