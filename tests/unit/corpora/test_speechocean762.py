import json

import numpy as np
import pytest
import soundfile

from corpora import speechocean762
from interp_scorer.data.rubric import Rubric
from interp_scorer.training.examples import read_examples
from tests.corpus_fixtures import write_speechocean_corpus
from tests.helpers import run_command

CLIP_IDS = {"train": "000010011", "test": "000020012"}


def write_scores(path, rating):
    path.write_text(json.dumps({clip_id: {"fluency": rating} for clip_id in CLIP_IDS.values()}))


@pytest.fixture
def published_directory(tmp_path):
    """One clip per split in the published layout, with one rating in scores.json."""
    for split, clip_id in CLIP_IDS.items():
        soundfile.write(tmp_path / f"{clip_id}.WAV", np.zeros(8000), 16000)
        (tmp_path / split).mkdir()
        lines = {
            "utt2spk": f"{clip_id} 0001",
            "wav.scp": f"{clip_id}\t{clip_id}.WAV",
            "text": f"{clip_id}\tSHE LIKES TEA",
            "spk2age": "0001\t21",
            "spk2gender": "0001\tf",
        }
        for name, line in lines.items():
            (tmp_path / split / name).write_text(line + "\n")
    (tmp_path / "resource").mkdir()
    write_scores(tmp_path / "resource" / "scores.json", 9)
    return tmp_path


def test_reads_published_layout(published_directory):
    [clip] = speechocean762.read_clips(published_directory, "train").itertuples()
    assert (clip.utt, clip.adult, clip.seconds, clip.fluency_mean) == ("000010011", True, 0.5, 9)


def test_detailed_scores_override_summary_and_are_exported_per_rater(published_directory):
    write_scores(published_directory / "resource" / "scores-detail.json", [10, 9, 8, 8, 5])
    [clip] = speechocean762.read_clips(published_directory, "train").itertuples()
    assert (clip.utt, clip.adult, clip.seconds, clip.fluency_mean) == ("000010011", True, 0.5, 8)

    output_directory = published_directory / "out"
    assert run_command(speechocean762.main, published_directory, output_directory).exit_code == 0
    [(response, label)] = read_examples(output_directory / "test.csv", None, Rubric.parse("10"))
    assert (label.ratings, response.item.references) == ((10, 9, 8, 8, 5), ("SHE LIKES TEA",))
    assert response.recording.path.is_file()


def test_reads_one_split_of_manifest(tmp_path):
    clips = speechocean762.read_clips(write_speechocean_corpus(tmp_path), "test")
    assert list(clips["utt"]) == ["e", "f"]
    assert all(path.is_file() for path in clips["path"])
