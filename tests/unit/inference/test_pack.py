import json
import zipfile

import pytest

from interp_scorer import InputError, ModelError, install_models, list_models, pack_models
from interp_scorer.inference import registry
from interp_scorer.inference.download import get_converted_directory
from interp_scorer.inference.pack import write_pack

OTHER_MODELS = [registry.DEFAULT_ENCODER, registry.DEFAULT_NLI_MODEL, registry.DRAFT_WHISPER]


@pytest.fixture
def pack_path(tmp_path):
    """A pack of `someone/tiny` and stand-ins for the other default models."""
    (tmp_path / "tiny").mkdir()
    (tmp_path / "tiny" / "model.bin").write_bytes(b"weights" * 100)
    names = ["someone/tiny", *OTHER_MODELS]
    write_pack(dict.fromkeys(names, tmp_path / "tiny"), tmp_path / "pack.zip")
    return tmp_path / "pack.zip"


def test_verification_detects_damage_after_installation(pack_path):
    names = install_models(pack_path)
    assert names == ["someone/tiny", *OTHER_MODELS]
    (get_converted_directory("someone/tiny") / "model.bin").write_bytes(b"weights")
    models = list_models(whisper="someone/tiny", verify=True)
    assert [model.damaged for model in models] == [["model.bin"], [], [], []]


@pytest.mark.parametrize(
    "corrupt_bytes",
    [
        lambda contents: contents[:-100],
        lambda contents: contents.replace(b"weights", b"weighty"),
        lambda contents: b"PK",
    ],
    ids=["truncated", "modified", "header_only"],
)
def test_damaged_pack_installs_nothing(pack_path, corrupt_bytes, cache_directory):
    pack_path.write_bytes(corrupt_bytes(pack_path.read_bytes()))
    with pytest.raises(ModelError, match="damaged"):
        install_models(pack_path)
    assert not any(cache_directory.iterdir())


def test_pack_of_another_conversion_is_rejected(pack_path):
    with zipfile.ZipFile(pack_path, "w") as archive:
        archive.writestr("models.json", json.dumps({"someone/tiny": "tiny-000000000000"}))
    with pytest.raises(ModelError, match="another release"):
        install_models(pack_path)


def test_existing_file_is_not_overwritten(pack_path):
    with pytest.raises(InputError, match="overwritten"):
        pack_models(pack_path)


def test_draft_model_is_listed_once_if_it_is_also_the_recognizer():
    names = [model.name for model in list_models(whisper=registry.DRAFT_WHISPER)]
    assert sorted(names) == sorted(OTHER_MODELS)
