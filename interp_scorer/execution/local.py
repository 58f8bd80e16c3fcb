"""The executor that scores on this machine."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from interp_scorer.execution.base import ScoringTask, run_task
from interp_scorer.execution.config import ScoringConfig
from interp_scorer.execution.loading import load_scorer
from interp_scorer.parallel import count_available_cores, map_unordered
from interp_scorer.scoring.scorer import Scorer
from interp_scorer.storage.records import ScoredResponse


class LocalExecutor:
    """Scores one response on each of `worker_count` threads; by default, one for each core.

    `scorer_loader` has the signature of `load_scorer`, and can supply another recognizer.
    """

    def __init__(
        self,
        worker_count: int | None = None,
        device: str | None = None,
        scorer_loader: Callable[[ScoringConfig, bool, str | None, int], Scorer] = load_scorer,
    ) -> None:
        self._core_count = self._worker_count = worker_count or count_available_cores()
        self._device, self._scorer_loader = device, scorer_loader
        self._scorer: Scorer | None = None

    def load_models(self, config: ScoringConfig, task_count: int, needs_recognizer: bool) -> None:
        self._worker_count = min(self._core_count, task_count)
        thread_count = self._core_count // self._worker_count  # few tasks divide the idle cores
        self._scorer = self._scorer_loader(config, needs_recognizer, self._device, thread_count)

    def run_tasks(self, tasks: Iterable[ScoringTask]) -> Iterator[ScoredResponse]:
        assert self._scorer, "load_models must be called first"
        for _, result in map_unordered(partial(run_task, self._scorer), tasks, self._worker_count):
            yield result

    def close(self) -> None:
        self._scorer = None
