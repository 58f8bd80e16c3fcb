"""Apply a correction that adds or removes a negation: "it did not fall", "that is not true"."""

from collections.abc import Sequence

from interp_scorer.text.correcting_clauses import Clause, Cue, parse_clause, skip_punctuation
from interp_scorer.text.disfluency import ItemVocabulary
from interp_scorer.text.lexicon import NEGATIONS, is_content_word
from interp_scorer.text.numbers import Token
from interp_scorer.text.repair_alignment import (
    SENTENCE_END,
    RepairAligner,
    is_informative,
    is_punctuation,
)

NEGATION_SCOPE_TOKENS = 3  # before a word, searched for its negation

_AUXILIARIES = frozenset("is are was were will would can could has have had must should".split())
_DO_FORMS = frozenset(["do", "does", "did"])
_PRONOUNS = frozenset("i it they he she we you".split())
SUBJECT_WORDS = _PRONOUNS - {"i"} | {"that", "this", "the", "there"}
# After these, a later denial reports an outcome: "We hoped it would rain. It did not rain."
_IRREALIS_WORDS = frozenset("would if whether should might may could thought said".split())
# These introduce a belief, which a speaker can reject without correcting themselves.
_BELIEF_WORDS = frozenset(
    """think thinks thought believe believes believed say says claim claims assume assumes assumed
    fear fears feared worry worries seem seems seemed hoped supposed""".split()
)


def remove_negation(history: list[Token], clause: Clause, aligner: RepairAligner) -> bool:
    """Delete the negation of a predicate that `clause` repeats without one."""
    words = {token.text for token in clause.tokens}
    if words.isdisjoint(SUBJECT_WORDS | _AUXILIARIES):
        return False
    for index in aligner.find_repeated_words(clause.tokens):
        if (negation_index := find_negation(history, index)) is not None:
            del history[negation_index]
            return True
    return False


def apply_negative_clause(
    history: list[Token], tokens: Sequence[Token], clause: Clause, aligner: RepairAligner
) -> int | None:
    """Apply "it did not fall", "no, it will not" or "not May, but June"."""
    words = [token.text for token in clause.tokens]
    split_index = words.index("but") if "but" in words else len(words)
    denied = clause.tokens[:split_index]
    negation_index = next((i for i, token in enumerate(denied) if token.text in NEGATIONS), None)
    if negation_index is None:
        return None
    predicate, auxiliary = denied[negation_index + 1 :], words[negation_index - 1]
    if not predicate and auxiliary in _AUXILIARIES and len(words) == 3:
        return _negate_auxiliary(history, clause)
    indices = aligner.find_repeated_words(denied, negation_index + 1)
    if not indices or find_negation(history, indices[0]) is not None:
        return None
    target = indices[0]
    is_cued = clause.cue in (Cue.APOLOGY, Cue.EXPLICIT)
    if not is_cued and (
        any(map(aligner.vocabulary.has_negated_token, predicate))
        or _is_other_claim(history, target, words[0])
        or is_unasserted(history, target)
        or not _is_in_one_sentence(history, aligner.find_repeated_words(denied), words[0])
    ):
        return None

    following = parse_clause(tokens, skip_punctuation(tokens, clause.start + split_index))
    if aligner.replace_rejected_word(following.tokens, indices, is_exclusive=negation_index > 0):
        return following.end
    has_same_subject = words[0] in SUBJECT_WORDS or (
        is_informative(denied[0]) and negation_index > 1
    )
    if split_index < len(words) or (clause.cue is Cue.NONE and not has_same_subject):
        return None
    # The negation goes before any function words that the predicate repeats.
    offset = next(i for i, token in enumerate(predicate) if is_informative(token))
    if auxiliary in _DO_FORMS:
        has_verb = target >= offset and history[target - offset].text in ("has", "have", "had")
        replacement = denied[negation_index - 1 : negation_index + offset + 2]
        history[target - offset * has_verb : target + 1] = replacement
    else:
        is_repeated = history[max(target - offset, 0) : target] == list(predicate[:offset])
        history.insert(target - offset * is_repeated, denied[negation_index])
    return clause.end


def _is_other_claim(history: list[Token], index: int, subject: str) -> bool:
    """Return whether the predicate at `index` is hypothetical, or has another pronoun subject."""
    words = ["", *(token.text for token in history[max(index - 4, 0) : index])]
    return (
        words[-1] == "to"
        or not _IRREALIS_WORDS.isdisjoint(words)
        or (subject != words[-1] and {subject, words[-1]} <= _PRONOUNS)
    )


def is_unasserted(history: list[Token], index: int) -> bool:
    """Return whether `history[index]` is in a yes-no question or in someone else's belief."""
    words = [token.text for token in history[_find_sentence_start(history[:index]) : index + 1]]
    return not _AUXILIARIES.union(_DO_FORMS).isdisjoint(words[:1]) or any(
        word in _BELIEF_WORDS and previous not in ("i", "we")
        for previous, word in zip(["", *words], words, strict=False)
    )


def _is_in_one_sentence(history: list[Token], indices: list[int], subject: str) -> bool:
    """Return whether `indices` are in one sentence: the last one, if `subject` is a pronoun."""
    end = len(history) if subject in _PRONOUNS else max(indices)
    return _find_sentence_start(history[:end]) <= min(indices)


def _negate_auxiliary(history: list[Token], clause: Clause) -> int | None:
    """Apply an elliptical denial, such as "no, it will not", to the last sentence."""
    if clause.cue is Cue.NONE or clause.tokens[0].text not in SUBJECT_WORDS:
        return None
    if is_unasserted(history, len(history) - 1):
        return None
    start = _find_sentence_start(history)
    words = [token.text for token in history[start:]]
    if clause.tokens[1].text not in words or not NEGATIONS.isdisjoint(words):
        return None
    history.insert(start + words.index(clause.tokens[1].text) + 1, clause.tokens[2])
    return clause.end


def deny_last_sentence(
    history: list[Token], clause: Clause, vocabulary: ItemVocabulary
) -> int | None:
    """Apply "that is not true": delete the last sentence if `clause` restates it, or negate it."""
    if any(vocabulary.has_token(Token(word)) for word in ("wrong", "true", "false", "mistaken")):
        return None
    start = _find_sentence_start(history)
    content = [token for token in history[start:] if is_informative(token)]
    if not content:
        return None
    if 2 * sum(token in clause.tokens for token in content) > len(content):
        del history[start:]
    elif not clause.tokens:
        history[start:start] = map(Token, "it is not true that".split())
    else:
        return None
    history.append(Token(SENTENCE_END))
    return clause.start


def _find_sentence_start(history: list[Token]) -> int:
    return max((i + 1 for i, token in enumerate(history) if token.text == SENTENCE_END), default=0)


def find_negation(history: list[Token], index: int) -> int | None:
    """Return the index of the negation that governs `history[index]`, if there is one."""
    for other_index in reversed(range(max(index - NEGATION_SCOPE_TOKENS, 0), index)):
        token = history[other_index]
        if token.text in NEGATIONS:
            return other_index
        if is_punctuation(token) or is_content_word(token.text):
            break
    return None
