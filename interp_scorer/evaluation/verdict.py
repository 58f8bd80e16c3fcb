"""The acceptance thresholds for automated scoring of Williamson, Xi and Breyer (2012)."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

from interp_scorer.evaluation.bootstrap import Estimate
from interp_scorer.evaluation.metrics import Metrics
from interp_scorer.evaluation.validity import Notice
from interp_scorer.messages import Message, join_messages

MIN_AGREEMENT = 0.70  # r and QWK
MAX_DEGRADATION = 0.10
MAX_MEAN_DIFFERENCE = 0.15  # absolute SMD
MAX_GROUP_DIFFERENCE = 0.10  # absolute DSM
MIN_RESPONSE_COUNT = 30  # for a check: overall, double-marked, or in a group
# By the kind of each notice that can invalidate an evaluation.
THREAT_NAMES = {
    "trained_on": Message(t"trained on"),
    "same_candidates": Message(t"same candidates"),
    "not_blind": Message(t"not blind"),
    "not_random": Message(t"not random"),
}


@dataclass(frozen=True)
class Check:
    """The comparison of one statistic with its threshold."""

    name: str
    estimate: Estimate
    required: str  # the threshold in words
    met: bool | None  # None if the marks are insufficient to decide
    certain: bool  # whether the whole confidence interval is on one side of the threshold


def run_checks(
    first_examiner: Metrics, examiners: Metrics | None, groups: Mapping[str, Mapping[str, Metrics]]
) -> list[Check]:
    """Return the checks, starting with the correlation. `groups` is keyed by column, then label.

    The thresholds are for agreement with one examiner, which is lower than with several's mean.
    """
    checks = check_agreement(first_examiner.measures)
    if examiners and examiners.responses >= MIN_RESPONSE_COUNT:
        for label, key in (("r", "r_degradation"), ("QWK", "qwk_degradation")):
            name = Message(t"Degradation in {label}")
            checks.append(_check_bounds(name, examiners[key], maximum=MAX_DEGRADATION))
    group_differences: dict[str, Estimate] = {
        Message(t"Difference for {column} = {label}"): metrics["dsm"]
        for column, metrics_by_label in groups.items()
        for label, metrics in metrics_by_label.items()
        if metrics.responses >= MIN_RESPONSE_COUNT
    }
    return checks + [
        _check_group_difference(name, estimate, len(group_differences))
        for name, estimate in group_differences.items()
    ]


def check_agreement(estimates: Mapping[str, Estimate]) -> list[Check]:
    """Return the checks of the estimates `r`, `qwk` and `smd`."""
    return [
        _check_bounds(Message(t"Correlation (r)"), estimates["r"], minimum=MIN_AGREEMENT),
        _check_bounds(
            Message(t"Quadratic weighted kappa (QWK)"), estimates["qwk"], minimum=MIN_AGREEMENT
        ),
        _check_bounds(
            Message(t"Standardised mean difference"),
            estimates["smd"],
            minimum=-MAX_MEAN_DIFFERENCE,
            maximum=MAX_MEAN_DIFFERENCE,
        ),
    ]


def decide_verdict(
    response_count: int, checks: Sequence[Check], notices: Sequence[Notice]
) -> tuple[str, str]:
    """Return "pass", "fail" or "inconclusive", and the reason. `checks` is from `run_checks`."""
    if kinds := [notice.kind for notice in notices if notice.invalidates]:
        reasons = join_messages(", ", (THREAT_NAMES[kind] for kind in dict.fromkeys(kinds)))
        return "inconclusive", Message(
            t"These marks cannot show whether to trust the scorer: {reasons}."
        )
    if response_count < MIN_RESPONSE_COUNT:
        return "inconclusive", Message(
            t"{response_count} marks are too few to judge by. Mark 100 or more."
        )
    correlation = checks[0].estimate
    if correlation.value is None:
        return "inconclusive", Message(
            t"The marks or the scores do not vary, so agreement is undefined."
        )
    if failed_names := _join_names(check for check in checks if check.met is False):
        return "fail", Message(t"Do not let the scorer mark alone. It misses: {failed_names}.")
    reason = Message(t"The scorer meets every threshold that these marks can test.")
    if uncertain_names := _join_names(check for check in checks if not check.certain):
        reason = Message(t"{reason} More marks are needed to be sure of: {uncertain_names}.")
    return "pass", reason


def _join_names(checks: Iterable[Check]) -> Message:
    return join_messages("; ", (check.name for check in checks))


def _check_group_difference(name: str, estimate: Estimate, group_count: int) -> Check:
    """Fail a group only if its difference is also significant after a Bonferroni correction.

    Among many small groups, some exceed the threshold by chance.
    """
    check = _check_bounds(name, estimate, -MAX_GROUP_DIFFERENCE, MAX_GROUP_DIFFERENCE)
    if check.met or estimate.value is None or estimate.low is None or estimate.high is None:
        return check
    normal = NormalDist()
    standard_error = (estimate.high - estimate.low) / (2 * normal.inv_cdf(0.975))
    if abs(estimate.value) < standard_error * normal.inv_cdf(1 - 0.025 / group_count):
        return replace(check, met=None, certain=False)
    return check


def _check_bounds(
    name: str, estimate: Estimate, minimum: float = -math.inf, maximum: float = math.inf
) -> Check:
    if maximum == -minimum:
        required = Message(t"within ±{maximum:.2f}")
    elif maximum == math.inf:
        required = Message(t"at least {minimum:.2f}")
    else:
        required = Message(t"at most {maximum:.2f}")
    if estimate.value is None:
        return Check(name, estimate, required, met=None, certain=False)
    is_certain = (
        estimate.low is not None
        and estimate.high is not None
        and not any(estimate.low < bound < estimate.high for bound in (minimum, maximum))
    )
    is_met = minimum <= estimate.value <= maximum
    return Check(name, estimate, required, met=is_met, certain=is_certain)
