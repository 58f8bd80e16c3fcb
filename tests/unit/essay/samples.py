"""Sample texts and synthetic features for the essay tests."""

import numpy as np
from hypothesis import strategies as st

from interp_scorer.essay.ensemble_inputs import EnsembleFeatures
from interp_scorer.essay.guards import extract_guard_features
from interp_scorer.essay.measures import compute_measures
from interp_scorer.essay.ngrams import count_character_ngrams, count_word_ngrams
from interp_scorer.essay.scorer import ProcessedEssay
from interp_scorer.essay.tokenization import TokenizedText

ESSAY = (
    "A garden would teach us where our food comes from. We could plant beans in spring, and cook "
    "them in the autumn. It would also give us a reason to go outside."
)
GENERATED_ESSAYS = st.lists(
    st.sampled_from([*ESSAY.split(), "\n", '"', "菜", "@CAPS1", "7"]), max_size=60
).map(" ".join)
EMBEDDING_SIZE = 8


def generate_embedding(seed, is_scrambled=False):
    """Return a random embedding. Those of scrambled texts form a separate cluster."""
    mean = 5 if is_scrambled else 0
    return np.random.default_rng(seed).normal(mean, 1, EMBEDDING_SIZE).astype(np.float32)


def process_with_embedding(text, embedding):
    """Return what `process_essay` does for the default method, without a pretrained model."""
    features = EnsembleFeatures(
        compute_measures(TokenizedText(text), TokenizedText("")),
        embedding,
        count_word_ngrams(text),
        count_character_ngrams(text),
    )
    return ProcessedEssay((), text, features, extract_guard_features(text, embedding))
