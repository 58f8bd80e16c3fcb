"""Group phrases into utterances of one voice, and transcribe those that may matter."""

import bisect
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from interp_scorer.asr.answer_finding.draft_recognizer import Draft, DraftRecognizer
from interp_scorer.asr.answer_finding.phrases import PEAK_PERCENTILE, Phrase, RecordingScan
from interp_scorer.asr.segmentation import TARGET_PEAK_DB, FramedAudio
from interp_scorer.asr.vad import convert_db_to_amplitude
from interp_scorer.data.arrays import Float32Array, normalize_vectors
from interp_scorer.data.items import HAN_PATTERN, Item
from interp_scorer.io.audio import Audio, read_audio

MAX_SPEECH_NOISE_LOGIT = 0.0

# Grouping
MAX_PAUSE_SECONDS = 0.7
MAX_UTTERANCE_SECONDS = 8.0
MAX_LEVEL_CHANGE_DB = 10.0
OPEN_UTTERANCE_COUNT = 2  # a neighbor's phrase may lie between two of the candidate's
# The least cosine between two parts of one utterance, by the duration of the shorter.
VOICE_SECONDS = [0.3, 0.6, 1.2]
MIN_VOICE_COSINES = [0.0, 0.3, 0.52]

# Transcription
WORDS_PER_SECOND = 2.2
HAN_CHARACTERS_PER_SECOND = 4.0
MIN_TRANSCRIBED_SECONDS = 0.45
PADDING_SECONDS = 0.15
FOREGROUND_RANGE_DB = 13.0
REFERENCE_SPEECH_FRACTION = 0.25  # of the expected speech, which must reach the reference level
BUDGET_FACTOR = 1.2  # times the expected speech, beyond which the background is not transcribed


@dataclass(frozen=True, eq=False)
class Utterance:
    """Consecutive phrases of one voice. Times are in seconds."""

    start: float
    end: float
    level_db: float
    voice_vector: Float32Array
    noise_logit: float
    draft: Draft | None = None

    @property
    def seconds(self) -> float:
        return self.end - self.start


def group_phrases(scan: RecordingScan) -> list[Utterance]:
    """Return the utterances in order of their start. None contains a beep."""
    beep_starts = [beep.start for beep in scan.beeps]
    utterances: list[Utterance] = []
    for phrase in scan.phrases:
        if phrase.noise_logit > MAX_SPEECH_NOISE_LOGIT:
            continue
        beep_count = bisect.bisect(beep_starts, phrase.start)
        for index in reversed(range(len(utterances))[-OPEN_UTTERANCE_COUNT:]):
            follows_beep = bisect.bisect(beep_starts, utterances[index].start) < beep_count
            if not follows_beep and _continues_utterance(phrase, utterances[index]):
                utterances[index] = _append_phrase(utterances[index], phrase)
                break
        else:
            utterances.append(Utterance(**vars(phrase)))
    return utterances


def transcribe_utterances(
    path: Path,
    channel: int | None,
    utterances: Sequence[Utterance],
    items: Sequence[Item],
    recognizer: DraftRecognizer,
) -> Iterator[Utterance]:
    """Yield each of `utterances`, with a `draft` unless it is very short or in the background."""
    min_level_db = _compute_min_transcribed_level_db(utterances, items)
    for utterance in utterances:
        if utterance.seconds < MIN_TRANSCRIBED_SECONDS or utterance.level_db < min_level_db:
            yield utterance
            continue
        start = max(utterance.start - PADDING_SECONDS, 0)
        audio = read_audio(path, start, utterance.end + PADDING_SECONDS, channel)
        gain = np.float32(convert_db_to_amplitude(TARGET_PEAK_DB - utterance.level_db))
        samples = gain * _select_channel(audio, utterance.level_db).samples
        yield replace(utterance, draft=recognizer.transcribe_draft(samples))


def estimate_speech_seconds(text: str) -> float:
    """Return the time that it takes to say `text`."""
    word_count = len(re.findall(r"\w+", HAN_PATTERN.sub(" ", text)))
    han_count = len(HAN_PATTERN.findall(text))
    return word_count / WORDS_PER_SECOND + han_count / HAN_CHARACTERS_PER_SECOND


def estimate_answer_seconds(item: Item) -> float:
    """Return the time that it takes to say a reference of `item`, or 0 if it has none."""
    return float(np.mean(list(map(estimate_speech_seconds, item.references or [""]))))


def find_level_db(
    utterances: Sequence[Utterance], weights: Sequence[float], total_weight: float
) -> float:
    """Return the level at which `weights` reach `total_weight`, summed from the loudest down."""
    levels_db = np.array([utterance.level_db for utterance in utterances])
    order = np.argsort(-levels_db, kind="stable")
    rank = int(np.searchsorted(np.cumsum(np.asarray(weights)[order]), total_weight))
    return float(levels_db[order[min(rank, len(order) - 1)]])


def _continues_utterance(phrase: Phrase, utterance: Utterance) -> bool:
    shorter_seconds = min(phrase.end - phrase.start, utterance.seconds)
    cosine = normalize_vectors(phrase.voice_vector) @ normalize_vectors(utterance.voice_vector)
    return bool(
        0 <= phrase.start - utterance.end < MAX_PAUSE_SECONDS
        and phrase.end - utterance.start <= MAX_UTTERANCE_SECONDS
        and abs(phrase.level_db - utterance.level_db) < MAX_LEVEL_CHANGE_DB
        and cosine > np.interp(shorter_seconds, VOICE_SECONDS, MIN_VOICE_COSINES)
    )


def _append_phrase(utterance: Utterance, phrase: Phrase) -> Utterance:
    durations = [utterance.seconds, phrase.end - phrase.start]
    return Utterance(
        utterance.start,
        phrase.end,
        level_db=float(np.average([utterance.level_db, phrase.level_db], weights=durations)),
        voice_vector=utterance.voice_vector + phrase.voice_vector,
        noise_logit=min(utterance.noise_logit, phrase.noise_logit),
    )


def _compute_min_transcribed_level_db(
    utterances: Sequence[Utterance], items: Sequence[Item]
) -> float:
    """The foreground is always transcribed, and fainter speech until the budget is spent."""
    if not utterances:
        return 0.0
    durations = [utterance.seconds for utterance in utterances]
    expected_seconds = sum(
        estimate_answer_seconds(item) + estimate_speech_seconds(item.source) for item in items
    )
    reference_db = find_level_db(
        utterances, durations, REFERENCE_SPEECH_FRACTION * expected_seconds
    )
    budget_db = find_level_db(utterances, durations, BUDGET_FACTOR * expected_seconds)
    return min(reference_db - FOREGROUND_RANGE_DB, budget_db)


def _select_channel(audio: Audio, level_db: float) -> Audio:
    """Return the channel nearest to `level_db`: `read_audio` orders them anew for each span."""

    def measure_level_error(channel: Audio) -> float:
        levels_db = FramedAudio.from_samples(channel.samples).vad.level_db
        return abs(float(np.percentile(levels_db, PEAK_PERCENTILE)) - level_db)

    if not audio.other_channels:
        return audio
    return min((audio, *audio.other_channels), key=measure_level_error)
