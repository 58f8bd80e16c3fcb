"""English word classes and stemming."""

from functools import lru_cache

import snowballstemmer

FILLERS = frozenset("uh uhh um umm uhm er err erm em emm eh ah ahh hmm hm mm mmm oh".split())
NEGATIONS = frozenset("not no never none nothing nobody neither nor without hardly".split())
ALTERNATIVE_WORDS = frozenset(["or", "maybe", "perhaps", "possibly"])
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
MONTHS = (
    "january february march april may june july august september october november december".split()
)
FUNCTION_WORDS = frozenset(
    """
    a an the this that these those some any each every i me my we us our you your he him his she
    her it its they them their there who whom whose which what when where how 's 'd be am is are
    was were been being have has had having do does did will would shall should can could may
    might must of to in on at by for from with as into about than and or but so if because
    although though while also very too
    """.split()
)

# Each base form, with the irregular forms that a stemmer does not reduce to it.
_IRREGULAR_FORMS = """
    arise/arose/arisen bear/bore/born/borne become/became begin/began/begun bend/bent
    blow/blew/blown break/broke/broken bring/brought build/built burn/burnt buy/bought catch/caught
    choose/chose/chosen/choice come/came deal/dealt die/dead/death dig/dug draw/drew/drawn
    drink/drank/drunk drive/drove/driven eat/ate/eaten fall/fell/fallen feed/fed feel/felt
    fight/fought find/found fly/flew/flown forget/forgot/forgotten freeze/froze/frozen
    get/got/gotten give/gave/given go/goes/went/gone grow/grew/grown hang/hung hear/heard
    hide/hid/hidden hold/held keep/kept know/knew/known lay/laid lead/led learn/learnt leave/left
    lend/lent light/lit lose/lost/loss make/made mean/meant meet/met pay/paid ride/rode/ridden
    ring/rang/rung rise/rose/risen run/ran say/said see/saw/seen seek/sought sell/sold send/sent
    shake/shook/shaken shoot/shot show/shown shrink/shrank/shrunk sing/sang/sung sink/sank/sunk
    sit/sat sleep/slept speak/spoke/spoken spend/spent stand/stood steal/stole/stolen stick/stuck
    strike/struck swim/swam/swum take/took/taken teach/taught tell/told think/thought
    throw/threw/thrown understand/understood wake/woke/woken wear/wore/worn win/won
    write/wrote/written child/children foot/feet man/men tooth/teeth wife/wives woman/women
    succeed/success
"""
_BASE_FORMS = {
    form: forms[0]
    for group in _IRREGULAR_FORMS.split()
    for forms in [group.split("/")]
    for form in forms
}


@lru_cache(maxsize=50_000)
def stem_word(word: str) -> str:
    """Return the Snowball stem of a lower-case `word`."""
    # A stemmer is stateful and not thread-safe, so each call creates one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


def stem_base_form(word: str) -> str:
    """Return one stem for all inflections of a lower-case `word`, including irregular ones."""
    return stem_word(_BASE_FORMS.get(word, word))


def is_content_word(word: str) -> bool:
    """Return whether a lower-case `word`, without any clitic, is not a function word."""
    return word.removesuffix("'s").removesuffix("'d") not in FUNCTION_WORDS
