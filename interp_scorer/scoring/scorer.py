"""The scorer: `Response` -> `Transcription` -> `ResponseFeatures` -> `MachineScore`."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from interp_scorer.asr.base import SpeechRecognizer
from interp_scorer.asr.timing import recount_words
from interp_scorer.asr.transcribe import transcribe_response
from interp_scorer.data.explanation import Explanation
from interp_scorer.data.flags import Flag
from interp_scorer.data.items import Item
from interp_scorer.data.notes import Note, NoteCode
from interp_scorer.data.responses import Response
from interp_scorer.data.rubric import Rubric
from interp_scorer.data.scores import MachineScore
from interp_scorer.data.transcription import Transcription
from interp_scorer.errors import ModelError, RecordingError
from interp_scorer.indicators.base import Indicator
from interp_scorer.indicators.extractor import FeatureExtractor
from interp_scorer.indicators.features import ResponseFeatures
from interp_scorer.io.audio import AudioPayload
from interp_scorer.messages import get_error_message
from interp_scorer.scoring.ambiguity import score_alternative_readings
from interp_scorer.scoring.confidence import (
    LARGE_ERROR,
    WRONG_LEVEL,
    compute_confidence_features,
    normalize_score,
    predict_error_logit,
)
from interp_scorer.scoring.contributions import compute_contributions
from interp_scorer.scoring.explanation import explain_response
from interp_scorer.scoring.model import ScoringModel
from interp_scorer.scoring.prediction import Prediction, calibrate_scores, predict_scores
from interp_scorer.scoring.relabeling import apply_levels
from interp_scorer.scoring.screening import find_recording_flags, is_overlong_item, select_tokens
from interp_scorer.scoring.sound_alikes import find_alternatives
from interp_scorer.text.instructions import remove_instructions
from interp_scorer.text.normalization import split_verbatim_words
from interp_scorer.text.numbers import Token

logger = logging.getLogger(__name__)

NEAR_PERFECT_SCORE = 0.85  # normalized; from here up, no fault of the recording has cost a mark


@dataclass(frozen=True)
class Scorer:
    """Scores each response independently of all others. It is thread-safe."""

    model: ScoringModel
    extractor: FeatureExtractor
    recognizer: SpeechRecognizer | None = None  # needed only for recordings not yet transcribed
    rubric: Rubric | None = None  # of the scores; by default the model's
    indicators: Sequence[Indicator] | None = None  # by default those of `indicators.registry`
    piecewise_rubric: Rubric | None = None  # if set, scores map through its cut-offs

    def __post_init__(self) -> None:
        indicators = self.indicators or self.model.create_indicators()
        available_names = {indicator.name for indicator in indicators}
        if missing_names := sorted(set(self.model.fused_indicator_names) - available_names):
            names = ", ".join(missing_names)
            raise ModelError(t"The model needs indicators that this installation lacks: {names}")

    def score_response(
        self,
        response: Response,
        transcription: Transcription | None = None,
        *,
        waive_fluency: bool = False,
        corrected_transcript: str | None = None,
        audio: AudioPayload | None = None,
    ) -> tuple[MachineScore, Transcription | None]:
        """Return the response's score, and its transcription if it could be transcribed.

        It never raises: a failure gives a score without `raw_score`, so that a run can continue.

        Args:
            response: The response to score.
            transcription: A stored transcription, to skip speech recognition.
            waive_fluency: Whether to leave fluency out of the score.
            corrected_transcript: An examiner's transcript, scored instead of the recognized one.
            audio: The recording's contents, on a machine that cannot read its file.
        """
        try:
            transcription = transcription or transcribe_response(response, self.recognizer, audio)
            to_score = transcription
            if waive_fluency:
                to_score = replace(to_score, fluency_features=None)
            if corrected_transcript is not None:
                response = replace(response, recording=None, transcript=corrected_transcript)
                to_score = _apply_correction(to_score, response.item, corrected_transcript)
            return self._score_transcription(response, to_score, waive_fluency), transcription
        except Exception as error:
            return _describe_failure(error, response), transcription

    def extract_training_features(
        self, response: Response
    ) -> tuple[ResponseFeatures | None, MachineScore]:
        """Return the response's features, for training or for scoring with several models.

        The `MachineScore` has the transcript, flags and any failure, but no scores. The features
        are None if the response failed or has no English words.
        """
        try:
            transcription = transcribe_response(response, self.recognizer)
            tokens, flags = select_tokens(response, transcription)
            features = self._extract(response.item, tokens, transcription) if tokens else None
        except Exception as error:
            return None, _describe_failure(error, response)
        return features, MachineScore(flags=tuple(sorted(flags)), transcript=transcription.text)

    def _score_transcription(
        self, response: Response, transcription: Transcription, waive_fluency: bool
    ) -> MachineScore:
        item = response.item
        tokens, flags = select_tokens(response, transcription)
        features = self._extract(item, tokens, transcription)
        prediction = self._predict(features)
        machine_score = MachineScore(
            prediction.raw_score, prediction.indicators, tuple(sorted(flags)), transcription.text
        )
        if not tokens:
            if response.recording and not waive_fluency:  # silence has the lowest fluency
                indicators = {"fluency": self._output_rubric.minimum} | prediction.indicators
                return replace(machine_score, indicators=indicators)
            return machine_score

        rubric = self._output_rubric
        recognized = transcription if response.needs_recognition else None
        has_lost_marks = normalize_score(prediction.raw_score, rubric) < NEAR_PERFECT_SCORE
        if has_lost_marks and recognized:
            flags |= find_recording_flags(item, transcription)
        if has_lost_marks and is_overlong_item(item):
            flags.add(Flag.UNCERTAIN_MARK)
        readings = score_alternative_readings(
            item,
            find_alternatives(item, recognized) if recognized else None,
            partial(self._score_text, response, transcription),
        )
        explanation = self._explain(item, transcription, features, prediction)
        inputs = compute_confidence_features(prediction, explanation, rubric, recognized)
        machine_score = replace(
            machine_score,
            flags=tuple(sorted(flags)),
            timing=features.fluency_features.timing if features.fluency_features else None,
            signal_quality=transcription.signal_quality,
            confidence_features=inputs,
            error_logits={
                error_type: predict_error_logit(error_type, inputs)
                for error_type in (WRONG_LEVEL, LARGE_ERROR)
            },
            alternative_readings=readings,
            rescoring=transcription.rescoring,
            explanation=explanation,
        )
        return apply_levels(machine_score, rubric)

    def _score_text(self, response: Response, transcription: Transcription, text: str) -> float:
        """Return the raw score that `response` would have if `text` had been recognized."""
        tokens, _ = select_tokens(response, replace(transcription, english_text=text))
        return self._predict(self._extract(response.item, tokens, transcription)).raw_score

    @property
    def _output_rubric(self) -> Rubric:
        return self.rubric or self.model.rubric

    def _extract(
        self, item: Item, tokens: Sequence[Token], transcription: Transcription
    ) -> ResponseFeatures:
        features = ResponseFeatures([], transcription.fluency_features)
        if tokens:
            features = self.extractor.extract_features(item, tokens, transcription.fluency_features)
        return replace(features, item=item, transcription=transcription)

    def _predict(self, features: ResponseFeatures) -> Prediction:
        rubric = self.piecewise_rubric or self._output_rubric
        is_piecewise = self.piecewise_rubric is not None
        return predict_scores(self.model, features, rubric, self.indicators, is_piecewise)

    def _explain(
        self,
        item: Item,
        transcription: Transcription,
        features: ResponseFeatures,
        prediction: Prediction,
    ) -> Explanation:
        is_passage = features.is_passage
        base_value, contributions = compute_contributions(
            self.model.get_fusion(is_passage).forest,
            {name: prediction.segment_scores[name] for name in self.model.forest_input_names},
            features.fusion_weights,
            partial(
                calibrate_scores,
                self.model,
                rubric=self.piecewise_rubric or self._output_rubric,
                is_passage=is_passage,
                is_piecewise=self.piecewise_rubric is not None,
            ),
        )
        network_outputs = {
            name: output.network_outputs
            for name, output in prediction.indicator_outputs.items()
            if output.network_outputs
        }
        words = split_verbatim_words(transcription.english_text)
        return explain_response(item, words, features, network_outputs, base_value, contributions)


def _apply_correction(transcription: Transcription, item: Item, transcript: str) -> Transcription:
    """Return a transcription with the examiner's words and the recording's timing."""
    fluency_features = transcription.fluency_features
    if fluency_features:
        timing = recount_words(fluency_features.timing, transcript)
        fluency_features = replace(fluency_features, timing=timing) if timing else None
    english_text, _ = remove_instructions(item, transcript)
    return Transcription(transcript, english_text, fluency_features=fluency_features)


def _describe_failure(error: Exception, response: Response) -> MachineScore:
    if isinstance(error, RecordingError):
        return MachineScore(flags=(Flag(error.flag),), note=get_error_message(error))
    logger.debug("Could not score %s", response, exc_info=True)
    note = Note(NoteCode.INTERNAL_ERROR, type(error).__name__, get_error_message(error))
    return MachineScore(flags=(Flag.INTERNAL_ERROR,), note=note)
