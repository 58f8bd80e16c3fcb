"""An exam recording as utterances and beeps, without audio."""

import numpy as np

from interp_scorer.asr.answer_finding.draft_recognizer import Draft
from interp_scorer.asr.answer_finding.finder import cut_utterances
from interp_scorer.asr.answer_finding.phrases import Interval, RecordingScan
from interp_scorer.asr.answer_finding.utterances import Utterance, estimate_speech_seconds
from interp_scorer.data.items import Item

ITEMS = [
    Item(f"Q{number}", source, (reference,))
    for number, (source, reference) in enumerate(
        [
            ("新图书馆将于九月对市民开放", "The new library opens to residents in September"),
            ("今年苹果产量因干旱而下降", "Drought has reduced the apple harvest this year"),
            ("顾客可在七天内申请全额退款", "Customers may request a full refund within seven days"),
            ("台风导致所有航班都被取消", "Every flight was cancelled because of a typhoon"),
            ("两国领导人签署了贸易协定", "Both leaders signed an agreement on bilateral trade"),
        ],
        1,
    )
]
UNRELATED_ENGLISH = "my uncle keeps goats up on his rocky hill"
UNRELATED_MANDARIN = "房地产市场的刚需在持续萎缩"
CANDIDATE, EXAMINER, NEIGHBOR = np.eye(3, dtype=np.float32)
ENGLISH, ACCENTED, MANDARIN = 7.0, -5.0, -7.0  # Whisper's log-odds


class FakeExam:
    def __init__(self):
        self.seconds = 1.0
        self.utterances, self.beeps = [], []

    def add_speech(self, text, pause=4.0, voice=CANDIDATE, log_odds=ENGLISH, level_db=-20.0):
        """Append an utterance and then `pause` seconds, and return its span."""
        span = Interval(self.seconds, self.seconds + estimate_speech_seconds(text))
        self.utterances.append(Utterance(*span, level_db, voice, -10.0, Draft(text, log_odds)))
        self.seconds = span.end + pause
        return span

    def add_answer(self, item, pause=4.0, **options):
        return self.add_speech(item.references[0], pause, **options)

    def add_prompt(self, text, pause=1.0, **options):
        return self.add_speech(text, pause, EXAMINER, MANDARIN, **options)

    def add_beep(self, pause=1.0):
        self.beeps.append(Interval(self.seconds, self.seconds + 0.3))
        self.seconds += 0.3 + pause
        return self.beeps[-1]

    def find_cuts(self, items=ITEMS, anchors=None):
        scan = RecordingScan(self.seconds, [], self.beeps)
        return cut_utterances(scan, self.utterances, items, anchors or {})

    def list_contents(self, cut):
        """Return the spans of the utterances that overlap `cut`."""
        spans = [Interval(utterance.start, utterance.end) for utterance in self.utterances]
        return [span for span in spans if span.start < cut.end and cut.start < span.end]
