"""Whether a response's level depends on words that the audio does not settle."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from interp_scorer.data.items import Item
from interp_scorer.data.notes import Note, NoteCode, join_notes
from interp_scorer.data.rescoring import RescoringResult, TranscriptEdit
from interp_scorer.data.rubric import Rubric
from interp_scorer.data.scores import AlternativeReading
from interp_scorer.scoring.confidence import MIN_LARGE_ERROR
from interp_scorer.text.normalization import build_item_vocabulary, normalize_text

MAX_UNCERTAIN_PROBABILITY = 0.5  # above this, an applied edit is not questioned


class Ambiguity(NamedTuple):
    level_risk: float = 0  # the probability of a reading that has another level
    large_error_risk: float = 0  # of one that scores `MIN_LARGE_ERROR` higher or lower
    note: str = ""  # such as "'mother' may be 'murder'"; empty unless the level depends on it


def score_alternative_readings(
    item: Item, rescoring: RescoringResult | None, score_text: Callable[[str], float]
) -> tuple[AlternativeReading, ...]:
    """Score the best-case and the worst-case reading. `score_text` returns a text's raw score."""
    if rescoring is None:
        return ()
    readings = []
    for changes in _group_uncertain_edits(item, rescoring):
        edits = (edit for edit in rescoring.edits if edit.is_applied != (edit in changes))
        raw_score = score_text(rescoring.apply_edits(edits))
        readings.append(AlternativeReading(raw_score, tuple(changes)))
    return tuple(readings)


def assess_ambiguity(
    readings: Sequence[AlternativeReading], raw_score: float, rubric: Rubric
) -> Ambiguity:
    """Compare `raw_score` with the scores of `readings`. All are on the scale of `rubric`."""
    level_changes: list[TranscriptEdit] = []
    large_changes: list[TranscriptEdit] = []
    for reading in readings:
        if rubric.get_level(reading.raw_score) != rubric.get_level(raw_score):
            level_changes += reading.reversed_edits
        if abs(reading.raw_score - raw_score) >= MIN_LARGE_ERROR * rubric.span:
            large_changes += reading.reversed_edits
    note = join_notes(map(_describe_change, sorted(level_changes)))
    return Ambiguity(_compute_risk(level_changes), _compute_risk(large_changes), note)


def _group_uncertain_edits(
    item: Item, rescoring: RescoringResult
) -> Iterator[list[TranscriptEdit]]:
    """Yield the edits whose reversal gives the best case, then those that give the worst case."""
    has_token = build_item_vocabulary(item).has_token
    favorable_edits, unfavorable_edits = [], []
    for edit in rescoring.edits:
        if edit.is_applied and edit.probability > MAX_UNCERTAIN_PROBABILITY:
            continue
        unscored_text = edit.original if edit.is_applied else edit.replacement
        if all(map(has_token, normalize_text(unscored_text))):
            favorable_edits.append(edit)
        else:
            unfavorable_edits.append(edit)
    return filter(None, (favorable_edits, unfavorable_edits))


def _compute_risk(changes: Sequence[TranscriptEdit]) -> float:
    """Return the highest probability that any of `changes` was decided wrongly."""
    return max((abs(edit.is_applied - edit.probability) for edit in changes), default=0)


def _describe_change(edit: TranscriptEdit) -> Note:
    if edit.is_applied:
        return Note(NoteCode.MISHEARD, edit.replacement, edit.original)
    return Note(NoteCode.MISHEARD, edit.original, edit.replacement)
