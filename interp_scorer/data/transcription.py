"""The output of speech recognition for one response."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from interp_scorer.data.arrays import Float32Array
from interp_scorer.data.flags import Flag
from interp_scorer.data.rescoring import RescoringResult

FRAMES_PER_SECOND = 100

FrameSpan = tuple[int, int]  # start and exclusive end, in frames of 10 ms


@dataclass(frozen=True)
class SpeechTiming:
    """Counts and durations from the first word to the last, and the rates derived from them."""

    word_count: int
    syllable_count: int
    phonation_seconds: float
    pause_seconds: float
    pause_count: int

    @property
    def mean_word_duration(self) -> float:
        """Seconds of phonation per word: the paper's measure of speed."""
        return self.phonation_seconds / self.word_count

    @property
    def articulation_rate(self) -> float:
        """Syllables per second, excluding pauses."""
        return self.syllable_count / self.phonation_seconds

    @property
    def speech_rate(self) -> float:
        """Syllables per second, including pauses."""
        return self.syllable_count / (self.phonation_seconds + self.pause_seconds)

    @property
    def phonation_ratio(self) -> float:
        return self.phonation_seconds / (self.phonation_seconds + self.pause_seconds)

    @property
    def mean_pause(self) -> float:
        """Seconds per pause, or 0 without pauses."""
        return self.pause_seconds / max(self.pause_count, 1)

    @property
    def pauses_per_syllable(self) -> float:
        return self.pause_count / self.syllable_count


@dataclass(frozen=True)
class FluencyFeatures:
    timing: SpeechTiming
    encoder_mean: Float32Array  # the recognizer's encoder states, averaged over time
    recognizer_name: str  # the model that computed `encoder_mean`


@dataclass(frozen=True)
class SignalQuality:
    peak_db: float  # relative to full scale
    snr_db: float  # the peak level above the noise floor
    clipped_fraction: float  # of the speech samples
    speech_seconds: float  # from the first loud frame to the last
    audio_fingerprint: list[int]  # the level over time in three bands; robust to re-encoding
    may_be_incomplete: bool = False  # part of the response may not have been recorded
    speaker_embedding: Sequence[int] = ()  # quantized; empty if there is too little speech
    has_second_voice: bool = False  # the speaker changes, or two people speak at once


@dataclass(frozen=True)
class Transcription:
    text: str  # everything recognized, including Mandarin but not the prompt
    english_text: str  # the part of `text` that is scored
    flags: tuple[Flag, ...] = ()
    fluency_features: FluencyFeatures | None = None
    signal_quality: SignalQuality | None = None
    log_probability: float = 0.0  # the mean per token, in the least confident chunk
    rescoring: RescoringResult | None = None  # None if the item suggested no plausible edit
    is_rescored: bool = False  # whether the item's words were tested against the audio
    prompt_text: str = ""  # the exam's Mandarin prompt, if the recording includes it
    speech_spans: Sequence[FrameSpan] = ()  # relative to the start of the response
    excluded_spans: Sequence[FrameSpan] = ()  # a prompt, a beep, Mandarin or another speaker
    channel_index: int = 0  # which of the distinct channels was transcribed

    def add_flags(self, *flags: Flag) -> Transcription:
        """Return a copy that also has `flags`."""
        return replace(self, flags=tuple(sorted({*self.flags, *flags})))

    def iter_pauses(self, offset_seconds: float = 0) -> Iterator[tuple[float, float, float]]:
        """Yield the start, end and duration of each pause, in seconds.

        `offset_seconds` is where the response starts in its file. A duration omits excluded spans.
        """
        for (_, start), (end, _) in itertools.pairwise(self.speech_spans):
            excluded_frames = sum(
                max(min(end, excluded_end) - max(start, excluded_start), 0)
                for excluded_start, excluded_end in self.excluded_spans
            )
            duration = (end - start - excluded_frames) / FRAMES_PER_SECOND
            yield *convert_span_to_seconds((start, end), offset_seconds), duration


def convert_span_to_seconds(span: FrameSpan, offset_seconds: float = 0) -> tuple[float, float]:
    start, end = (round(offset_seconds + frame / FRAMES_PER_SECOND, 4) for frame in span)
    return start, end
