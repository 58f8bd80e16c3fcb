"""The timing measures behind `fluency`, and a response's percentile in its cohort."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from interp_scorer.data.transcription import SpeechTiming
from interp_scorer.review.final_score import FinalScore

# Each maps a column to an attribute of `SpeechTiming`.
COUNT_COLUMNS = {
    "words": "word_count",
    "syllables": "syllable_count",
    "phonation_time": "phonation_seconds",
    "pause_time": "pause_seconds",
    "pauses": "pause_count",
}
RATE_COLUMNS = {
    "speech_rate": "speech_rate",
    "articulation_rate": "articulation_rate",
    "mean_word_duration": "mean_word_duration",
    "phonation_ratio": "phonation_ratio",
    "mean_pause": "mean_pause",
    "pauses_per_syllable": "pauses_per_syllable",
}
MIN_ITEM_COHORT_SIZE = 10  # with fewer timed responses to an item, the cohort is the whole run


class CohortComparison(NamedTuple):
    measure: str
    value: float
    tenth_percentile: float
    median: float
    ninetieth_percentile: float
    percentile_rank: float
    cohort_size: int


def build_timing_table(final_scores: Sequence[FinalScore]) -> pd.DataFrame:
    """Return a row for each final score, NaN if it was not timed. `cohort` numbers the items."""
    columns = COUNT_COLUMNS | RATE_COLUMNS
    timings: dict[int, SpeechTiming] = {
        index: timing
        for index, final_score in enumerate(final_scores)
        if (timing := final_score.current_score.timing)
    }
    rows = [[getattr(timing, name) for name in columns.values()] for timing in timings.values()]
    table = pd.DataFrame(rows, list(timings), list(columns), dtype=float)
    cohort_ids: dict[tuple[str, str], int] = {}
    keys = (final_score.record.key for final_score in final_scores)
    return table.reindex(range(len(final_scores))).assign(
        cohort=[cohort_ids.setdefault((key.form, key.item), len(cohort_ids)) for key in keys]
    )


def compare_with_cohort(timing_table: pd.DataFrame, row_index: int) -> list[CohortComparison]:
    """Compare each rate in one row with its cohort's. An untimed response has no comparisons."""
    row = timing_table.iloc[row_index]
    if row.isna().any():
        return []
    timed = timing_table[timing_table["words"].notna()]
    same_item = timed[timed["cohort"] == row["cohort"]]
    cohort = same_item if len(same_item) >= MIN_ITEM_COHORT_SIZE else timed
    comparisons = []
    for column in RATE_COLUMNS:
        values, value = cohort[column], row[column]
        rank = 100 * ((values < value).mean() + (values == value).mean() / 2)
        low, median, high = values.quantile([0.1, 0.5, 0.9])
        comparisons.append(CohortComparison(column, value, low, median, high, rank, len(cohort)))
    return comparisons
