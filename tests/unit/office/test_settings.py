"""`data/exam-settings.json` is a frozen file of format 1. Never regenerate it."""

from pathlib import Path

import pytest

from interp_scorer.data.rubric import Rubric
from interp_scorer.errors import InputError
from interp_scorer.office.exam import Exam
from interp_scorer.office.settings import SETTINGS_FILE, read_settings, write_settings

FORMAT_1_DIRECTORY = Path(__file__).with_name("data")


def test_format_1_is_read_whole_and_written_back(tmp_path):
    settings = read_settings(FORMAT_1_DIRECTORY)
    assert (settings.run_directory, settings.run_options) == ("results", {"pass_mark": 5})
    assert settings.scored_inputs_hash == "0123456789abcdef01234567"
    assert settings.options["section_minimums"] == {"对话": 12, "讲话": "60%"}
    write_settings(tmp_path, settings)
    exam = Exam(tmp_path)
    assert exam.get_options() == settings.options
    assert exam.get_rubric() == Rubric.parse("0-10", 0.5, "合格=6,不合格=0")
    assert exam.get_table_path("items") == tmp_path / "items.csv"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "later release"),
        ('"channel": 2', '"channel": []', "damaged"),
        ('"run":', "", "damaged"),
    ],
)
def test_unusable_file_is_refused(tmp_path, old, new, message):
    text = (FORMAT_1_DIRECTORY / SETTINGS_FILE).read_text("utf-8")
    (tmp_path / SETTINGS_FILE).write_text(text.replace(old, new), "utf-8")
    with pytest.raises(InputError, match=message):
        read_settings(tmp_path)
