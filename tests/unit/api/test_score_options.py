from dataclasses import replace

import pytest

from interp_scorer import InputError, Rubric
from interp_scorer.api.score_options import check_options, check_pass_rule
from interp_scorer.data.rubric import DEFAULT_RUBRIC
from interp_scorer.storage.records import RunOptions
from tests.helpers import run_cli
from tests.sectioned_exam import SectionedExam
from tests.unit.review.score_rows import create_items

ITEMS = [
    *create_items([1, 1, 0], ["I", "II", "II"], "A").values(),
    *create_items([1, 1], ["I", "I"], "B").values(),
]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"pass_total": 4.5}, "Form A: `pass_total` is 4.5, but the total is out of 4"),
        ({"pass_total": 0}, "must be above 0"),
        ({"pass_total": float("nan")}, "must be above 0"),
        ({"pass_total": "120%"}, "at most 100%"),
        ({"pass_total": "six"}, "not a number"),
        ({"section_minimums": {"III": 1}}, "sections are I, II"),
        ({"section_minimums": {"ii": 1}}, "these forms lack: B"),
        ({"section_minimums": {"I": 3}}, "Form A: .* 3 in I, which is out of 2"),
        ({"section_minimums": {"I": 1, "i": 2}}, "twice"),
        ({"section_minimums": "I=1"}, "must map"),
        ({"pass_count": 3, "item_pass_mark": 1}, r"Form A: .* only 2 item\(s\)"),
        ({"pass_count": 1.5, "item_pass_mark": 1}, "whole number"),
        ({"pass_count": 1}, "needed together"),
        ({"item_pass_mark": "2/3"}, "needed together"),
        ({"pass_count": 1, "item_pass_mark": 2 / 3}, "share of the marks as text"),
        ({"pass_mark": 6}, "set `pass_total`"),
        ({"examiners": 3}, "1 or 2"),
        ({"mark_tolerance": -1}, "0 or more"),
        ({"language": "fr"}, "en / zh"),
    ],
)
def test_invalid_option_is_refused(options, expected):
    with pytest.raises(InputError, match=expected):
        check_options(RunOptions(**options))
        check_pass_rule(RunOptions(**options), DEFAULT_RUBRIC, ITEMS)


def test_section_minimum_needs_a_section_column():
    items = [replace(item, section="") for item in ITEMS]
    with pytest.raises(InputError, match="needs a section column"):
        check_pass_rule(RunOptions(section_minimums={"I": 1}), DEFAULT_RUBRIC, items)


def test_inherited_number_is_refused_once_its_scale_or_maximum_changes(tmp_path):
    exam, rubric = SectionedExam(tmp_path), Rubric.parse("0-100")
    exam.score(pass_total=6, pass_count="1/2", item_pass_mark=1, mark_tolerance=0.5)
    with pytest.raises(InputError, match=r"`item_pass_mark` is on its old.*\n.*`mark_tolerance`"):
        exam.score(rubric=rubric)
    exam.score(rubric=rubric, item_pass_mark="2/3", mark_tolerance=20)  # points keep their total
    exam.edit_table("items", lambda items: items.assign(分值=items["分值"] + "0"))
    with pytest.raises(InputError, match="`pass_total` was set when the maximum was 10"):
        exam.score()


def test_command_passes_every_rule_to_the_run(tmp_path):
    exam = SectionedExam(tmp_path)
    exam.score()
    exam.enter_marks()
    result = run_cli(
        *("score", tmp_path / "期末.csv", "--out", exam.out, "--pass-total", "６０％"),
        *("--section-minimums", "汉译英=4，英译汉=1/4", "--pass-count", "2"),
        *("--item-pass-mark", "2/3", "--examiners", "1", "--mark-tolerance", "0.5"),
    )
    assert result.exit_code == 0, result.output
    sheet = exam.score().mark_sheet
    assert list(sheet["passed"]) == ["no", "yes", "", ""]
    assert sheet["note"][0] == "not met: at least 2 of 3 items with 2/3 of their marks"
    result = run_cli("score", tmp_path / "期末.csv", "--section-minimums", "汉译英")
    assert (result.exit_code, "--section-minimums is" in result.output) == (2, True)
