import pandas as pd
import pytest

from benchmarks.robustness.exam_day.equipment import (
    AUDIO_FORMATS,
    compare_runs,
    count_score_changes,
    write_encoded_audio,
)
from interp_scorer.io.audio import SAMPLE_RATE, read_audio


@pytest.mark.parametrize("file_name", AUDIO_FORMATS)
def test_each_audio_format_can_be_written_and_decoded(file_name, read_samples, tmp_path):
    samples = read_samples("001_Q1")[:SAMPLE_RATE]
    write_encoded_audio(samples, AUDIO_FORMATS[file_name], tmp_path / file_name)
    assert len(read_audio(tmp_path / file_name).samples) == pytest.approx(SAMPLE_RATE, rel=0.15)


def test_changes_beyond_tolerance_are_counted_by_review_status():
    rows = [("original", index, 2, "scored") for index in range(3)]
    rows += [("mp3", 0, 1.75, "scored"), ("mp3", 1, 1.5, "scored"), ("mp3", 2, 1, "review")]
    scores = pd.DataFrame(rows, columns=["variant", "answer_index", "score", "status"])
    assert count_score_changes(scores).to_dict("index") == {
        "mp3": {"answers": 3, "changed": 2, "queued": 1, "changed_not_queued": 1},
        "original": {"answers": 3, "changed": 0, "queued": 0, "changed_not_queued": 0},
    }


def test_runs_are_compared_on_common_candidates():
    columns = ["candidate", "transcript", "level", "raw_score"]
    first = pd.DataFrame([(name, "tea", "A", 2.0) for name in "1234"], columns=columns)
    second_rows = [("1", "tea", "A", 2.0), ("2", "tee", "A", 2.0), ("3", "tea", "B", 1.5)]
    assert compare_runs(first, pd.DataFrame(second_rows, columns=columns)) == {
        "recording_count": 3,
        "changed_count": 2,
        "max_raw_score_difference": 0.5,
    }
