"""Score whole-exam recordings with and without their true times, and compare marks and CPU time."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.accuracy.whole_exam.recordings import ExamRecording
from corpora.tables import write_corpus
from interp_scorer.data.flags import Flag

MAX_MARK_DIFFERENCE = 0.25
# Shows how much marks vary between two correct cuts. As with a found cut, the frames are shifted.
CONTROL_PADDING_SECONDS = 0.105


def measure_marks(recordings: Sequence[ExamRecording], directory: Path) -> dict[str, Any]:
    responses = pd.DataFrame(
        {
            "candidate": recording.path.stem,
            "form": recording.path.stem,
            "item": answer.item.id,
            "file": recording.path.resolve(),
            "start": round(answer.start, 3),
            "end": round(answer.end, 3),
        }
        for recording in recordings
        for answer in recording.answers
    )
    items = [replace(a.item, form=r.path.stem) for r in recordings for a in r.answers]
    tables = {
        "given": responses,
        "found": responses.drop(columns=["start", "end"]),
        "padded": responses.assign(
            start=responses["start"] - CONTROL_PADDING_SECONDS,
            end=responses["end"] + CONTROL_PADDING_SECONDS,
        ).round(3),
    }
    write_corpus(items, tables, directory)
    reference, reference_seconds = _score_table(directory, "given")
    predicted, predicted_seconds = _score_table(directory, "found")
    padded, _ = _score_table(directory, "padded")

    is_answered = pd.Series(
        {a.item.id: a.variant != "skipped" for recording in recordings for a in recording.answers}
    )
    is_close = (predicted["score"] - reference["score"]).abs() <= MAX_MARK_DIFFERENCE
    is_queued = predicted["flags"].map(lambda flags: Flag.UNCERTAIN_CUT in flags)
    other_flags = predicted["flags"].map(lambda flags: flags - {Flag.UNCERTAIN_CUT})
    return {
        "count": len(predicted),
        "answered_count": is_answered.sum(),
        "close_marks": is_close.mean(),
        "close_marks_if_answered": is_close[is_answered].mean(),
        "close_marks_if_padded": (
            (padded["score"] - reference["score"]).abs() <= MAX_MARK_DIFFERENCE
        ).mean(),
        "same_marks": (predicted["score"] == reference["score"]).mean(),
        "mean_difference": (predicted["score"] - reference["score"]).mean(),
        "distant_marks_unqueued": (~is_close & (predicted["status"] != "review")).sum(),
        "same_other_flags": (other_flags == reference["flags"]).mean(),
        "queued_for_cut": is_queued.mean(),
        "queued_for_cut_if_answered": is_queued[is_answered].mean(),
        "queued": {
            "given": (reference["status"] == "review").mean(),
            "found": (predicted["status"] == "review").mean(),
        },
        "cpu_seconds": {"given": reference_seconds, "found": predicted_seconds},
        "added_time": predicted_seconds / reference_seconds - 1,
    }


def _score_table(directory: Path, name: str) -> tuple[pd.DataFrame, float]:
    """Score `<name>.csv` in a new process. Return the scores by item, and its CPU seconds."""
    run_directory = directory / name
    shutil.rmtree(run_directory, ignore_errors=True)
    arguments = ["score", f"{directory / name}.csv", "--out", str(run_directory)]
    before = os.times()
    subprocess.run([sys.executable, "-m", "interp_scorer", *arguments], check=True)
    after = os.times()
    seconds = after.children_user + after.children_system
    seconds -= before.children_user + before.children_system
    scores = pd.read_csv(run_directory / "scores.csv", index_col="item").sort_index()
    flags = scores["flags"].fillna("").str.findall(r"\w+").map(set)
    return scores.assign(flags=flags), seconds
