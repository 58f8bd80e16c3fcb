import pytest

from interp_scorer.data.cuts import CutDoubt
from interp_scorer.data.flags import Flag
from interp_scorer.data.responses import ResponseKey
from interp_scorer.data.scores import MachineScore
from interp_scorer.review.final_score import FinalScore
from interp_scorer.storage.records import ResponseRecord


@pytest.mark.parametrize(
    ("doubt", "score_flags", "expected"),
    [
        (CutDoubt.SKIPPED, (Flag.NO_SPEECH,), {Flag.NO_SPEECH}),
        (CutDoubt.SKIPPED, (), {Flag.UNCERTAIN_CUT}),
        (CutDoubt.NOT_FOUND, (Flag.NO_SPEECH,), {Flag.NO_SPEECH, Flag.UNCERTAIN_CUT}),
    ],
)
def test_only_a_sure_and_silent_skip_is_not_flagged_for_its_cut(doubt, score_flags, expected):
    key = ResponseKey("001", "", "Q1")
    record = ResponseRecord(key, "", flags=(Flag.UNCERTAIN_CUT,), cut_doubts=(doubt,))
    final_score = FinalScore.from_machine_score(record, MachineScore(0, flags=score_flags), None)
    assert final_score.flags == expected
    assert "no answer" in final_score.describe_notes()
