"""Extra grammar examples: ungrammatical sentences with their corrections, and short references.

Most short practice answers are ungrammatical, so without these the model learns to penalize short
sentences.
"""

import random
from collections.abc import Iterable, Sequence

import pandas as pd

from corpora.treebanks import TaggedWord

MAX_TREEBANK_SENTENCES = 1200
MAX_REFERENCE_WORDS = 14
SENTENCE_LENGTHS = range(3, 36)  # words
FINITE_VERB_TAGS = frozenset(["VBD", "VBZ", "VBP", "MD"])
EXCLUDED_UNIVERSAL_TAGS = frozenset(["X", "SYM", "INTJ"])
PREPOSITIONS = ("of", "in", "on", "at", "for", "with", "to")
AGREEMENT_ERRORS = {"is": "are", "are": "is", "was": "were", "were": "was", "has": "have"}
ERROR_PROBABILITIES = (0.15, 0.3, 0.5, 0.8)  # per word; one is chosen for each sentence
SHUFFLE_PROBABILITY = 0.05

CORRECT_MARK = 2.0
SHUFFLED_MARK = 0.25
MIN_UNSHUFFLED_MARK = 0.5
# One error in a long sentence costs about 0.25. One in five words is "frequent errors": about 1.
BASE_PENALTY = 0.15
ERROR_RATE_PENALTY = 3.5
MIN_ERROR_RATE_DENOMINATOR = 7  # words


def build_grammar_drills(
    learner_sentences: pd.DataFrame,
    treebank_sentences: Sequence[Sequence[TaggedWord]],
    references: Iterable[str],
) -> pd.DataFrame:
    """Return the columns `item`, `transcript` and `grammar`.

    `item` is the correct sentence, so that a sentence and its correction are in the same fold.
    """
    rows = [
        *learner_sentences[["corrected", "sentence", "grammar"]].itertuples(index=False, name=None),
        *_corrupt_sentences(treebank_sentences),
    ]
    correct_texts = [correct_text for correct_text, _, _ in rows]
    correct_texts += [text for text in references if len(text.split()) <= MAX_REFERENCE_WORDS]
    rows += [(text, text, CORRECT_MARK) for text in correct_texts]
    return pd.DataFrame(rows, columns=["item", "transcript", "grammar"])


def _corrupt_sentences(sentences: Sequence[Sequence[TaggedWord]]) -> list[tuple[str, str, float]]:
    """Return the original text, the corrupted text and its mark, for a sample of `sentences`."""
    generator = random.Random(0)
    eligible = list(filter(_is_complete_sentence, sentences))
    rows = []
    for sentence in generator.sample(eligible, min(MAX_TREEBANK_SENTENCES, len(eligible))):
        words = [word.text for word in sentence]
        error_probability = generator.choice(ERROR_PROBABILITIES)
        corrupted = [
            _corrupt_word(word, generator) if generator.random() < error_probability else word.text
            for word in sentence
        ]
        error_count = sum(new != old for new, old in zip(corrupted, words, strict=True))
        if generator.random() < SHUFFLE_PROBABILITY:
            shuffled = generator.sample(words, len(words))
            rows.append((_detokenize_words(words), _detokenize_words(shuffled), SHUFFLED_MARK))
        elif error_count:
            word_count = max(len(words), MIN_ERROR_RATE_DENOMINATOR)
            penalty = BASE_PENALTY + ERROR_RATE_PENALTY * error_count / word_count
            mark = max(MIN_UNSHUFFLED_MARK, CORRECT_MARK - penalty)
            rows.append((_detokenize_words(words), _detokenize_words(corrupted), mark))
    return rows


def _is_complete_sentence(sentence: Sequence[TaggedWord]) -> bool:
    return (
        len(sentence) in SENTENCE_LENGTHS
        and any(word.xpos in FINITE_VERB_TAGS for word in sentence[1:])
        and not any(word.upos in EXCLUDED_UNIVERSAL_TAGS for word in sentence)
    )


def _corrupt_word(word: TaggedWord, generator: random.Random) -> str:
    """Return `word` with a typical learner's error, if one applies. An empty string deletes it.

    The errors are a missing article, copula or inflection, an extra auxiliary or "to", wrong
    agreement, and a wrong preposition.
    """
    if word.text in ("a", "an", "the") or word.xpos == "TO":
        return ""
    if word.text in AGREEMENT_ERRORS:
        return generator.choice([AGREEMENT_ERRORS[word.text], ""])
    if word.xpos in ("VBZ", "VBN", "VBG", "NNS"):
        return word.lemma
    if word.upos == "VERB" and word.xpos in ("VBD", "VBP"):
        return f"{generator.choice(['is', 'was', 'have'])} {word.lemma}"
    if word.text in PREPOSITIONS:
        return generator.choice(["", word.text, word.text, generator.choice(PREPOSITIONS)])
    return f"{word.text} to" if word.xpos == "MD" else word.text


def _detokenize_words(words: list[str]) -> str:
    return " ".join(filter(None, words)).replace(" n't", "n't").replace(" '", "'")
