import pytest

from interp_scorer.io.atomic import stage_path, write_atomically


def test_write_replaces_file_and_leaves_no_staging_file(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_bytes(b"old")
    write_atomically(path, b"new")
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"new", [path])


def test_interrupted_write_preserves_previous_contents(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), stage_path(path) as staging_path:
        staging_path.write_bytes(b"partial")
        raise KeyboardInterrupt
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"old", [path])


def test_directory_is_staged_after_stale_staging_directory_is_removed(tmp_path):
    (tmp_path / ".model.part" / "stale").mkdir(parents=True)
    with stage_path(tmp_path / "model") as staging_path:
        staging_path.mkdir()
        (staging_path / "weights").touch()
        assert not (tmp_path / "model").exists()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["model", "weights"]


def test_error_names_the_destination_instead_of_the_staging_path(tmp_path):
    path = tmp_path / "missing" / "scores.csv"
    with pytest.raises(FileNotFoundError) as error:
        write_atomically(path, b"new")
    assert error.value.filename == str(path)
