"""Fluency features of rated recordings and of synthetic speech."""

import random
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from corpora.speechocean762 import MAX_FLUENCY_RATING
from interp_scorer.asr.base import SpeechRecognizer
from interp_scorer.data.transcription import FluencyFeatures
from interp_scorer.io.audio import Audio
from recipes.common import map_cached
from recipes.concatenation import Concatenation, sample_concatenations
from recipes.voices import PAUSE_SYMBOL, VOICES, SpeechSynthesizer

HALTING_LENGTH_SCALE = 1.6
PAUSE_PROBABILITY = 0.25  # after each word of disfluent speech


def build_fluency_examples(
    clips: pd.DataFrame, recognizer: SpeechRecognizer, work_directory: Path
) -> pd.DataFrame:
    """Return the columns `rating` (from 0 to 1) and `fluency_features`, for speechocean762 `clips`.

    The prompts are all short, so duration predicts the rating. Concatenations of a speaker's clips
    are added so that the model does not learn that longer speech is less fluent.
    """
    concatenations = [Concatenation(clips.loc[[index]]) for index in clips.index]
    concatenations += sample_concatenations(clips, is_trimmed=True, seed=0)
    concatenations += sample_concatenations(clips, is_trimmed=False, seed=1)

    def extract_features(concatenation: Concatenation) -> FluencyFeatures | None:
        transcript = " ".join(concatenation.clips["text"])
        return recognizer.transcribe_audio(concatenation.read_audio(), transcript).fluency_features

    tasks = {concatenation.name: concatenation for concatenation in concatenations}
    ratings = [task.clips["fluency_mean"].mean() / MAX_FLUENCY_RATING for task in tasks.values()]
    features = map_cached(work_directory / "rated_fluency.sqlite", extract_features, tasks)
    return pd.DataFrame({"rating": ratings, "fluency_features": features}).dropna()


def synthesize_halting_features(
    texts: Iterable[str], recognizer: SpeechRecognizer, work_directory: Path
) -> list[FluencyFeatures | None]:
    """Return the fluency features of each of the distinct `texts`, spoken slowly with pauses."""
    synthesizer = SpeechSynthesizer()

    def extract_features(text: str) -> FluencyFeatures | None:
        generator = random.Random(text)
        text_with_pauses = " ".join(
            word + PAUSE_SYMBOL if generator.random() < PAUSE_PROBABILITY else word
            for word in text.split()
        )
        voice = generator.choice(list(VOICES))
        samples = synthesizer.synthesize(text_with_pauses, voice, HALTING_LENGTH_SCALE)
        return recognizer.transcribe_audio(Audio(samples), text).fluency_features

    tasks = {text: text for text in texts}
    return map_cached(work_directory / "halting_synthesis.sqlite", extract_features, tasks)
