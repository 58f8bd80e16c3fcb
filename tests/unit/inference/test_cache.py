import shutil

import pytest

from interp_scorer.errors import ModelError
from interp_scorer.inference.cache import ensure_converted
from interp_scorer.inference.download import find_model
from interp_scorer.inference.integrity import verify_converted_files


def test_model_is_converted_once_with_a_valid_manifest(write_bert):
    source_directory = write_bert()
    directory = ensure_converted(str(source_directory))
    assert verify_converted_files(directory) == []
    (directory / "sentinel").touch()  # A second conversion would replace the directory.
    assert ensure_converted(str(source_directory)) == directory
    assert (directory / "sentinel").exists()


def test_failed_conversion_leaves_no_directory(write_bert, bert_tensors, cache_directory):
    del bert_tensors["encoder.layer.4.output.dense.bias"]
    with pytest.raises(ModelError, match=r"no tensor encoder\.layer\.4\.output\.dense\.bias"):
        ensure_converted(str(write_bert()))
    assert not any(path.is_dir() for path in cache_directory.iterdir())


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


@pytest.mark.parametrize(
    "filename",
    ["layers0.int8.onnx", "tokenizer.json", "settings.json", "checksums.json"],
)
def test_damaged_file_is_repaired_from_the_checkpoint(write_bert, corrupt_file, filename, caplog):
    name = str(write_bert())
    directory = ensure_converted(name)
    expected = read_files(directory)
    corrupt_file(directory / filename)
    assert read_files(directory) != expected
    assert read_files(ensure_converted(name)) == expected
    assert f"is damaged ({filename}" in caplog.text


@pytest.mark.parametrize("checkpoint_state", ["missing", "damaged"])
def test_repair_downloads_only_on_request(hub, write_bert, corrupt_file, checkpoint_state):
    hub.publish_directory(write_bert())
    directory = ensure_converted("someone/tiny")
    expected = read_files(directory)
    corrupt_file(directory / "layers0.int8.onnx")
    if checkpoint_state == "missing":
        shutil.rmtree(find_model("someone/tiny").parents[1])
    else:
        corrupt_file(find_model("someone/tiny") / "model.safetensors")
    hub.request_paths.clear()
    with pytest.raises(ModelError, match=r"damaged .*download_models.*install_models"):
        ensure_converted("someone/tiny")
    assert hub.request_paths == []
    assert read_files(ensure_converted("someone/tiny", download_to_repair=True)) == expected
