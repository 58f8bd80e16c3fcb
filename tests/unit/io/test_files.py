import errno

import pytest

from interp_scorer.errors import InputError
from interp_scorer.io.files import MAX_STEM_CHARACTERS, FileNameAllocator, open_output_directory


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        (("007", "", "Q1"), "007_Q1"),
        (("../a:b",), "_._a_b"),
        (("CON",), "_CON"),
        (("x" * 100,), "x" * MAX_STEM_CHARACTERS),
    ],
)
def test_allocated_name_is_valid_on_windows(ids, expected):
    assert FileNameAllocator().allocate_name(*ids) == expected


def test_names_that_differ_only_in_capitalization_are_numbered():
    allocator = FileNameAllocator()
    names = [allocator.allocate_name(name) for name in ("li", "Li", "LI")]
    assert names == ["li", "Li (2)", "LI (3)"]


def test_os_error_in_output_directory_is_raised_as_input_error(tmp_path):
    with (
        pytest.raises(InputError, match=r"Cannot write .*scores\.csv"),
        open_output_directory(tmp_path / "new" / "out") as directory,
    ):
        (directory / "missing" / "scores.csv").touch()
    assert directory.is_dir()


def test_full_disk_in_output_directory_names_its_remedy(tmp_path):
    with pytest.raises(InputError, match="Free some disk space"), open_output_directory(tmp_path):
        raise OSError(errno.ENOSPC, "No space left on device")
