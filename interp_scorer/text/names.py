"""Match proper names across spellings, and detect a name that replaces another."""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from interp_scorer.text.lexicon import MONTHS, WEEKDAYS, is_content_word, stem_word
from interp_scorer.text.numbers import Token
from interp_scorer.text.numerals import get_word
from interp_scorer.text.places import get_place, is_place_name

MAX_NAME_TOKENS = 4
MIN_VARIANT_SIMILARITY = 0.75  # between spellings of one English name: "Catherine", "Katharine"

_COURTESY_TITLES = frozenset("mr mrs ms miss madam".split())
_TITLES = _COURTESY_TITLES | frozenset(
    "dr doctor professor president premier minister mayor manager director "
    "chairman ambassador".split()
)
_CAPITALIZED_NOUNS = frozenset(
    [
        *_TITLES,
        *MONTHS,
        *WEEKDAYS,
        *"mum mom mother dad father grandma grandpa internet web xmas".split(),
        *"ladies gentlemen friends guests colleagues company mandarin".split(),
    ]
)
_PINYIN = re.compile(
    r"(?:[ln](?:v|yu)e?|(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw]|^|')"
    r"(?:[iu]?ang?|i?ong|[ei]ng?|i?ao|u?ai|ei|ou|i[aeu]|u[aeino]|[aeiou])){1,3}"
)
# `_PINYIN` accepts these syllables, which only other romanizations have.
_OTHER_ROMANIZATION = re.compile(r"[cs]h(?:i[aeoun]|ue)|wong")
_UMLAUT_SPELLING = re.compile(r"(?<=[ln])v|(?<=l)yu|(?<=\bn)yu")  # "Lv" and "Lyu" are "Lü"
# Letter sequences and surnames that are frequent in pinyin and rare in English.
_PINYIN_MARKER = re.compile(r"zh|^x|q[^u]|ao|iu|uo|[iu]ang|^(?:wang|li|chen|yang|wu|hu|lin|xu)$")
# Applied in this order. Vowels are kept, as they distinguish "Zhang" from "Zheng".
_SPELLING_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        r"[^a-z0-9]": "",
        r"hs|x": "sh",
        r"q": "ch",
        r"^wong$": "wang",
        r"ph|v": "f",
        r"ee|y": "i",
        r"c(?!h)": "k",
        r"([a-z])\1": r"\1",
    }.items()
]


def is_name(token: Token) -> bool:
    """Return whether `token` is part of a proper name, by its capitalization or its spelling."""
    word = token.text.removesuffix("'s")
    if word in _CAPITALIZED_NOUNS or not is_content_word(word):
        return False
    return (
        (token.is_capitalized and not token.value_sets)
        or is_place_name(word)
        or (_is_pinyin(word) and bool(_PINYIN_MARKER.search(word)))
    )


def respell_names(response: Sequence[Token], references: Sequence[Sequence[Token]]) -> list[Token]:
    """Return `response` with each name spelled, split and ordered as in `references`.

    Sound-alike spellings match only if the response has them as names, so "Li" matches "Lee".
    """
    names: dict[str, Sequence[Token]] = {}
    for reference in references:
        for spelling, name in _list_spellings(reference):
            names.setdefault(_normalize_spelling(spelling), name)
    if not names:
        return list(response)
    names_by_sound = {_encode_spelling(spelling): name for spelling, name in names.items()}

    def match_name(span: Sequence[Token]) -> list[Token] | None:
        text = " ".join(token.text for token in span)
        spelling = text.removesuffix("'s")
        name = names.get(_normalize_spelling(spelling))
        if name is None and all(map(is_name, span)) and not is_place_name(spelling):
            name = names_by_sound.get(_encode_spelling(spelling))
            if name and _are_distinct_pinyin(spelling, " ".join(token.text for token in name)):
                return None
        if name is None or (len(span) > 1 and _is_ordinary_phrase(span)):
            return None
        last_word = name[-1].text.removesuffix("'s") + text[len(spelling) :]
        return [*name[:-1], replace(name[-1], text=last_word)]

    output: list[Token] = []
    index = 0
    while index < len(response):
        for end in range(min(index + MAX_NAME_TOKENS, len(response)), index, -1):
            if matched_name := match_name(response[index:end]):
                break
        output += matched_name or [response[index]]
        index = end
    return output


def expand_surnames(
    response: Sequence[Token], references: Sequence[Sequence[Token]]
) -> list[Token]:
    """Rewrite "Ms Lu" as "Lu Wenjing", if that is the only name with that surname in `references`.

    The title stays, unless it is a courtesy title and `references` have none before the name.
    """
    output = list(response)
    words = [token.text for token in response]
    for index in reversed(range(1, len(response))):
        if words[index - 1] not in _TITLES or not _is_surname(words[index]):
            continue
        names = [each for tokens in references for each in _find_full_names(tokens, words[index])]
        has_given_name = any(map(is_name, response[index + 1 : index + 2]))
        if has_given_name or len({frozenset(name) for _, name in names}) != 1:
            continue
        title, name = names[0]
        if len(name) == 2 and sum(token.text in words for token in name) == 1:
            drops_title = words[index - 1] in _COURTESY_TITLES and title not in _COURTESY_TITLES
            output[index - drops_title : index + 1] = name
    return output


def _find_full_names(tokens: Sequence[Token], surname: str) -> Iterator[tuple[str, list[Token]]]:
    """Yield each occurrence of `surname` with its pinyin given name, after the preceding word."""
    words = [token.text for token in tokens]

    def is_given_name(index: int) -> bool:
        word = get_word(words, index)
        return _is_pinyin(word) and is_name(tokens[index]) and not is_place_name(word)

    for index in (index for index, word in enumerate(words) if word == surname):
        start, end = index, index + 1
        if is_given_name(end):
            end += 1
        elif is_given_name(start - 1) and not _is_surname(words[start - 1]):
            start -= 1
        yield get_word(words, start - 1), list(tokens[start:end])


def find_name_substitutions(
    response: Sequence[Token], reference: Sequence[Token], item_stems: Collection[str]
) -> tuple[list[bool], list[bool]]:
    """Return a mask of the wrong names in `response`, and one of the names that they replace.

    A wrong name occurs nowhere in `item_stems`, and competes with a name of `reference` that
    `response` lacks. `response` must be the output of `respell_names`.
    """
    response_stems = {stem_word(token.text) for token in response}
    unexpected_spans = _find_absent_names(response, item_stems, reference)
    missing_spans = _find_absent_names(reference, response_stems, response)
    substitute_mask, replaced_mask = [False] * len(response), [False] * len(reference)
    for unexpected, missing in itertools.product(unexpected_spans, missing_spans):
        if _are_competing(response, unexpected, reference, missing):
            substitute_mask[unexpected.start : unexpected.stop] = [True] * len(unexpected)
            replaced_mask[missing.start : missing.stop] = [True] * len(missing)
    return substitute_mask, replaced_mask


def _is_ordinary_phrase(tokens: Sequence[Token]) -> bool:
    """Return whether `tokens` are English words, as "I ran" is, and not the syllables of a name."""
    words = [token.text for token in tokens]
    return not {"a", "i"}.isdisjoint(words) or not (
        all(map(is_content_word, words)) or all(map(_is_pinyin, words))
    )


def _list_spellings(reference: Sequence[Token]) -> Iterator[tuple[str, Sequence[Token]]]:
    """Yield each accepted spelling of each name in `reference`, with the name's tokens."""
    for start in range(len(reference)):
        for end in range(start + 1, min(start + MAX_NAME_TOKENS, len(reference) + 1)):
            name = reference[start:end]
            words = [token.text.removesuffix("'s") for token in name]
            spelling = " ".join(words)
            if (place := get_place(spelling)) and spelling in place.spellings:
                yield from ((alias, name) for alias in place.spellings)
            elif all(map(is_name, name)):
                yield spelling, name
            # The surname of a Chinese name may come first or last.
            if (
                len(words) > 1
                and all(_is_pinyin(word) and is_content_word(word) for word in words)
                and not any(map(is_place_name, words))
                and (is_name(name[0]) or _is_surname(words[0]))
                and is_name(name[-1])
            ):
                yield spelling, name
                yield " ".join([*words[1:], words[0]]), name
                yield " ".join([words[-1], *words[:-1]]), name


def _find_absent_names(
    tokens: Sequence[Token], other_stems: Collection[str], other_tokens: Sequence[Token]
) -> list[range]:
    """Return the spans of names that are not in `other_stems`, or a place of `other_tokens`."""
    words = [token.text for token in other_tokens]
    initialisms = [first + second for first, second in itertools.pairwise(words) if first == "u"]
    other_places = set(map(get_place, words + initialisms)) - {None}  # "U.K." is two tokens

    def is_absent(index: int) -> bool:
        token = tokens[index]
        article, title = ["", "", *(each.text for each in tokens[max(index - 2, 0) : index])][-2:]
        follows_title = title in _TITLES and article not in ("the", "a")  # "the director ran"
        return (
            (is_name(token) or (follows_title and _is_surname(token.text)))
            and stem_word(token.text) not in other_stems
            and get_place(token.text) not in other_places
        )

    groups = itertools.groupby(range(len(tokens)), is_absent)
    index_lists = [list(indices) for is_selected, indices in groups if is_selected]
    return [range(indices[0], indices[-1] + 1) for indices in index_lists]


def _are_competing(
    response: Sequence[Token], unexpected: range, reference: Sequence[Token], missing: range
) -> bool:
    """Return whether two names are places of one category, or of one type in the same context."""
    new_word, old_word = response[unexpected[-1]].text, reference[missing[-1]].text
    new_place, old_place = get_place(new_word), get_place(old_word)
    # Interpreters often supply "China" for "our country".
    if new_place and old_place and new_place != get_place("china"):
        return new_place.category == old_place.category
    if _is_derived(new_word, old_word) or _is_derived(old_word, new_word):
        return False
    pinyin_count = _is_pinyin(new_word) + _is_pinyin(old_word)
    has_place = bool(new_place or old_place)
    similarity = SequenceMatcher(None, new_word, old_word).ratio()
    if not (pinyin_count or has_place) and similarity >= MIN_VARIANT_SIMILARITY:
        return False
    new_context = _get_neighbors(response, unexpected)
    old_context = _get_neighbors(reference, missing)
    if new_context[0] in _TITLES and old_context[0] in _TITLES:
        return True
    if new_context[0] != old_context[0] and new_context[1] != old_context[1]:
        return False
    if new_place and old_place:
        return new_place.category == old_place.category
    if pinyin_count == 2:
        return new_place != get_place("china")
    if pinyin_count == 1 and not has_place:  # a translation: "Mandarin" for "Putonghua"
        return False
    # Other multi-word names have free translations: "Spring Festival", "Lunar New Year".
    return _is_single_word_name(response, unexpected) and _is_single_word_name(reference, missing)


def _is_derived(word: str, base: str) -> bool:
    """Return whether `word` extends `base` by a suffix, as "Asian" and "Taihu" (Lake Tai) do."""
    suffix = word.removeprefix(base)
    return suffix != word and suffix in ("n", "an", "hu", "shan", "jiang", "he")


def _get_neighbors(tokens: Sequence[Token], span: range) -> tuple[str, str]:
    start = max(span.start - 1, 0)
    words = [token.text for token in tokens[start : span.stop + 1]]
    return get_word(words, span.start - 1 - start), get_word(words, span.stop - start)


def _is_single_word_name(tokens: Sequence[Token], span: range) -> bool:
    window = tokens[max(span.start - 1, 0) : span.stop + 1]
    return sum(map(is_name, window)) == 1 and _get_neighbors(tokens, span)[0] != "the"


def _is_pinyin(word: str) -> bool:
    return bool(_PINYIN.fullmatch(word.removesuffix("'s")))


def _is_surname(word: str) -> bool:
    return _is_pinyin(word) and is_content_word(word) and len(re.findall("[aeiouv]+", word)) == 1


def _are_distinct_pinyin(first: str, second: str) -> bool:
    """Return whether two sound-alike spellings are different pinyin, as "Xu" and "Shu" are."""
    words = f"{first} {second}".split()
    if not all(_is_pinyin(word) and not _OTHER_ROMANIZATION.search(word) for word in words):
        return False
    # English names such as "Anna" and "Ana" are valid pinyin too, but have no x or q.
    has_other_initials = any(first.count(letter) != second.count(letter) for letter in "xq")
    return has_other_initials or (len(words) == 2 and all(map(_is_surname, words)))


def _normalize_spelling(spelling: str) -> str:
    """Remove the separators of syllables, and write every spelling of "ü" as "u"."""
    return _UMLAUT_SPELLING.sub("u", spelling).replace(" ", "").replace("'", "")


def _encode_spelling(spelling: str) -> str:
    for pattern, replacement in _SPELLING_RULES:
        spelling = pattern.sub(replacement, spelling)
    return spelling
