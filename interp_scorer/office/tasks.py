"""What each job does, through the public API. A long task is pickled, and runs in a subprocess."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import interp_scorer
from interp_scorer.errors import InputError
from interp_scorer.io.checksums import hash_file
from interp_scorer.messages import Message
from interp_scorer.office.download_progress import report_download_progress
from interp_scorer.office.new_recordings import check_recordings_scored
from interp_scorer.office.worker import JobResult, Progress, ProgressReporter
from interp_scorer.parallel import ProgressCallback
from interp_scorer.storage.reader import open_reader
from interp_scorer.training.methods import MIN_MARK_COUNTS, describe_method

if TYPE_CHECKING:
    from interp_scorer.execution.base import Executor

CALIBRATION_METHOD = "fusion"  # the most complex one that needs no torch
MIN_CALIBRATION_MARKS = MIN_MARK_COUNTS["calibration"]
EXAMINER_MARKS_FILE = "examiner_marks.csv"
PRINT_DIRECTORY = "feedback-for-printing"


def score_exam(
    report: ProgressReporter,
    arguments: Mapping[str, Any],
    executor_factory: Callable[[], Executor] | None,
) -> JobResult:
    def report_scores(completed_count: int, total_count: int) -> None:
        if completed_count < total_count:
            report(Progress(Message(t"Scoring responses"), completed_count, total_count))
        else:
            report(Progress(Message(t"Writing the result files")))

    report(Progress(Message(t"Reading the recordings and loading the models")))
    with report_download_progress(report):
        run = interp_scorer.score(
            **arguments,
            reset=True,  # `arguments` has every option, so one that was cleared is forgotten
            executor=executor_factory() if executor_factory else None,
            on_progress=report_scores,
            on_finding_progress=_create_callback(report, Message(t"Finding the answers")),
        )
    is_failed = run.scores["status"] == "failed"
    failed_count = is_failed.sum()
    queue_count = len(run.queue) + (is_failed & (run.scores["candidate"] == "")).sum()
    summary = Message(
        t"Scoring is finished. Responses: {len(run.scores):,}. Awaiting an examiner: "
        t"{queue_count:,}."
    )
    warning = Message(t"Not scored: {failed_count:,}. The review pages give each cause.")
    return JobResult((summary,), (warning,) if failed_count else ())


def check_exam(report: ProgressReporter, arguments: Mapping[str, Any]) -> JobResult:
    report(Progress(Message(t"Reading every recording")))
    findings = interp_scorer.check(**arguments)
    summary = Message(
        t"Items: {findings.items:,}. Candidates: {findings.candidates:,}. Problems: "
        t"{len(findings.problems):,}."
    )
    return JobResult((summary, *findings.notes), tuple(findings.problems))


def download_models(report: ProgressReporter, mirror: str = "") -> JobResult:
    report(Progress(Message(t"Preparing the models")))
    with report_download_progress(report):
        interp_scorer.download_models(mirror=mirror.strip() or None)
    return JobResult((Message(t"The models are ready."),))


def install_models(report: ProgressReporter, file: Path) -> JobResult:
    report(Progress(Message(t"Preparing the models")))
    interp_scorer.install_models(file)
    return JobResult((Message(t"The models are ready."),))


def pack_models(report: ProgressReporter, directory: Path) -> JobResult:
    report(Progress(Message(t"Preparing the models")))
    path = interp_scorer.pack_models(directory)
    return JobResult((Message(t"Copy this file to the other computer: {path}"),))


def is_export_current(run_directory: Path, name: str) -> bool:
    """Return whether the result file `name` has every mark, and has not been edited."""
    with open_reader(run_directory) as reader:
        checksum = hash_file(run_directory / name)
        return reader.are_exports_current() and reader.is_export_checksum(checksum)


def export_file(_: ProgressReporter, run_directory: Path, name: str) -> JobResult:
    from interp_scorer.publishing import publish_results  # pandas is slow to import
    from interp_scorer.storage.store import open_store

    if not is_export_current(run_directory, name):
        with open_reader(run_directory) as reader:
            is_finalized = bool(reader.get_metadata().finalized_at)
        if is_finalized:
            interp_scorer.finalise(run_directory)  # restores its files
        else:
            with open_store(run_directory) as store:
                publish_results(store)
    return JobResult((Message(t"The files are up to date."),), files=(run_directory / name,))


def write_feedback(
    _: ProgressReporter, run_directory: Path, language: str, together: bool = False
) -> JobResult:
    output_directory = run_directory / (PRINT_DIRECTORY if together else "feedback")
    paths = interp_scorer.feedback(
        run_directory, output_directory, language=language, together=together
    )
    message = Message(t"The feedback sheets are in {output_directory}")
    return JobResult((message,), files=tuple(paths))


def finalize_run(
    _: ProgressReporter, run_directory: Path, recordings: Path | None, **options: bool
) -> JobResult:
    if recordings and recordings.is_dir():
        check_recordings_scored(run_directory, recordings)
    interp_scorer.finalise(run_directory, **options)
    if options.get("undo"):
        return JobResult((Message(t"The results can be changed again."),))
    return JobResult((Message(t"The results are final. Download the workbook below."),))


def import_marks(_: ProgressReporter, run_directory: Path, **arguments: Any) -> JobResult:
    interp_scorer.settle(run_directory, **arguments)
    return JobResult((Message(t"The marks are imported."),))


def recover_run(_: ProgressReporter, run_directory: Path) -> JobResult:
    if interp_scorer.recover(run_directory):
        return JobResult((Message(t"The results were restored from the backup."),))
    return JobResult((Message(t"The results are not damaged."),))


def evaluate_run(
    _: ProgressReporter, run_directory: Path, language: str, marks: Path | None = None
) -> JobResult:
    evaluation = interp_scorer.evaluate(run_directory, marks, language=language)
    summary = Message(t"The evaluation is finished.")
    if evaluation.verdict == "pass":
        return JobResult((summary, evaluation.reason))
    return JobResult((summary,), warnings=(evaluation.reason,))


def calibrate_model(
    report: ProgressReporter, run_directory: Path, arguments: Mapping[str, Any]
) -> JobResult:
    export_file(report, run_directory, "scores.csv")
    if not (marks_path := run_directory / EXAMINER_MARKS_FILE).is_file():
        raise InputError(t"Calibrating needs at least {MIN_CALIBRATION_MARKS} examiners' marks")
    report(Progress(Message(t"Preparing the models")))
    training = interp_scorer.train(
        marks_path,
        **arguments,
        max_method=CALIBRATION_METHOD,
        on_progress=_create_callback(report, Message(t"Reading the marked responses")),
    )
    summary = Message(t"Calibration is finished. Marks used: {training.responses:,}.")
    return JobResult((summary, describe_method(training.method)))


def _create_callback(report: ProgressReporter, stage: str) -> ProgressCallback:
    return lambda completed, total: report(Progress(stage, completed, total))
