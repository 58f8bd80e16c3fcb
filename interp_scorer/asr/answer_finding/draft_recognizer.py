"""Identify the language and the first words of an utterance, at a tenth of scoring's cost."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from interp_scorer.asr.decoder import MASKED, Decoder, DecoderState, EncoderOutput
from interp_scorer.data.arrays import Float32Array
from interp_scorer.inference.registry import DRAFT_WHISPER
from interp_scorer.inference.runtime import OnnxModel
from interp_scorer.io.audio import SAMPLE_RATE

# So short a window makes Whisper repeat itself at the end of the speech, but not mishear more.
MIN_WINDOW_SECONDS = 2.0
MAX_WINDOW_SECONDS = 30.0
MIN_PADDING_SECONDS = 0.4
WINDOW_STEP_SECONDS = 0.5

MIN_ENGLISH_LOG_ODDS = -4.0  # for decoding as English; a strong accent is often below 0
BASE_TOKEN_LIMIT = 3
MAX_TOKENS_PER_SECOND = 4
MAX_TOKENS = {"en": 24, "zh": 14}
REPEATED_NGRAM_SIZE = 3  # tokens; decoding stops at the first repeat


class Draft(NamedTuple):
    text: str
    english_log_odds: float  # against Mandarin


class DraftRecognizer(Protocol):
    def transcribe_draft(self, samples: Float32Array) -> Draft:
        """Return the draft of `samples`, which are at Whisper's level. It is thread-safe."""


class WhisperDraftRecognizer:
    """Greedy decoding with `DRAFT_WHISPER`."""

    def __init__(self, device: str = "cpu") -> None:
        model = OnnxModel(DRAFT_WHISPER, "speech", device)
        self._tokenizer = model.load_tokenizer()
        self._encoder = model.load_graph("encoder")
        self._decoder = Decoder(model)
        [self._end_token] = self._get_special_tokens("endoftext")
        self._all_tokens_mask = np.zeros(model.settings["vocabulary"], np.float32)
        self._text_tokens_mask = self._all_tokens_mask.copy()
        self._text_tokens_mask[model.settings["suppressed"]] = MASKED
        self._text_tokens_mask[self._end_token + 1 :] = MASKED

    def transcribe_draft(self, samples: Float32Array) -> Draft:
        encoder_output = self._encode_audio(samples)
        state = self._decoder.create_state(encoder_output)
        hidden_states = state.decode_prompt(self._get_special_tokens("startoftranscript"))
        [prediction] = self._decoder.predict_tokens(hidden_states, self._all_tokens_mask)
        english, mandarin = prediction.log_probabilities[self._get_special_tokens("en", "zh")]
        log_odds = float(english - mandarin)

        language = "en" if log_odds > MIN_ENGLISH_LOG_ODDS else "zh"
        token_limit = BASE_TOKEN_LIMIT + MAX_TOKENS_PER_SECOND * encoder_output.duration_seconds
        tokens = self._decode_greedily(state, language, min(int(token_limit), MAX_TOKENS[language]))
        return Draft(self._tokenizer.decode(tokens).strip(), log_odds)

    def _encode_audio(self, samples: Float32Array) -> EncoderOutput:
        duration_seconds = len(samples) / SAMPLE_RATE
        step_count = math.ceil((duration_seconds + MIN_PADDING_SECONDS) / WINDOW_STEP_SECONDS)
        seconds = np.clip(step_count * WINDOW_STEP_SECONDS, MIN_WINDOW_SECONDS, MAX_WINDOW_SECONDS)
        padded = np.zeros((1, 1, int(seconds * SAMPLE_RATE)), np.float32)
        padded[..., : len(samples)] = samples[: padded.size]
        return EncoderOutput(self._encoder.run({"samples": padded})["states"][0], duration_seconds)

    def _decode_greedily(self, state: DecoderState, language: str, max_tokens: int) -> list[int]:
        """Continue `state`, which has one token. Return the text tokens."""
        inputs = self._get_special_tokens(language, "transcribe", "notimestamps")
        tokens: list[int] = []
        last_index = 0
        while len(tokens) < max_tokens:
            hidden_states = state.decode_step(inputs, range(last_index, last_index + len(inputs)))
            last_index += len(inputs)
            [prediction] = self._decoder.predict_tokens(hidden_states[-1:], self._text_tokens_mask)
            token = int(prediction.log_probabilities.argmax())
            if token == self._end_token:
                break
            tokens.append(token)
            if _ends_in_repeat(tokens):
                del tokens[-REPEATED_NGRAM_SIZE:]
                break
            inputs = [token]
        return tokens

    def _get_special_tokens(self, *names: str) -> list[int]:
        text = "".join(f"<|{name}|>" for name in names)
        return self._tokenizer.encode(text, add_special_tokens=False).ids


def _ends_in_repeat(tokens: list[int]) -> bool:
    return any(
        tokens[start : start + REPEATED_NGRAM_SIZE] == tokens[-REPEATED_NGRAM_SIZE:]
        for start in range(len(tokens) - REPEATED_NGRAM_SIZE)
    )
