import pytest

from interp_scorer.essay.markup import strip_markup


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<p dir="ltr"><span style="a: b;">One.</span><br></p><P>Two.</P>', "One.\nTwo."),
        ('<p style="text-align: left;"><br></p><p>&nbsp;</p>', ""),
        ("It doesn&#39;t.&nbsp;R&D &amp; more\nNext", "It doesn't. R&D & more\nNext"),
        ("A gar<b>den</b>.\nNext", "A garden.\nNext"),
        ("<p>One\r\nline: a < b, <Jane Eyre></p>", "One line: a < b, <Jane Eyre>"),
        ("<style>p {a: b}</style><!-- c --><p class=Mso>One<o:p></o:p></p>", "One"),
        ("&lt;p&gt;One&amp;nbsp;two&lt;/p&gt;", "One two"),
        (f'<ul><li>A<li>B</ul><img src="data:{"x" * 200_000}">', "A\nB"),
        ("<nobr>One</nobr> <label>two</label>&nbspthree", "One two three"),
    ],
    ids=range(9),
)
def test_markup_is_converted_to_plain_text(html, expected):
    assert strip_markup(html) == expected


@pytest.mark.parametrize(
    "text", ["a < b  and c > d", "a<b and c>d", "<<Emma>> and <A Tale>", "I <3 AT&T&copy\n\nOK"]
)
def test_plain_text_is_unchanged(text):
    assert strip_markup(text) == text
