"""Turn an alignment into cuts: pad the answers, and give each skipped item a silent span."""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from interp_scorer.asr.answer_finding.alignment import Alignment
from interp_scorer.asr.answer_finding.doubts import MAX_ITEM_ERROR_PROBABILITY, select_answers
from interp_scorer.asr.answer_finding.exam_model import SLOT_COUNT, Slot
from interp_scorer.asr.answer_finding.padding import pad_answer
from interp_scorer.asr.answer_finding.phrases import Interval, RecordingScan
from interp_scorer.data.cuts import Cut, CutDoubt
from interp_scorer.data.responses import MAX_RESPONSE_SECONDS

SILENCE_MARGIN_SECONDS = 0.3
MIN_SILENCE_SECONDS = 0.05
MIN_SKIP_SECONDS = 0.5  # with no such silence, a missing answer may be inside an adjacent one
MIN_SKIP_PROBABILITY = 0.01  # for choosing between silences that the alignment rules out
TIME_DECIMALS = 3


def create_cuts(
    scan: RecordingScan, alignment: Alignment, anchors: Mapping[int, Interval]
) -> list[Cut]:
    """Return a cut for each item. `anchors` has the given spans by item index."""
    cuts = {
        index: Cut(*_round_span(pad_answer(answer, scan, alignment)), answer.doubt)
        for index, answer in select_answers(alignment).items()
    }
    given_cuts = {index: Cut(*span) for index, span in anchors.items()}
    cuts |= given_cuts
    item_count = alignment.answer_probabilities.shape[1]
    found_spans = [Interval(cut.start, cut.end) for cut in cuts.values()]
    silences = _find_silences([*alignment.events, *found_spans], scan.duration_seconds)
    for is_found, group in itertools.groupby(range(item_count), set(cuts).__contains__):
        if not is_found:
            cuts |= _cut_missing_items(list(group), cuts, silences, scan, alignment)
    return [given_cuts.get(index, cuts[index]) for index in range(item_count)]


def _cut_missing_items(
    item_indices: list[int],
    cuts: Mapping[int, Cut],
    silences: Sequence[Interval],
    scan: RecordingScan,
    alignment: Alignment,
) -> dict[int, Cut]:
    """Return cuts for the consecutive `item_indices`, and for any neighbor that gains a doubt."""
    neighbors = {i: cuts[i] for i in (item_indices[0] - 1, item_indices[-1] + 1) if i in cuts}
    start = max((cut.end for i, cut in neighbors.items() if i < item_indices[0]), default=0.0)
    end = min((c.start for i, c in neighbors.items() if i > item_indices[0]), default=np.inf)
    candidates = [silence for silence in silences if start <= silence.start and silence.end <= end]
    new_cuts = {}
    if all(_get_seconds(silence) < MIN_SKIP_SECONDS for silence in candidates):
        new_cuts = {
            index: Cut(cut.start, cut.end, cut.doubt or CutDoubt.BOUNDARY)
            for index, cut in neighbors.items()
        }
    # Without any silence, the span is too short to contain a word.
    fallback_start = max(min(start, scan.duration_seconds - MIN_SILENCE_SECONDS), 0)
    fallback_end = min(fallback_start + MIN_SILENCE_SECONDS, scan.duration_seconds)
    indices_by_silence = defaultdict(list)
    for index in item_indices:
        silence = max(
            candidates or [Interval(fallback_start, fallback_end)],
            key=lambda silence: _score_silence(silence, index, alignment),
        )
        indices_by_silence[silence].append(index)
    is_in_doubt = any(cut.doubt for cut in (neighbors | new_cuts).values())
    for silence, indices in indices_by_silence.items():
        spans = _divide_silence(silence, len(indices), scan)
        for index, span in zip(indices, spans, strict=True):
            probability = alignment.answer_probabilities[:, index].sum()
            is_sure = bool(cuts) and not is_in_doubt and probability < MAX_ITEM_ERROR_PROBABILITY
            doubt = CutDoubt.SKIPPED if is_sure else CutDoubt.NOT_FOUND
            new_cuts[index] = Cut(*_round_span(span), doubt)
    return new_cuts


def _score_silence(silence: Interval, item_index: int, alignment: Alignment) -> float:
    """Return the duration of `silence`, times the probability that the item was skipped in it."""
    previous_count = bisect.bisect_left(alignment.events, (silence.end,))
    states = alignment.states.reshape(-1, alignment.states.shape[1] * SLOT_COUNT)
    answer_state = item_index * SLOT_COUNT + Slot.ANSWER
    before = states[previous_count - 1, :answer_state].sum() if previous_count else 1.0
    after = states[previous_count, answer_state:].sum() if previous_count < len(states) else 1.0
    return float(before * after + MIN_SKIP_PROBABILITY) * _get_seconds(silence)


def _divide_silence(silence: Interval, part_count: int, scan: RecordingScan) -> list[Interval]:
    """Return a span in each equal part of `silence`, which avoids even the faintest phrases."""
    margin = min(SILENCE_MARGIN_SECONDS, _get_seconds(silence) / 4)
    edges = np.linspace(silence.start + margin, silence.end - margin, part_count + 1).tolist()
    if edges[1] - edges[0] < MIN_SILENCE_SECONDS:
        return [silence] * part_count
    phrases = [Interval(phrase.start, phrase.end) for phrase in scan.phrases]
    spans = []
    for start, end in itertools.pairwise(edges):
        parts = _find_silences(phrases, min(end, start + MAX_RESPONSE_SECONDS - 1), start)
        spans.append(
            max(parts, key=_get_seconds, default=Interval(start, start + MIN_SILENCE_SECONDS))
        )
    return spans


def _find_silences(sounds: Iterable[Interval], end: float, start: float = 0.0) -> list[Interval]:
    """Return the spans from `start` to `end` that none of `sounds` overlaps."""
    silences = []
    for sound in [*sorted(sounds), Interval(end, end)]:
        if min(sound.start, end) - start >= MIN_SILENCE_SECONDS:
            silences.append(Interval(start, min(sound.start, end)))
        start = max(start, sound.end)
    return silences


def _get_seconds(span: Interval) -> float:
    return span.end - span.start


def _round_span(span: Interval) -> Interval:
    return Interval(*(round(float(seconds), TIME_DECIMALS) for seconds in span))
