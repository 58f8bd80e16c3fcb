import numpy as np
import pytest

from interp_scorer.data.meaning import (
    Addition,
    AlignedUnit,
    MarkEstimates,
    MeaningAlignment,
    UnitVerdict,
)
from interp_scorer.indicators.deductions import apply_deductions, compute_deduction_features


def compute_features(verdicts, additions=(), probability=1.0):
    units = [
        AlignedUnit(
            "", 1 / len(verdicts), [probability * (v is verdict) for v in UnitVerdict], [], ""
        )
        for verdict in verdicts
    ]
    alignment = MeaningAlignment(units, list(additions), MarkEstimates(), 0, True)
    return compute_deduction_features(alignment, [], 1.0)


def test_perfect_response_has_no_deduction():
    assert not any(compute_features([UnitVerdict.RENDERED] * 3))


@pytest.mark.parametrize("unit_count", [5, 50])
def test_serious_errors_are_counted_and_omissions_are_fractions(unit_count):
    errors = [UnitVerdict.REVERSED, UnitVerdict.WRONG_DETAIL, UnitVerdict.OMITTED]
    verdicts = errors + [UnitVerdict.RENDERED] * (unit_count - len(errors))
    features = compute_features(verdicts, [Addition(1, list(range(8)), "")] * 2)
    assert (features.reversal_count, features.wrong_detail_count) == (1, 1)
    assert features.invention_count == 2
    assert features.omitted_fraction == pytest.approx(1 / unit_count)


def test_small_probabilities_do_not_add_up_to_an_error():
    assert compute_features([UnitVerdict.REVERSED] * 50, probability=0.1).reversal_count == 0


def test_doubtful_error_counts_only_in_short_passage():
    def count_reversals(unit_count):
        verdicts = [UnitVerdict.REVERSED] + [UnitVerdict.RENDERED] * (unit_count - 1)
        return compute_features(verdicts, probability=0.5).reversal_count

    assert count_reversals(10) > 0.5
    assert count_reversals(160) == 0


def test_weights_apply_to_leading_features_and_score_is_clipped():
    scores = apply_deductions(np.array([[0.5, 9.0], [4.0, 0.0]]), np.array([0.5]))
    assert scores.tolist() == [0.75, 0]
