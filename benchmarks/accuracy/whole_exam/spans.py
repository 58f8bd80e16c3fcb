"""Compare cuts with the true spans of the answers. No answer is scored."""

from collections.abc import Sequence

import pandas as pd

from benchmarks.accuracy.whole_exam.recordings import ExamRecording, TrueAnswer
from interp_scorer.data.cuts import NO_ANSWER_DOUBTS, Cut, CutDoubt
from interp_scorer.data.transcription import FRAMES_PER_SECOND

MAX_LOST_SECONDS = 0.25  # of an answer's speech: about one syllable
MAX_FOREIGN_SECONDS = 0.25  # of other answers' speech
MAX_EXCESS_SECONDS = 2.0  # beyond the clip on either side, which may hold a prompt or instruction


def compare_cuts(recording: ExamRecording, cuts: Sequence[Cut]) -> pd.DataFrame:
    """Return a row for each item, with the recording's format."""
    rows = []
    for answer, cut in zip(recording.answers, cuts, strict=True):
        own_seconds = _measure_speech_seconds(answer, cut)
        all_seconds = sum(_measure_speech_seconds(other, cut) for other in recording.answers)
        lost_seconds = len(answer.speech_times) / FRAMES_PER_SECOND - own_seconds
        excess_seconds = max(answer.start - cut.start, cut.end - answer.end)
        is_skipped = answer.variant == "skipped"
        rows.append(
            {
                "item": answer.item.id,
                "variant": answer.variant,
                "is_queued": cut.doubt not in (None, CutDoubt.SKIPPED),
                "is_false_skip": cut.doubt == CutDoubt.SKIPPED and not is_skipped,
                "is_incomplete": lost_seconds > MAX_LOST_SECONDS,
                "is_misattributed": all_seconds - own_seconds > MAX_FOREIGN_SECONDS,
                "is_too_wide": cut.doubt not in NO_ANSWER_DOUBTS
                and (is_skipped or excess_seconds > MAX_EXCESS_SECONDS),
            }
        )
    return pd.DataFrame(rows).assign(**recording.exam_format)


def summarize_cuts(rows: pd.DataFrame) -> dict[str, float]:
    """Summarize rows of `compare_cuts`."""
    faults = rows[["is_incomplete", "is_misattributed", "is_too_wide"]]
    unflagged = faults[~(rows["is_queued"] | rows["is_false_skip"])].sum()
    return {
        "count": len(rows),
        "correct": 1 - faults.any(axis=1).mean(),
        "queued": rows["is_queued"].mean(),
        "queued_if_answered": rows.loc[rows["variant"] != "skipped", "is_queued"].mean(),
        "false_skips": rows["is_false_skip"].sum(),  # queued, but as silence
        "misattributed_unflagged": unflagged["is_misattributed"],
        "incomplete_unflagged": unflagged["is_incomplete"],
        "too_wide_unflagged": unflagged["is_too_wide"],
    }


def _measure_speech_seconds(answer: TrueAnswer, cut: Cut) -> float:
    is_inside = (cut.start <= answer.speech_times) & (answer.speech_times < cut.end)
    return float(is_inside.sum()) / FRAMES_PER_SECOND
