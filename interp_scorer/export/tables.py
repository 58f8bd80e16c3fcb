"""The tables for examiners: `queue.csv`, `reviews.csv` and `examiner_marks.csv`."""

import pandas as pd

from interp_scorer.data.flags import Flag, Status
from interp_scorer.data.ratings import FileDismissal, HumanRating, TranscriptCorrection
from interp_scorer.io.marked_table import RATER_COLUMNS
from interp_scorer.messages import translate_message
from interp_scorer.review.queue import QUEUE_COLUMNS, format_scale_cell, sort_by_priority
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.cut_log import CutMove
from interp_scorer.storage.review_log import ReviewLog

REVIEW_LOG_COLUMNS = """
    time candidate form item examiner machine_score mark transcript reason blind sample role
    reason_printed file start end
""".split()
EXAMINER_MARK_COLUMNS = """
    candidate form item file start end channel transcript mark blind sample examiner
""".split()
DISMISSAL_ROLES = {False: "not_an_answer", True: "not_an_answer_withdrawn"}  # by `is_withdrawn`
_BOOLEAN_LABELS = {True: "yes", False: "no", None: ""}


def build_queue_table(snapshot: RunSnapshot) -> pd.DataFrame:
    """Return each response that keeps a total provisional, with empty cells for an examiner.

    `score` is the machine's, so that a second or third examiner does not see a colleague's mark.
    If two examiners are required, `note` does not quote an outdated one either.
    """
    table = sort_by_priority(snapshot.final_scores, snapshot.scores)
    table = table[(table["status"] != Status.SCORED) & (table["candidate"] != "")]
    records = (snapshot.final_scores[index].record for index in table.index)
    record_columns = pd.DataFrame(
        [(record.start, record.end, record.channel, record.version) for record in records],
        columns=["start", "end", "channel", "version"],
    )
    machine_scores = table["raw_score"].map(snapshot.rubric.round_score, na_action="ignore")
    table = table.assign(score=machine_scores.astype(float))
    if (snapshot.options.examiners or 1) > 1:
        notes = (snapshot.final_scores[i].describe_notes(include_marks=False) for i in table.index)
        table = table.assign(note=[translate_message(note, snapshot.language) for note in notes])
    table = table.reset_index(drop=True).join(record_columns)
    table = table.assign(scale=format_scale_cell(snapshot.rubric))
    return table.assign(mark="", examiner="", reason="").astype({"channel": "Int64"})[QUEUE_COLUMNS]


def build_review_log_table(review_log: ReviewLog) -> pd.DataFrame:
    """Return every rating, corrected transcript, moved cut and dismissed file, oldest first."""
    rows = [
        *(
            _describe_change(correction) | {"transcript": correction.transcript}
            for correction in review_log.get_corrections()
        ),
        *map(_describe_rating, review_log.get_ratings()),
        *map(_describe_cut_move, review_log.get_cut_moves()),
        *map(_describe_dismissal, review_log.get_dismissals()),
    ]
    numeric_columns = ("machine_score", "mark", "start", "end")
    empty_row = dict.fromkeys(REVIEW_LOG_COLUMNS, "") | dict.fromkeys(numeric_columns)
    table = pd.DataFrame([empty_row | row for row in rows], columns=REVIEW_LOG_COLUMNS)
    table = table.astype(dict.fromkeys(numeric_columns, float))
    return table.sort_values("time", kind="stable", ignore_index=True)


def build_examiner_mark_table(snapshot: RunSnapshot) -> pd.DataFrame:
    """Return the current ratings on the run's scale, as a marked table for `train` or `evaluate`.

    If any response has several ratings that count, `mark_1` and so on list them. A response without
    a machine score is omitted, since neither can use it. One of an examiner-only item is kept for
    `settle`, and the column `examiner_only` makes those two skip it.
    """
    rows, rater_marks, examiner_only_cells = [], [], []
    for final_score in snapshot.final_scores:
        record, score = final_score.record, final_score.current_score
        ratings, is_examiner_only = final_score.panel.counted, Flag.EXAMINER_ONLY in score.flags
        if not ratings or (score.raw_score is None and not is_examiner_only):
            continue
        examiner_only_cells.append("yes" if is_examiner_only else "")
        path = str(snapshot.get_audio_path(record)) if record.file else ""
        blind_values = {rating.blind for rating in ratings}
        is_blind = False if False in blind_values else None if None in blind_values else True
        rows.append(
            (*record.key, path, record.start, record.end, record.channel, score.transcript,
             final_score.get_mark(snapshot.rubric), _BOOLEAN_LABELS[is_blind], ratings[0].sample,
             final_score.examiners)
        )  # fmt: skip
        marks = (final_score.convert_mark(rating, snapshot.rubric) for rating in ratings)
        rater_marks.append(dict(zip(RATER_COLUMNS, marks, strict=False)))
    table = pd.DataFrame(rows, columns=EXAMINER_MARK_COLUMNS).astype({"channel": "Int64"})
    if any(examiner_only_cells):
        table = table.assign(examiner_only=examiner_only_cells)
    rater_table = pd.DataFrame(rater_marks)
    return table.join(rater_table) if len(rater_table.columns) > 1 else table


def _describe_change(change: HumanRating | TranscriptCorrection) -> dict[str, object]:
    cells = {
        "time": change.time,
        "examiner": change.examiner,
        "machine_score": change.machine_score,
    }
    return change.key._asdict() | cells


def _describe_rating(rating: HumanRating) -> dict[str, object]:
    return _describe_change(rating) | {
        "mark": rating.mark,
        "reason": rating.reason,
        "blind": _BOOLEAN_LABELS[rating.blind],
        "sample": rating.sample,
        "role": str(rating.role),
        "reason_printed": _BOOLEAN_LABELS[rating.is_reason_printed if rating.reason else None],
    }


def _describe_cut_move(move: CutMove) -> dict[str, object]:
    start, end = move.span
    cells = {"time": move.time, "examiner": move.examiner, "start": start, "end": end}
    return move.key._asdict() | cells | {"role": "cut_moved"}


def _describe_dismissal(dismissal: FileDismissal) -> dict[str, object]:
    return {
        "time": dismissal.time,
        "examiner": dismissal.examiner,
        "reason": dismissal.reason,
        "role": DISMISSAL_ROLES[dismissal.is_withdrawn],
        "file": dismissal.file,
    }
