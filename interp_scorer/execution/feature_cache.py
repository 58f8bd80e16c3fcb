"""Extract the features of many responses once, to train on or to score with several models."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from interp_scorer.data.responses import Response
from interp_scorer.data.scores import MachineScore
from interp_scorer.execution.config import ScoringConfig, create_signature
from interp_scorer.execution.loading import load_scorer
from interp_scorer.indicators.features import ResponseFeatures
from interp_scorer.inference.registry import DEFAULT_WHISPER
from interp_scorer.io.checksums import compute_sha256, hash_values
from interp_scorer.io.model_directory import encode_arrays
from interp_scorer.parallel import ProgressCallback
from interp_scorer.scoring.serialization import DEFAULT_MODEL_DIRECTORY, load_model
from interp_scorer.storage.checkpoints import map_with_checkpoint
from interp_scorer.storage.fingerprints import get_file_stamp, hash_config, hash_item


class ExtractedResponse(NamedTuple):
    features: ResponseFeatures | None  # None if it failed or has no English words
    machine_score: MachineScore  # only the transcript, flags and note


def extract_all_features(
    responses: Sequence[Response],
    checkpoint: Path,
    on_progress: ProgressCallback | None = None,
    *,
    whisper: str = DEFAULT_WHISPER,
    tagger: str | None = None,
    device: str = "cpu",
    model_directory: Path = DEFAULT_MODEL_DIRECTORY,
) -> list[ExtractedResponse]:
    """Return the half-precision features of `responses` in order, caching them in `checkpoint`.

    They come from the pretrained models and the cross-encoder of the model in `model_directory`.
    """
    model = load_model(model_directory)
    signature = create_signature(model, whisper, tagger)
    # Features depend on no other trained weights, and their pickles depend on the release.
    checksum = compute_sha256(encode_arrays(model.cross_encoder_weights))
    config_hash = hash_config(replace(signature, model_checksum=checksum), fluency_waived=False)
    settings = signature.release, config_hash
    item_hashes = {item: hash_item(item) for item in {response.item for response in responses}}
    keys = [
        hash_values(
            settings,
            item_hashes[response.item],
            response.transcript,
            get_file_stamp(response.recording),
        )
        for response in responses
    ]

    def create_extract_function() -> Callable[[Response], ExtractedResponse]:
        has_audio = any(response.recording for response in responses)
        scorer = load_scorer(ScoringConfig(signature, model_directory), has_audio, device)

        def extract_response(response: Response) -> ExtractedResponse:
            features, machine_score = scorer.extract_training_features(response)
            return ExtractedResponse(features and features.to_half_precision(), machine_score)

        return extract_response

    # In this order, the spans of one file share one pass of the decoder.
    tasks = dict(sorted(zip(keys, responses, strict=True), key=lambda task: _get_span_key(task[1])))
    extracted = map_with_checkpoint(checkpoint, create_extract_function, tasks, on_progress)
    return [extracted[key] for key in keys]


def _get_span_key(response: Response) -> tuple[str, float]:
    recording = response.recording
    return (recording.name, recording.start or 0) if recording else ("", 0)
