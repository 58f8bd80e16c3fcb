"""95% percentile confidence intervals from a cluster bootstrap."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from interp_scorer.data.arrays import Float64Array
from interp_scorer.evaluation.agreement import FloatOrArray, Weights

RESAMPLE_COUNT = 1000
MIN_CLUSTER_COUNT = 20  # with fewer, individual responses are resampled instead
MAX_WEIGHTS_PER_BATCH = 4_000_000  # limits memory use
# An interval needs this many responses, and a defined value in this fraction of the resamples.
MIN_INTERVAL_RESPONSES = 5
MIN_DEFINED_FRACTION = 0.9

Statistic = Callable[[Weights], FloatOrArray]  # a function of `agreement`, with its data bound


@dataclass(frozen=True)
class Estimate:
    """A statistic and its 95% interval. None means undefined, as r is for constant marks."""

    value: float | None
    low: float | None = None
    high: float | None = None


def estimate_statistics(
    statistics: Mapping[str, Statistic], cluster_ids: ArrayLike
) -> dict[str, Estimate]:
    """Return an estimate of each of `statistics`, all from the same seeded resamples.

    `cluster_ids` has an ID per response, such as its candidate's. Responses with the same ID are
    not independent, so they are resampled together.
    """
    unique_ids, cluster_indices = np.unique(np.asarray(cluster_ids), return_inverse=True)
    cluster_count, response_count = len(unique_ids), len(cluster_indices)
    if cluster_count < MIN_CLUSTER_COUNT:
        cluster_count, cluster_indices = response_count, np.arange(response_count)
    rng = np.random.default_rng(0)
    resampled_values: dict[str, list[float]] = {name: [] for name in statistics}
    batch_count = 1 + RESAMPLE_COUNT * response_count // MAX_WEIGHTS_PER_BATCH
    for batch in np.array_split(range(RESAMPLE_COUNT), batch_count):
        resamples = rng.integers(cluster_count, size=(len(batch), cluster_count))
        cluster_weights = [np.bincount(resample, minlength=cluster_count) for resample in resamples]
        weights = np.array(cluster_weights, float)[:, cluster_indices]
        for name, statistic in statistics.items():
            resampled_values[name].extend(statistic(weights))
    return {
        name: _build_estimate(statistic(None), np.array(resampled_values[name]), response_count)
        for name, statistic in statistics.items()
    }


def _build_estimate(value: float, resampled_values: Float64Array, response_count: int) -> Estimate:
    if not np.isfinite(value):
        return Estimate(None)
    defined_values = resampled_values[np.isfinite(resampled_values)]
    if (
        response_count < MIN_INTERVAL_RESPONSES
        or len(defined_values) < MIN_DEFINED_FRACTION * RESAMPLE_COUNT
    ):
        return Estimate(float(value))
    low, high = np.percentile(defined_values, [2.5, 97.5]).tolist()
    return Estimate(float(value), low, high)
