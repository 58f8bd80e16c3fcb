"""The executor that scores on a Dask cluster. Only the client touches the run directory."""

import itertools
import logging
import os
import pickle
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import distributed
from distributed.client import ClosedClientError
from threadpoolctl import threadpool_limits

from interp_scorer import __version__
from interp_scorer.data.flags import Flag
from interp_scorer.data.notes import Note, NoteCode
from interp_scorer.data.responses import Recording
from interp_scorer.data.scores import MachineScore
from interp_scorer.errors import InputError, InterpScoreError, ModelError, RecordingError
from interp_scorer.execution.base import ScoringTask, run_task
from interp_scorer.execution.cluster_security import (
    check_addresses,
    check_listeners,
    resolve_connection,
)
from interp_scorer.execution.config import ScoringConfig
from interp_scorer.execution.loading import load_scorer
from interp_scorer.io.audio import AudioPayload, read_audio
from interp_scorer.messages import Message, describe_cause
from interp_scorer.scoring.scorer import Scorer
from interp_scorer.scoring.serialization import MODEL_FILES
from interp_scorer.storage.records import ScoredResponse

logger = logging.getLogger(__name__)

CONNECT_TIMEOUT_SECONDS = 10
TASKS_IN_FLIGHT_PER_THREAD = 3  # enough that no thread idles, with little audio in memory
THREAD_RECOUNT_INTERVAL = 20  # tasks between queries of the cluster's size
MAX_UNDECODED_BYTES = 4 * 2**20  # a larger file is decoded on the client

# On a worker: the one loaded scorer, keyed by its settings.
_scorer_lock = threading.Lock()
_scorer_cache: dict[object, Scorer] = {}


class ClusterExecutor:
    """Sends tasks, with their audio, to the workers of a Dask scheduler.

    `cluster` is a cluster directory or the scheduler's address. Raises `InputError` if the
    connection would be insecure.
    """

    def __init__(self, cluster: str, device: str | None = None) -> None:
        self._address, self._security = resolve_connection(os.fspath(cluster))
        self._device = device
        self._cleanup = ExitStack()
        self._client: Any = None
        self._plugin_name = ""

    def load_models(self, config: ScoringConfig, task_count: int, needs_recognizer: bool) -> None:
        """Connect, and load the models on one worker, so that a fault is reported at once."""
        plugin = ScorerPlugin(config, needs_recognizer, self._device)
        try:
            client = distributed.Client(
                self._address,
                timeout=CONNECT_TIMEOUT_SECONDS,
                set_as_default=False,
                security=self._security,
            )
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(
                t"Cannot reach a Dask scheduler at {self._address}: {error}. Check that it is "
                t"running, with the same certificates, and that no firewall blocks it"
            ) from error
        self._client, self._plugin_name = self._cleanup.enter_context(client), plugin.name
        self._cleanup.callback(self._unregister_plugin)
        try:
            check_listeners(client)
            if not client.nthreads():
                logger.warning(Message(t"Waiting for a worker to join the cluster"))
            client.register_plugin(plugin)
            client.submit(_load_on_worker, plugin.name, pure=False).result()
        except InterpScoreError:
            raise
        except Exception as error:  # Dask re-raises whatever its processes raise
            raise ModelError(
                t"The cluster could not load the models. Its scheduler and workers need "
                t"interp-score {__version__}, and each worker 3 GB of memory. Cause: {error}"
            ) from error

    def run_tasks(self, tasks: Iterable[ScoringTask]) -> Iterator[ScoredResponse]:
        portable_tasks = map(_attach_audio, tasks)
        try:
            for task, future in submit_tasks(
                self._client, _run_on_worker, self._plugin_name, portable_tasks
            ):
                yield _get_result(task, future)
        except (OSError, distributed.CancelledError, ClosedClientError) as error:
            raise InputError(
                t"Lost the Dask scheduler at {self._address}. Finished work is saved: run the same "
                t"command again"
            ) from error

    def close(self) -> None:
        self._cleanup.close()

    def _unregister_plugin(self) -> None:
        with suppress(Exception):  # the scheduler or a worker may be gone
            self._client.unregister_worker_plugin(self._plugin_name)


class ScorerPlugin(distributed.WorkerPlugin):
    """Carries the run's model files to every worker, including one that joins later."""

    def __init__(self, config: ScoringConfig, needs_recognizer: bool, device: str | None) -> None:
        self.name = f"interp-score-{uuid.uuid4().hex}"
        directory = config.get_model_directory()
        self._files = {name: (directory / name).read_bytes() for name in MODEL_FILES}
        # The plugin holds no path, because a Windows one cannot be unpickled on Linux.
        self._signature = config.signature
        self._needs_recognizer, self._device = needs_recognizer, device

    def get_scorer(self) -> Scorer:
        """Load the scorer once in each process. A later run with the same settings reuses it."""
        if (release := self._signature.release) != __version__:
            raise ModelError(t"A worker has interp-score {__version__}, not {release}")
        key = self._signature, self._needs_recognizer, self._device
        with _scorer_lock:
            if key not in _scorer_cache:
                _scorer_cache.clear()
                threadpool_limits(1, "blas")
                with tempfile.TemporaryDirectory() as directory:
                    for name, contents in self._files.items():
                        Path(directory, name).write_bytes(contents)
                    config = ScoringConfig(self._signature, Path(directory))
                    _scorer_cache[key] = load_scorer(config, self._needs_recognizer, self._device)
            return _scorer_cache[key]


def submit_tasks(
    client: Any,
    function: Callable[[str, bytes], object],
    plugin_name: str,
    tasks: Iterator[ScoringTask],
) -> Iterator[tuple[ScoringTask, Any]]:
    """Yield each task with its finished future, keeping a bounded number in flight.

    `function` gets `plugin_name` and the pickled task. Dask reschedules a lost worker's tasks.
    """
    running: dict[Any, ScoringTask] = {}
    completed, max_running = distributed.as_completed(loop=client.loop), 0
    for count in itertools.count():
        if count % THREAD_RECOUNT_INTERVAL == 0:
            thread_counts = client.nthreads()  # by worker address
            check_addresses(thread_counts)  # a worker may join at any time
            max_running = TASKS_IN_FLIGHT_PER_THREAD * max(sum(thread_counts.values()), 2)
        for task in itertools.islice(tasks, max(max_running - len(running), 0)):
            # Dask traverses other arguments in search of tasks, but leaves bytes intact.
            future = client.submit(function, plugin_name, pickle.dumps(task), pure=False)
            running[future] = task
            completed.add(future)
        if not running:
            return
        future = next(completed)
        yield running.pop(future), future


def _get_result(task: ScoringTask, future: Any) -> ScoredResponse:
    try:
        return future.result()
    except distributed.KilledWorker:
        note = Note(NoteCode.WORKERS_DIED)
        return ScoredResponse(task.record, MachineScore(flags=(Flag.INTERNAL_ERROR,), note=note))


def _attach_audio(task: ScoringTask) -> ScoringTask:
    """Replace the recording's path with its contents, so that workers need no common disk."""
    if not (recording := task.response.recording):
        return task
    pathless = replace(recording, path=PurePosixPath())  # type: ignore[arg-type]
    audio = None if task.transcription else _read_payload(recording)
    return replace(task, response=replace(task.response, recording=pathless), audio=audio)


def _read_payload(recording: Recording) -> AudioPayload:
    """Return a small file's bytes, or else only the decoded span, or else the error."""
    try:
        is_whole_file = recording.start is None and recording.end is None
        if is_whole_file and recording.path.stat().st_size <= MAX_UNDECODED_BYTES:
            return recording.path.read_bytes()
        return read_audio(recording.path, recording.start, recording.end, recording.channel)
    except RecordingError as error:
        return error
    except (OSError, ValueError) as error:
        return RecordingError(Note(NoteCode.UNREADABLE, describe_cause(error)))


def _get_worker_scorer(plugin_name: str) -> Scorer:
    plugin = distributed.get_worker().plugins[plugin_name]
    assert isinstance(plugin, ScorerPlugin)
    return plugin.get_scorer()


def _load_on_worker(plugin_name: str) -> None:
    _get_worker_scorer(plugin_name)


def _run_on_worker(plugin_name: str, pickled_task: bytes) -> ScoredResponse:
    return run_task(_get_worker_scorer(plugin_name), pickle.loads(pickled_task))
