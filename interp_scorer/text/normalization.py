"""Normalize spoken and written English to one form, so that notation never affects a score."""

import itertools
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from interp_scorer.data.items import Item
from interp_scorer.text.corrections import apply_corrections
from interp_scorer.text.disfluency import BOUNDARY, ItemVocabulary, remove_disfluencies
from interp_scorer.text.lexicon import (
    FILLERS,
    NEGATIONS,
    is_content_word,
    stem_base_form,
    stem_word,
)
from interp_scorer.text.literal_phrases import (
    EditingWord,
    escape_literal_words,
    find_literal_words,
    unescape_literal_words,
)
from interp_scorer.text.number_parsing import parse_numbers
from interp_scorer.text.numbers import Token
from interp_scorer.text.numerals import CARDINALS, SCALES
from interp_scorer.text.repair_alignment import SENTENCE_END, is_punctuation
from interp_scorer.text.roman_numerals import rewrite_roman_numerals

NEGATION_SCOPE_TOKENS = 5  # after a negation in the item

_LENGTH_STEMS = frozenset(
    map(stem_word, "micrometer micron millimeter centimeter cm meter inch".split())
)
# After a number, each of these fillers is the given unit if the item has one of the stems.
_FILLER_UNITS = {
    "ah": ("ampere hours", frozenset(map(stem_word, ["ampere", "amp", "milliampere", "mah"]))),
    "um": ("micrometers", frozenset(map(stem_word, ["micrometer", "micron"]))),
}
_NUMBER_WORD = "|".join([*CARDINALS, *SCALES])
_AMOUNT = r"(\d(?:[\d,.]*\d)?(?: (?:thousand|million|billion|trillion))?)"
# Applied in this order, to lower-case text.
_HYPHENATED_DIGITS = re.compile(r"(?<![\d.,-])\d(?:-\d){2,}(?![\d-])")
_REWRITE_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        r"[’‘`]": "'",
        r"\bcan(?:'t|not)\b": "can not",
        r"\bwon't\b": "will not",
        r"\bshan't\b": "shall not",
        r"n't\b": " not",
        r"'ll\b": " will",
        r"'re\b": " are",
        r"'ve\b": " have",
        r"\bi'm\b": "i am",
        r"\b(it|that|there|here|what|he|she|who)'s\b": r"\1 is",
        r"\b([ap])\. ?m\b\.?": r"\1m",
        r"\bno\. ?(?=\d)": "number ",
        # Whisper writes a learner's "two thousands three hundred" as "2000s, 300".
        r"(?<!the )\b(\d{1,3}),?000s,? (\d{3})\b": r"\1,\2",
        r"(?<=\d) ?bn\b": " billion",
        r"([$€£¥] ?[\d.,]+)m\b": r"\1 million",
        r"(?<![\d.])([\d.]+)m(?= (?:yuan|dollars|euros|people))": r"\1 million",
        r"([$€£¥] ?[\d.,]+)b\b": r"\1 billion",
        r"(?<![^\s(])[-−](?=[$€£¥]?\d)": "minus ",
        r"(?<!\S)(?<!\d )–(?=[\d.]+ ?(?:[°%]|degree))": "minus ",
        r"(?<=\d:\d\d) ?(?:hours|hrs|h)\b": "",
        r"\bnought\b": "zero",
        r"\bhalf (?:a|of one) (?=percent|per cent)": "0.5 ",
        r"\bhalf (?:a )?dozen\b": "6",
        r"(?<!\S)\.(?=\d)": "0.",
        r"\bcovid-19\b": "covid19",
        r"\bkm2\b|(?<=\d)km2\b": " square kilometers",
        r"\bm2\b|(?<=\d)m2\b": " square meters",
        r"\bm3\b|(?<=\d)m3\b": " cubic meters",
        r"(?<![a-z])hm2\b": " hectares",
        r"μm\b": " micrometers",
        r"(?<![a-z])m/s\b": " meters per second",
        r"(?<=\d)k\b": " thousand",
        rf"\bhk(?:\$|d) ?{_AMOUNT}": r"\1 hong kong dollars",
        rf"(?:(?:us)?\$|\busd) ?{_AMOUNT}": r"\1 dollars",
        rf"(?:¥|\brmb|\bcny) ?{_AMOUNT}": r"\1 yuan",
        rf"(?:€|\beur) ?{_AMOUNT}": r"\1 euros",
        rf"(?:£|\bgbp) ?{_AMOUNT}": r"\1 pounds",
        rf"\bjpy ?{_AMOUNT}": r"\1 yen",
        r"\b(?:pounds? sterling|british pounds?|gbp|quid(?! pro))\b": "pounds",
        r"%|\bper cent\b|\bpercents\b": " percent",
        r"° ?c\b": " degrees celsius",
        r"° ?f\b": " degrees fahrenheit",
        r"°": " degrees",
        r"&": " and ",
        r"(?<![a-z])km/h\b": " kilometers per hour",
        r"(?<![a-z])km\b": " kilometers",
        r"(?<![a-z])kg\b": " kilograms",
        rf"(\d|\b(?:{_NUMBER_WORD})[ -])[ -]?mm\b": r"\1 millimeters",
        r"\bww ?[i1]\b|\bworld war i\b(?! (?:am|was|have|will|think)\b)": "world war 1",
        r"\b(?:world war ii|ww ?(?:ii|2))\b": "world war 2",
        r"(?<=met|lit|ent|eat)re(s?)\b": r"er\1",  # metre, litre, centre, theatre
        r"(?<=\d)[-–~](?=\d)": " to ",
        r"(?<!\d)/|/(?!\d)": " ",
        r"\b(\d{1,3}) (?=000\b)": r"\1,",
    }.items()
]
# A clock time, a number in digits, a word, a slash, or punctuation: final (group 1) or other (2).
_TOKEN = re.compile(
    r"\d{1,2}:\d\d(?!\d)"
    r"|(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:(?:st|nd|rd|th|'?s)\b)?"
    r"|[a-z]+(?:'[a-z]+|\d+\b(?![.,]\d))?|/|((?<!\bmr)(?<!\bms)(?<!\bdr)(?<!\bmrs)(?<!\.)[.!?。](?!\.))|([,.;:、—])",
    re.ASCII,
)
_CAPITALIZED_WORD = re.compile(
    r"(?:(?<=[\w,] )|(?<=\b(?:Mr|Ms|Dr)\. )|(?<=\bMrs\. ))[A-Z][a-z]+(?:'[a-z]+)?\b"
)
_EMERGENCY_ROOM = re.compile(r"\bER\b|\bE\. ?R\b(?:\.(?= [a-z]))?")
_AMPERE_HOURS = re.compile(r"(?<=\d) ?Ah\b")
_FOREIGN_LETTER = re.compile(r"[^\W\d_a-z]")


def normalize_text(text: str) -> list[Token]:
    """Return `text` as lower-case words and canonical numbers, without punctuation or fillers."""
    return [token for token in _replace_fillers(_tokenize_text(text)) if not is_punctuation(token)]


def normalize_response(text: str, item: Item) -> list[Token]:
    """Normalize `text` as `normalize_text` does, apply corrections, and remove disfluencies.

    The vocabulary of `item` helps to distinguish a self-repair from fluent speech.
    """
    vocabulary = build_item_vocabulary(item)
    tokens = _replace_fillers(_tokenize_text(_disambiguate_fillers(text, vocabulary)))
    tokens = apply_corrections(escape_literal_words(tokens, _find_literal_words(item)), vocabulary)
    return unescape_literal_words(remove_disfluencies(tokens, vocabulary))


def split_verbatim_words(text: str) -> list[str]:
    """Return the normalized words of `text`, including its fillers and disfluencies."""
    return [token.text for token in _tokenize_text(text) if not is_punctuation(token)]


def join_tokens(tokens: Iterable[Token]) -> str:
    return " ".join(token.text for token in tokens)


def collect_content_stems(tokens: Iterable[Token]) -> set[str]:
    """Return the stems of the content words among `tokens`."""
    return {stem_word(token.text) for token in tokens if is_content_word(token.text)}


@lru_cache(256)
def build_item_vocabulary(item: Item) -> ItemVocabulary:
    """Collect the stems and bigrams of the references and listed key points of `item`."""
    wordings = [wording for key_point in item.key_points for wording in key_point.wordings]
    texts = [
        [token.text for token in normalize_text(text)] for text in (*item.references, *wordings)
    ]
    stemmed_texts = [list(map(stem_word, words)) for words in texts]
    return ItemVocabulary(
        stems=frozenset(itertools.chain(*stemmed_texts)),
        bigrams=frozenset(pair for stems in stemmed_texts for pair in itertools.pairwise(stems)),
        negated_stems=frozenset(
            stem_base_form(negated_word)
            for words in texts
            for index, word in enumerate(words)
            if word in NEGATIONS
            for negated_word in words[index + 1 : index + 1 + NEGATION_SCOPE_TOKENS]
            if is_content_word(negated_word)
        ),
    )


def is_mostly_foreign(text: str) -> bool:
    """Return whether `text` has more non-Latin than Latin words, at two non-Latin letters each."""
    text = _fold_characters(text)
    return len(_FOREIGN_LETTER.findall(text)) / 2 > len(re.findall(r"[a-z']+", text))


@lru_cache(256)
def _find_literal_words(item: Item) -> list[EditingWord]:
    return [word for text in item.references for word in find_literal_words(_tokenize_text(text))]


def _tokenize_text(text: str) -> list[Token]:
    """Apply the rewrite rules and parse numbers. Punctuation becomes tokens too."""
    if not (text.isupper() and len(text.split()) > 2):  # in all capitals, "ER" may be a filler
        text = _EMERGENCY_ROOM.sub("emergency room", text)
    text = _remove_accents(re.sub(r"(?<=\d) ?½", ".5", text))
    text = rewrite_roman_numerals(_AMPERE_HOURS.sub(" ampere hours", text))
    capitalized_words = set(map(str.lower, _CAPITALIZED_WORD.findall(text)))
    text = text.lower()
    text = _HYPHENATED_DIGITS.sub(lambda match: match[0].replace("-", ""), text)
    for pattern, replacement in _REWRITE_RULES:
        text = pattern.sub(replacement, text)
    words = [
        SENTENCE_END if match[1] else BOUNDARY if match[2] else match[0]
        for match in _TOKEN.finditer(text)
    ]
    return [
        replace(token, is_capitalized=True) if token.text in capitalized_words else token
        for token in parse_numbers(words)
    ]


def _disambiguate_fillers(text: str, vocabulary: ItemVocabulary) -> str:
    """Respell "er", "mm", "ah" and "um" as words or as fillers, whichever the item suggests."""

    def respell_er(match: re.Match[str]) -> str:
        next_word = (match[2] or "").lower()
        is_filler = next_word in ("emergency", "the") or (
            next_word and is_content_word(next_word) and not vocabulary.has_token(Token(next_word))
        )
        return match[0] if is_filler else f"{match[1]} emergency room"

    if vocabulary.has_bigram(Token("emergency"), Token("room")):
        text = re.sub(r"\b(the|an) er\b(?=(?:,? (\w+))?)", respell_er, text, flags=re.IGNORECASE)
    for filler, (unit, stems) in _FILLER_UNITS.items():
        if not vocabulary.stems.isdisjoint(stems):
            text = re.sub(rf"(?i)(\d|\b(?:{_NUMBER_WORD}) ) ?{filler}\b", rf"\1 {unit}", text)
    text = re.sub(r" Ah\b", " ah", text)
    if vocabulary.stems.isdisjoint(_LENGTH_STEMS):
        text = re.sub(r" mm\b", " um", text)
    return text


def _replace_fillers(tokens: list[Token]) -> list[Token]:
    # This must follow number parsing: "five uh fifty" is two numbers, and "oh" may be a zero.
    return [Token(BOUNDARY) if token.text in FILLERS else token for token in tokens]


def _fold_characters(text: str) -> str:
    """Convert to lower case, narrow full-width forms, and remove accents."""
    return _remove_accents(text).lower()


def _remove_accents(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text)
    return "".join(character for character in decomposed if not unicodedata.combining(character))
