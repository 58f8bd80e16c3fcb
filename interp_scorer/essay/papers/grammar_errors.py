"""Rule-based detection of grammar errors from tags and dependency trees."""

import re
from collections.abc import Iterator
from itertools import pairwise

from interp_scorer.essay.papers.trees import AUXILIARY_RELATIONS, ParsedSentence, ParsedToken

_SINGULAR_PRONOUNS = {"he", "she", "it", "this"}
_PLURAL_PRONOUNS = {"we", "they", "you", "these", "those"}
_SINGULAR_DETERMINERS = {"a", "an", "this", "each", "every", "another"}
_PLURAL_DETERMINERS = {"these", "those", "many", "several", "both"}
_MISMATCHED_DETERMINERS_BY_TAG = {"NNS": _SINGULAR_DETERMINERS, "NN": _PLURAL_DETERMINERS}
# Singular nouns that may take a plural verb, as in "a lot are".
_QUANTITY_NOUNS = {"lot", "number", "couple", "majority", "half", "percent", "rest"}
_NEGATIONS = {"not", "n't", "never", "nothing", "nobody", "none"}
_REPEATABLE_WORDS = {"had", "that", "very"}
_MAIN_VERB_TAGS = {"VBZ", "VBP", "VBD", "MD", "VB"}  # finite or imperative
_MISSING_APOSTROPHE_PATTERN = re.compile(
    r"(?:do|does|did|is|are|was|were|[cw]ould|should|has|have)nt|im|thats"
)
_VOWEL_SOUND_PATTERN = re.compile(
    r"[aio](?!ne$|nce$)|e(?!u)|u(?!ni(?![mn])|s[eu]|ti|r[aio])|hour|hon[eo]|heir"
)


def find_grammar_errors(sentence: ParsedSentence) -> list[str]:
    """Return the type of each error in `sentence`, such as `agreement`."""
    errors: list[str] = []
    for first, second in pairwise(sentence):
        errors.extend(_find_bigram_errors(first, second))
    errors.extend(
        "apostrophe" for token in sentence if _MISSING_APOSTROPHE_PATTERN.fullmatch(token.word)
    )
    errors.extend(_find_dependency_errors(sentence))
    if not any(token.tag in _MAIN_VERB_TAGS for token in sentence):
        errors.append("fragment")
    return errors


def _find_bigram_errors(first: ParsedToken, second: ParsedToken) -> Iterator[str]:
    if second.text.isalpha() and not second.text.isupper():  # not a number or an acronym
        if first.word in ("a", "an") and first.tag == "DT":
            expected_article = "an" if _VOWEL_SOUND_PATTERN.match(second.word) else "a"
            if first.word != expected_article:
                yield "article"
        if first.word == second.word and first.word not in _REPEATABLE_WORDS:
            yield "repeated_word"
    if first.word in ("more", "most") and second.tag in ("JJR", "JJS"):
        yield "double_comparative"
    if first.tag == "MD" and (second.tag in ("VBZ", "VBD", "VBG") or second.word == "of"):
        yield "verb_form"


def _find_dependency_errors(sentence: ParsedSentence) -> Iterator[str]:
    # A coordinated subject, as in "he and she go", is plural whatever its own number.
    coordinated_indices = {token.head for token in sentence if token.relation == "conj"}
    for head_index, head in enumerate(sentence):
        dependents = {
            index: token for index, token in enumerate(sentence) if token.head == head_index
        }
        finite_verb = next(
            (token for token in dependents.values() if token.relation in AUXILIARY_RELATIONS), head
        )
        for index, token in dependents.items():
            is_simple_subject = (
                token.relation.startswith("nsubj") and index not in coordinated_indices
            )
            if is_simple_subject and _violates_agreement(token, finite_verb):
                yield "agreement"
        yield from _find_modifier_errors(head, list(dependents.values()))


def _find_modifier_errors(head: ParsedToken, dependents: list[ParsedToken]) -> Iterator[str]:
    # A quantifier allows a singular determiner with a plural noun: "a few days", "every 2 days".
    if not any(token.word == "few" or token.tag == "CD" for token in dependents):
        mismatched_determiners = _MISMATCHED_DETERMINERS_BY_TAG.get(head.tag, ())
        for token in dependents:
            if token.relation in ("det", "amod") and token.word in mismatched_determiners:
                yield "noun_number"
    if sum(token.word in _NEGATIONS for token in dependents) > 1:
        yield "double_negative"


def _violates_agreement(subject: ParsedToken, verb: ParsedToken) -> bool:
    if subject.word in _PLURAL_PRONOUNS or subject.tag == "NNS":
        return verb.tag == "VBZ" or verb.word == "was"
    if subject.word == "i":
        return verb.tag == "VBZ"
    if subject.tag == "NN":
        return verb.tag == "VBP" and subject.word not in _QUANTITY_NOUNS
    return subject.word in _SINGULAR_PRONOUNS and verb.tag in ("VBP", "VB")
