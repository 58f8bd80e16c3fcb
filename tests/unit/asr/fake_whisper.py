"""A replacement for `Whisper` that returns scripted results and loads no model."""

import math
import re
from collections import defaultdict

import numpy as np

from interp_scorer.asr.beam_search import TokenPrediction
from interp_scorer.asr.decoder import ENCODER_STATES_PER_SECOND, EncoderOutput
from interp_scorer.asr.whisper import FULL_WINDOW_SECONDS, DecodingResult
from interp_scorer.data.transcription import FRAMES_PER_SECOND
from interp_scorer.io.audio import SAMPLE_RATE

END_TOKEN = "<end>"
ENGLISH_LOG_ODDS = 8.0
MANDARIN_LOG_ODDS = -8.0


def create_result(text, log_probability=-0.1, no_speech_probability=0.0, reached_token_limit=False):
    return DecodingResult(text, log_probability, no_speech_probability, reached_token_limit)


class FakeTokenTree:
    """Predicts the same `log_probabilities` after every prefix that it has been asked to decode."""

    def __init__(self, log_probabilities):
        self.prediction = TokenPrediction(log_probabilities, None)
        self.decoded_prefixes = {()}

    def get_prediction(self, prefix):
        return self.prediction if prefix in self.decoded_prefixes else None

    def predict_next_tokens(self, prefixes):
        for prefix in prefixes:
            self.decoded_prefixes.update(prefix[: index + 1] for index in range(len(prefix)))
        return [self.prediction] * len(prefixes)


class FakeWhisper:
    """Returns `results` in order, then repeats the last.

    A span is Mandarin if its midpoint is in `mandarin_frames`, and otherwise has `log_odds`.
    In forced decoding a token is a word, whose log-probability is minus its entry in `word_costs`.
    Other words are nearly free if the latest result has them, and otherwise impossible.
    """

    name = "fake"

    def __init__(self, *results, log_odds=ENGLISH_LOG_ODDS, mandarin_frames=(), word_costs=()):
        self.results = results
        self.log_odds = log_odds
        self.mandarin_frames = mandarin_frames
        self.decode_calls = []
        self.word_costs = dict(word_costs)

    def encode_audio(self, samples, full_window=False):
        duration_seconds = len(samples) / SAMPLE_RATE
        window_seconds = FULL_WINDOW_SECONDS if full_window else duration_seconds + 1
        state_count = int(window_seconds * ENCODER_STATES_PER_SECOND)
        return EncoderOutput(np.ones((state_count, 4), np.float32), duration_seconds)

    def compute_english_log_odds(self, encoder_output, spans=()):
        return [
            MANDARIN_LOG_ODDS if (start + end) // 2 in self.mandarin_frames else self.log_odds
            for start, end in spans
        ] or [self.log_odds]

    def decode_text(self, encoder_output, language="en", beam_size=3, ban_repeats=False):
        result = self.results[min(len(self.decode_calls), len(self.results) - 1)]
        self.decode_calls.append((len(encoder_output.window_states), language, ban_repeats))
        return result

    def tokenize_transcript(self, text):
        return (*re.findall(r"[\w']+", text.lower()), END_TOKEN)

    def get_token_tree(self, encoder_output):
        log_probabilities = defaultdict(lambda: -math.inf)
        result = self.results[max(min(len(self.decode_calls), len(self.results)) - 1, 0)]
        log_probabilities.update(dict.fromkeys(self.tokenize_transcript(result.text), -0.05))
        log_probabilities.update({word: -cost for word, cost in self.word_costs.items()})
        return FakeTokenTree(log_probabilities)

    def find_word_boundaries(self, encoder_output, words):
        frame_count = int(encoder_output.duration_seconds * FRAMES_PER_SECOND)
        return np.linspace(0, frame_count, len(words) + 1).astype(int).tolist()
