"""The buttons that start a job: which task each runs, and on which page its result appears."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from interp_scorer.errors import InputError
from interp_scorer.inference.registry import strip_revision
from interp_scorer.office import tasks
from interp_scorer.office.context import Office
from interp_scorer.office.exam import Exam
from interp_scorer.office.grids import GRID_SCHEMAS
from interp_scorer.office.jobs import Job
from interp_scorer.office.labels import list_code_names
from interp_scorer.office.settings import RUN_OPTIONS
from interp_scorer.office.table_files import load_table, save_table
from interp_scorer.office.worker import JobResult, Task
from interp_scorer.webapp.exporter import get_export_lock

CALIBRATIONS_DIRECTORY = "calibrations"

type Arguments = Mapping[str, Any]


@dataclass(frozen=True)
class ActionRequest:
    office: Office
    exam: Exam
    language: str
    arguments: Arguments


@dataclass(frozen=True)
class Action:
    endpoint: str
    create_task: Callable[[ActionRequest], Task]
    is_long: bool = False
    # The boolean parameters that get a button if the job's messages name them.
    overrides: tuple[str, ...] = ()
    depends_on_marks: bool = False  # its messages and files are stale after an examiner's change
    has_download: bool = False


def start_action(office: Office, exam: Exam, name: str, language: str, /, **arguments: Any) -> None:
    """Start a job. Raises `InputError` if the exam is not ready for it, or another job runs."""
    action = ACTIONS[name]
    with exam.lock:
        office.jobs.check_idle(exam.id)
        task = action.create_task(ActionRequest(office, exam, language, arguments))
        job = Job(exam.id, name, arguments, action.is_long)
        office.jobs.start_job(job, task, _prepare_run(office, exam, job))


def discard_stale_job(office: Office, exam: Exam) -> None:
    """Discard the exam's finished job if an examiner's change could make its result false."""
    with exam.lock:
        job = office.jobs.get_job(exam.id)
        if job and not job.is_running and ACTIONS[job.action].depends_on_marks:
            office.jobs.discard_job(exam.id)


def list_overrides(job: Job) -> list[str]:
    messages = (*job.result.problems, *job.warnings, *job.notes)
    names = {name for message in messages for name in list_code_names(message)}
    return [name for name in ACTIONS[job.action].overrides if name in names]


@contextmanager
def _prepare_run(office: Office, exam: Exam, job: Job) -> Iterator[None]:
    """Keep the background exporter from taking the run's lock, and record what the job changed."""
    if job.action == "recover":
        office.reviews.close_review(exam.id)
    plan_number, inputs_hash = exam.get_run_state().metadata.plan_number, exam.hash_inputs()
    with get_export_lock(exam.get_run_directory()):
        exam.is_being_scored = job.action == "score"
        try:
            yield
        finally:
            exam.is_being_scored = False
    state = exam.get_run_state()
    if job.action == "score" and state.signature:
        has_succeeded = not (job.was_stopped or job.result.problems)
        if has_succeeded or state.metadata.plan_number != plan_number:
            exam.record_scored_inputs(inputs_hash)


def _collect_inputs(request: ActionRequest) -> dict[str, Any]:
    """Return the arguments that `check` and `score` have in common."""
    exam, roster_schema = request.exam, GRID_SCHEMAS["roster"]
    if not (recordings := exam.get_recordings_path()):
        raise InputError(t"First choose the folder in `responses`")
    if not (items := exam.get_table_path("items")):
        raise InputError(t"First enter the items in `items`")
    if not exam.get_table_path("roster") and (rows := load_table(exam, roster_schema)):
        save_table(exam, roster_schema, rows, request.language)
    options = exam.get_options()
    return {
        "responses": recordings,
        "items": items,
        "roster": exam.get_table_path("roster"),
        "pattern": options.get("pattern"),
        "channel": options.get("channel"),
    }


def _create_score_task(request: ActionRequest) -> Task:
    exam = request.exam
    arguments, options = _collect_inputs(request), exam.get_options()
    arguments |= {name: options.get(name) for name in RUN_OPTIONS}
    arguments |= {"out": exam.get_run_directory(), "language": request.language}
    arguments["exam_name"] = exam.get_run_state().metadata.options.exam_name or exam.name
    arguments["rubric"] = exam.get_rubric()  # the one that the form shows, whatever the model's is
    return partial(
        tasks.score_exam,
        arguments=arguments | dict(request.arguments),
        executor_factory=request.office.executor_factory,
    )


def _create_check_task(request: ActionRequest) -> Task:
    return partial(tasks.check_exam, arguments=_collect_inputs(request))


def _create_pack_task(request: ActionRequest) -> Task:
    return partial(tasks.pack_models, directory=request.office.workspace.directory)


def _create_finalize_task(request: ActionRequest) -> Task:
    exam = request.exam
    _check_scored(exam)
    recordings = None if exam.get_run_state().is_finalized else exam.get_recordings_path()
    return partial(
        tasks.finalize_run,
        run_directory=exam.get_run_directory(),
        recordings=recordings,
        **request.arguments,
    )


def _create_calibration_task(request: ActionRequest) -> Task:
    exam = request.exam
    _check_scored(exam)
    if not (signature := exam.get_run_state().signature):
        raise InputError(t"First use `score`")
    arguments = {
        "items": exam.get_table_path("items"),
        "out": _get_calibration_directory(exam),
        "rubric": signature.rubric,
        "whisper": strip_revision(signature.recognizer_name),
        "tagger": signature.tagger if Path(signature.tagger).is_file() else None,
    }
    return partial(
        tasks.calibrate_model, run_directory=exam.get_run_directory(), arguments=arguments
    )


def _get_calibration_directory(exam: Exam) -> Path:
    """Return the first unused path of today, so that a stopped calibration resumes."""
    directory, number = exam.directory / CALIBRATIONS_DIRECTORY, 1
    while (
        (path := directory / f"{datetime.now():%Y-%m-%d}-{number}").joinpath("model.json").exists()
    ):
        number += 1
    return path


def _check_scored(exam: Exam) -> None:
    if exam.has_unscored_changes():
        raise InputError(t"The exam has changed since it was scored. First use `score`")


def _bind_run(
    function: Callable[..., JobResult], needs_language: bool = False
) -> Callable[[ActionRequest], Task]:
    def create_task(request: ActionRequest) -> Task:
        language = {"language": request.language} if needs_language else {}
        run_directory = request.exam.get_run_directory()
        return partial(function, run_directory=run_directory, **language, **request.arguments)

    return create_task


def _bind_arguments(function: Callable[..., JobResult]) -> Callable[[ActionRequest], Task]:
    return lambda request: partial(function, **request.arguments)


_SCORING, _RESULTS = "scoring.show_scoring", "results.show_results"
_VALIDATION = "validation.show_validation"
ACTIONS = {
    "score": Action(
        _SCORING, _create_score_task, True, ("same_exam", "item_aware", "linear_scale")
    ),
    "check": Action(_SCORING, _create_check_task, True),
    "download_models": Action(_SCORING, _bind_arguments(tasks.download_models), True),
    "install_models": Action(_SCORING, _bind_arguments(tasks.install_models), True),
    "pack_models": Action(_SCORING, _create_pack_task, True),
    "recover": Action(_SCORING, _bind_run(tasks.recover_run)),
    "export": Action(
        _RESULTS, _bind_run(tasks.export_file), depends_on_marks=True, has_download=True
    ),
    "feedback": Action(
        _RESULTS,
        _bind_run(tasks.write_feedback, needs_language=True),
        depends_on_marks=True,
        has_download=True,
    ),
    "finalise": Action(
        _RESULTS, _create_finalize_task, overrides=("allow_provisional",), depends_on_marks=True
    ),
    "settle": Action(_RESULTS, _bind_run(tasks.import_marks), False, ("overrule", "independent")),
    "evaluate": Action(_VALIDATION, _bind_run(tasks.evaluate_run, needs_language=True)),
    "train": Action(_VALIDATION, _create_calibration_task, True),
}
