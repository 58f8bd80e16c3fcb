"""Speech synthesis with Piper."""

import json
import random
import re
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import soundfile
import soxr
from piper_tts import PiperConfig, PiperVoice, SynthesisConfig

from interp_scorer.cli.display import show_progress
from interp_scorer.inference.download import fetch_model
from interp_scorer.io.audio import SAMPLE_RATE, Samples
from interp_scorer.parallel import count_available_cores, map_unordered

VOICES_REPOSITORY = "rhasspy/piper-voices"
VOICES = {
    "woman": "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "man": "en/en_US/john/medium/en_US-john-medium",
}
PAUSE_SYMBOL = "..."  # a silent pause in a text
LEADING_SILENCE_SECONDS = 0.3
SENTENCE_GAP_SECONDS = 0.2
SPEECH_GAIN = 0.7
ANSWER_LENGTH_SCALE_RANGE = (0.95, 1.25)
# People pause around a filler. Without commas, Piper merges "um promoted" into "unpromoted".
_FILLER_PATTERN = re.compile(r" (uh|um|er) ")
_CJK_PATTERN = re.compile(r"[^\x00-\u2fff]+")


class SpeechSynthesizer:
    """Holds all of `VOICES`. Piper's noise is not seeded, so outputs differ between calls."""

    def __init__(self) -> None:
        directory = fetch_model(VOICES_REPOSITORY, [f"{stem}.onnx*" for stem in VOICES.values()])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._voices = {
            voice: PiperVoice(
                onnxruntime.InferenceSession(directory / f"{stem}.onnx", options),
                PiperConfig.from_dict(json.loads((directory / f"{stem}.onnx.json").read_bytes())),
            )
            for voice, stem in VOICES.items()
        }

    def synthesize(
        self, text: str, voice: str, length_scale: float = 1.0, pause_seconds: float = 0.7
    ) -> Samples:
        """Return the samples of `text`, without Chinese characters, which the voices cannot say.

        `voice` is a key of `VOICES`. A `length_scale` above 1 slows the speech. `pause_seconds` of
        silence replace each `PAUSE_SYMBOL`, and follow the text.
        """
        config = SynthesisConfig(length_scale=length_scale, noise_scale=0.4, noise_w_scale=0.5)
        chunks = [_create_silence(LEADING_SILENCE_SECONDS)]
        text = _FILLER_PATTERN.sub(r", \1, ", _CJK_PATTERN.sub(" ", text))
        for phrase in text.split(PAUSE_SYMBOL):
            for sentence in self._voices[voice].synthesize(phrase, config):
                samples = soxr.resample(
                    sentence.audio_float_array, sentence.sample_rate, SAMPLE_RATE
                )
                chunks += [SPEECH_GAIN * samples, _create_silence(SENTENCE_GAP_SECONDS)]
            chunks.append(_create_silence(pause_seconds))
        return np.concatenate(chunks)


def synthesize_answers(answers: pd.DataFrame, directory: Path) -> None:
    """Synthesize each row's `transcript` to its `file` in `directory`, unless that file exists.

    The voice and the speed are seeded by `file`.
    """
    synthesizer = SpeechSynthesizer()

    def synthesize_answer(answer: dict[str, str]) -> None:
        generator = random.Random(answer["file"])
        voice = generator.choice(list(VOICES))
        length_scale = generator.uniform(*ANSWER_LENGTH_SCALE_RANGE)
        samples = synthesizer.synthesize(answer["transcript"], voice, length_scale)
        write_recording(samples, directory / answer["file"])

    pending = [row for row in answers.to_dict("records") if not (directory / row["file"]).exists()]
    with show_progress("Synthesizing") as on_progress:
        outputs = map_unordered(synthesize_answer, pending, count_available_cores())
        for completed_count, _ in enumerate(outputs, 1):
            on_progress(completed_count, len(pending))


def write_recording(samples: Samples, path: Path) -> None:
    """Write `samples` in the format that the suffix of `path` names, creating its directory."""
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, SAMPLE_RATE)


def _create_silence(seconds: float) -> Samples:
    return np.zeros(int(seconds * SAMPLE_RATE), np.float32)
