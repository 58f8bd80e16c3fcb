"""Rewrite a listed wording of a key point as the wording that a reference uses."""

from collections import defaultdict
from collections.abc import Sequence

from interp_scorer.text.lexicon import is_content_word, stem_base_form
from interp_scorer.text.numbers import Token

CONTEXT_TOKENS = 6  # on each side of a wording, compared to select one of its occurrences

type Wording = tuple[str, ...]  # the stems of one listed wording


class _StemIndex:
    """A text's stems, indexed for phrase search."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self._stems = stem_tokens(tokens)
        self._indices_by_stem = defaultdict(list)
        for index, stem in enumerate(self._stems):
            self._indices_by_stem[stem].append(index)

    def find_spans(self, wordings: Sequence[Wording]) -> list[range]:
        """Return every occurrence of `wordings`, the longest first."""
        return [
            range(start, start + len(wording))
            for wording in sorted(wordings, key=len, reverse=True)
            for start in self._indices_by_stem.get(wording[0], [])
            if self._stems[start : start + len(wording)] == wording
        ]

    def get_stems(self, span: range) -> Wording:
        return self._stems[span.start : span.stop]

    def collect_numbers(self, span: range) -> set[str]:
        return {self.tokens[index].text for index in span if self.tokens[index].is_number}

    def collect_context(self, span: range, width: int = CONTEXT_TOKENS) -> set[str]:
        """Return the stems of the content words within `width` tokens of `span`."""
        start, stop = max(span.start - width, 0), span.stop + width
        return {
            self._stems[index]
            for index in range(start, min(stop, len(self._stems)))
            if index not in span and is_content_word(self.tokens[index].text)
        }


def stem_tokens(tokens: Sequence[Token]) -> Wording:
    """Return stems that ignore inflection. A possessive suffix is not an inflection."""
    return tuple(
        token.text if token.text.endswith("'s") else stem_base_form(token.text) for token in tokens
    )


def restate_wordings(
    response: Sequence[Token],
    references: Sequence[Sequence[Token]],
    key_points: Sequence[Sequence[Wording]],
) -> list[Token]:
    """Return `response` with at most one listed wording replaced for each of `key_points`.

    Args:
        response: The normalized response.
        references: The normalized references, the closest to `response` first.
        key_points: The listed wordings of each key point.
    """
    response_index, reference_indices = _StemIndex(response), list(map(_StemIndex, references))
    reserved_indices: set[int] = set()  # of wordings that a reference has, and of replacements
    pending = []
    for wordings in key_points:
        spans = response_index.find_spans(wordings)
        targets = [
            (text, span) for text in reference_indices for span in text.find_spans(wordings)[:1]
        ]
        if not (spans and targets):
            continue
        # A different figure counts as missing, so it must agree with the closest reference.
        reference, target = targets[0]
        numbers = reference.collect_numbers(target)
        has_same_numbers = any(response_index.collect_numbers(span) == numbers for span in spans)
        accepted_texts = reference_indices if has_same_numbers else [reference]
        accepted_spans = [
            span
            for span in spans
            if any(text.find_spans([response_index.get_stems(span)]) for text in accepted_texts)
        ]
        reserved_indices.update(*accepted_spans)
        if not accepted_spans:
            pending.append((spans, reference, target))

    replacements: list[tuple[range, Sequence[Token]]] = []
    for spans, reference, target in pending:
        free_spans = [span for span in spans if reserved_indices.isdisjoint(span)]
        if span := _select_span(response_index, free_spans, reference, target):
            reserved_indices.update(span)
            replacements.append((span, reference.tokens[target.start : target.stop]))
    output = list(response)
    for span, tokens in sorted(replacements, key=lambda pair: -pair[0].start):
        output[span.start : span.stop] = tokens
    return output


def _select_span(
    response: _StemIndex, spans: list[range], reference: _StemIndex, target: range
) -> range | None:
    """Return the longest of `spans` that can be replaced, preferring the context of `target`."""
    target_context, target_stems = reference.collect_context(target), reference.get_stems(target)
    ranks = {}
    for span in spans:
        overlap = len(response.collect_context(span) & target_context)
        # A single word may have another sense, so it needs a context word in common.
        has_same_sense = overlap or len(span) > 1 or not target_context
        if has_same_sense and _is_replaceable(response, span, target_stems):
            ranks[span] = (overlap > 0, len(span), overlap)
    return max(ranks, key=ranks.__getitem__, default=None)


def _is_replaceable(response: _StemIndex, span: range, target_stems: Wording) -> bool:
    """Return whether `target_stems` can replace `span` without breaking the syntax."""
    stems = response.get_stems(span)
    if not any(is_content_word(response.tokens[index].text) for index in span):  # "who" for WHO
        return False
    if set(stems) < set(target_stems):  # "younger brother" must not become "younger elder brother"
        return False
    if not response.collect_context(span, width=2).isdisjoint(target_stems):  # a repeated word
        return False
    # "Upgrade the server" and "server upgrade" differ in syntax, and already match by their words.
    has_common_word = any(is_content_word(stem) for stem in set(stems) & set(target_stems))
    is_parallel = stems[0] == target_stems[0] or stems[-1] == target_stems[-1]
    return is_parallel or not has_common_word or bool(response.collect_numbers(span))
