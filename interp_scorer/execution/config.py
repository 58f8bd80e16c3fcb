"""The models and rubric of a run. A run keeps them until others are specified."""

from dataclasses import dataclass, replace
from pathlib import Path

from interp_scorer import __version__
from interp_scorer.data.rubric import RubricOverride, resolve_rubric
from interp_scorer.errors import ModelError
from interp_scorer.execution.run_models import check_model_unchanged, find_run_model
from interp_scorer.inference.registry import DEFAULT_WHISPER, add_revision, strip_revision
from interp_scorer.scoring.model import ScoringModel
from interp_scorer.scoring.serialization import DEFAULT_MODEL_DIRECTORY, load_model
from interp_scorer.storage.reader import RunReader
from interp_scorer.storage.records import RunSignature

DEFAULT_MODEL_NAME = "default"
BUILT_IN_TAGGER_NAME = "built-in"


@dataclass(frozen=True)
class ScoringConfig:
    signature: RunSignature
    model_directory: Path | None  # None if the run has no intact copy of its model
    training_hashes: frozenset[int] = frozenset()

    @property
    def whisper(self) -> str:
        """The hub name or directory to load Whisper from."""
        return strip_revision(self.signature.recognizer_name)

    @property
    def tagger_file(self) -> str | None:
        """None for the built-in tagger."""
        return None if self.signature.tagger == BUILT_IN_TAGGER_NAME else self.signature.tagger

    def get_model_directory(self) -> Path:
        """Return `model_directory`, or raise `ModelError` if the model is unavailable."""
        if self.model_directory is None:
            raise ModelError(
                t"There is more to mark, and this run's model ({self.signature.model_checksum}) is "
                t"damaged or not in its folder. Name the original with `model`, or mark everything "
                t'afresh with `model="{DEFAULT_MODEL_NAME}"`'
            )
        return self.model_directory


def create_signature(
    model: ScoringModel, whisper: str = DEFAULT_WHISPER, tagger: str | None = None
) -> RunSignature:
    return RunSignature(
        release=__version__,
        recognizer_name=add_revision(whisper),
        tagger=tagger or BUILT_IN_TAGGER_NAME,
        encoder_name=add_revision(model.encoder_name),
        nli_model_name=add_revision(model.nli_model_name),
        model_checksum=model.checksum,
        rubric=model.rubric,
    )


def resolve_config(
    reader: RunReader,
    model: Path | None = None,
    rubric: RubricOverride = None,
    whisper: str | None = None,
    tagger: str | None = None,
    item_aware: bool | None = None,
) -> ScoringConfig:
    """Return the run's configuration, overridden by each argument that is not None.

    `model` brings its rubric with it, which `rubric` then overrides.
    """
    stored = reader.get_signature() if reader.has_signature() else None
    if stored and not model:
        directory = find_run_model(
            reader.directory, stored.model_checksum, reader.get_model_source()
        )
        signature, training_hashes = stored, reader.get_training_hashes()
    else:
        is_default = model is None or (model == Path(DEFAULT_MODEL_NAME) and not model.is_dir())
        directory = model if model and not is_default else DEFAULT_MODEL_DIRECTORY
        loaded_model = load_model(directory)
        if stored and stored.model_checksum != loaded_model.checksum:
            check_model_unchanged(directory, reader.directory, stored.model_checksum)
        signature, training_hashes = create_signature(loaded_model), loaded_model.training_hashes
    inherited = stored or signature
    signature = replace(
        signature,
        release=__version__,
        recognizer_name=add_revision(whisper) if whisper else inherited.recognizer_name,
        tagger=tagger or inherited.tagger,
        item_aware=inherited.item_aware if item_aware is None else item_aware,
        rubric=resolve_rubric(rubric, signature.rubric),
    )
    if stored and _get_scale_settings(stored) == _get_scale_settings(signature):
        signature = replace(signature, piecewise_rubric=stored.piecewise_rubric)
    else:
        signature = replace(signature, piecewise_rubric=None)
    return ScoringConfig(signature, directory, training_hashes)


def _get_scale_settings(signature: RunSignature) -> tuple[object, ...]:
    """Return the settings whose change moves a run with a piecewise rubric to the linear scale."""
    rubric = signature.rubric
    return signature.model_checksum, rubric.minimum, rubric.maximum, rubric.step
