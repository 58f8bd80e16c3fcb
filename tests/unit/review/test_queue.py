import pytest

from interp_scorer.data.flags import Flag
from interp_scorer.data.responses import ResponseKey
from interp_scorer.data.scores import MachineScore
from interp_scorer.review.final_score import FinalScore
from interp_scorer.review.queue import fill_queue
from interp_scorer.storage.records import ResponseRecord


def create_final_score(candidate_id, error_probability, *flags):
    record = ResponseRecord(ResponseKey(candidate_id, "", "Q1"), candidate_id)
    return FinalScore(record, MachineScore(1.0, error_probability=error_probability), set(flags))


@pytest.mark.parametrize(
    ("fraction", "expected"),
    [
        (None, {"noisy", "misheard", "uncertain"}),
        (0, {"noisy"}),
        (0.5, {"noisy", "uncertain"}),
        (1, {"noisy", "misheard", "uncertain", "certain"}),
    ],
)
def test_mandatory_flags_are_queued_and_uncertain_scores_fill_the_rest(fraction, expected):
    final_scores = [
        create_final_score("noisy", 0.0, Flag.NOISY),
        create_final_score("misheard", 0.2, Flag.MISHEARD),
        create_final_score("uncertain", 0.6),
        create_final_score("certain", 0.1),
    ]
    fill_queue(final_scores, fraction)
    queued = [final_score for final_score in final_scores if final_score.is_queued]
    assert {final_score.record.key.candidate for final_score in queued} == expected
    assert all(final_score.flags for final_score in queued)


def test_large_error_counts_more_than_wrong_level():
    final_scores = [create_final_score(name, None) for name in ("large", "level")]
    for final_score, probabilities in zip(final_scores, [(0.3, 0.4), (0.6, 0.1)], strict=True):
        final_score.machine_score = MachineScore(
            1.0, error_probability=probabilities[0], large_error_probability=probabilities[1]
        )
    fill_queue(final_scores, None)
    assert [final_score.is_queued for final_score in final_scores] == [True, False]
