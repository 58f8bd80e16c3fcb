"""The transcripts that an examiner sees.

A transcript that the item has changed shows which words the machine credited, so blind marking
gets the first pass instead, with no sign of whether the two differ.
"""

from dataclasses import dataclass

from interp_scorer.data.scores import MachineScore
from interp_scorer.export.transcripts import (
    TextSpan,
    revert_edits,
    split_first_pass,
    split_transcript,
)
from interp_scorer.review.details import ResponseDetails


@dataclass(frozen=True)
class TranscriptView:
    """The transcript of a machine score, before any examiner's correction."""

    spans: list[TextSpan]
    first_pass_spans: list[TextSpan]  # empty if there is no edit to show


def build_transcript_view(score: MachineScore, is_blind: bool) -> TranscriptView:
    if is_blind or not score.rescoring:
        return TranscriptView([TextSpan(get_visible_transcript(score, is_blind))], [])
    return TranscriptView(split_transcript(score), split_first_pass(score.rescoring))


def get_visible_transcript(score: MachineScore, is_blind: bool) -> str:
    return revert_edits(score) if is_blind else score.transcript


def get_editable_transcript(details: ResponseDetails, is_blind: bool) -> str:
    """Return the initial text of the correction form."""
    rescoring = details.final_score.current_score.rescoring
    return rescoring.first_pass_text if is_blind and rescoring else details.editable_transcript
