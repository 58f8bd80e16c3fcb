"""Detect lists of words that are added to imitate a rich vocabulary."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from interp_scorer.data.arrays import BoolArray
from interp_scorer.essay.tokenization import TokenizedText

MIN_LONG_WORD_LETTERS = 7
WINDOW_WORDS = 20
MIN_LONG_WORDS_IN_WINDOW = 18  # genuine essays reach about 14
MIN_CONTENT_RUN_WORDS = 25  # a learner's list of hobbies or reasons can reach 20


def find_long_word_lists(essay: TokenizedText) -> BoolArray:
    """Return a mask of the words that belong to a list of long words.

    Numbering, "and" and "or" do not interrupt a list.
    """
    words = [word.lower() for word in essay.words]
    indices = [
        index for index, word in enumerate(words) if word[0].isalpha() and word not in ("and", "or")
    ]
    totals = np.cumsum([0, *(len(words[index]) >= MIN_LONG_WORD_LETTERS for index in indices)])
    window_counts = totals[WINDOW_WORDS:] - totals[:-WINDOW_WORDS]
    mask = np.zeros(len(words), bool)
    for start in np.flatnonzero(window_counts >= MIN_LONG_WORDS_IN_WINDOW):
        mask[indices[start] : indices[start + WINDOW_WORDS - 1] + 1] = True
    if mask.any():
        # A window can overlap the first or last words of a genuine sentence. Unmask those.
        sentence_ends = np.cumsum([len(sentence) for sentence in essay.sentence_words])
        for sentence_mask in np.split(mask, sentence_ends):  # views of `mask`
            if sentence_mask.sum() < min(len(sentence_mask) / 2, WINDOW_WORDS):
                sentence_mask[:] = False
    return mask


def has_content_word_run(words: Sequence[str]) -> bool:
    """Return whether `MIN_CONTENT_RUN_WORDS` words in a row have no function word among them."""
    return any(
        is_content and len(list(run)) >= MIN_CONTENT_RUN_WORDS
        for is_content, run in groupby(words, is_content_word)
    )


def is_content_word(word: str) -> bool:
    return len(word) > 2 and word.isalpha() and word.lower() not in ENGLISH_STOP_WORDS
