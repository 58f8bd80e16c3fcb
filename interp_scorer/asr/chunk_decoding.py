"""Decode one chunk, and classify it as English, Mandarin or noise."""

import re
from dataclasses import dataclass

from scipy.special import expit, logit

from interp_scorer.asr.decoder import EncoderOutput
from interp_scorer.asr.segmentation import FramedAudio
from interp_scorer.asr.speaker_network import compute_window_means, load_speaker_network
from interp_scorer.asr.whisper import DecodingResult, Whisper
from interp_scorer.data.arrays import Float32Array
from interp_scorer.data.flags import Flag
from interp_scorer.data.items import HAN_PATTERN

# Language: upper bounds on p(English) / (p(English) + p(Mandarin)). The strongest accents lie
# between the two. Log-probabilities, here and below, are means per token.
CERTAIN_MANDARIN_THRESHOLD = 0.005
POSSIBLE_MANDARIN_THRESHOLD = 0.06
MIN_CLEAR_MANDARIN_LOG_PROBABILITY = -0.8
MIN_CLEAR_ENGLISH_LOG_PROBABILITY = -0.9

# A marginal result has few words and low confidence: it is either a short answer or noise.
MAX_MARGINAL_DISTINCT_WORDS = 3
MIN_MARGINAL_NO_SPEECH_PROBABILITY = 0.15
MAX_MARGINAL_LOG_PROBABILITY = -0.5

# Noise
MAX_MARGINAL_NOISE_LOG_PROBABILITY = -1.3
MIN_NOISE_NO_SPEECH_PROBABILITY = 0.25
MAX_NOISE_LOG_PROBABILITY = -1.2
HALLUCINATION_WORDS = frozenset(
    """you thank thanks for watching bye okay so yeah yes oh ah uh um hmm mm huh ha wow hey the and
    but i i'm let's go music applause beep ding""".split()
)

# Noise that Whisper transcribes confidently, such as "Woof! Woof!"
MAX_ONOMATOPOEIA_DISTINCT_WORDS = 6
NOISE_WINDOW_SECONDS = 1.0
MIN_NOISE_LOG_ODDS = 0.0  # the sum of Whisper's and the speaker network's

# Repetition loops: a word five times in a row, 2-3 words three times, or 4-40 words twice.
_LOOP_PATTERN = re.compile(r" (\S+ )\1{4}| ((?:\S+ ){2,3})\2{2}| ((?:\S+ ){4,40})\3")
FALLBACK_BEAM_SIZE = 5

_LATIN_WORD_PATTERN = re.compile(r"[a-z']+|\d+")


@dataclass(frozen=True)
class Segment:
    """A decoded chunk. `flag` is None for clear English."""

    result: DecodingResult
    flag: Flag | None
    encoder_output: EncoderOutput
    is_certain_mandarin: bool = False  # by both language identification and the decoded text
    is_possible_mandarin: bool = False  # although it was decoded as English

    @property
    def text(self) -> str:
        return self.result.text


def decode_chunk(samples: Float32Array, encoder_output: EncoderOutput, whisper: Whisper) -> Segment:
    """Decode `encoder_output`. Its `samples` are encoded again only if the decoder loops."""
    english_probability = float(expit(whisper.compute_english_log_odds(encoder_output)[0]))
    # With an English prompt Whisper translates Mandarin, so repeating the source text would score.
    mandarin = None
    if english_probability < POSSIBLE_MANDARIN_THRESHOLD:
        mandarin = whisper.decode_text(encoder_output, "zh", beam_size=1)
        if english_probability < CERTAIN_MANDARIN_THRESHOLD:
            is_clear = _is_clear_mandarin(mandarin)
            return Segment(mandarin, Flag.NOT_ENGLISH, encoder_output, is_certain_mandarin=is_clear)

    english = whisper.decode_text(encoder_output)
    if _is_noise(english) or _is_onomatopoeia(english, samples):
        return Segment(english, Flag.NO_SPEECH, encoder_output)
    if mandarin and _is_mandarin(mandarin) and mandarin.log_probability > english.log_probability:
        return Segment(mandarin, Flag.NOT_ENGLISH, encoder_output)

    repeats_banned = False
    if english.reached_token_limit or has_repetition_loop(english.text):
        english, repeats_banned = _decode_full_window(samples, whisper)
        if _is_noise(english) or _is_onomatopoeia(english, samples):
            return Segment(english, Flag.NO_SPEECH, encoder_output)
    if HAN_PATTERN.search(english.text):
        return Segment(english, Flag.MIXED_LANGUAGE, encoder_output, is_possible_mandarin=True)
    is_unclear = (
        mandarin is not None
        or repeats_banned
        or english.log_probability < MIN_CLEAR_ENGLISH_LOG_PROBABILITY
        or _is_marginal(english)
    )
    flag = Flag.UNCLEAR_SPEECH if is_unclear else None
    return Segment(english, flag, encoder_output, is_possible_mandarin=mandarin is not None)


def has_repetition_loop(text: str) -> bool:
    """Return whether `text` repeats itself more than a disfluent speaker usually does."""
    return bool(_LOOP_PATTERN.search(f" {' '.join(_find_latin_words(text))} "))


def is_hallucination(text: str) -> bool:
    """Return whether `text` has only words that Whisper typically outputs for non-speech."""
    return HALLUCINATION_WORDS.issuperset(_find_latin_words(text))


def _decode_full_window(samples: Float32Array, whisper: Whisper) -> tuple[DecodingResult, bool]:
    """Return the result on Whisper's full window, and whether repeats had to be banned.

    Repeats that end before the token limit on this window were really spoken.
    """
    encoder_output = whisper.encode_audio(samples, full_window=True)
    result = whisper.decode_text(encoder_output, beam_size=FALLBACK_BEAM_SIZE)
    if not result.reached_token_limit:
        return result, False
    return whisper.decode_text(encoder_output, beam_size=FALLBACK_BEAM_SIZE, ban_repeats=True), True


def _is_noise(result: DecodingResult) -> bool:
    """Whisper outputs text for any audio. For noise it is a common phrase, with low confidence."""
    if not result.text.strip(" ."):
        return True
    if _is_marginal(result) and (
        is_hallucination(result.text) or result.log_probability < MAX_MARGINAL_NOISE_LOG_PROBABILITY
    ):
        return True
    return (
        result.no_speech_probability > MIN_NOISE_NO_SPEECH_PROBABILITY
        and result.log_probability < MAX_NOISE_LOG_PROBABILITY
    )


def _is_onomatopoeia(result: DecodingResult, samples: Float32Array) -> bool:
    """Return whether `result` has few distinct words, and no window of `samples` is speech."""
    if len(set(_find_latin_words(result.text))) > MAX_ONOMATOPOEIA_DISTINCT_WORDS:
        return False
    audio = FramedAudio.from_samples(samples)
    if not audio.vad.has_speech:
        return False
    noise_logits = load_speaker_network().extract_features(audio).noise_logits
    acoustic_log_odds = compute_window_means(noise_logits, NOISE_WINDOW_SECONDS).min()
    return bool(acoustic_log_odds + logit(result.no_speech_probability) > MIN_NOISE_LOG_ODDS)


def _is_marginal(result: DecodingResult) -> bool:
    return (
        len(set(_find_latin_words(result.text))) <= MAX_MARGINAL_DISTINCT_WORDS
        and result.no_speech_probability > MIN_MARGINAL_NO_SPEECH_PROBABILITY
        and result.log_probability < MAX_MARGINAL_LOG_PROBABILITY
    )


def _is_mandarin(result: DecodingResult) -> bool:
    han_count = len(HAN_PATTERN.findall(result.text))
    return han_count > len(_find_latin_words(result.text)) and not result.reached_token_limit


def _is_clear_mandarin(result: DecodingResult) -> bool:
    return _is_mandarin(result) and result.log_probability > MIN_CLEAR_MANDARIN_LOG_PROBABILITY


def _find_latin_words(text: str) -> list[str]:
    return _LATIN_WORD_PATTERN.findall(text.lower())
