"""The default method's handcrafted features: length, vocabulary, spelling, sentences, connectives.

The keys are the columns of features.csv, which docs/essay-methods.md lists. Trained models depend
on their order.
"""

import math
import re
from collections import Counter
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from interp_scorer.essay.connectives import CONNECTIVES, count_phrases
from interp_scorer.essay.lexicon import get_zipf_frequency, is_misspelled, is_name_or_number
from interp_scorer.essay.tokenization import TokenizedText

LENGTH_MEASURE_COUNT = 5  # the first measures, which all reflect how much was written
DIVERSITY_WINDOW_WORDS = 40
DIVERSITY_STRIDE_WORDS = 5
LONG_SENTENCE_WORDS = 35
ZIPF_BANDS = {"rare": (0.1, 3.5), "uncommon": (3.5, 4.5), "everyday": (4.5, 5.5)}

_PUNCTUATION = {"commas": ",", "quotes": '"', "colons": ":;", "exclamations": "!", "questions": "?"}
_PRONOUNS = {"first_person": {"i", "me", "my"}, "second_person": {"you", "your"}}
_SPACING_ERROR = re.compile(r"[a-z][.,!?][A-Za-z]{2}| [.,]")


def compute_measures(essay: TokenizedText, prompt: TokenizedText) -> dict[str, float]:
    """Return the counts, then their rates per word, then the statistics of words and sentences.

    `essay` must have at least one word.
    """
    words = [word.lower() for word in essay.words]
    vocabulary = set(words)
    content_counts = Counter(word for word in words if word not in ENGLISH_STOP_WORDS)
    prompt_vocabulary = {word.lower() for word in prompt.words}
    zipf_frequencies = np.array([get_zipf_frequency(word) for word in vocabulary])

    length_counts = {
        "words": len(words),
        "letters": sum(map(len, words)),
        "distinct_words": len(vocabulary),
        "distinct_listed_words": int(np.count_nonzero(zipf_frequencies)),
        "distinct_content_words": len(content_counts),
        "recurring_content_words": sum(count > 1 for count in content_counts.values()),
        "sentences": len(essay.sentence_words),
    }
    # Each of these is reported both as a count and as a rate.
    counts = {
        "misspellings": sum(map(is_misspelled, essay.words)),
        "names_and_numbers": sum(map(is_name_or_number, essay.words)),
        "long_words": sum(len(word) >= 7 for word in words),
        "very_long_words": sum(len(word) >= 10 for word in words),
        "ly_words": sum(word.endswith("ly") for word in words),
        "ing_words": sum(word.endswith("ing") for word in words),
        "ed_words": sum(word.endswith("ed") for word in words),
        "apostrophes": sum("'" in word for word in words),
        "content_words": content_counts.total(),
        "prompt_words": sum(content_counts[word] for word in prompt_vocabulary),
        **{name: sum(map(essay.text.count, symbols)) for name, symbols in _PUNCTUATION.items()},
        **{
            f"{band}_words": int(((low <= zipf_frequencies) & (zipf_frequencies < high)).sum())
            for band, (low, high) in ZIPF_BANDS.items()
        },
    }
    rate_only_counts = {
        **{
            f"{category}_connectives": count_phrases(words, phrases)
            for category, phrases in CONNECTIVES.items()
        },
        **{name: sum(word in pronouns for word in words) for name, pronouns in _PRONOUNS.items()},
        "small_i": essay.words.count("i"),
        "spacing_slips": len(_SPACING_ERROR.findall(essay.text)),
        "commonest_content_word": max(content_counts.values(), default=0),
    }
    measures: dict[str, Any] = {
        **length_counts,
        **counts,
        **{
            f"{name}_rate": count / len(words)
            for name, count in (counts | rate_only_counts).items()
        },
        "word_length": length_counts["letters"] / len(words),
        "word_length_sd": np.std([len(word) for word in words]),
        "word_frequency": zipf_frequencies.sum() / max(length_counts["distinct_listed_words"], 1),
        "diversity": _compute_moving_type_token_ratio(words),
        "root_diversity": len(vocabulary) / math.sqrt(len(words)),
        **_compute_sentence_measures(essay),
    }
    return {name: float(value) for name, value in measures.items()}


def _compute_sentence_measures(essay: TokenizedText) -> dict[str, Any]:
    lengths = np.array([len(sentence) for sentence in essay.sentence_words])
    first_words = [sentence[0] for sentence in essay.sentence_words]
    return {
        "log_sentence_length": np.log(lengths).mean(),
        "log_sentence_length_sd": np.log(lengths).std(),
        "long_sentence_share": lengths[lengths > LONG_SENTENCE_WORDS].sum() / lengths.sum(),
        "small_opening_share": np.mean([word.islower() for word in first_words]),
        "distinct_opening_share": len(set(first_words)) / len(first_words),
        "ends_with_a_stop": essay.text.rstrip("\"')").endswith((".", "!", "?")),
    }


def _compute_moving_type_token_ratio(words: list[str]) -> float:
    """Average the ratio over moving windows, so that it does not fall as an essay grows."""
    last_start = max(len(words) - DIVERSITY_WINDOW_WORDS, 0)
    starts = range(0, last_start + 1, DIVERSITY_STRIDE_WORDS)
    windows = [words[start : start + DIVERSITY_WINDOW_WORDS] for start in starts]
    return float(np.mean([len(set(window)) / len(window) for window in windows]))
