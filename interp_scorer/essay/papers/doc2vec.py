"""Doc2Vec in its distributed bag-of-words form: a document's vector predicts its words.

The softmax is exact and document vectors are initialized to zero, so inference is deterministic.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

VECTOR_SIZE = 50
STEP_COUNT = 60
LEARNING_RATE = 0.02
L2_PENALTY = 0.3  # on a document's vector, per unit of its word counts


def count_words(documents: Sequence[Tensor], vocabulary_size: int) -> Tensor:
    """Return log word counts, documents x words, without ID 0 (the unknown word).

    The logarithm damps frequent words, as Doc2Vec's subsampling does.
    """
    counts = [word_ids.bincount(minlength=vocabulary_size)[1:] for word_ids in documents]
    return torch.stack(counts).log1p()


def fit_output_weights(word_counts: Tensor) -> Tensor:
    """Return the softmax layer: a column per word, holding its vector and then its bias."""
    weights = 0.1 * torch.randn(VECTOR_SIZE + 1, word_counts.shape[1], device=word_counts.device)
    weights[-1] = (word_counts.sum(0) + 1).log()
    infer_document_vectors(word_counts, weights.requires_grad_())
    return weights.detach()


@torch.enable_grad()
def infer_document_vectors(word_counts: Tensor, output_weights: Tensor) -> Tensor:
    """Return a vector for each row of `word_counts`.

    If `output_weights` requires gradients, it is trained jointly and updated in place.
    """
    vectors = torch.zeros(
        len(word_counts), VECTOR_SIZE, device=word_counts.device, requires_grad=True
    )
    parameters = [vectors, output_weights] if output_weights.requires_grad else [vectors]
    optimizer = torch.optim.Adam(parameters, LEARNING_RATE)
    for _ in range(STEP_COUNT):
        logits = vectors @ output_weights[:-1] + output_weights[-1]
        log_likelihoods = word_counts * logits.log_softmax(1)
        penalty = L2_PENALTY * word_counts.sum(1) @ vectors.square().sum(1)
        optimizer.zero_grad()
        (penalty - log_likelihoods.sum()).backward()
        optimizer.step()
    return vectors.detach()
