"""Collate examples into padded tensors, and compute their loss."""

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from recipes.cross_encoder.augmentation import get_unit_verdicts
from recipes.cross_encoder.network import MASKED, NetworkOutput
from recipes.cross_encoder.records import Example

CLS_ID, SEP_ID = 1, 2  # in DeBERTa-v3's vocabulary
LENGTH_MULTIPLE = 16  # of a padded batch, as the attention kernels prefer
IGNORED = -100
POINTER_WEIGHT = 0.5
ERROR_WEIGHT = 1.0
ESTIMATE_WEIGHTS = (4.0, 1.0, 1.0, 4.0)


class Batch(NamedTuple):
    token_ids: Tensor
    unit_masks: Tensor
    verdicts: Tensor  # `IGNORED` where there is no label
    token_labels: Tensor  # true for each acceptable column of `NetworkOutput.token_logits`
    estimates: Tensor  # NaN where there is no label
    error_weights: Tensor  # likewise


def count_tokens(example: Example) -> int:
    lengths = [*map(len, example.units), *(len(span.token_ids) for span in example.spans)]
    return sum(lengths) + len(example.units) + 3


def group_by_length(
    examples: Sequence[Example], token_budget: int, generator: random.Random
) -> list[list[Example]]:
    """Return batches in random order, each of similar lengths and about `token_budget` tokens."""
    batches: list[list[Example]] = [[]]
    for example in sorted(examples, key=lambda e: count_tokens(e) * generator.uniform(0.8, 1.2)):
        if len(batches[-1]) * count_tokens(example) > token_budget:
            batches.append([])
        batches[-1].append(example)
    return generator.sample(batches, len(batches))


def collate_examples(examples: Sequence[Example], separator_id: int, device: str) -> Batch:
    """Lay out each pair as `CrossEncoder.compare_words` does."""
    count, unit_count = len(examples), max(len(example.units) for example in examples)
    length = math.ceil(max(map(count_tokens, examples)) / LENGTH_MULTIPLE) * LENGTH_MULTIPLE
    token_ids = np.zeros((count, length), int)
    unit_masks = np.zeros((count, unit_count, length), bool)
    verdicts = np.full((count, unit_count), IGNORED)
    token_labels = np.zeros((count, length, unit_count + 2), bool)
    error_weights = np.full((count, length), np.nan, np.float32)
    for row, example in enumerate(examples):
        ids = [CLS_ID]
        for span in example.spans:
            positions = slice(len(ids), len(ids) + len(span.token_ids))
            ids += span.token_ids
            if example.is_tagged:
                for column in [unit for unit, _ in span.verdicts] or [span.is_invented - 2]:
                    token_labels[row, positions, column] = True
            if span.error_weight is not None:
                error_weights[row, positions] = span.error_weight
        ids.append(SEP_ID)
        for index, unit in enumerate(example.units):
            unit_masks[row, index, len(ids) : len(ids) + len(unit) + 1] = True
            ids += [*unit, separator_id]
        token_ids[row, : len(ids) + 1] = [*ids, SEP_ID]
        if example.is_tagged:
            verdicts[row, : len(example.units)] = get_unit_verdicts(example)
    estimates = np.array([example.estimates for example in examples], np.float32)
    arrays = token_ids, unit_masks, verdicts, token_labels, estimates, error_weights
    return Batch(*(torch.from_numpy(array).to(device) for array in arrays))


def compute_loss(output: NetworkOutput, batch: Batch) -> Tensor:
    """Return the weighted sum of the tasks' mean losses. A task with few labels counts less."""
    verdict_losses = functional.cross_entropy(
        output.verdict_logits.mT, batch.verdicts, ignore_index=IGNORED, reduction="none"
    )
    log_probs = output.token_logits.log_softmax(2)
    pointer_losses = -log_probs.masked_fill(~batch.token_labels, MASKED).logsumexp(2)
    pointer_losses = pointer_losses * batch.token_labels.any(2)
    estimate_losses = _compute_soft_losses(output.estimate_logits, batch.estimates).mean(0)
    error_losses = _compute_soft_losses(output.error_logits, batch.error_weights)
    response_token_count = (batch.token_ids != 0).sum() / 2
    return (
        verdict_losses.sum() / batch.unit_masks.any(2).sum()
        + POINTER_WEIGHT * pointer_losses.sum() / response_token_count
        + ERROR_WEIGHT * error_losses.sum() / response_token_count
        + estimate_losses @ estimate_losses.new_tensor(ESTIMATE_WEIGHTS)
    )


def _compute_soft_losses(logits: Tensor, targets: Tensor) -> Tensor:
    """Return the cross-entropy with `targets` from 0 to 1, or 0 where they are NaN."""
    losses = functional.binary_cross_entropy_with_logits(
        logits, targets.nan_to_num(), reduction="none"
    )
    return losses * ~targets.isnan()
