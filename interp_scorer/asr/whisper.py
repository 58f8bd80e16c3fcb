"""Whisper on ONNX Runtime, with the encoder window shortened to fit the audio."""

import itertools
import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from interp_scorer.asr.beam_search import Tokens, run_beam_search
from interp_scorer.asr.decoder import ENCODER_STATES_PER_SECOND, MASKED, Decoder, EncoderOutput
from interp_scorer.asr.dtw import find_token_starts
from interp_scorer.asr.token_tree import TokenTree, VocabularyMasks
from interp_scorer.data.arrays import Float32Array
from interp_scorer.data.transcription import FRAMES_PER_SECOND, FrameSpan
from interp_scorer.inference.runtime import OnnxModel
from interp_scorer.io.audio import SAMPLE_RATE

FRAMES_PER_STATE = FRAMES_PER_SECOND // ENCODER_STATES_PER_SECOND

# Encoder window
FULL_WINDOW_SECONDS = 30.0
MIN_WINDOW_SECONDS = 10.0
WINDOW_STEP_SECONDS = 0.5
MIN_PADDING_SECONDS = 2.5  # with less, Whisper misses the end of the speech and loops

# Decoding
DEFAULT_BEAM_SIZE = 3
BASE_TOKEN_LIMIT = 16
MAX_TOKENS_PER_SECOND = 9
MAX_DECODED_TOKENS = 224

# Word alignment
MAX_ALIGNED_TOKENS = 440  # leaves room for the prompt in the decoder's context
ATTENTION_LEAD_FRAMES = 12  # attention moves to a word before the word starts


@dataclass(frozen=True)
class DecodingResult:
    text: str
    log_probability: float  # the mean per token
    no_speech_probability: float
    reached_token_limit: bool


class Whisper:
    """A Whisper model. It is thread-safe, and is never prompted with the item's text.

    Args:
        name: The pretrained model's name or directory.
        thread_count: The number of threads that each call uses.
        device: `cpu`, `cuda` or `cuda:N`.
    """

    def __init__(self, name: str, thread_count: int = 1, device: str = "cpu") -> None:
        self.name = name
        model = OnnxModel(name, "speech", device, thread_count)
        self._is_multilingual = model.settings["multilingual"]
        self._tokenizer = model.load_tokenizer()
        self._encoder = model.load_graph("encoder")
        self._decoder = Decoder(model)
        self._end_token, self._start_token, self._no_timestamps_token = self._get_special_tokens(
            "endoftext", "startoftranscript", "notimestamps"
        )
        self._no_speech_token = self._no_timestamps_token - 1  # its name varies between models

        self._all_tokens_mask = np.zeros(model.settings["vocabulary"], np.float32)
        text_tokens_mask = self._all_tokens_mask.copy()
        text_tokens_mask[model.settings["suppressed"]] = MASKED
        text_tokens_mask[self._end_token + 1 :] = MASKED  # the other special tokens
        first_token_mask = text_tokens_mask.copy()
        first_token_mask[model.settings["suppressed_first"]] = MASKED
        self._masks = VocabularyMasks(first_token_mask, text_tokens_mask)
        self._thread_cache = threading.local()

    def encode_audio(self, samples: Float32Array, full_window: bool = False) -> EncoderOutput:
        """Run the encoder on at most 30 s of `samples`.

        The window is only as long as the audio needs, unless `full_window` is set.
        """
        duration_seconds = len(samples) / SAMPLE_RATE
        window_seconds = FULL_WINDOW_SECONDS if full_window else _fit_window(duration_seconds)
        padded = np.zeros((1, 1, int(window_seconds * SAMPLE_RATE)), np.float32)
        padded[..., : len(samples)] = samples[: padded.size]
        return EncoderOutput(self._encoder.run({"samples": padded})["states"][0], duration_seconds)

    def compute_english_log_odds(
        self, encoder_output: EncoderOutput, spans: Sequence[FrameSpan] = ()
    ) -> list[float]:
        """Return the log-odds of English against Mandarin for each span, or for the whole window.

        For a span, the decoder attends only to that span's encoder states.
        """
        result_count = max(len(spans), 1)
        if not self._is_multilingual:
            return [math.inf] * result_count
        state = self._decoder.create_state(
            encoder_output, [_convert_to_state_span(span) for span in spans]
        )
        hidden_states = state.decode_step([self._start_token] * result_count, [None] * result_count)
        predictions = self._decoder.predict_tokens(hidden_states, self._all_tokens_mask)
        english, mandarin = self._get_special_tokens("en", "zh")
        return [float(row[english] - row[mandarin]) for row, _ in predictions]

    def find_word_boundaries(
        self, encoder_output: EncoderOutput, words: Sequence[str]
    ) -> list[int]:
        """Return the frame at which each of `words` starts, then that at which the last ends."""
        word_tokens = [self._tokenize_text(f" {word}") for word in words]
        tokens = list(itertools.chain(*word_tokens))[:MAX_ALIGNED_TOKENS]
        prompt_tokens = self._build_prompt("en")
        state = self._decoder.create_state(encoder_output)
        attention = state.compute_cross_attention([*prompt_tokens, *tokens])
        state_count = max(int(encoder_output.duration_seconds * ENCODER_STATES_PER_SECOND), 1)
        # A position attends to the token that it predicts, so the prompt's last one is aligned.
        token_starts = find_token_starts(attention[..., :state_count], len(prompt_tokens) - 1)
        token_offsets = np.cumsum([0, *map(len, word_tokens)]).clip(max=len(tokens))
        boundaries = FRAMES_PER_STATE * token_starts[token_offsets]
        return np.where(boundaries > 0, boundaries + ATTENTION_LEAD_FRAMES, boundaries).tolist()

    def decode_text(
        self,
        encoder_output: EncoderOutput,
        language: str = "en",
        beam_size: int = DEFAULT_BEAM_SIZE,
        ban_repeats: bool = False,
    ) -> DecodingResult:
        """Return the best transcript in `language`.

        `ban_repeats` prevents repeated n-grams, which ends a repetition loop.
        """
        max_tokens = min(
            BASE_TOKEN_LIMIT + int(MAX_TOKENS_PER_SECOND * encoder_output.duration_seconds),
            MAX_DECODED_TOKENS,
        )
        tree = self._create_token_tree(encoder_output, language)
        [start] = self._decoder.predict_tokens(tree.prompt_states[:1], self._all_tokens_mask)
        best = run_beam_search(
            tree.predict_next_tokens,
            end_token=self._end_token,
            beam_size=beam_size,
            max_tokens=max_tokens,
            ban_repeats=ban_repeats,
        )
        return DecodingResult(
            text=self._tokenizer.decode(best.tokens).strip(),
            log_probability=best.mean_log_probability,
            no_speech_probability=math.exp(start.log_probabilities[self._no_speech_token]),
            reached_token_limit=len(best.tokens) >= max_tokens - 1,
        )

    def get_token_tree(self, encoder_output: EncoderOutput) -> TokenTree:
        """Return an English tree, which is that of this thread's last `decode_text` if possible."""
        tree = getattr(self._thread_cache, "english_tree", None)
        if tree and tree.encoder_output is encoder_output:
            return tree
        return self._create_token_tree(encoder_output, "en")

    def tokenize_transcript(self, text: str) -> Tokens:
        """Return the tokens that Whisper would output for `text`, including the end token."""
        return (*self._tokenize_text(f" {text}"), self._end_token)

    def _create_token_tree(self, encoder_output: EncoderOutput, language: str) -> TokenTree:
        self._thread_cache.english_tree = None  # free the memory first
        tree = TokenTree(self._decoder, encoder_output, self._build_prompt(language), self._masks)
        if language == "en":
            self._thread_cache.english_tree = tree
        return tree

    def _build_prompt(self, language: str) -> list[int]:
        task_tokens = []
        if self._is_multilingual:
            task_tokens = self._get_special_tokens(language, "transcribe")
        return [self._start_token, *task_tokens, self._no_timestamps_token]

    def _get_special_tokens(self, *names: str) -> list[int]:
        return self._tokenize_text("".join(f"<|{name}|>" for name in names))

    def _tokenize_text(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids


def _fit_window(duration_seconds: float) -> float:
    step_count = math.ceil((duration_seconds + MIN_PADDING_SECONDS) / WINDOW_STEP_SECONDS)
    return min(max(MIN_WINDOW_SECONDS, step_count * WINDOW_STEP_SECONDS), FULL_WINDOW_SECONDS)


def _convert_to_state_span(span: FrameSpan) -> tuple[int, int]:
    start, end = span
    first_state = start // FRAMES_PER_STATE
    return first_state, first_state + math.ceil((end - start) / FRAMES_PER_STATE)
