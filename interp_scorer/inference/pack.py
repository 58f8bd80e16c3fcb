"""A pack: one zip file of converted models, for a machine with no internet access."""

import json
import shutil
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

from interp_scorer.errors import ModelError
from interp_scorer.inference.download import get_converted_directory
from interp_scorer.inference.integrity import (
    CHECKSUMS_FILE,
    build_manifest,
    list_model_files,
    verify_converted_files,
)
from interp_scorer.inference.layout import get_cache_directory
from interp_scorer.io.atomic import stage_path
from interp_scorer.messages import describe_cause

INDEX_FILE = "models.json"  # It maps each model's name to its directory in the pack.


def write_pack(model_directories: Mapping[str, Path], path: Path) -> None:
    """Write a pack to `path`. `model_directories` maps each model's name to its converted files."""
    index = {name: get_converted_directory(name).name for name in model_directories}
    try:
        with (
            stage_path(path) as staging_path,
            zipfile.ZipFile(staging_path, "w", strict_timestamps=False) as archive,
        ):
            archive.writestr(INDEX_FILE, json.dumps(index))
            for name, directory in model_directories.items():
                archive.writestr(f"{index[name]}/{CHECKSUMS_FILE}", build_manifest(directory))
                for model_file in list_model_files(directory):
                    archive.write(model_file, f"{index[name]}/{model_file.name}")
    except OSError as error:
        raise ModelError(t"Cannot write {path}: {describe_cause(error)}") from error


def install_pack(path: Path) -> list[str]:
    """Copy a pack's models into the cache, and return their names.

    Nothing is installed unless every file matches its checksum.
    """
    cache_directory = get_cache_directory()
    try:
        cache_directory.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache_directory) as staging_directory:
            model_directories = _extract_pack(path, Path(staging_directory))
            for name, directory in model_directories.items():
                shutil.rmtree(get_converted_directory(name), ignore_errors=True)
                directory.rename(get_converted_directory(name))
    except OSError as error:
        raise ModelError(t"Cannot install {path}: {describe_cause(error)}") from error
    except (zipfile.BadZipFile, KeyError, ValueError, AttributeError) as error:
        raise ModelError(t"{path} is damaged, or is not a pack of models") from error
    return list(model_directories)


def _extract_pack(path: Path, output_directory: Path) -> dict[str, Path]:
    """Extract and verify a pack, and return each model's directory, keyed by name."""
    with zipfile.ZipFile(path) as archive:
        index = json.loads(archive.read(INDEX_FILE))
        for name, directory_name in index.items():
            if directory_name != get_converted_directory(name).name:
                raise ModelError(t"{path} was packed by another release. Pack it again with this")
        required_bytes = sum(member.file_size for member in archive.infolist())
        if required_bytes > shutil.disk_usage(output_directory).free:
            raise ModelError(t"There is no room in {get_cache_directory()} to unpack {path}")
        archive.extractall(output_directory)
    for directory_name in index.values():
        if damaged := verify_converted_files(output_directory / directory_name):
            raise ModelError(t"{path} is damaged ({', '.join(damaged)}). Copy it again")
    return {name: output_directory / directory_name for name, directory_name in index.items()}
