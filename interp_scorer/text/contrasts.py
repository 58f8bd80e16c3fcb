"""Closed sets of mutually exclusive words, such as months, which encoders treat as synonyms."""

from collections.abc import Collection, Sequence

from interp_scorer.text.lexicon import MONTHS, WEEKDAYS, stem_base_form, stem_word

# Spaces separate the members of a set, and `|` separates the synonyms of one member.
_CONTRAST_SETS = (
    " ".join(MONTHS),
    " ".join(WEEKDAYS),
    "spring summer autumn|fall winter",
    "morning|am afternoon|evening|night|tonight|pm",
    "yesterday today|tonight tomorrow",
    "last|previous next|following|coming",
    "second minute hour|hourly day|daily week|weekly month|monthly "
    "year|yearly|annual decade century",
    "north|northern south|southern east|eastern west|western "
    "northeast northwest southeast southwest",
    "half|halve double|twice|twofold triple|treble|threefold quadruple|fourfold",
    "yuan|rmb|renminbi dollar euro pound yen",
    "millimeter centimeter meter kilometer mile",
    "gram kilogram|kilo ton|tonne",
    "red blue green yellow black white grey|gray",
    "asia|asian europe|european africa|african america|american",
    "import export",
    "left right",
)
# For each set, a map from a stem to the index of its member.
_MEMBER_INDICES_BY_SET = [
    {
        stem_word(word): member_index
        for member_index, synonyms in enumerate(contrast_set.split())
        for word in synonyms.split("|")
    }
    for contrast_set in _CONTRAST_SETS
]

# In each group, every word before the slash is opposed to every word after it.
_ANTONYM_GROUPS = """
    rise,grow,increase,raise,climb,gain,up/fall,drop,decline,decrease,reduce,cut,down
    more,most,higher,high,above,over/less,least,fewer,lower,low,below,under
    accept,approve,support/reject,refuse,oppose hire/fire buy/sell win/lose lend/borrow
    open/close,shut before,early,earlier/after,late,later allow,permit/ban,forbid profit/loss
    better,best/worse,worst maximum/minimum major/minor majority/minority safe/dangerous
    succeed/fail start,begin/end,finish arrive/leave,depart cheap,cheaper/expensive
"""
# For each stem, the index of its group and its side.
_POLARITIES = {
    stem_base_form(word): (group_index, side_index)
    for group_index, group in enumerate(_ANTONYM_GROUPS.split())
    for side_index, side in enumerate(group.split("/"))
    for word in side.split(",")
}
_NEGATIVE_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non")


def are_antonyms(first: str, second: str) -> bool:
    """Return whether two lower-case words are listed opposites, or differ by a negative prefix."""
    shorter, longer = sorted((first, second), key=len)
    if len(shorter) > 3 and longer.removesuffix(shorter) in _NEGATIVE_PREFIXES:
        return True
    polarity = _POLARITIES.get(stem_base_form(first))
    return polarity is not None and (
        _POLARITIES.get(stem_base_form(second)) == (polarity[0], 1 - polarity[1])
    )


def are_near_synonyms(first: str, second: str) -> bool:
    """Return whether two lower-case words have the same listed opposites."""
    polarity = _POLARITIES.get(stem_base_form(first))
    return polarity is not None and polarity == _POLARITIES.get(stem_base_form(second))


def are_contrasting(first_stem: str, second_stem: str) -> bool:
    """Return whether two stems are different members of the same set."""
    return any(
        member_indices[first_stem] != member_indices[second_stem]
        for member_indices in _MEMBER_INDICES_BY_SET
        if first_stem in member_indices and second_stem in member_indices
    )


def find_substitutions(
    response_stems: Sequence[str], reference_stems: Sequence[str], item_stems: Collection[str]
) -> tuple[list[bool], list[bool]]:
    """Return a mask of the substitutes in the response, and one of the reference stems replaced.

    There is a substitution if the response has a member of a set that occurs nowhere in the item,
    and lacks a member of that set that the reference has.
    """
    substitutes, replaced_stems = set(), set()
    for member_indices in _MEMBER_INDICES_BY_SET:
        unexpected_stems = _find_absent_members(response_stems, item_stems, member_indices)
        missing_stems = _find_absent_members(reference_stems, response_stems, member_indices)
        if unexpected_stems and missing_stems:
            substitutes |= unexpected_stems
            replaced_stems |= missing_stems
    return (
        [stem in substitutes for stem in response_stems],
        [stem in replaced_stems for stem in reference_stems],
    )


def _find_absent_members(
    stems: Collection[str], other_stems: Collection[str], member_indices: dict[str, int]
) -> set[str]:
    """Return the `stems` in one set that occur in `other_stems` neither as such nor as synonyms."""
    other_members = {member_indices[stem] for stem in other_stems if stem in member_indices}
    return {
        stem
        for stem in stems
        if stem in member_indices and member_indices[stem] not in other_members
    }
