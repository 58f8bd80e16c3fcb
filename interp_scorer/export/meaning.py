"""The rows in which the pages, `inspect` and the tidy tables show a `MeaningAlignment`."""

from typing import NamedTuple

from interp_scorer.data.meaning import MeaningAlignment, UnitVerdict

ADDED = "added"  # the verdict of an addition
MIN_ADDITION_PROBABILITY = 0.5


class MeaningRow(NamedTuple):
    """A meaning unit or an addition."""

    reference_text: str  # empty for an addition
    verdict: str  # a `UnitVerdict` value, or `ADDED`
    response_text: str  # empty for an omitted unit
    probability: float  # of `verdict`
    weight: float | None  # None for an addition


def list_meaning_rows(alignment: MeaningAlignment | None) -> list[MeaningRow]:
    """Return a row for each unit, then for each addition of `MIN_ADDITION_PROBABILITY` or more."""
    if alignment is None:
        return []
    rows = []
    for unit in alignment.units:
        verdict = unit.verdict
        text = "" if verdict == UnitVerdict.OMITTED else unit.response_text
        probability = unit.get_probability(verdict)
        rows.append(MeaningRow(unit.reference_text, str(verdict), text, probability, unit.weight))
    return rows + [
        MeaningRow("", ADDED, addition.response_text, addition.probability, None)
        for addition in alignment.additions
        if addition.probability >= MIN_ADDITION_PROBABILITY
    ]
