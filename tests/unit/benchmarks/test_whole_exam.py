from pathlib import Path

import numpy as np

from benchmarks.accuracy.whole_exam.recordings import ExamRecording, TrueAnswer
from benchmarks.accuracy.whole_exam.spans import compare_cuts, summarize_cuts
from interp_scorer.data.cuts import Cut, CutDoubt
from interp_scorer.data.items import Item


def create_answer(start, variant="plain"):
    speech_times = np.arange(start, start + 4 * (variant != "skipped"), 0.01)
    return TrueAnswer(Item(str(start), "原文", ("text",)), variant, start, start + 4, speech_times)


def test_only_faults_without_a_doubt_count_as_unflagged():
    answers = [create_answer(0), create_answer(10), create_answer(20, "skipped"), create_answer(30)]
    cuts = [
        Cut(0, 12),
        Cut(12, 14, CutDoubt.BOUNDARY),
        Cut(21, 23, CutDoubt.NOT_FOUND),
        Cut(30, 34),
    ]
    summary = summarize_cuts(compare_cuts(ExamRecording(Path("exam.flac"), {}, answers), cuts))
    assert summary == {
        "count": 4,
        "correct": 0.5,
        "queued": 0.5,
        "queued_if_answered": 1 / 3,
        "false_skips": 0,
        "misattributed_unflagged": 1,
        "incomplete_unflagged": 0,
        "too_wide_unflagged": 1,
    }
