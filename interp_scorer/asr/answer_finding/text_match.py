"""Match an utterance's draft with each item, by the character n-grams that they share.

On learners' drafts, adding word stems or sentence embeddings barely changed the log loss.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from interp_scorer.data.arrays import Float64Array
from interp_scorer.data.items import HAN_PATTERN, Item

LATIN_NGRAM_SIZE = 4
HAN_NGRAM_SIZE = 2
HAN_NGRAM_WEIGHT = 2.0

# A logistic regression on the benchmark's dev recordings, which have `FITTED_ITEM_COUNT` items.
FITTED_ITEM_COUNT = 10
NGRAM_COUNT_OFFSET = 4
OVERLAP_WEIGHT = 5.0
DRAFT_LENGTH_WEIGHT = -0.27
ITEM_LENGTH_WEIGHT = -0.84
INTERCEPT = 2.4
MAX_LOG_RATIO = 7.0

_INSTRUCTION_PATTERN = re.compile(
    r"""\b(?:question|sentence|passage|segment|section|item|interpret|translat|exam\b|examination
    |test\b|beep|tone\b|signal|headphone|headset|microphone|candidate|recording|listen
    |my\sname|number\s(?:is|\d)|part\s(?:one|two|three|four|\d|[abc]\b)|(?:first|second|next)\spart
    |you\swill\s(?:now\s)?hear|please\s(?:begin|start|stop)|is\sthe\send|time(?:'s|\sis)\sup)
    |第.{1,3}[题題段句部]|考[试試生号號]|[口翻][译譯]|[请請][听聽开開]|姓名|耳[机機]|提示音|我叫""",
    re.VERBOSE,
)
_ITEM_NUMBER_PATTERN = re.compile(r"^(?:question|sentence|passage|segment|item|number) \w+\b")


class ItemMatcher:
    """Scores texts against the sources, or else the references, of `items`."""

    def __init__(self, items: Sequence[Item], use_sources: bool = False) -> None:
        texts = [item.source if use_sources else _join_wordings(item) for item in items]
        self._all_text = " ".join(texts).casefold()
        self._item_ngrams = list(map(_extract_ngrams, texts))
        item_counts = Counter(ngram for ngrams in self._item_ngrams for ngram in ngrams)
        rate = min((FITTED_ITEM_COUNT - 1) / max(len(items) - 1, 1), 1)
        self._weights = {
            ngram: (HAN_NGRAM_WEIGHT if HAN_PATTERN.match(ngram) else 1) / (1 + (count - 1) * rate)
            for ngram, count in item_counts.items()
        }
        self._ngram_counts = np.array(list(map(len, self._item_ngrams)))

    def compute_log_ratios(self, text: str) -> Float64Array:
        """Return, for each item, the log-likelihood ratio that `text` renders it."""
        if not (ngrams := _extract_ngrams(text)):
            return np.zeros(len(self._item_ngrams))
        overlaps = np.array(
            [math.fsum(map(self._weights.__getitem__, ngrams & item)) for item in self._item_ngrams]
        )
        length = math.sqrt(len(ngrams) + NGRAM_COUNT_OFFSET)
        log_ratios = OVERLAP_WEIGHT * overlaps / length + DRAFT_LENGTH_WEIGHT * length + INTERCEPT
        log_ratios += ITEM_LENGTH_WEIGHT * np.log(self._ngram_counts + 1)
        return np.where(self._ngram_counts, log_ratios.clip(max=MAX_LOG_RATIO), 0)

    def count_instruction_phrases(self, text: str) -> int:
        """Count the distinct phrases of `text` that are typical of instructions, and in no item."""
        text = text.casefold()
        phrases = {*_INSTRUCTION_PATTERN.findall(text), *_ITEM_NUMBER_PATTERN.findall(text)}
        return sum(phrase not in self._all_text for phrase in phrases)


def _join_wordings(item: Item) -> str:
    wordings = [wording for key_point in item.key_points for wording in key_point.wordings]
    return " ".join([*item.references, *wordings])


def _extract_ngrams(text: str) -> set[str]:
    words = re.findall(r"\w+", HAN_PATTERN.sub(" ", text.casefold()))
    scripts = [
        (f" {' '.join(words)} ", LATIN_NGRAM_SIZE),
        ("".join(HAN_PATTERN.findall(text)), HAN_NGRAM_SIZE),
    ]
    return {
        characters[start : start + size]
        for characters, size in scripts
        for start in range(len(characters) - size + 1)
    }
