import pytest

from interp_scorer.asr.speaker_network import BUILT_IN_NETWORK, SpeakerNetwork
from interp_scorer.errors import ModelError
from interp_scorer.io.model_directory import WEIGHTS_FILE
from interp_scorer.io.weights_checksum import (
    PACKAGE_DIRECTORY,
    verify_weights,
    write_weights_checksum,
)
from interp_scorer.text.tagging import BUILT_IN_TAGGER, load_tagger


def test_every_standalone_weights_file_in_package_matches_its_checksum():
    paths = [path for path in PACKAGE_DIRECTORY.rglob("*.safetensors") if path.name != WEIGHTS_FILE]
    assert {BUILT_IN_NETWORK, BUILT_IN_TAGGER} < set(paths)
    for path in paths:
        verify_weights(path)


@pytest.mark.parametrize(
    ("source_path", "load_weights"),
    [(BUILT_IN_NETWORK, SpeakerNetwork), (BUILT_IN_TAGGER, lambda path: load_tagger(str(path)))],
    ids=["speaker_network", "tagger"],
)
def test_loader_rejects_zeroed_weights(tmp_path, source_path, load_weights):
    path = source_path.copy_into(tmp_path)
    write_weights_checksum(path)
    load_weights(path)
    path.write_bytes(path.read_bytes()[:-4096] + bytes(4096))
    with pytest.raises(ModelError, match=r"is damaged.*Restore both files"):
        load_weights(path)


def test_checksum_file_is_required_only_inside_package(tmp_path):
    path = tmp_path / "network.safetensors"
    path.write_bytes(b"weights")
    verify_weights(path)
    with pytest.raises(ModelError, match=r"network\.safetensors\.sha256.*Reinstall"):
        verify_weights(path, package_directory=tmp_path)
