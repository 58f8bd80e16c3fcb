"""Convert an essay that was exported as HTML to its plain text."""

import re

MAX_TAGS = 35_000  # parsing nested tags takes quadratic time; so many are past the length limit

_BLOCK_TAGS = """
    article aside blockquote br caption center dd div dl dt figcaption footer h1 h2 h3 h4 h5 h6
    header hr li main ol p pre section table td th tr ul
""".split()
_INVISIBLE_TAGS = ["head", "script", "style", "template", "title", "xml"]
_OTHER_TAGS = """
    a abbr b big body cite code col colgroup del em figure font html i img ins label mark meta nobr
    q s small span strike strong sub sup tbody tfoot thead tt u wbr
""".split()
_TAG_NAMES = "|".join([*_BLOCK_TAGS, *_INVISIBLE_TAGS, *_OTHER_TAGS])
_ATTRIBUTE = r"""[\w:-]++=(?:"[^"]*+"|'[^']*+'|[^\s<>"']++)"""
# A tag has a known name or an attribute with a value, so "a<b and c>d" and "<Jane Eyre>" are text.
_TAG = re.compile(
    rf"(<(?:(?:{_TAG_NAMES}|\w++:\w++)\s*+/?|/[a-z][\w:-]*+\s*+"
    rf"|[a-z][\w:-]*+(?:\s++[\w-]++(?!=)){{0,3}}\s++{_ATTRIBUTE}(?:\s*+(?:{_ATTRIBUTE}|[\w-]++))*+\s*+/?"
    r"|!--(?:(?!<!--).)*?--|!doctype[^<>]*+|!\[[^<>]*\]|\?xml[^<>]*+)>)",
    re.IGNORECASE | re.DOTALL,
)
_ENTITY = r"(?:(?:[a-zA-Z]\w{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});|nbsp)"
_LITERAL_AMPERSAND = re.compile(rf"&(?!{_ENTITY})")
_LAYOUT_TAG = re.compile(r"<(?:p|br|div|li)\b", re.IGNORECASE)
_PREFORMATTED = re.compile(r"<pre\b|white-space: ?pre", re.IGNORECASE)


def strip_markup(text: str) -> str:
    """Return `text` without tags and entities, with a line for each paragraph.

    Text without markup is returned unchanged. The second pass is for exports that escape the tags.
    """
    return _extract_text(_extract_text(text))


def _extract_text(text: str) -> str:
    pieces = _TAG.split(text, MAX_TAGS)  # text and tags, alternately
    if len(pieces) > 2 * MAX_TAGS or (len(pieces) == 1 and not re.search(f"&{_ENTITY}", text)):
        return text
    from selectolax.lexbor import LexborHTMLParser  # in the essay extra, which `evaluate` may lack

    pieces[::2] = [
        _LITERAL_AMPERSAND.sub("&amp;", piece).replace("<", "&lt;") for piece in pieces[::2]
    ]
    html = "".join(pieces)
    if _LAYOUT_TAG.search(html) and not _PREFORMATTED.search(html):
        html = re.sub(r"[\r\n]", " ", html)  # where tags set the layout, a line break is a space
    tree = LexborHTMLParser(html)
    tree.strip_tags(_INVISIBLE_TAGS)
    for node in tree.css(",".join(_BLOCK_TAGS)):
        node.insert_before("\n")
        node.insert_after("\n")
    lines = (" ".join(line.split()) for line in (tree.text() or "").splitlines())
    return "\n".join(filter(None, lines))
