import math

import pytest

from interp_scorer.export.pages import format_number, get_environment


@pytest.mark.parametrize(
    ("number", "style", "expected"),
    [
        (1.50, "g", "1.5"),
        (-0.25, ".2f", "−0.25"),
        (-0.001, ".2f", "0.00"),
        (0.5, ".0%", "50%"),
        (None, "g", "–"),
        (math.nan, ".2f", "–"),
    ],
)
def test_format_number(number, style, expected):
    assert format_number(number, style) == expected


@pytest.mark.parametrize(
    ("language", "expected"), [("en", "Marked by &lt;b&gt;%s"), ("zh", "&lt;b&gt;%s 评分")]
)
def test_placeholder_values_are_escaped(language, expected):
    template = get_environment(language).from_string('{{ _("Marked by %(name)s", name=name) }}')
    assert template.render(name="<b>%s") == expected
