"""The scored and first-pass transcripts of a response, prepared for display."""

from typing import NamedTuple

from interp_scorer.data.rescoring import RescoringResult, TranscriptEdit
from interp_scorer.data.scores import MachineScore


class TextSpan(NamedTuple):
    text: str
    edit: TranscriptEdit | None = None  # None for the text between edits


def split_transcript(score: MachineScore) -> list[TextSpan]:
    """Split `score.transcript` at its edits, applied or not.

    It is one span if Mandarin interrupts the English, since edit offsets exclude the Mandarin.
    """
    if not score.rescoring or score.rescoring.text not in score.transcript:
        return [TextSpan(score.transcript)]
    prefix, _, suffix = score.transcript.partition(score.rescoring.text)
    english_spans = [
        TextSpan(edit.replacement if edit and edit.is_applied else text, edit)
        for text, edit in split_first_pass(score.rescoring)
    ]
    return [TextSpan(prefix), *english_spans, TextSpan(suffix)]


def split_first_pass(rescoring: RescoringResult) -> list[TextSpan]:
    """Split `rescoring.first_pass_text` at its edits, applied or not."""
    text, spans, offset = rescoring.first_pass_text, [], 0
    for edit in rescoring.edits:
        spans += [TextSpan(text[offset : edit.start]), TextSpan(edit.original, edit)]
        offset = edit.end
    return [*spans, TextSpan(text[offset:])]


def revert_edits(score: MachineScore) -> str:
    """Return `score.transcript` as it was recognized without the item.

    Mandarin before and after the English is kept. If it interrupts the English, and an edit was
    applied, only the English is returned.
    """
    rescoring = score.rescoring
    if not rescoring or rescoring.text == rescoring.first_pass_text:
        return score.transcript
    if rescoring.text not in score.transcript:
        return rescoring.first_pass_text
    return score.transcript.replace(rescoring.text, rescoring.first_pass_text, 1)
