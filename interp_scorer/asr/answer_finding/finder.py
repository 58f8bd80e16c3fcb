"""Find the answers in a recording of a whole exam."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from interp_scorer.asr.answer_finding.alignment import align_events
from interp_scorer.asr.answer_finding.background import drop_background
from interp_scorer.asr.answer_finding.base import AnswerFinder
from interp_scorer.asr.answer_finding.cutting import create_cuts
from interp_scorer.asr.answer_finding.draft_recognizer import (
    DraftRecognizer,
    WhisperDraftRecognizer,
)
from interp_scorer.asr.answer_finding.phrases import Interval, RecordingScan, scan_recording
from interp_scorer.asr.answer_finding.utterances import (
    Utterance,
    group_phrases,
    transcribe_utterances,
)
from interp_scorer.data.cuts import Cut
from interp_scorer.data.items import Item, TimeSpan
from interp_scorer.inference.devices import load_on_device, select_device


class AligningAnswerFinder:
    """An `AnswerFinder` that calls `load_recognizer` once, when a recording first has speech."""

    def __init__(self, load_recognizer: Callable[[], DraftRecognizer]) -> None:
        self._load_recognizer = load_recognizer
        self._recognizer: DraftRecognizer | None = None
        self._lock = threading.Lock()

    def find_answers(
        self,
        path: Path,
        items: Sequence[Item],
        channel: int | None = None,
        given_spans: Mapping[Item, TimeSpan] | None = None,
    ) -> list[Cut]:
        scan = scan_recording(path, channel)
        anchors = {
            index: Interval(span[0] or 0.0, scan.duration_seconds if span[1] is None else span[1])
            for index, item in enumerate(items)
            if (span := (given_spans or {}).get(item))
        }
        scan = _drop_anchored_sounds(scan, list(anchors.values()))
        utterances = group_phrases(scan)
        if utterances and len(anchors) < len(items):
            recognizer = self._get_recognizer()
            utterances = list(transcribe_utterances(path, channel, utterances, items, recognizer))
        return cut_utterances(scan, utterances, items, anchors)

    def _get_recognizer(self) -> DraftRecognizer:
        with self._lock:
            self._recognizer = self._recognizer or self._load_recognizer()
            return self._recognizer


def cut_utterances(
    scan: RecordingScan,
    utterances: Sequence[Utterance],
    items: Sequence[Item],
    anchors: Mapping[int, Interval],
) -> list[Cut]:
    """Return a cut for each of `items`. `anchors` has the given spans by item index."""
    if not items:
        return []
    alignment = align_events(drop_background(utterances, items), scan.beeps, items, anchors)
    return create_cuts(scan, alignment, anchors)


def load_answer_finder(device: str | None = None) -> AnswerFinder:
    """Return a finder that loads its model on first use. A call runs on one thread."""
    return AligningAnswerFinder(partial(_load_recognizer, device))


def _load_recognizer(device: str | None) -> DraftRecognizer:
    return load_on_device(WhisperDraftRecognizer, select_device(device))


def _drop_anchored_sounds(scan: RecordingScan, anchors: Sequence[Interval]) -> RecordingScan:
    def is_free(start: float, end: float) -> bool:
        return not any(anchor.start <= (start + end) / 2 <= anchor.end for anchor in anchors)

    return replace(
        scan,
        phrases=[phrase for phrase in scan.phrases if is_free(phrase.start, phrase.end)],
        beeps=[beep for beep in scan.beeps if is_free(*beep)],
    )
