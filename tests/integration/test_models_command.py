import os
import shutil
import subprocess
import sys
import zipfile

from tests.helpers import SAMPLE_AUDIO, SAMPLE_ITEMS, read_csv, run_cli

SCORE_OFFLINE = """
import socket, sys
from interp_scorer.cli.main import main

def exit_on_network_access(*arguments, **options):
    sys.exit("The command accessed the network")

socket.getaddrinfo = socket.socket.connect = exit_on_network_access
main(["models", "install", "interp-score-models.zip"], standalone_mode=False)
assert not main(["models", "verify"], standalone_mode=False)
main(["audio"], standalone_mode=False)
heavy_imports = {"torch", "transformers", "stanza", "sklearn"} & set(sys.modules)
assert not heavy_imports, heavy_imports
"""
# The hub client reads its environment variables on import, so these tests need a new process.
FIND_MODELS = """
import sys
from huggingface_hub import constants
from interp_scorer.inference.download import find_model

print(*map(find_model, sys.argv[1:]), constants.HF_HUB_ETAG_TIMEOUT, sep="\\n")
"""


def test_pack_scores_recording_with_empty_cache_and_no_network(tmp_path):
    assert run_cli("models", "pack", tmp_path).exit_code == 0
    assert "overwritten" in run_cli("models", "pack", tmp_path).output
    (tmp_path / "audio").mkdir()
    shutil.copy(SAMPLE_AUDIO / "001_Q1.mp3", tmp_path / "audio")
    shutil.copy(SAMPLE_ITEMS, tmp_path)
    cache_directory = tmp_path / "空"
    environment = os.environ | {
        "HF_HOME": str(cache_directory / "HF_HOME"),
        "HF_HUB_CACHE": str(cache_directory / "HF_HUB_CACHE"),
        "INTERP_SCORE_CACHE": str(cache_directory),
    }
    subprocess.run([sys.executable, "-c", SCORE_OFFLINE], cwd=tmp_path, env=environment, check=True)
    scores = read_csv(tmp_path / "results" / "scores.csv").set_index("item")
    assert list(scores.loc["Q1", ["status", "level"]]) == ["scored", "A"]
    for path in [*tmp_path.glob("*.zip"), *tmp_path.rglob("*.weights")]:
        path.unlink()  # pytest does not delete recent temporary directories.


def test_install_rejects_zip_that_is_not_a_pack(tmp_path, monkeypatch):
    monkeypatch.setenv("INTERP_SCORE_CACHE", str(tmp_path / "cache"))
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.write(SAMPLE_ITEMS, "items.csv")
    assert run_cli("models", "install", tmp_path / "other.zip").exit_code == 2


def run_find_models(*names, **environment):
    command = [sys.executable, "-c", FIND_MODELS, *names]
    return subprocess.check_output(command, env=os.environ | environment, text=True).splitlines()


def write_snapshot(hub_cache, name, filenames):
    revision = "a" * 40
    model_directory = hub_cache / f"models--someone--{name}"
    snapshot = model_directory / "snapshots" / revision
    snapshot.mkdir(parents=True)
    (model_directory / "refs").mkdir()
    (model_directory / "refs" / "main").write_text(revision)
    for filename in filenames:
        (snapshot / filename).write_text("{}")
    return snapshot


def test_snapshot_without_weights_is_ignored(tmp_path):
    write_snapshot(tmp_path, "partial", ["config.json"])
    complete = write_snapshot(tmp_path, "complete", ["config.json", "model.safetensors"])
    lines = run_find_models("someone/partial", "someone/complete", HF_HUB_CACHE=str(tmp_path))
    assert lines[:2] == ["None", str(complete)]


def test_timeout_of_years_is_capped_below_overflow():
    directory, timeout_seconds = run_find_models("someone/absent", HF_HUB_ETAG_TIMEOUT="1500000000")
    assert directory == "None"
    assert int(timeout_seconds) * 1000 < 2**31
