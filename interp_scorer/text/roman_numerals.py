"""Rewrite Roman numerals in digits, so that "Henry VIII" equals "Henry the Eighth"."""

import re

from interp_scorer.text.lexicon import is_content_word

# A numeral after one of these names is an ordinal.
REGNAL_NAMES = frozenset(
    """alexander alfonso benedict catherine charles constantine edward elizabeth ferdinand francis
    frederick george gregory henry isabella ivan james john leo leopold louis mary napoleon
    nicholas otto paul peter philip pius rama rameses ramesses ramses richard wilhelm
    william""".split()
)
_REGNAL_TITLES = frozenset("king queen emperor empress pope tsar czar".split())
# A numeral after one of these nouns is a cardinal.
_LABEL_NOUNS = frozenset(
    """act annex appendix article book category chapter class grade level part phase section stage
    tier title type volume war zone""".split()
)
_VALUES = {
    "x" * tens + ones: 10 * tens + value
    for tens in range(4)
    for value, ones in enumerate(",i,ii,iii,iv,v,vi,vii,viii,ix".split(","))
}
_WORD_AND_NUMERAL = re.compile(r"\b([A-Za-z]+) ([IVX]+|[ivx]+)\b(?!['’](?!s\b)|-\w)")
# What can follow the numeral "I", and cannot follow the pronoun.
_NON_VERB = re.compile(r"\s*$|[.;:!?)]|['’]s\b| (?:of|in|on|at|and|to|is|has|who|was born)\b")


def rewrite_roman_numerals(text: str) -> str:
    """Return `text` with each Roman numeral up to 39 in digits, where its context identifies it."""
    return _WORD_AND_NUMERAL.sub(_rewrite_match, text)


def _rewrite_match(match: re.Match[str]) -> str:
    word, numeral = match.groups()
    value = _VALUES.get(numeral.lower())
    if not value or (value == 1 and _may_be_pronoun(match)):
        return match[0]
    if word.lower() in REGNAL_NAMES:
        return f"{word} the {value}th"  # the number parser accepts any ordinal suffix
    # "XI" is also a surname, "IV" a drip and "X" a product name.
    is_unambiguous = numeral.isupper() and len(numeral) > 1 and numeral not in ("XI", "IV")
    if is_unambiguous and word.lower() == "the":
        return f"{word} {value}th"
    is_name = is_unambiguous and word.istitle() and is_content_word(word.lower())
    return f"{word} {value}" if is_name or word.lower() in _LABEL_NOUNS else match[0]


def _may_be_pronoun(match: re.Match[str]) -> bool:
    """Return whether the "I" of `match` can be the subject of a verb, as in "the book I read"."""
    word, text = match[1], match.string
    previous_word = ["", *text[max(match.start() - 16, 0) : match.start()].split()][-1].lower()
    is_sentence_start = previous_word[-1:] in ("", ".", "!", "?")
    if word.lower() in REGNAL_NAMES:
        is_numeral = previous_word in _REGNAL_TITLES or (is_sentence_start and word.istitle())
    else:
        is_numeral = word.istitle()
    return not (is_numeral or _NON_VERB.match(text, match.end()))
