"""Penalties for scrambled, off-topic and unusually short essays.

A method cannot learn these from marked essays, since hardly any of those are affected.
"""

import math
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.linear_model import LogisticRegression

from interp_scorer.data.arrays import Float32Array, Float64Array
from interp_scorer.essay.flags import EssayFlag
from interp_scorer.essay.lexicon import get_zipf_frequency
from interp_scorer.essay.preprocessing import decode_vocabulary, encode_vocabulary
from interp_scorer.essay.tokenization import TokenizedText
from interp_scorer.essay.word_lists import is_content_word
from interp_scorer.io.model_directory import NamedArrays

MAX_SCRAMBLED_ESSAYS = 40
MAX_SCRAMBLED_WORDS = 120
# Disorder is about 0 for genuine essays and 1 for shuffled ones. Across this range, the score
# falls to the minimum.
DISORDER_PENALTY_RANGE = (0.6, 0.85)

# Relevance is 1 at the flag's threshold. That is a low quantile of the training essays' topic
# scores, clipped to a range of fractions of their median.
TOPIC_SCORE_QUANTILE = 0.02
TOPIC_SCORE_MEDIAN_FRACTIONS = (0.25, 0.5)
RELEVANCE_PENALTY_RANGE = (0.05, 0.25)  # across which the score rises from the minimum
MIN_OFF_TOPIC_PENALTY_WORDS = 80  # a shorter answer can be relevant without the usual words
MIN_ZIPF_FREQUENCY = 3.0  # rarer words are treated as this frequent

# A digression is a run of words with none of the prompt's top keywords.
TOP_KEYWORD_COUNT = 40
DIGRESSION_QUANTILE = 0.995
DIGRESSION_FACTOR = 1.5  # times that quantile of the training essays' digressions is flagged
MIN_DIGRESSION_WORDS = 30

MIN_LENGTH_FACTOR = 0.5  # of the shortest training essay
MAX_LENGTH_FACTOR = 1.5  # of the longest


@dataclass(frozen=True)
class GuardFeatures:
    embedding: Float32Array
    content_vocabulary: frozenset[str]
    words: list[str]  # in lower case


@dataclass(frozen=True)
class GuardResult:
    score_multiplier: float  # from 0 to 1, for the normalized score
    flags: tuple[EssayFlag, ...]
    measures: dict[str, float]  # columns of features.csv


@dataclass(frozen=True)
class Guards:
    """The guards that are fitted to one prompt."""

    disorder_coefficients: Float64Array  # a weight for each embedding dimension, then the bias
    keyness: Mapping[str, float]  # by keyword
    min_topic_score: float
    max_digression_words: float
    min_words: float
    max_words: float

    @cached_property
    def _top_keywords(self) -> set[str]:
        return _select_top_keywords(self.keyness)

    def assess_essay(self, essay: GuardFeatures) -> GuardResult:
        word_count = len(essay.words)
        weights, bias = self.disorder_coefficients[:-1], self.disorder_coefficients[-1]
        disorder = float(essay.embedding @ weights + bias)
        relevance = 1.0
        if self.min_topic_score:
            relevance = _compute_topic_score(essay, self.keyness) / self.min_topic_score
        digression_words = _measure_longest_digression(essay, self._top_keywords)
        conditions = {
            EssayFlag.SCRAMBLED: disorder > DISORDER_PENALTY_RANGE[0],
            EssayFlag.OFF_TOPIC: relevance < 1 or digression_words > self.max_digression_words,
            EssayFlag.UNUSUAL_LENGTH: not self.min_words <= word_count <= self.max_words,
        }

        order_multiplier = np.interp(disorder, DISORDER_PENALTY_RANGE, (1, 0))
        topic_multiplier = 1.0
        if word_count >= MIN_OFF_TOPIC_PENALTY_WORDS:
            topic_multiplier = np.interp(relevance, RELEVANCE_PENALTY_RANGE, (0, 1))
        length_multiplier = min(word_count / self.min_words, 1)
        return GuardResult(
            float(order_multiplier * topic_multiplier * length_multiplier),
            tuple(flag for flag, applies in conditions.items() if applies),
            {"disorder": disorder, "relevance": relevance},
        )


def extract_guard_features(text: str, embedding: Float32Array) -> GuardFeatures:
    words = [word.lower() for word in TokenizedText(text).words]
    return GuardFeatures(embedding, frozenset(filter(is_content_word, words)), words)


def generate_scrambled_texts(texts: Sequence[str], seed: int) -> list[str]:
    """Return the negative examples of the disorder guard, from a sample of `texts`.

    The start of each sampled text is shuffled twice: as a whole, and within each sentence. The
    sample does not depend on the order of `texts`.
    """
    shuffled_texts = sorted(texts, key=lambda text: random.Random(f"{seed}{text}").random())
    scrambled_texts = []
    for text in shuffled_texts[:MAX_SCRAMBLED_ESSAYS]:
        generator = random.Random(text)
        prefix = " ".join(text.split()[:MAX_SCRAMBLED_WORDS])
        for segments in ([prefix], TokenizedText(prefix).sentences):
            scrambled_words = []
            for words in map(str.split, segments):
                scrambled_words += generator.sample(words, len(words))
            scrambled_texts.append(" ".join(scrambled_words))
    return scrambled_texts


def fit_guards(
    essays: Sequence[GuardFeatures], scrambled_embeddings: Sequence[Float32Array]
) -> Guards:
    """Fit the guards to a prompt's genuine `essays` and the embeddings of scrambled copies."""
    lengths = [len(essay.words) for essay in essays]
    keyness, leave_one_out_keyness = _fit_keyness(essays)
    topic_scores = [_compute_topic_score(essay, leave_one_out_keyness) for essay in essays]
    min_topic_score = np.clip(
        np.quantile(topic_scores, TOPIC_SCORE_QUANTILE),
        *np.multiply(TOPIC_SCORE_MEDIAN_FRACTIONS, np.median(topic_scores)),
    )
    top_keywords = _select_top_keywords(keyness)
    digressions = [_measure_longest_digression(essay, top_keywords) for essay in essays]
    max_digression_words = DIGRESSION_FACTOR * np.quantile(digressions, DIGRESSION_QUANTILE)
    return Guards(
        disorder_coefficients=_fit_disorder(
            np.stack([essay.embedding for essay in essays]), np.stack(scrambled_embeddings)
        ),
        keyness=keyness,
        min_topic_score=min_topic_score,
        max_digression_words=max(max_digression_words, MIN_DIGRESSION_WORDS),
        min_words=MIN_LENGTH_FACTOR * min(lengths),
        max_words=MAX_LENGTH_FACTOR * max(lengths),
    )


def _fit_disorder(genuine: Float32Array, scrambled: Float32Array) -> Float64Array:
    """Return linear coefficients that give the median genuine embedding 0, and scrambled 1."""
    embeddings = np.vstack([genuine, scrambled])
    labels = np.repeat([0, 1], [len(genuine), len(scrambled)])
    std = embeddings.std(0) + 1e-6
    # Strongly regularized, so that it relies on the many dimensions that shuffling changes.
    classifier = LogisticRegression(alpha=len(embeddings), class_weight="balanced")
    direction = classifier.fit((embeddings - embeddings.mean(0)) / std, labels).coef_[0] / std
    low, high = np.median(genuine @ direction), np.median(scrambled @ direction)
    return np.r_[direction, -low] / max(high - low, 1e-6)


def _fit_keyness(essays: Sequence[GuardFeatures]) -> tuple[dict[str, float], dict[str, float]]:
    """Return each keyword's keyness, and its keyness without one of the essays that use it.

    Keyness measures how much likelier a word is in an essay than in English of the same length.
    """
    document_frequencies = Counter(word for essay in essays for word in essay.content_vocabulary)
    mean_length = np.mean([len(essay.words) for essay in essays])

    def compute_keyness(word: str, essay_count: int) -> float:
        if essay_count <= 1:
            return 0
        observed = essay_count / len(essays)
        word_probability = 10 ** (max(get_zipf_frequency(word), MIN_ZIPF_FREQUENCY) - 9)
        expected = -math.expm1(-mean_length * word_probability)
        return max(observed * math.log(observed / expected), 0)

    keyness = {
        word: value
        for word, essay_count in sorted(document_frequencies.items())
        if (value := compute_keyness(word, essay_count))
    }
    leave_one_out = {
        word: compute_keyness(word, document_frequencies[word] - 1) for word in keyness
    }
    return keyness, leave_one_out


def _compute_topic_score(essay: GuardFeatures, keyness: Mapping[str, float]) -> float:
    total = math.fsum(keyness.get(word, 0) for word in essay.content_vocabulary)
    return total / math.sqrt(len(essay.content_vocabulary) or 1)


def _select_top_keywords(keyness: Mapping[str, float]) -> set[str]:
    return set(sorted(keyness, key=keyness.__getitem__, reverse=True)[:TOP_KEYWORD_COUNT])


def _measure_longest_digression(essay: GuardFeatures, keywords: set[str]) -> int:
    """Return the longest distance in words between `keywords`, or to either end of the essay."""
    indices = [index for index, word in enumerate(essay.words) if word in keywords]
    return int(np.diff([0, *indices, len(essay.words)]).max())


# The array names below are part of the model format.


def serialize_guards(guards: Guards) -> NamedArrays:
    return {
        "disorder": guards.disorder_coefficients,
        "key_words": encode_vocabulary(guards.keyness),
        "keyness": np.array(list(guards.keyness.values())),
        "least_relevance": np.array([guards.min_topic_score]),
        "longest_digression": np.array([guards.max_digression_words]),
        "lengths": np.array([guards.min_words, guards.max_words]),
    }


def deserialize_guards(arrays: NamedArrays) -> Guards:
    min_words, max_words = arrays["lengths"]
    return Guards(
        disorder_coefficients=arrays["disorder"],
        keyness=dict(zip(decode_vocabulary(arrays["key_words"]), arrays["keyness"], strict=True)),
        min_topic_score=arrays["least_relevance"][0],
        max_digression_words=arrays["longest_digression"][0],
        min_words=min_words,
        max_words=max_words,
    )
