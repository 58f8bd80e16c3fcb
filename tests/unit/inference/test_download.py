import json
import os

import pytest

from interp_scorer.errors import ModelError
from interp_scorer.inference import registry
from interp_scorer.inference.cache import ensure_converted
from interp_scorer.inference.download import (
    download_model,
    fetch_model,
    find_model,
    get_converted_directory,
)

NAME = "someone/tiny"
SHARDS = ["model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"]
FLOAT32_FILES = [
    "model.fp32.safetensors",
    "model.fp32-00001-of-00002.safetensors",
    "model.fp32-00002-of-00002.safetensors",
    "pytorch_model.bin",
]


def list_downloaded_weights(hub):
    return sorted(name for name in hub.downloaded_filenames if not name.endswith(".json"))


def test_mirror_download_requests_pinned_revision_and_is_verified(hub):
    hub.files = {"model.safetensors": b"other weights"}
    with pytest.raises(ModelError, match="not the published file"):
        download_model(registry.DEFAULT_ENCODER, mirror=f"{hub.url}/")
    assert all(registry.REVISIONS[registry.DEFAULT_ENCODER] in path for path in hub.request_paths)
    assert find_model(registry.DEFAULT_ENCODER) is None


def test_network_error_suggests_mirror_and_pack(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(ModelError, match=r"mirror.*pack.*refused"):
        download_model(NAME)


@pytest.mark.parametrize(
    ("published", "expected"),
    [(["model.safetensors", *SHARDS], ["model.safetensors"]), (SHARDS, SHARDS)],
    ids=["single_file", "sharded"],
)
def test_one_copy_of_the_weights_is_downloaded(hub, published, expected):
    hub.files = {filename: filename.encode() for filename in published + FLOAT32_FILES}
    index = {"weight_map": dict(zip("ab", SHARDS, strict=True))}
    hub.files["model.safetensors.index.json"] = json.dumps(index).encode()
    directory = fetch_model(NAME)
    assert list_downloaded_weights(hub) == expected
    assert find_model(NAME) == directory
    (directory / expected[-1]).unlink()
    assert find_model(NAME) is None


@pytest.mark.parametrize(
    ("changed_files", "message"),
    [
        ({"tokenizer.json": None}, "no tokenizer.json. Put the model in a folder"),
        ({"tokenizer.json": b"{}"}, "tokenizer.json is damaged"),
        ({"generation_config.json": b'{"no_timestamps_token_id": 2}'}, "is 1, not 2"),
        ({"config.json": b'{"model_type": "wav2vec2"}'}, "it is a wav2vec2"),
        ({"model.safetensors": None, "model.bin": b"weights"}, "no model.safetensors"),
    ],
)
def test_unusable_model_is_rejected_before_weights_are_downloaded(
    hub, distilled_whisper_directory, changed_files, message
):
    hub.publish_directory(distilled_whisper_directory)
    hub.files = {name: data for name, data in (hub.files | changed_files).items() if data}
    with pytest.raises(ModelError, match=message):
        ensure_converted(NAME)
    assert list_downloaded_weights(hub) == []


@pytest.mark.parametrize("filename", ["model.safetensors", "tokenizer.json", "config.json"])
def test_only_the_damaged_file_is_downloaded_again(hub, write_bert, corrupt_file, filename):
    hub.publish_directory(write_bert())
    corrupt_file(fetch_model(NAME) / filename)
    hub.downloaded_filenames.clear()
    assert (fetch_model(NAME) / filename).read_bytes() == hub.files[filename]
    assert hub.downloaded_filenames == [filename]


def test_weights_corrupted_in_transit_are_not_cached(hub, write_bert):
    hub.publish_directory(write_bert())
    hub.corrupted_filenames.add("model.safetensors")
    with pytest.raises(ModelError, match=r"model\.safetensors is not the published file"):
        fetch_model(NAME)
    assert find_model(NAME) is None


def test_converted_directory_names_match_existing_caches():
    assert [get_converted_directory(name).name for name in registry.REVISIONS] == [
        "whisper-small-ec5f272bd0a5",
        "paraphrase-multilingual-MiniLM-L12-v2-24fccbd34d60",
        "DeBERTa-v3-base-mnli-fever-anli-5b2ad947fe68",
    ]


@pytest.mark.parametrize("filename", ["model.safetensors", "tokenizer.json", "config.json"])
def test_converted_directory_changes_with_local_source_file(write_bert, filename):
    source_directory = write_bert()
    before = get_converted_directory(str(source_directory))
    os.utime(source_directory / filename, (1e9, 1e9))
    assert get_converted_directory(str(source_directory)) != before


def test_listing_entry_outside_snapshot_is_not_deleted(hub, write_bert, tmp_path):
    hub.publish_directory(write_bert())
    snapshot = fetch_model(NAME)
    unrelated_path = tmp_path / "unrelated.bin"
    unrelated_path.write_bytes(b"user data")
    listing_path = snapshot.parents[1] / "trees" / f"{snapshot.name}.json"
    listing = json.loads(listing_path.read_bytes())
    for filename in (str(unrelated_path), os.path.relpath(unrelated_path, snapshot)):
        listing["files"][filename] = listing["files"]["model.safetensors"]
    listing_path.write_text(json.dumps(listing))
    assert download_model(NAME) == snapshot
    assert unrelated_path.read_bytes() == b"user data"
