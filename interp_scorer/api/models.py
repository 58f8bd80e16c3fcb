"""List, download, pack and install the pretrained models."""

from dataclasses import dataclass
from pathlib import Path

from interp_scorer.api.arguments import AnyPath
from interp_scorer.errors import InputError
from interp_scorer.inference import registry
from interp_scorer.inference.cache import ensure_converted
from interp_scorer.inference.download import find_model, get_converted_directory, verify_source
from interp_scorer.inference.integrity import verify_converted_files
from interp_scorer.inference.pack import install_pack, write_pack

DEFAULT_PACK_FILE = "interp-score-models.zip"


@dataclass(frozen=True)
class Pretrained:
    """The state of one pretrained model on this machine."""

    name: str
    revision: str  # empty if the model is not pinned
    folder: Path | None  # None if the model is not on this machine
    damaged: list[str]  # the files that failed verification, if it was requested


def list_models(
    *, whisper: str = registry.DEFAULT_WHISPER, verify: bool = False
) -> list[Pretrained]:
    """Return the state of each model that scoring may need. Opens no connection.

    `verify` compares the files with their checksums, and fills in `damaged`.
    """
    names = (whisper, registry.DEFAULT_ENCODER, registry.DEFAULT_NLI_MODEL, registry.DRAFT_WHISPER)
    return [_inspect_model(name, verify) for name in dict.fromkeys(names)]


def download_models(
    *, whisper: str = registry.DEFAULT_WHISPER, mirror: str | None = None
) -> list[Pretrained]:
    """Download and convert the models that are missing or damaged, and return every model's state.

    `mirror` is the URL of a mirror of the model hub, which is never sent the user's token.
    Raises `InputError` or `ModelError`.
    """
    if mirror and not mirror.startswith(("https://", "http://")):
        raise InputError(t"`mirror` is '{mirror}', not an address that starts with https://")
    for model in list_models(whisper=whisper):
        ensure_converted(model.name, mirror, download_to_repair=True)
    return list_models(whisper=whisper)


def pack_models(
    file: AnyPath = DEFAULT_PACK_FILE,
    *,
    whisper: str = registry.DEFAULT_WHISPER,
    mirror: str | None = None,
) -> Path:
    """Write the models to a zip file for `install_models`, and return its path.

    `file` is a new file, or a directory to create one in. Missing models are downloaded first.
    """
    pack_path = _resolve_pack_path(file)
    if pack_path.exists():
        raise InputError(t"{pack_path} would be overwritten. Name another file")
    if not pack_path.parent.is_dir():
        raise InputError(t"There is no folder {pack_path.parent}")
    if Path(whisper).is_dir():
        raise InputError(t"{whisper} is a folder: copy it across as it is, and pack the rest")
    models = download_models(whisper=whisper, mirror=mirror)
    write_pack({model.name: model.folder for model in models if model.folder}, pack_path)
    return pack_path


def install_models(file: AnyPath) -> list[str]:
    """Verify a pack, copy its models into the cache, and return their names."""
    return install_pack(_resolve_pack_path(file))


def _inspect_model(name: str, verify: bool) -> Pretrained:
    """Describe the converted model if it exists, and otherwise the download."""
    revision = registry.DOWNLOAD_REVISIONS.get(name, "")
    converted_directory = get_converted_directory(name)
    if converted_directory.is_dir():
        damaged = verify_converted_files(converted_directory) if verify else []
        return Pretrained(name, revision, converted_directory, damaged)
    source_directory = find_model(name)
    damaged = verify_source(name, source_directory) if verify and source_directory else []
    return Pretrained(name, revision, source_directory, damaged)


def _resolve_pack_path(file: AnyPath) -> Path:
    path = Path(file)
    return path / DEFAULT_PACK_FILE if path.is_dir() else path
