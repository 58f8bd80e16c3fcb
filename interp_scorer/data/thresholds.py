"""The thresholds of pass rules: a number such as 6, or a share such as 60% or 2/3."""

import math
import re
import unicodedata
from fractions import Fraction
from functools import lru_cache

from interp_scorer.errors import InputError

# A weight such as =1/3 is stored with 15 significant digits, and stands for the ratio.
MAX_RATIO_DENOMINATOR = 100_000
RATIO_TOLERANCE = 1e-14

type Threshold = float | str  # a share is kept as text, so that it is shown as it was typed

_NUMBER = r"(?:\d{1,9}(?:\.\d{1,15})?|\.\d{1,15})"
_THRESHOLD = re.compile(rf"(?P<number>{_NUMBER})分?|{_NUMBER}%|\d{{1,9}}/[1-9]\d{{0,8}}")
_SECTION_MINIMUM = re.compile(
    r"\s*([^=\s][^=]*?)\s*[=:]\s*([\d.]+(?: ?[%分]| ?/ ?\d+)?)(?:[,;、\s]+|$)"
)


def parse_threshold(value: object, name: str) -> Threshold:
    """Return a number as a float, and a share as normalized text.

    `value` is a number or text. `name` is the parameter that an `InputError` names.
    """
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    text = re.sub(r"\s*([/%分])\s*", r"\1", _normalize_text(str(value)))
    if not (match := _THRESHOLD.fullmatch(text)):
        raise InputError(
            t"`{name}` is '{value}', not a number such as 6, or a share such as 60% or 2/3"
        )
    return float(match["number"]) if match["number"] else text


def parse_section_minimums(text: str) -> dict[str, Threshold]:
    """Parse a list such as "Dialogue=12, Speech=60%". Raises `InputError`."""
    entries = [line for line in _normalize_text(text).splitlines() if line.strip()]
    pairs = [pair for line in entries for pair in _SECTION_MINIMUM.findall(line)]
    if any(_SECTION_MINIMUM.sub("", line) for line in entries):
        raise InputError(t"`section_minimums` is '{text}', not a list such as A=12,B=60%")
    if len(dict(pairs)) < len(pairs):
        raise InputError(t"`section_minimums` names a section twice")
    return {section: parse_threshold(value, "section_minimums") for section, value in pairs}


def resolve_threshold(threshold: Threshold, maximum: Fraction) -> Fraction:
    """Return the exact value of a parsed `threshold`. A share is taken of `maximum`."""
    if not isinstance(threshold, str):
        return to_fraction(threshold)
    share = Fraction(threshold[:-1]) / 100 if threshold.endswith("%") else Fraction(threshold)
    return share * maximum


@lru_cache(maxsize=16384)
def to_fraction(number: float) -> Fraction:
    """Return the simple ratio or the decimal that `number` stands for, such as 1/3 or 1/10."""
    decimal = Fraction(str(number))
    ratio = decimal.limit_denominator(MAX_RATIO_DENOMINATOR)
    return ratio if math.isclose(ratio, number, rel_tol=RATIO_TOLERANCE) else decimal


def _normalize_text(text: str) -> str:
    """Fold character width. ⅔ becomes 2/3, and 1½ becomes 1 1/2 rather than 11/2."""
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    return unicodedata.normalize("NFKC", text).replace("\N{FRACTION SLASH}", "/").strip()
