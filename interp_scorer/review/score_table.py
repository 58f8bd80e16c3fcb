"""The table with a row for each final score. It is exported as `scores.csv`."""

from collections.abc import Sequence

import pandas as pd

from interp_scorer.catalogs import DEFAULT_LANGUAGE
from interp_scorer.data.rubric import Rubric
from interp_scorer.data.scores import INDICATOR_NAMES
from interp_scorer.messages import translate_message
from interp_scorer.review.final_score import FinalScore

RAW_SCORE_COLUMNS = ("raw_score", *INDICATOR_NAMES)


def build_score_table(
    final_scores: Sequence[FinalScore], rubric: Rubric, language: str = DEFAULT_LANGUAGE
) -> pd.DataFrame:
    """Return the table, with its notes in `language`.

    An indicator that is not in `INDICATOR_NAMES` gets a column at the end.
    """
    table = pd.DataFrame([_build_row(score, rubric, language) for score in final_scores])
    numeric_columns = ("score", *RAW_SCORE_COLUMNS, "doubt", "machine_score")
    return table.astype(dict.fromkeys(numeric_columns, float))


def _build_row(final_score: FinalScore, rubric: Rubric, language: str) -> dict[str, object]:
    record, score = final_score.record, final_score.current_score
    row: dict[str, object] = {
        "candidate": record.key.candidate,
        "item": record.key.item,
        "file": record.file,
        "status": str(final_score.status),
        "score": final_score.get_score(rubric),
        "level": final_score.get_level(rubric),
        "raw_score": score.raw_score,
        **dict.fromkeys(INDICATOR_NAMES),
        "flags": ";".join(sorted(final_score.flags)),
        "transcript": score.transcript,
        "form": record.key.form,
        "note": translate_message(final_score.describe_notes(), language),
        "doubt": final_score.machine_score.error_probability,
        "machine_score": final_score.round_machine_score(rubric),
        "examiner": final_score.examiners,
    }
    return row | dict(score.indicators)
