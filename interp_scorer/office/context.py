"""The state that all requests share."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from interp_scorer.errors import InputError
from interp_scorer.office.exam import Exam
from interp_scorer.office.jobs import JobRunner
from interp_scorer.office.reviews import ReviewRegistry
from interp_scorer.office.workspace import Workspace

if TYPE_CHECKING:
    from interp_scorer.execution.base import Executor


@dataclass(frozen=True)
class Office:
    """`executor_factory` replaces the executor of `score`, and must be picklable."""

    workspace: Workspace
    reviews: ReviewRegistry
    jobs: JobRunner = field(default_factory=JobRunner)
    executor_factory: Callable[[], Executor] | None = None
    quit_requested: threading.Event = field(default_factory=threading.Event)

    def begin_edit(self, exam: Exam) -> None:
        """Raise `InputError` unless the exam's tables and options may be changed now."""
        if exam.get_run_state().is_finalized:
            raise InputError(t"The results are final. To change the exam, first use `undo`")
        self.jobs.discard_job(exam.id)

    def close(self) -> None:
        self.jobs.close()
        self.reviews.close()
