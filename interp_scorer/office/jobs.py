"""Background jobs. An exam has one at a time, and the app has one long job at a time."""

import pickle
import secrets
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from typing import Any

from interp_scorer.errors import InputError
from interp_scorer.messages import Message
from interp_scorer.office.worker import Event, JobResult, LogEntry, Progress, Task, run_task

MAX_LOG_MESSAGES = 200
MIN_COUNT_FOR_ESTIMATE = 2
WORKER_COMMAND = "from interp_scorer.office.worker import main; main()"
# The search path comes first, so that the worker imports the same modules as this process.
WORKER_SETUP = "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer)"


@dataclass
class Job:
    """`action` and `arguments` are those of `actions.start_action`, which can repeat the job."""

    exam_id: str
    action: str
    arguments: Mapping[str, Any]
    is_long: bool  # it runs in its own process, so it can be stopped, and does not delay pages
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    is_running: bool = True
    was_stopped: bool = False
    progress: Progress | None = None
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    result: JobResult = field(default_factory=JobResult)
    _stage_started_at: float = 0.0
    _stage_start_count: int = 0
    _updated_at: float = 0.0

    def handle_event(self, event: Event) -> None:
        match event:
            case JobResult():
                self.result = event
            case Progress():
                self._updated_at = time.monotonic()
                if not self.progress or not event.follows(self.progress):
                    self._stage_started_at = self._updated_at
                    self._stage_start_count = event.completed_count
                self.progress = event
            case LogEntry():
                messages = self.warnings if event.is_warning else self.notes
                if len(messages) < MAX_LOG_MESSAGES:
                    messages.append(event.message)

    def estimate_remaining_seconds(self) -> float | None:
        if not (progress := self.progress):
            return None
        if (count := progress.completed_count - self._stage_start_count) < MIN_COUNT_FOR_ESTIMATE:
            return None
        seconds_per_unit = (self._updated_at - self._stage_started_at) / count
        return seconds_per_unit * (progress.total_count - progress.completed_count)


class JobRunner:
    """Keeps each exam's latest job. Without `allow_subprocess`, every job runs in a thread."""

    def __init__(self, allow_subprocess: bool = True) -> None:
        self._allow_subprocess = allow_subprocess
        self._jobs: dict[str, Job] = {}  # by exam ID
        self._threads: dict[str, threading.Thread] = {}  # by exam ID
        self._processes: dict[str, subprocess.Popen[bytes]] = {}  # by job ID
        self._lock = threading.Lock()

    def get_job(self, exam_id: str) -> Job | None:
        return self._jobs.get(exam_id)

    def list_running_jobs(self) -> list[Job]:
        return [job for job in list(self._jobs.values()) if job.is_running]

    def check_idle(self, exam_id: str) -> None:
        if (job := self.get_job(exam_id)) and job.is_running:
            raise InputError(
                t"This exam has a task in progress. Wait for it or stop it, then try again"
            )

    def discard_job(self, exam_id: str) -> None:
        """Forget a finished job, whose result and buttons no longer apply."""
        with self._lock:
            self.check_idle(exam_id)
            self._jobs.pop(exam_id, None)

    def start_job(
        self, job: Job, task: Task, context: AbstractContextManager[object] | None = None
    ) -> None:
        """Run `task` inside `context`. Raises `InputError` if another job must finish first."""
        with self._lock:
            self.check_idle(job.exam_id)
            if job.is_long and any(other.is_long for other in self.list_running_jobs()):
                raise InputError(
                    t"Another exam has a task in progress. Wait for it or stop it, then try again"
                )
            thread = threading.Thread(target=self._run_job, args=[job, task, context], daemon=True)
            self._jobs[job.exam_id], self._threads[job.exam_id] = job, thread
            thread.start()

    def stop_job(self, job: Job) -> None:
        """Kill a long job. A run commits each score as it finishes, so none is lost."""
        with self._lock:
            job.was_stopped = job.is_running and job.is_long
            if process := self._processes.get(job.id):
                process.kill()

    def wait_for_jobs(self) -> None:
        for thread in list(self._threads.values()):
            thread.join()

    def close(self) -> None:
        for job in self.list_running_jobs():
            self.stop_job(job)
        self.wait_for_jobs()

    def _run_job(
        self, job: Job, task: Task, context: AbstractContextManager[object] | None
    ) -> None:
        try:
            with context or nullcontext():
                if job.is_long and self._allow_subprocess:
                    self._run_in_subprocess(job, task)
                else:
                    run_task(task, job.handle_event, threading.get_ident())
        except Exception as error:
            traceback.print_exc()
            job.result = JobResult.from_error(error)
        finally:
            job.is_running = False

    def _run_in_subprocess(self, job: Job, task: Task) -> None:
        command = [sys.executable, "-P", "-c", f"{WORKER_SETUP}; {WORKER_COMMAND}"]
        request = pickle.dumps(sys.path) + pickle.dumps(task)
        with self._lock:
            if job.was_stopped:
                return
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self._processes[job.id] = process
        event = None
        # A worker that is killed closes its pipes, perhaps in the middle of an event.
        with suppress(OSError, EOFError, pickle.UnpicklingError), process:
            assert process.stdin and process.stdout
            process.stdin.write(request)
            process.stdin.close()
            while not isinstance(event, JobResult):
                job.handle_event(event := pickle.load(process.stdout))
        with self._lock:
            del self._processes[job.id]
        if isinstance(event, JobResult):
            job.was_stopped = False
        elif not job.was_stopped:
            problem = Message(
                t"The task ended unexpectedly (status {process.returncode}), perhaps for lack of "
                t"memory. Finished work is saved. Close other programs, then try again"
            )
            job.result = JobResult(problems=(problem,))
