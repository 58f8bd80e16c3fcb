import shutil

import pytest

from interp_scorer.inference.integrity import (
    FAST_HASH_SUBDIRECTORY,
    MIN_FAST_HASH_BYTES,
    build_manifest,
    verify_converted_files,
)


@pytest.fixture
def model_directory(tmp_path):
    directory = tmp_path / "model"
    directory.mkdir()
    (directory / "large.weights").write_bytes(b"w" * MIN_FAST_HASH_BYTES)
    (directory / "checksums.json").write_text(build_manifest(directory))
    return directory


@pytest.mark.parametrize("fast_hash_state", ["stored", "missing", "damaged", "unwritable"])
def test_result_is_independent_of_stored_fast_hashes(
    model_directory, cache_directory, corrupt_file, fast_hash_state
):
    [fast_hash_path] = (cache_directory / FAST_HASH_SUBDIRECTORY).iterdir()
    if fast_hash_state == "damaged":
        corrupt_file(fast_hash_path)
    if fast_hash_state in ("missing", "unwritable"):
        shutil.rmtree(fast_hash_path.parent)
    if fast_hash_state == "unwritable":
        fast_hash_path.parent.touch()
    assert verify_converted_files(model_directory) == []
    assert fast_hash_path.exists() == (fast_hash_state != "unwritable")
    corrupt_file(model_directory / "large.weights")
    for _ in range(2):  # The first failure must not make the damaged bytes the reference.
        assert verify_converted_files(model_directory) == ["large.weights"]


@pytest.mark.parametrize("contents", ["", "{}", "[1]"])
def test_manifest_without_checksums_is_damaged(model_directory, contents):
    (model_directory / "checksums.json").write_text(contents)
    assert verify_converted_files(model_directory) == ["checksums.json"]
