"""Apply corrections and retractions to the earlier words that they refer to.

In "It opens in May and seats 200. Sorry, I mean June.", the repair "June" replaces the reparandum
"May", and the correcting clause is deleted. This runs before `disfluency`, which removes the
self-repairs that directly follow their reparandum and are not resolved here.
"""

from collections.abc import Sequence

from interp_scorer.text.contrasts import are_antonyms
from interp_scorer.text.correcting_clauses import Clause, Cue, parse_clause, skip_punctuation
from interp_scorer.text.disfluency import BOUNDARY, WORDS_BEFORE_APOLOGY, ItemVocabulary
from interp_scorer.text.lexicon import NEGATIONS
from interp_scorer.text.numbers import Token, create_percentage_token, is_percentage
from interp_scorer.text.repair_alignment import (
    MAX_DISTANCE_TOKENS,
    SENTENCE_END,
    RepairAligner,
    is_informative,
    is_punctuation,
)
from interp_scorer.text.retractions import (
    SUBJECT_WORDS,
    apply_negative_clause,
    deny_last_sentence,
    find_negation,
    is_unasserted,
    remove_negation,
)

# Before an editing phrase, these make it ordinary speech: "by this I mean".
_WORDS_BEFORE_FLUENT_PHRASE = WORDS_BEFORE_APOLOGY | {"this", "which"}


def apply_corrections(tokens: Sequence[Token], vocabulary: ItemVocabulary) -> list[Token]:
    """Return `tokens` with corrections applied, and each `SENTENCE_END` as a `BOUNDARY`."""
    output: list[Token] = []
    index = 0
    while index < len(tokens):
        next_index = None
        if output and not is_punctuation(tokens[index]):
            clause = parse_clause(tokens, index)
            if _may_correct(output, tokens[index], clause, vocabulary):
                next_index = _apply_clause(output, tokens, clause, vocabulary)
        if next_index is None:
            output.append(tokens[index])
        index = next_index or index + 1
    return [Token(BOUNDARY) if is_punctuation(token) else token for token in output]


def _may_correct(
    output: list[Token], first_token: Token, clause: Clause, vocabulary: ItemVocabulary
) -> bool:
    """Return whether `clause`, which begins with `first_token`, can be a correction."""
    previous = output[-1]
    if clause.cue is Cue.NONE:
        return is_punctuation(previous)
    if clause.cue is Cue.APOLOGY and clause.tokens and clause.tokens[0].text in ("for", "about"):
        return False
    return is_punctuation(previous) or not (
        previous.text in _WORDS_BEFORE_FLUENT_PHRASE
        or vocabulary.has_bigram(previous, first_token)
        or first_token.text in ("actually", "in", "rather", "correction")
    )


def _apply_clause(
    output: list[Token], tokens: Sequence[Token], clause: Clause, vocabulary: ItemVocabulary
) -> int | None:
    """Edit `output` and return the index at which to resume, or None if `clause` is fluent."""
    has_negation = any(token.text in ("not", "never") for token in clause.tokens)
    if clause.cue is Cue.NONE and not has_negation:
        return None
    end = len(output)
    while end and is_punctuation(output[end - 1]):
        end -= 1
    start = max(end - MAX_DISTANCE_TOKENS, 0)
    is_new_sentence = any(token.text == SENTENCE_END for token in output[end:])
    if clause.cue is Cue.NONE and not is_new_sentence:
        # Only the previous clause is in scope: "On Sunday, it is not open" is a new claim.
        start = max((i + 1 for i in range(start, end) if is_punctuation(output[i])), default=start)
    history = output[start:end]
    if clause.is_denial and is_unasserted(history, len(history) - 1):
        return None
    aligner = RepairAligner(history, vocabulary, is_new_sentence)
    next_index = None
    if has_negation:
        next_index = apply_negative_clause(history, tokens, clause, aligner)
    if next_index is None and clause.cue is not Cue.NONE:
        next_index = _apply_replacement(history, tokens, clause, aligner)
    if next_index is None and clause.is_denial:
        next_index = deny_last_sentence(history, clause, vocabulary)
    if next_index is not None:
        output[start:] = history
    return next_index


def _apply_replacement(
    history: list[Token], tokens: Sequence[Token], clause: Clause, aligner: RepairAligner
) -> int | None:
    """Apply "sorry, in June", "I mean June, not May" or "I mean it is safe"."""
    repair, end, rejected = clause.tokens, clause.end, None
    words = [token.text for token in repair]
    following = parse_clause(tokens, skip_punctuation(tokens, end))
    if "not" in words[1:] and is_informative(repair[words.index("not") - 1]):
        repair, rejected = repair[: words.index("not")], repair[words.index("not") :]
    elif following.tokens and following.tokens[0].text == "not":
        rejected = following.tokens
    rejected_indices = aligner.find_repeated_words(rejected) if rejected else []
    if rejected_indices and aligner.replace_rejected_word(repair, rejected_indices):
        return end if len(repair) < len(words) else following.end
    if not NEGATIONS.isdisjoint(words):
        return None

    changes, length = aligner.align_repair(repair, clause.cue is Cue.EXPLICIT)
    if not changes and clause.cue is not Cue.WEAK:
        is_explicit = clause.cue is Cue.EXPLICIT
        if is_explicit or is_punctuation(tokens[clause.start - 1]):  # not "sorry to the guests"
            changes, length = aligner.align_by_context(repair, is_explicit), len(repair)
    has_token = aligner.vocabulary.has_token
    if not changes:
        return end if remove_negation(history, clause, aligner) else None
    if clause.cue is Cue.WEAK and (
        length < len(repair)
        or all(has_token(history[index]) == has_token(new) for index, new in changes.items())
        or (len(repair) > 1 and words[0] in SUBJECT_WORDS and is_unasserted(history, min(changes)))
    ):
        return None
    if any(
        are_antonyms(history[index].text, new.text) and find_negation(history, index) is not None
        for index, new in changes.items()
    ):
        return None  # "They did not rise. Rather, they fell."
    for index, new in changes.items():
        # In "30 percent, sorry, 13", the repair is a percentage too.
        inherits_percent = is_percentage(history[index]) and new.text[-1].isdigit()
        history[index] = create_percentage_token(new.value) if inherits_percent else new
    return clause.start + length
