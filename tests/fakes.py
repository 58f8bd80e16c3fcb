"""Fakes for the three protocols, so that a run can be scored without a pretrained model."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from interp_scorer.asr.segmentation import FramedAudio
from interp_scorer.asr.signal_quality import measure_signal_quality
from interp_scorer.asr.timing import measure_timing
from interp_scorer.asr.vad import find_runs
from interp_scorer.data.flags import Flag
from interp_scorer.data.transcription import FluencyFeatures, Transcription
from interp_scorer.execution.local import LocalExecutor
from interp_scorer.indicators.key_point_matching import MatchType
from interp_scorer.indicators.neural import NeuralIndicator
from interp_scorer.io.audio import read_audio
from interp_scorer.scoring.scorer import Scorer
from interp_scorer.scoring.serialization import DEFAULT_MODEL_DIRECTORY, load_model
from tests.fake_features import get_fake_extractor
from tests.helpers import SAMPLE_AUDIO

SAMPLE_SCRIPT = Path(__file__).parents[1] / "recipes" / "sample_exam" / "answers.tsv"


class FakeRecognizer:
    """Returns the script of the sample recording with the nearest audio fingerprint."""

    def transcribe_audio(self, audio, transcript="", item=None):
        framed_audio = FramedAudio.from_samples(audio.samples)
        if not (quality := measure_signal_quality(framed_audio)):
            return Transcription(transcript, transcript, (Flag.NO_SPEECH,))
        texts, fingerprints = index_sample_recordings()
        distances = np.linalg.norm(fingerprints - quality.audio_fingerprint, axis=1)
        text = transcript or texts[distances.argmin()]
        speech_mask = framed_audio.vad.speech_mask
        features = FluencyFeatures(measure_timing(speech_mask, text), np.zeros(4, "f4"), "fake")
        return Transcription(text, text, (), features, quality, speech_spans=find_runs(speech_mask))


@dataclass(frozen=True)
class FakeIndicator:
    """Scores 1 if most key points are there, about 0.6 with a wrong number, and 0 with none.

    The real indicator supplies the network outputs that an explanation needs.
    """

    real_indicator: NeuralIndicator

    @property
    def name(self):
        return self.real_indicator.name

    def predict(self, features):
        scores = np.array([self.score_segment(segment) for segment in features.segments])
        score = float(scores @ [segment.item_fraction for segment in features.segments])
        return self.real_indicator.predict(features)._replace(score=score, segment_scores=scores)

    def score_segment(self, segment):
        if self.name == "grammar":
            return 1.0
        details = segment.match_details
        coverage = np.mean(
            [match.match_type == MatchType.LISTED_WORDING for match in details.key_point_matches]
        )
        return min(coverage / 0.4, 0.6 if details.unexpected_numbers else 1.0)


@cache
def index_sample_recordings():
    script = pd.read_csv(SAMPLE_SCRIPT, sep="\t", dtype=str)
    paths = [SAMPLE_AUDIO / f"{row.candidate}_{row.item}.mp3" for row in script.itertuples()]
    qualities = [
        measure_signal_quality(FramedAudio.from_samples(read_audio(path).samples)) for path in paths
    ]
    texts = list(script["text"].str.replace(" ...", ""))
    return texts, np.array([quality.audio_fingerprint for quality in qualities])


@cache
def get_default_model():
    return load_model(DEFAULT_MODEL_DIRECTORY)


def create_fake_scorer(model=None, rubric=None, recognizer=None):
    model = model or get_default_model()
    indicators = [
        FakeIndicator(indicator) if isinstance(indicator, NeuralIndicator) else indicator
        for indicator in model.create_indicators()
    ]
    return Scorer(model, get_fake_extractor(), recognizer, rubric, indicators)


def load_fake_scorer(config, needs_recognizer=False, device=None, thread_count=1):
    """Has the signature of `execution.loading.load_scorer`."""
    model = load_model(config.get_model_directory())
    recognizer = FakeRecognizer() if needs_recognizer else None
    return create_fake_scorer(model, config.signature.rubric, recognizer)


def create_fake_executor(allow_recognition=True):
    def load_scorer(config, needs_recognizer, device, thread_count):
        assert allow_recognition or not needs_recognizer, "a stored transcription was not reused"
        return load_fake_scorer(config, needs_recognizer)

    return LocalExecutor(1, scorer_loader=load_scorer)
