"""Alternatives to a transcript that was not rescored, found from spelling alone."""

from interp_scorer.data.items import Item
from interp_scorer.data.rescoring import RescoringResult, TranscriptEdit, select_disjoint_edits
from interp_scorer.data.transcription import Transcription
from interp_scorer.text.edit_candidates import (
    EditCandidate,
    propose_confusions,
    propose_edits,
    split_words,
)
from interp_scorer.text.normalization import join_tokens, normalize_text

# For edits that were never tested against the audio. They can only queue a response.
MIN_UNTESTED_SIMILARITY = 0.5
UNTESTED_PROBABILITY = 0.15
_DISQUALIFYING_FEATURES = (
    "removes_item_word",
    "repeats_word",
    "only_inserts",
    "replaces_function_words",
)


def find_alternatives(item: Item, transcription: Transcription) -> RescoringResult | None:
    """Return the rescoring result or, if there was no rescoring, sound-alikes of the item's words.

    Transcriptions of run format 2, and those of a recognizer that ignores the item, have none.
    """
    if transcription.is_rescored or transcription.rescoring:
        return transcription.rescoring
    text = transcription.english_text
    words = split_words(text)
    references = _normalize_with_spaces(" . ".join(item.references))
    candidates = [candidate for candidate in propose_edits(words, item) if _sounds_alike(candidate)]
    candidates += [
        candidate
        for candidate in propose_confusions(words)
        if _normalize_with_spaces(candidate.replacement) in references
    ]
    edits = [
        TranscriptEdit(start, end, text[start:end], replacement, UNTESTED_PROBABILITY, False)
        for start, end, replacement, *_ in candidates
    ]
    return RescoringResult(text, tuple(sorted(select_disjoint_edits(edits))))


def _normalize_with_spaces(text: str) -> str:
    return f" {join_tokens(normalize_text(text))} "


def _sounds_alike(candidate: EditCandidate) -> bool:
    """Return whether the edit adds a missing word, for a similar one that the item lacks."""
    features = candidate.features
    similarity = min(features["letter_similarity"], features["consonant_similarity"])
    return bool(
        similarity >= MIN_UNTESTED_SIMILARITY
        and candidate.gained_stems
        and features["anchor_count"]
        and not candidate.is_contrastive
        and not any(features[name] for name in _DISQUALIFYING_FEATURES)
    )
