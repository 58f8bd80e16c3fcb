"""MSSF's 18 shallow linguistic features."""

from collections import Counter

import numpy as np

from interp_scorer.essay.lexicon import is_misspelled
from interp_scorer.essay.papers.trees import ParsedEssay, count_clauses, list_relation_paths
from interp_scorer.essay.tokenization import TokenizedText

SHALLOW_FEATURE_COUNT = 18


def compute_shallow_features(essay: ParsedEssay, prompt: str) -> dict[str, float]:
    """Return the features by column name. Stored models depend on their order."""
    tokenized, tokens, sentences = TokenizedText(essay.text), essay.tokens, essay.sentences
    words = [word.lower() for word in tokenized.words]
    prompt_tokens = set(TokenizedText(prompt).tokens)
    tag_counts = Counter(token.tag[:2] for token in tokens)
    sentence_lengths = [len(sentence) for sentence in sentences]
    tree_depths, leaf_depths = [], []
    for sentence in sentences:
        depths = [len(path) for path in list_relation_paths(sentence)]
        head_indices = {token.head for token in sentence}
        tree_depths.append(max(depths))
        leaf_depths += [depth for index, depth in enumerate(depths) if index not in head_indices]
    features = {
        "characters": len(tokenized.text),
        "words": len(words),
        "punctuation": len(tokenized.tokens) - len(words),
        "nouns": tag_counts["NN"],
        "verbs": tag_counts["VB"],
        "adverbs": tag_counts["RB"],
        "adjectives": tag_counts["JJ"],
        "conjunctions": sum(
            token.tag == "CC" or (token.tag, token.relation) == ("IN", "mark") for token in tokens
        ),
        "distinct_words": len(set(words)),
        "misspellings": sum(map(is_misspelled, tokenized.words)),
        "word_length": np.mean([len(word) for word in words]),
        "sentences": len(sentences),
        "clause_length": len(tokens) / max(sum(map(count_clauses, sentences)), 1),
        "sentence_length": np.mean(sentence_lengths),
        "sentence_length_variance": np.var(sentence_lengths),
        "tree_depth": np.mean(tree_depths),
        "leaf_depth": np.mean(leaf_depths),
        "prompt_words": sum(word in prompt_tokens for word in words),
    }
    return {name: float(value) for name, value in features.items()}
