"""The input of the content indicator: whether the response conveys the source's message."""

import numpy as np

from interp_scorer.data.arrays import as_float32
from interp_scorer.indicators.network_input import FeatureSequence, NetworkInput
from interp_scorer.indicators.shared_features import compute_token_features
from interp_scorer.text.comparison import Comparison


def build_content_input(
    comparison: Comparison, response: FeatureSequence, overall: FeatureSequence
) -> NetworkInput:
    """Return an input whose `expected` rows are the tokens of the closest reference.

    `response` and `overall` come from `indicators.shared_features`.
    """
    item, closest = comparison.item, comparison.closest_reference
    token_features = compute_token_features(
        closest,
        comparison.closest_similarities,
        comparison.find_missing_numbers(closest),
        comparison.replaced_mask,
    )
    # A word in every reference is essential, and a word in only one is a matter of style.
    reference_fractions = [
        [sum(stem in reference.stems for reference in item.references) / len(item.references)]
        for stem in closest.stems
    ]
    return {
        "response": response,
        "reference": FeatureSequence.from_embeddings(closest.embeddings.sentence[None]),
        "source": FeatureSequence.from_embeddings(item.source.sentence[None]),
        "expected": FeatureSequence(
            comparison.nli_output.reference_states,
            np.concatenate([token_features, as_float32(reference_fractions)], 1),
        ),
        "overall": overall,
    }
