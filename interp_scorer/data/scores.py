"""The scorer's output for one response."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from interp_scorer.data.explanation import Explanation
from interp_scorer.data.flags import Flag
from interp_scorer.data.rescoring import RescoringResult, TranscriptEdit
from interp_scorer.data.transcription import SignalQuality, SpeechTiming

INDICATOR_NAMES = ("keywords", "content", "grammar", "fluency")  # those of the paper


class AlternativeReading(NamedTuple):
    """The best-case or worst-case transcript of a recording. Its score never counts."""

    raw_score: float
    reversed_edits: tuple[TranscriptEdit, ...]  # those that it decides the other way


@dataclass(frozen=True)
class MachineScore:
    """Scores are on the rubric's scale, and are not rounded to its step."""

    raw_score: float | None = None  # None if the response could not be scored
    indicators: Mapping[str, float] = field(default_factory=dict)  # only those that were measured
    flags: tuple[Flag, ...] = ()
    transcript: str = ""
    note: str = ""  # why there is no score, or which words may be recognition errors
    timing: SpeechTiming | None = None
    signal_quality: SignalQuality | None = None
    error_probability: float | None = None  # that the level is wrong
    large_error_probability: float | None = None  # that it is off by a quarter of the scale
    confidence_features: Mapping[str, float] = field(default_factory=dict)  # the inputs of both
    # With these two, `scoring.relabeling` follows a change of levels. Run format 3 has neither.
    error_logits: Mapping[str, float] = field(default_factory=dict)  # by error type
    alternative_readings: tuple[AlternativeReading, ...] = ()
    rescoring: RescoringResult | None = None  # how the item changed `transcript`, if at all
    explanation: Explanation | None = None  # the store loads it only on request
