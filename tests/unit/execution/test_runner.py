import pytest

import interp_scorer
from interp_scorer import ModelError
from interp_scorer.data.scores import MachineScore
from interp_scorer.storage.records import ScoredResponse
from tests.helpers import CORRECT_ANSWER, SAMPLE_ITEMS, write_responses


class ReversingExecutor:
    """Scores each response by its candidate ID, last task first, and logs its calls."""

    def __init__(self, load_error=None):
        self.calls, self.load_error = [], load_error

    def load_models(self, config, task_count, needs_recognizer):
        self.calls.append(("load_models", task_count, needs_recognizer))
        if self.load_error:
            raise self.load_error

    def run_tasks(self, tasks):
        for task in reversed(list(tasks)):
            yield ScoredResponse(task.record, MachineScore(float(task.response.candidate)))

    def close(self):
        self.calls.append("close")


def score_candidates(directory, candidate_count, executor):
    table = write_responses(directory, [(n, "Q1", CORRECT_ANSWER) for n in range(candidate_count)])
    return interp_scorer.score(table, SAMPLE_ITEMS, directory / "out", executor=executor)


def test_results_keep_the_input_order_and_a_finished_run_loads_no_model(tmp_path):
    first, second = ReversingExecutor(), ReversingExecutor()
    assert list(score_candidates(tmp_path, 3, first).scores["raw_score"]) == [0, 1, 2]
    score_candidates(tmp_path, 3, second)
    assert (first.calls, second.calls) == ([("load_models", 3, False), "close"], [])


def test_failure_to_load_leaves_the_run_unchanged(tmp_path):
    score_candidates(tmp_path, 2, ReversingExecutor())
    original_database = (tmp_path / "out" / "run.sqlite").read_bytes()
    executor = ReversingExecutor(ModelError("no model"))
    with pytest.raises(ModelError):
        score_candidates(tmp_path, 3, executor)
    assert executor.calls[-1] == "close"
    assert (tmp_path / "out" / "run.sqlite").read_bytes() == original_database
