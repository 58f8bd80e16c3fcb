import itertools
import threading
from contextlib import closing

import pytest

from interp_scorer.parallel import MAX_DEFAULT_WORKERS, count_available_cores, map_unordered

TIMEOUT_SECONDS = 10


@pytest.mark.parametrize("worker_count", [1, 3])
def test_every_task_is_yielded_once_with_its_result(worker_count):
    results = map_unordered(lambda number: number**2, range(20), worker_count)
    assert sorted(results) == [(number, number**2) for number in range(20)]


def test_results_are_yielded_in_completion_order():
    release = threading.Event()

    def run_task(name):
        return name == "fast" or release.wait(TIMEOUT_SECONDS)

    results = map_unordered(run_task, ["slow", "fast"], 2)
    assert next(results) == ("fast", True)
    release.set()
    assert list(results) == [("slow", True)]


def test_tasks_are_consumed_lazily():
    tasks = itertools.count()
    with closing(map_unordered(str, tasks, 2)) as results:
        next(results)
    assert next(tasks) <= 5


def test_task_exception_propagates():
    with pytest.raises(ZeroDivisionError):
        list(map_unordered(lambda number: 1 / number, [1, 0, 2], 2))


def test_default_worker_count_is_bounded():
    assert 1 <= count_available_cores() <= MAX_DEFAULT_WORKERS
