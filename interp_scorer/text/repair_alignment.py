"""Find the earlier words that the words of a correcting clause repeat or replace."""

from collections.abc import Sequence

from interp_scorer.text.contrasts import are_antonyms, are_contrasting, are_near_synonyms
from interp_scorer.text.disfluency import BOUNDARY, ItemVocabulary
from interp_scorer.text.lexicon import NEGATIONS, is_content_word, stem_base_form, stem_word
from interp_scorer.text.names import is_name
from interp_scorer.text.numbers import Token, are_comparable_numbers, is_percentage
from interp_scorer.text.places import get_place
from interp_scorer.text.units import parse_unit

SENTENCE_END = "."  # the token text for punctuation that ends a sentence
MAX_DISTANCE_TOKENS = 150  # from a reparandum to its correction; it keeps the search linear
MAX_CANDIDATES = 16  # the most recent ones, ranked as the reparandum of one word
MAX_FRAGMENT_TOKENS = 6  # of a repair that is aligned by its context alone

# Words that frame a repair without adding to it: "the number should actually be 30".
_FRAME_WORDS = frozenset(
    "actually really instead rather number figure went go goes gone correct".split()
)
# Words with which speakers comment on their own performance.
_COMMENT_WORDS = frozenset(
    "i my me forgot forget know remember again finished done everyone teacher all sorry".split()
)

type Changes = dict[int, Token]  # the repair for each index of a reparandum


def is_punctuation(token: Token) -> bool:
    return token.text in (BOUNDARY, SENTENCE_END)


def is_informative(token: Token) -> bool:
    """Return whether `token` is a content word that a correction can repeat or replace."""
    is_content = is_content_word(token.text) or (token.text == "may" and token.is_capitalized)
    return is_content and not (
        is_punctuation(token) or token.text in NEGATIONS or token.text in _FRAME_WORDS
    )


class RepairAligner:
    """Aligns repairs with `history`, the tokens before an editing phrase."""

    def __init__(
        self, history: list[Token], vocabulary: ItemVocabulary, is_new_sentence: bool
    ) -> None:
        self.vocabulary = vocabulary
        self._history = history
        self._is_new_sentence = is_new_sentence

    def find_repeated_words(self, clause: Sequence[Token], start: int = 0) -> list[int]:
        """Return the history index of each informative token of `clause` from `start` on.

        The result is empty if any informative token of `clause` is new.
        """
        indices = []
        for position, token in enumerate(clause):
            if is_informative(token):
                candidates = [i for i, old in enumerate(self._history) if _is_repeat(old, token)]
                if not candidates:
                    return []
                if position >= start:
                    indices.append(self._select_candidate(candidates, clause, position))
        return indices

    def replace_rejected_word(
        self, repair: Sequence[Token], rejected_indices: list[int], is_exclusive: bool = False
    ) -> bool:
        """Apply the "June" of "June, not May" to the history, and return whether it applies.

        Unless `is_exclusive`, one word may replace another that it does not contradict.
        """
        changes, length = self.align_repair(repair, is_explicit=False, only=rejected_indices)
        new_tokens = list(filter(is_informative, repair))
        if length < len(repair) or not changes:
            if is_exclusive or not len(new_tokens) == len(rejected_indices) == 1:
                return False
            changes = {rejected_indices[0]: new_tokens[0]}
        for index, token in changes.items():
            self._history[index] = token
        return True

    def align_repair(
        self, repair: Sequence[Token], is_explicit: bool, only: Sequence[int] | None = None
    ) -> tuple[Changes, int]:
        """Return the words that `repair` contradicts, and how many of its tokens correct them.

        A repair that goes on to new information counts only up to its first change and the words
        repeated after it, and needs further evidence. `only` limits the history indices changed.
        """
        changes: Changes = {}
        first_position, length, is_complete = 0, 0, True
        for position, token in enumerate(repair):
            if not is_informative(token):
                continue
            candidates = [
                index
                for index, old in enumerate(self._history)
                if index not in changes
                and (
                    _is_repeat(old, token)
                    or ((only is None or index in only) and _are_exclusive(old, token))
                )
            ]
            if not candidates:
                is_complete = False
                break
            index = self._select_candidate(candidates, repair, position)
            if not _is_repeat(self._history[index], token):
                first_position = first_position if changes else position
                changes[index] = token
            length = position + 1 + self._count_context(index, repair, position)[1]
        if not changes:
            return {}, 0
        index, token = next(iter(changes.items()))
        left_count, right_count = self._count_context(index, repair, first_position)
        has_token = self.vocabulary.has_token
        is_adjacent = index + right_count == len(self._history) - 1 and not self._is_new_sentence
        is_disputed = has_token(token) != has_token(self._history[index])
        is_cued = is_explicit and first_position <= left_count
        continues_sentence = is_adjacent and first_position <= left_count
        if is_complete and not continues_sentence:
            return changes, len(repair) if self._is_new_sentence else length
        if continues_sentence or (is_disputed and is_cued):
            span = range(index, index + right_count + 1)
            return {i: changes[i] for i in span if i in changes}, first_position + len(span)
        return {}, 0

    def align_by_context(self, repair: Sequence[Token], is_explicit: bool) -> Changes:
        """Return the word that the only new word of a short `repair` replaces, by its neighbors.

        The neighbors are those in `repair` or in the item. A single word with neither replaces the
        last word of the history.
        """
        history, vocabulary = self._history, self.vocabulary
        new_positions = [
            position
            for position, token in enumerate(repair)
            if is_informative(token) and not any(_is_repeat(old, token) for old in history)
        ]
        is_comment = not _COMMENT_WORDS.isdisjoint(token.text for token in repair)
        if len(new_positions) != 1 or len(repair) > MAX_FRAGMENT_TOKENS or is_comment:
            return {}
        position = new_positions[0]
        new = repair[position]
        scores = {}
        for index, old in enumerate(history):
            if not is_informative(old) or old.is_number != new.is_number or old in repair:
                continue
            if vocabulary.has_token(old) and vocabulary.has_token(new):
                continue  # the speaker adds an omitted word
            neighbors = [(history[index - 1], new)] * (index > 0)
            neighbors += [(new, following) for following in history[index + 1 : index + 2]]
            item_count = sum(vocabulary.has_bigram(*pair) for pair in neighbors)
            context_count = sum(self._count_context(index, repair, position))
            is_last = index == len(history) - 1 and len(repair) == 1
            if (
                item_count
                or context_count
                or (is_last and (is_explicit or not self._is_new_sentence))
            ):
                scores[index] = (item_count + context_count, index)
        return {max(scores, key=scores.__getitem__): new} if scores else {}

    def _select_candidate(self, indices: list[int], repair: Sequence[Token], position: int) -> int:
        """Rank by context, then by the item's evidence, similarity of form, and recency."""
        new, has_token = repair[position], self.vocabulary.has_token

        def rank_candidate(index: int) -> tuple[int, ...]:
            old = self._history[index]
            left_count, right_count = self._count_context(index, repair, position)
            is_last = index + right_count == len(self._history) - 1
            return (
                left_count + right_count + 2 * (is_last and not self._is_new_sentence),
                _is_repeat(old, new) and left_count + right_count > 0,
                has_token(new) and not has_token(old),
                is_percentage(old) == is_percentage(new) and (":" in old.text) == (":" in new.text),
                new.is_number and old.text.strip("0,") == new.text.strip("0,"),
                index,
            )

        return max(indices[-MAX_CANDIDATES:], key=rank_candidate)

    def _count_context(self, index: int, repair: Sequence[Token], position: int) -> tuple[int, int]:
        """Count the consecutive aligned tokens before and after `index` and `position`."""

        def count_matches(step: int) -> int:
            count, offset = 0, step
            while (
                0 <= index + offset < len(self._history)
                and 0 <= position + offset < len(repair)
                and _are_aligned(self._history[index + offset], repair[position + offset])
            ):
                count, offset = count + 1, offset + step
            return count

        return count_matches(-1), count_matches(1)


def _are_aligned(old: Token, new: Token) -> bool:
    return _is_repeat(old, new) or _are_exclusive(old, new)


def _is_repeat(old: Token, new: Token) -> bool:
    is_same_stem = stem_base_form(old.text) == stem_base_form(new.text)
    return is_same_stem or are_near_synonyms(old.text, new.text)


def _are_exclusive(old: Token, new: Token) -> bool:
    """Return whether two different tokens are alternatives for one slot, such as two months."""
    if not (is_informative(old) and is_informative(new)):
        return False
    if old.is_number or new.is_number:
        are_numbers = all(token.is_number or token.text == "one" for token in (old, new))
        return are_numbers and are_comparable_numbers(old, new)
    old_place, new_place = get_place(old.text), get_place(new.text)
    if old_place and new_place:
        return old_place != new_place and old_place.category == new_place.category
    old_unit, new_unit = parse_unit([old.text], 0), parse_unit([new.text], 0)
    return (
        are_contrasting(stem_word(old.text), stem_word(new.text))
        or are_antonyms(old.text, new.text)
        or bool(old_unit and new_unit and old_unit[0].dimension == new_unit[0].dimension)
        or (is_name(old) and is_name(new))
    )
