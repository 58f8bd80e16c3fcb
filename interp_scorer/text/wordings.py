"""Mine good translations of an item for wordings of its key points that the sheet does not list."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from interp_scorer.data.arrays import normalize_vectors
from interp_scorer.data.items import Item
from interp_scorer.text.alignment import EncodedText, encode_text
from interp_scorer.text.contrasts import are_contrasting
from interp_scorer.text.encoded_item import EncodedItem, EncodedKeyPoint, encode_item
from interp_scorer.text.encoder import TextEncoder
from interp_scorer.text.entailment import NliModel
from interp_scorer.text.lexicon import is_content_word, stem_word
from interp_scorer.text.normalization import join_tokens
from interp_scorer.text.numbers import Token, collect_values

MAX_EXTRA_TOKENS = 2  # by which a suggestion may be longer than the longest listed wording
MAX_RERANKED_SPANS = 6  # per translation; these are encoded again without their context
MIN_SIMILARITY = 0.5
MIN_ENTAILMENT_PROBABILITY = 0.6
MAX_NLI_CHECKS = 8  # per key point
NLI_CONTEXT_TOKENS = 12  # on each side of a phrase

_VERB_PARTICLES = frozenset("up down off out over on in back".split())


@dataclass(frozen=True)
class WordingSuggestion:
    key_point_index: int  # into the key points of `ensure_key_points(item)`
    wording: str
    occurrence_count: int  # the number of translations that use it
    similarity: float
    example_index: int  # of the first translation that uses it


@dataclass(frozen=True)
class _PhraseMatch:
    span: slice  # of the translation's tokens
    similarity: float


def find_wordings(
    item: Item, translations: Sequence[Sequence[Token]], encoder: TextEncoder, nli_model: NliModel
) -> Iterator[WordingSuggestion]:
    """Yield the unlisted wordings in `translations`, by key point and then by falling frequency."""
    encoded_item = encode_item(item, encoder)
    texts = [encode_text(tokens, encoder) for tokens in translations]
    for key_point_index, key_point in enumerate(encoded_item.key_points):
        matches: dict[int, _PhraseMatch] = {}
        text_indices_by_stems = defaultdict(list)
        for text_index, text in enumerate(texts):
            if match := _find_closest_phrase(encoded_item, key_point, text, encoder):
                matches[text_index] = match
                stems = tuple(_list_key_stems(text.tokens[match.span]))
                text_indices_by_stems[stems].append(text_index)
        ranked_groups = sorted(
            text_indices_by_stems.values(),
            key=lambda indices: (-len(indices), -matches[indices[0]].similarity),
        )
        for text_indices in ranked_groups[:MAX_NLI_CHECKS]:
            example_index = text_indices[0]
            text, match = texts[example_index], matches[example_index]
            if _is_interchangeable(key_point, text, match.span, nli_model):
                yield WordingSuggestion(
                    key_point_index=key_point_index,
                    wording=join_tokens(text.tokens[match.span]),
                    occurrence_count=len(text_indices),
                    similarity=match.similarity,
                    example_index=example_index,
                )


def _find_closest_phrase(
    item: EncodedItem, key_point: EncodedKeyPoint, text: EncodedText, encoder: TextEncoder
) -> _PhraseMatch | None:
    """Return the phrase of `text` that is most similar to `key_point`.

    Return None if `text` has a listed wording, or if no phrase reaches `MIN_SIMILARITY`.
    """
    text_stems = set(text.stems)
    if any(
        text_stems.issuperset(_list_key_stems(wording.tokens)) for wording in key_point.wordings
    ):
        return None
    spans = list(_iter_eligible_spans(item, key_point, text))
    if not spans:
        return None

    # Retrieve spans by their embeddings in context.
    reference_embedding = np.stack(
        [
            alignment @ reference.embeddings.contextual
            for alignment, reference in zip(
                key_point.reference_alignments, item.references, strict=True
            )
        ]
    ).mean(0)
    wording_embeddings = np.stack([wording.embeddings.sentence for wording in key_point.wordings])
    query = normalize_vectors(reference_embedding) + normalize_vectors(wording_embeddings.mean(0))
    span_embeddings = np.stack([text.embeddings.contextual[span].mean(0) for span in spans])
    retrieval_scores = normalize_vectors(span_embeddings) @ query
    spans = [spans[index] for index in (-retrieval_scores).argsort()[:MAX_RERANKED_SPANS]]

    # Rerank them by their embeddings in isolation.
    phrase_embeddings = np.stack(
        [encoder.encode_words(text.token_texts[span]).sentence for span in spans]
    )
    similarities = (phrase_embeddings @ wording_embeddings.T).max(1)
    if key_point.source:
        similarities = (2 * similarities + phrase_embeddings @ key_point.source.sentence) / 3
    best_index = int(similarities.argmax())
    if similarities[best_index] < MIN_SIMILARITY:
        return None
    return _PhraseMatch(spans[best_index], float(similarities[best_index]))


def _iter_eligible_spans(
    item: EncodedItem, key_point: EncodedKeyPoint, text: EncodedText
) -> Iterator[slice]:
    """Yield the spans of `text` that could be a new wording of `key_point`.

    Such a span has the key point's numbers, no word of another key point, and no contrasting word
    such as another month or unit.
    """
    wordings = key_point.wordings
    key_point_stems = {stem for wording in wordings for stem in wording.stems}
    all_key_stems = {
        stem
        for other_key_point in item.key_points
        for wording in other_key_point.wordings
        for stem in _list_key_stems(wording.tokens)
    }
    values = collect_values(token for wording in wordings for token in wording.tokens)
    requires_number = len(key_point.numeric_wordings) == len(wordings)
    max_length = max(len(wording.tokens) for wording in wordings) + MAX_EXTRA_TOKENS

    def is_allowed(token: Token) -> bool:
        if token.is_number:
            return token.matches_values(values)
        stem = stem_word(token.text)
        if stem in key_point_stems:
            return True
        return stem not in all_key_stems and not any(
            are_contrasting(stem, other_stem) for other_stem in key_point_stems
        )

    for start, first_token in enumerate(text.tokens):
        if not is_content_word(first_token.text):
            continue
        for end in range(start + 1, min(start + max_length, len(text.tokens)) + 1):
            phrase = text.tokens[start:end]
            if not is_allowed(phrase[-1]):
                break
            is_phrasal_verb = len(phrase) == 2 and phrase[-1].text in _VERB_PARTICLES
            if (
                (is_content_word(phrase[-1].text) or is_phrasal_verb)
                and (not requires_number or any(token.matches_values(values) for token in phrase))
                and not key_point_stems.issuperset(_list_key_stems(phrase))
            ):
                yield slice(start, end)


def _is_interchangeable(
    key_point: EncodedKeyPoint, text: EncodedText, span: slice, nli_model: NliModel
) -> bool:
    """Return whether replacing `span` with the first listed wording is entailed both ways."""
    words = text.token_texts
    left_context = words[: span.start][-NLI_CONTEXT_TOKENS:]
    right_context = words[span.stop :][:NLI_CONTEXT_TOKENS]
    nli_output = nli_model.predict_entailment(
        [*left_context, *words[span], *right_context],
        [*left_context, *key_point.wordings[0].token_texts, *right_context],
    )
    min_probability = np.exp(nli_output.log_probs[:, nli_model.entailment_index].min())
    return bool(min_probability >= MIN_ENTAILMENT_PROBABILITY)


def _list_key_stems(tokens: Sequence[Token]) -> list[str]:
    """Return the stems of the content words in order, or of all `tokens` if there are none."""
    content_tokens = [token for token in tokens if is_content_word(token.text)]
    return [stem_word(token.text) for token in content_tokens or tokens]
