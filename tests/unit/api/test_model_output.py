import itertools
from functools import partial

from interp_scorer.api.model_output import prepare_model_directory, stage_model_directory
from interp_scorer.io.model_directory import WEIGHTS_FILE, ModelFiles, write_model_directory
from tests.write_faults import requires_fork, run_until_rename, run_with_file_size_limit

pytestmark = requires_fork


def write_model(directory):
    prepare_model_directory(directory)
    with stage_model_directory(directory) as staging_directory:
        files = ModelFiles({"padding": "x" * 2000}, b"weights")
        write_model_directory(staging_directory, "model.json", files)


def test_same_call_succeeds_after_the_disk_fills_between_the_two_files(tmp_path):
    directory = tmp_path / "model"
    message = run_with_file_size_limit(partial(write_model, directory), 1000)
    assert message.startswith(f"ModelError: Cannot write {directory}: File too large. Free")
    write_model(directory)
    assert (directory / WEIGHTS_FILE).read_bytes() == b"weights"


def test_same_call_succeeds_after_a_kill_before_any_rename(tmp_path):
    for rename_index in itertools.count():
        directory = tmp_path / str(rename_index)
        if not run_until_rename(partial(write_model, directory), rename_index):
            break
        write_model(directory)
        assert sorted(path.name for path in directory.iterdir()) == ["model.json", WEIGHTS_FILE]
    assert rename_index == 5
