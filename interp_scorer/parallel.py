"""A thread pool that runs one task on each core."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

from threadpoolctl import threadpool_limits

MAX_DEFAULT_WORKERS = 16  # each holds its activations, and further threads contend for the GIL

ProgressCallback = Callable[[int, int], None]  # called with the completed count and the total


def count_available_cores() -> int:
    """Return the number of cores that this process may use, up to `MAX_DEFAULT_WORKERS`."""
    return min(os.process_cpu_count() or 1, MAX_DEFAULT_WORKERS)


def ignore_progress(completed_count: int, total_count: int) -> None:
    """The `ProgressCallback` that reports nothing."""


def map_unordered[Task, Output](
    function: Callable[[Task], Output], tasks: Iterable[Task], worker_count: int
) -> Iterator[tuple[Task, Output]]:
    """Yield each task with its result, in order of completion.

    `tasks` is consumed lazily, so few are in memory at once. BLAS is limited to one thread, so a
    result does not depend on `worker_count`.
    """
    pending = iter(tasks)
    with threadpool_limits(1, "blas"):
        pool = ThreadPoolExecutor(worker_count)
        try:
            first_tasks = itertools.islice(pending, 2 * worker_count)
            running = {pool.submit(function, task): task for task in first_tasks}
            while running:
                # Without a timeout, Ctrl-C does not interrupt the wait on Windows.
                for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                    for task in itertools.islice(pending, 1):
                        running[pool.submit(function, task)] = task
                    yield running.pop(future), future.result()
        finally:
            pool.shutdown(cancel_futures=True)
