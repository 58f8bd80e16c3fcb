"""Load the models that a `ScoringConfig` names."""

from interp_scorer.asr.recognizer import WhisperRecognizer
from interp_scorer.asr.rescoring import Rescorer
from interp_scorer.asr.whisper import Whisper
from interp_scorer.errors import ModelError
from interp_scorer.execution.config import ScoringConfig
from interp_scorer.indicators.extractor import load_feature_extractor
from interp_scorer.inference.devices import load_on_device, select_device
from interp_scorer.scoring.scorer import Scorer
from interp_scorer.scoring.serialization import load_model


def load_scorer(
    config: ScoringConfig,
    needs_recognizer: bool = False,
    device: str | None = "cpu",
    thread_count: int = 1,
) -> Scorer:
    """Load a scorer whose recognizer uses `thread_count` threads for each response.

    If `device` is None, a GPU is used if there is one. If it fails, every model is on the CPU.
    """
    model = load_model(config.get_model_directory())
    if model.checksum != config.signature.model_checksum:
        raise ModelError(
            t"{config.model_directory} is damaged or has changed: its checksum is "
            t"{model.checksum}, not {config.signature.model_checksum}. Run the same command again"
        )

    def load_models(selected_device: str) -> Scorer:
        recognizer = None
        if needs_recognizer:
            whisper = Whisper(config.whisper, thread_count, selected_device)
            recognizer = WhisperRecognizer(whisper, Rescorer(whisper, config.signature.item_aware))
        extractor = load_feature_extractor(
            model.encoder_name,
            model.nli_model_name,
            model.cross_encoder_weights,
            config.tagger_file,
            selected_device,
        )
        return Scorer(model, extractor, recognizer, config.signature.rubric)

    return load_on_device(load_models, select_device(device))
