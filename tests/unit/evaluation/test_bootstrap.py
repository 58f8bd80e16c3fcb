from functools import partial

import numpy as np
import pytest

from interp_scorer.evaluation.agreement import compute_mean
from interp_scorer.evaluation.bootstrap import Estimate, estimate_statistics


def estimate_mean(values, cluster_ids):
    return estimate_statistics({"mean": partial(compute_mean, values)}, cluster_ids)["mean"]


def test_interval_width_depends_on_cluster_count_not_response_count():
    values = np.random.default_rng(0).normal(size=100)

    def measure_width(cluster_size):
        estimate = estimate_mean(values.repeat(cluster_size), np.arange(100).repeat(cluster_size))
        return estimate.high - estimate.low

    assert measure_width(1) == pytest.approx(2 * 1.96 * values.std() / 10, rel=0.1)
    assert measure_width(10) == pytest.approx(measure_width(1))


def test_interval_is_omitted_below_five_responses():
    assert estimate_mean([1, 2, 3, 4], list("abcd")) == Estimate(2.5)
