"""The interface between a run and the machines that score its responses."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol

from interp_scorer.data.responses import Response
from interp_scorer.data.rubric import Rubric
from interp_scorer.data.transcription import Transcription
from interp_scorer.execution.config import ScoringConfig
from interp_scorer.storage.records import ResponseRecord, ScoredResponse

if TYPE_CHECKING:  # slow to import, and planning needs neither
    from interp_scorer.io.audio import AudioPayload
    from interp_scorer.scoring.scorer import Scorer


@dataclass(frozen=True)
class ScoringTask:
    record: ResponseRecord  # where the score is stored
    response: Response
    fluency_waived: bool = False
    corrected_transcript: str | None = None
    transcription: Transcription | None = None  # from an earlier run
    audio: AudioPayload | None = None  # for a machine that cannot read the file
    piecewise_rubric: Rubric | None = None  # that of the run's signature


class Executor(Protocol):
    """Runs scoring tasks. A task's result must not depend on the executor or on other tasks."""

    def load_models(self, config: ScoringConfig, task_count: int, needs_recognizer: bool) -> None:
        """Prepare for `run_tasks`. Raises `InterpScoreError` before the run is changed."""

    def run_tasks(self, tasks: Iterable[ScoringTask]) -> Iterator[ScoredResponse]:
        """Yield the result of each task in any order, consuming `tasks` lazily."""

    def close(self) -> None:
        """Release the models and any connection. It is called even if `load_models` failed."""


def run_task(scorer: Scorer, task: ScoringTask) -> ScoredResponse:
    if task.piecewise_rubric:
        scorer = replace(scorer, piecewise_rubric=task.piecewise_rubric)
    machine_score, transcription = scorer.score_response(
        task.response,
        task.transcription,
        waive_fluency=task.fluency_waived,
        corrected_transcript=task.corrected_transcript,
        audio=task.audio,
    )
    return ScoredResponse(task.record, machine_score, None if task.transcription else transcription)
