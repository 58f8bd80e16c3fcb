"""Selecting among the valid decodings of a text table, by how rare their characters are.

charset-normalizer's own order suits prose. It misread 38 of 40 GBK rosters with one name, and 72 of
72 English essays with GBK apostrophes; chardet misread those essays too.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from charset_normalizer import CharsetMatch

from interp_scorer.data.items import HAN_PATTERN
from interp_scorer.io.input_warnings import report_warning

LEGACY_ENCODING_NAMES = {
    "gb2312": "GBK",
    "gb18030": "GBK",
    "cp950": "Big5",
    "big5hkscs": "Big5",
    "cp1252": "Windows-1252",
    "cp932": "Shift-JIS",
    "cp949": "EUC-KR",
}
SAMPLE_CHARACTERS = 200_000
MAX_RARITY = 4  # of a character that Chinese and English text does not use
NON_GBK_PENALTY = 1.5  # most users' Windows writes GBK
PENALTIES = {"GBK": 0, "Shift-JIS": 3.5, "EUC-KR": 8}  # where not `NON_GBK_PENALTY`
# Hangul has the codes of frequent GBK characters, so only frequent syllables tell the two apart.
FREQUENT_HANGUL_RARITY = -2
MIN_RARITY_MARGIN = 4  # by which another decoding must be worse, to be ruled out
MAX_SHOWN_CHARACTERS = 8

_NON_ASCII = re.compile(r"[^\0-\x7f]")
_PUNCTUATION = re.compile(r"[\xa0°·£¥€–—‘’“”…\u3000-\u3011\uff01-\uff5e]")
_ACCENTED_LETTER = re.compile(r"[À-ÖØ-öø-\u01dc]")
_JAPANESE_LETTER = re.compile(r"[ぁ-ヾ々一-鿿]")
_FREQUENT_HANGUL = frozenset(
    "가각간강같개거건것게결경계고공과곽관광교구국권규그근금기길김나남내너네노는늘니다단대더데도동되된"
    "두드들등라람래러로록료류를름리린마만말맹면명모무문물미민바박반받발방배백번범변병보복본부분비빈사"
    "산상새생서석선설섭성세소손솔송수숙순슬습승시식신실심아안않야양어언엄업없었에여연영예오옥와요용우"
    "욱운웅원위유윤율으은을음의이인일임입있자작장재저적전점정제조종주준중지진차찬창채천철최추태하학한"
    "함합해했행허혁현형혜호홍화환황회효훈희"
)
# Some GBK names are valid UTF-8, where they are a few letters of unrelated alphabets.
_GBK_AS_UTF_8 = re.compile(r"[\x80-\u07ff]?[\u0250-\u07ff][\x80-\u07ff]{0,4}")


class _Decoding(NamedTuple):
    """The most plausible decoding sorts first."""

    has_only_isolated_han: bool  # as curly quotes in Windows-1252 give, if read as GBK or Big5
    rarity: float  # the sum over `characters`, plus the penalty of the encoding
    name: str
    characters: str  # the distinct non-ASCII ones
    text: str


def select_decoding(matches: Sequence[CharsetMatch], file_name: str) -> str:
    """Return the text of the most plausible of `matches`, with a warning if that is uncertain."""
    for match in matches:
        if match.encoding not in LEGACY_ENCODING_NAMES:  # other text is rarely valid Unicode
            characters = _list_characters(_extract_sample(str(match)))
            if not match.bom and len(characters) > 1 and _GBK_AS_UTF_8.fullmatch(characters):
                _report_uncertain_encoding(file_name, "UTF-8", characters)
            return str(match)
    best, *others = sorted(map(_rate_decoding, matches))
    has_close_rival = bool(_PUNCTUATION.sub("", best.characters)) and any(
        other.name != best.name
        and other.has_only_isolated_han == best.has_only_isolated_han
        and other.rarity - best.rarity < MIN_RARITY_MARGIN
        for other in others
    )
    if has_close_rival or best.rarity > 2 * len(best.characters) + NON_GBK_PENALTY:
        _report_uncertain_encoding(file_name, best.name, best.characters)
    return best.text


def _rate_decoding(match: CharsetMatch) -> _Decoding:
    # A match stands for every encoding that gives its text. The names are in order of preference.
    encoding = next(key for key in LEGACY_ENCODING_NAMES if key in match.could_be_from_charset)
    name = LEGACY_ENCODING_NAMES[encoding]
    # Python's GB2312 differs from the GBK that Windows writes in the dash and the middle dot.
    text = match.raw.decode("gb18030") if encoding == "gb2312" else str(match)
    sample = _extract_sample(text)
    characters = _list_characters(sample)
    rarities = {character: _rate_character(character, name) for character in characters}
    has_only_isolated_han = not re.search(r"[ぁ-ヾ々一-鿿가-힣]{2}", sample) and (
        name in ("Shift-JIS", "EUC-KR")
        or any(rarity and HAN_PATTERN.match(character) for character, rarity in rarities.items())
    )
    rarity = sum(rarities.values()) + PENALTIES.get(name, NON_GBK_PENALTY)
    return _Decoding(has_only_isolated_han, rarity, name, characters, text)


def _rate_character(character: str, encoding_name: str) -> int:
    """Return up to `MAX_RARITY`. A frequent character has 0, or `FREQUENT_HANGUL_RARITY`."""
    if _PUNCTUATION.match(character):
        return 0
    if encoding_name == "EUC-KR":
        return FREQUENT_HANGUL_RARITY if character in _FREQUENT_HANGUL else MAX_RARITY
    if encoding_name == "Shift-JIS":
        if not _JAPANESE_LETTER.match(character):
            return MAX_RARITY
        if not HAN_PATTERN.match(character):
            return 0
        # Level 1 kanji have the codes of traditional characters in GBK, which are no rarer.
        return 1 if character.encode("cp932") < b"\x98\x73" else 2
    if not HAN_PATTERN.match(character):
        return int(encoding_name != "GBK") if _ACCENTED_LETTER.match(character) else MAX_RARITY
    # Each standard puts its frequent characters in one range.
    is_frequent_in_big5 = b"\xa4" <= character.encode("cp950", "ignore") < b"\xc7"
    if encoding_name == "Big5":
        return 0 if is_frequent_in_big5 else 2
    gb2312_code = character.encode("gb2312", "ignore")
    if b"\xb0" <= gb2312_code < b"\xd8":
        return 0
    return 1 if gb2312_code or is_frequent_in_big5 else 2


def _extract_sample(text: str) -> str:
    """Return up to `SAMPLE_CHARACTERS` of `text`, from its first non-ASCII character."""
    first = None if text.isascii() else _NON_ASCII.search(text)
    return text[first.start() : first.start() + SAMPLE_CHARACTERS] if first else ""


def _list_characters(sample: str) -> str:
    return "".join(dict.fromkeys(_NON_ASCII.findall(sample)))


def _report_uncertain_encoding(file_name: str, encoding_name: str, characters: str) -> None:
    report_warning(
        t"{file_name}: the encoding is uncertain. It is read as {encoding_name}, which gives "
        t"'{characters[:MAX_SHOWN_CHARACTERS]}'. If that is wrong, save the original as XLSX or "
        t"CSV UTF-8"
    )
