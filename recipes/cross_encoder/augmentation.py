"""Recombine the tagged answers to one item into new answers, whose labels follow exactly."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from recipes.cross_encoder.records import (
    MINOR_LOSS,
    OMITTED,
    PARTIAL,
    RENDERED,
    UNLABELED_ESTIMATES,
    WRONG_DETAIL,
    Example,
    Span,
)

EXCHANGE_PROBABILITIES = (0.1, 0.4, 0.8)  # per span; each answer draws one of them
ERROR_PROBABILITY = 0.15  # that an exchanged span is drawn from the serious errors
DROP_PROBABILITY = 0.06  # per span
# The others are per answer.
INVENTION_PROBABILITY = 0.25
REORDER_PROBABILITY = 0.35
REWORD_PROBABILITY = 0.3  # that correct spans replace units of the reference
CROP_PROBABILITY = 0.45
WINDOW_PROBABILITY = 0.3  # that a cropped reference is compared with the whole response
MERGE_PROBABILITY = 0.12  # per pair of adjacent units


class Recombiner:
    """Holds the spans of `examples` that can stand in any answer to their item."""

    def __init__(self, examples: Sequence[Example], generator: random.Random) -> None:
        self._generator = generator
        self._renderings: dict[tuple[str, int], list[Span]] = defaultdict(list)
        self._inventions: dict[str, list[Span]] = defaultdict(list)
        for example in examples:
            self._inventions[example.group] += [s for s in example.spans if s.is_invented]
            for index, unit in _find_exchangeable_spans(example.spans).items():
                self._renderings[example.group, unit].append(example.spans[index])

    def sample_variant(self, example: Example) -> Example:
        generator, spans = self._generator, list(example.spans)
        exchange_probability = generator.choice(EXCHANGE_PROBABILITIES)
        for index, unit in sorted(_find_exchangeable_spans(spans).items(), reverse=True):
            if len(spans) > 1 and generator.random() < DROP_PROBABILITY:
                del spans[index]
            elif generator.random() < exchange_probability:
                spans[index] = self._sample_rendering(example.group, unit)
        inventions = self._inventions[example.group]
        if inventions and generator.random() < INVENTION_PROBABILITY:
            spans.insert(generator.randint(0, len(spans)), generator.choice(inventions))
        if len(spans) > 3 and generator.random() < REORDER_PROBABILITY:
            cuts = sorted(generator.sample(range(1, len(spans)), len(spans) // 3))
            blocks = [spans[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
            spans = [span for block in generator.sample(blocks, len(blocks)) for span in block]

        units = list(example.units)
        if generator.random() < REWORD_PROBABILITY:
            units = [self._reword_unit(example, index) for index in range(len(units))]
        variant = example._replace(units=units, spans=spans, estimates=UNLABELED_ESTIMATES)
        if generator.random() < CROP_PROBABILITY:
            variant = crop_reference(variant, generator)
        return merge_units(variant, generator)

    def _sample_rendering(self, group: str, unit: int) -> Span:
        spans = self._renderings[group, unit]
        errors = [span for span in spans if span.verdicts[0][1] >= WRONG_DETAIL]
        is_error = errors and self._generator.random() < ERROR_PROBABILITY
        return self._generator.choice(errors if is_error else spans)

    def _reword_unit(self, example: Example, unit: int) -> Sequence[int]:
        spans = self._renderings[example.group, unit]
        wordings = [span.token_ids for span in spans if span.verdicts[0][1] == RENDERED]
        return self._generator.choice([example.units[unit]] * (1 + len(wordings) // 2) + wordings)


def get_unit_verdicts(example: Example) -> list[int]:
    """Return each unit's worst verdict among the spans, or `OMITTED` if it has none."""
    verdicts = defaultdict(list)
    for span in example.spans:
        for unit, verdict in span.verdicts:
            verdicts[unit].append(verdict)
    return [max(verdicts[unit], default=OMITTED) for unit in range(len(example.units))]


def crop_reference(example: Example, generator: random.Random) -> Example:
    """Keep a run of units. Spans of the others are dropped, or are kept and count as invented."""
    length = generator.randint(1, len(example.units))
    start = generator.randint(0, len(example.units) - length)
    keeps_all_spans = generator.random() < WINDOW_PROBABILITY
    spans = []
    for span in example.spans:
        verdicts = [(u - start, v) for u, v in span.verdicts if start <= u < start + length]
        if verdicts and len(verdicts) < len(span.verdicts):
            return example  # the span cannot be divided
        if verdicts or not span.verdicts:
            spans.append(span._replace(verdicts=verdicts))
        elif keeps_all_spans:
            spans.append(Span(span.token_ids, is_invented=True))
    if not spans:
        return example
    return example._replace(units=example.units[start : start + length], spans=spans)


def merge_units(example: Example, generator: random.Random) -> Example:
    """Join some adjacent units, since `split_meaning_units` divides less finely than the tags."""
    groups: list[list[int]] = []
    for unit in range(len(example.units)):
        if groups and len(groups[-1]) == 1 and generator.random() < MERGE_PROBABILITY:
            groups[-1].append(unit)
        else:
            groups.append([unit])
    verdicts = get_unit_verdicts(example)
    merged = {
        unit: (index, _merge_verdicts([verdicts[member] for member in group]))
        for index, group in enumerate(groups)
        for unit in group
    }
    return example._replace(
        units=[[token for unit in group for token in example.units[unit]] for group in groups],
        spans=[
            span._replace(verdicts=sorted({merged[unit] for unit, _ in span.verdicts}))
            for span in example.spans
        ],
    )


def _merge_verdicts(verdicts: Sequence[int]) -> int:
    worst = max(verdicts)
    if worst >= WRONG_DETAIL or worst == min(verdicts):
        return worst
    return MINOR_LOSS if sum(verdicts) <= PARTIAL else PARTIAL


def _find_exchangeable_spans(spans: Sequence[Span]) -> dict[int, int]:
    """Map to its unit the index of each span that renders one unit, and does so alone."""
    span_counts = Counter(unit for span in spans for unit, _ in span.verdicts)
    return {
        index: span.verdicts[0][0]
        for index, span in enumerate(spans)
        if len(span.verdicts) == 1 and span_counts[span.verdicts[0][0]] == 1
    }
