"""Labelled edit candidates: what rescoring proposes for recordings whose words are known."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rapidfuzz.distance import Levenshtein

from corpora.speechocean762 import MAX_UNINTELLIGIBLE_RATING, MIN_INTELLIGIBLE_RATING
from interp_scorer.asr.acceptor import Acceptor, compute_edit_features
from interp_scorer.asr.decoder import EncoderOutput
from interp_scorer.asr.forced_decoding import AcousticEvidence
from interp_scorer.asr.recognizer import WhisperRecognizer
from interp_scorer.asr.rescoring import Rescorer, ScoredCandidate
from interp_scorer.asr.whisper import Whisper
from interp_scorer.data.rescoring import RescoringResult
from interp_scorer.io.audio import read_audio
from interp_scorer.text.edit_candidates import EditCandidate
from interp_scorer.text.edit_types import get_content_stems
from interp_scorer.text.lexicon import stem_base_form
from interp_scorer.text.normalization import split_verbatim_words
from recipes.spoken_answers import SpokenAnswer

MIN_LOG_RATIO = -11.0


class ThresholdAcceptor(Acceptor):
    """Finds every candidate above `MIN_LOG_RATIO` plausible, so that no fitted model is needed."""

    def predict_probability(self, candidate: EditCandidate, evidence: AcousticEvidence) -> float:
        return float(evidence.log_ratio >= MIN_LOG_RATIO and not candidate.is_contrastive)


@dataclass(frozen=True)
class RecordingRescorer(Rescorer):
    calls: list[tuple[RescoringResult, list[ScoredCandidate]]] = field(default_factory=list)

    def score_candidates(
        self,
        candidates: Sequence[EditCandidate],
        current: RescoringResult,
        encoder_output: EncoderOutput,
    ) -> list[ScoredCandidate]:
        scored = super().score_candidates(candidates, current, encoder_output)
        self.calls.append((current, scored))
        return scored


def collect_examples(answer: SpokenAnswer, whisper: Whisper) -> list[dict[str, Any]]:
    """Return a row for each candidate, with its `features` and whether it `was_spoken`."""
    rescorer = RecordingRescorer(whisper, False, ThresholdAcceptor({}))
    WhisperRecognizer(whisper, rescorer).transcribe_audio(read_audio(answer.path), "", answer.item)
    return [row for call in rescorer.calls for row in _label_candidates(answer, *call)]


def _label_candidates(
    answer: SpokenAnswer, first_pass: RescoringResult, scored: Sequence[ScoredCandidate]
) -> Iterator[dict[str, Any]]:
    """A candidate that is only partly right, or whose word has a middle rating, is left out."""
    spoken_stems = _stem_words(answer.text)
    initial_distance = Levenshtein.distance(_stem_words(first_pass.text), spoken_stems)
    missing_stems = get_content_stems(answer.text) - get_content_stems(first_pass.text)
    for candidate, edit, evidence in scored:
        distance = Levenshtein.distance(_stem_words(first_pass.apply_edits([edit])), spoken_stems)
        is_correct = distance < initial_distance and set(_stem_words(edit.replacement)) <= {
            *spoken_stems
        }
        adds_missing_word = candidate.gained_stems and candidate.gained_stems <= missing_stems
        rating = _get_lowest_rating(answer, candidate)
        has_middle_rating = MAX_UNINTELLIGIBLE_RATING < rating < MIN_INTELLIGIBLE_RATING
        if has_middle_rating if is_correct else adds_missing_word:
            continue
        yield {
            "clip_id": answer.clip_id,
            "item_type": answer.item_type or "practice",
            "edit": f"{edit.start}:{edit.end}:{edit.replacement.lower()}",
            "gained_stems": " ".join(sorted(candidate.gained_stems)),
            "log_ratio": evidence.log_ratio,
            "features": compute_edit_features(candidate, evidence),
            "was_spoken": is_correct and rating >= MIN_INTELLIGIBLE_RATING,
        }


def _stem_words(text: str) -> list[str]:
    return list(map(stem_base_form, split_verbatim_words(text)))


def _get_lowest_rating(answer: SpokenAnswer, candidate: EditCandidate) -> float:
    ratings = [
        rating
        for word, rating in zip(answer.text.split(), answer.word_ratings, strict=False)
        if set(_stem_words(word))
        & (candidate.gained_stems or {*_stem_words(candidate.replacement)})
    ]
    return min(ratings, default=MIN_INTELLIGIBLE_RATING)
