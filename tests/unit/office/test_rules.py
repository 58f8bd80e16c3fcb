import pytest

from interp_scorer.data.rubric import DEFAULT_RUBRIC, Rubric
from interp_scorer.office.rules import format_fields, parse_fields
from tests.office_client import extract_text

DEFAULT_FIELDS = format_fields({}, DEFAULT_RUBRIC)


def test_fields_typed_with_a_chinese_input_method_round_trip():
    typed = {
        "scale": "０～１０", "step": "0。5", "levels": "合格＝6、不合格＝0", "pass_total": "60％",
        "review_share": "7%", "examiners": "2", "section:对话": "12分", "section:讲话": "",
    }  # fmt: skip
    options = parse_fields(typed, [])
    assert options["rubric"] == Rubric.parse("0-10", 0.5, "合格=6,不合格=0")
    assert (options["pass_total"], options["review_share"]) == ("60%", 0.07)
    assert (options["examiners"], options["section_minimums"]) == (2, {"对话": 12})
    assert parse_fields(format_fields(options, options["rubric"]), []) == options


@pytest.mark.parametrize(
    ("name", "text", "label"),
    [
        ("pass_total", "六", "总分合格线"),
        ("step", "nan", "分数间隔"),
        ("review_share", "120", "复核比例"),
    ],
)
def test_invalid_field_is_named_and_keeps_its_text(client, new_exam, name, text, label):
    page = client.post("rules", data=DEFAULT_FIELDS | {name: text}).text
    assert f'value="{text}"' in page
    assert f"“{label}" in extract_text(page)
    assert not new_exam.get_options()


def test_numbers_of_the_old_scale_must_be_confirmed(client, new_exam):
    client.post("rules", data=DEFAULT_FIELDS | {"pass_mark": "1"})
    page = client.post("rules", data=DEFAULT_FIELDS | {"pass_mark": "1", "scale": "0-100"}).text
    assert "“平均分合格线”是按原来的分数范围设置的" in page
    assert 'value="A=75, B=50, C=25, D=0"' in page
    assert new_exam.get_rubric() == DEFAULT_RUBRIC
    client.post("rules", data={"pass_mark": "1", "scale": "0-100", "confirmed_scale": "0-100"})
    assert (new_exam.get_rubric().scale, new_exam.get_options()["pass_mark"]) == ("0-100", 1)
