"""Starting, watching, stopping and repeating an exam's job, and downloading its files."""

import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from flask import abort, g, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

from interp_scorer.errors import InputError
from interp_scorer.messages import Message, translate_message
from interp_scorer.office.actions import ACTIONS, list_overrides, start_action
from interp_scorer.office.jobs import Job
from interp_scorer.office.pages import create_exam_blueprint, is_blind, render_page
from interp_scorer.office.tasks import is_export_current
from interp_scorer.webapp.session import get_language

blueprint = create_exam_blueprint("jobs")

DOWNLOAD_NAMES = {"scores.xlsx": Message(t"scores.xlsx"), "report.html": Message(t"report.html")}


def start_job(
    action: str, show_page: Callable[[tuple[str, ...]], Any], **arguments: Any
) -> ResponseReturnValue:
    """Go to the page of the new job, or call `show_page` with why it could not start."""
    try:
        start_action(g.office, g.exam, action, get_language(request), **arguments)
    except InputError as error:
        return show_page(error.problems), 400
    return _redirect_to_job(action)


def send_result_file(path: Path) -> ResponseReturnValue:
    name = translate_message(DOWNLOAD_NAMES.get(path.name, path.name), get_language(request))
    try:
        return send_file(path, as_attachment=True, download_name=f"{g.exam.name}-{name}")
    except OSError as error:
        raise InputError(t"Cannot download the file: {error}") from error


@blueprint.get("/job/<job_id>")
def show_progress(job_id: str) -> ResponseReturnValue:
    """Return the progress bar, or no content once the job has ended."""
    job = g.office.jobs.get_job(g.exam.id)
    return (
        render_page("progress.html") if job and job.id == job_id and job.is_running else ("", 204)
    )


@blueprint.post("/job/<job_id>/stop")
def stop_job(job_id: str) -> ResponseReturnValue:
    g.office.jobs.stop_job(job := _get_job(job_id))
    return redirect(url_for(ACTIONS[job.action].endpoint), 303)


@blueprint.post("/job/<job_id>/retry")
def retry_job(job_id: str) -> ResponseReturnValue:
    job = _get_job(job_id)
    overrides = {name: True for name in list_overrides(job) if name == request.form.get("override")}
    start_action(
        g.office, g.exam, job.action, get_language(request), **(dict(job.arguments) | overrides)
    )
    return _redirect_to_job(job.action)


@blueprint.get("/job/<job_id>/download")
def send_files(job_id: str) -> ResponseReturnValue:
    job = _get_job(job_id)
    if is_blind() or not (paths := job.result.files):
        abort(404)
    if job.action == "export" and not is_export_current(paths[0].parent, paths[0].name):
        return redirect(url_for("results.show_results"))
    if len(paths) == 1:
        return send_result_file(paths[0])
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in filter(Path.exists, paths):
            archive.write(path, path.name)
    file.seek(0)
    name = translate_message(Message(t"{g.exam.name}-feedback.zip"), get_language(request))
    return send_file(file, as_attachment=True, download_name=name)


def _redirect_to_job(action: str) -> ResponseReturnValue:
    """With `download` in the query, the page's script downloads the job's files when it ends."""
    download = "1" if ACTIONS[action].has_download else None
    return redirect(url_for(ACTIONS[action].endpoint, download=download), 303)


def _get_job(job_id: str) -> Job:
    job = g.office.jobs.get_job(g.exam.id)
    if not job or job.id != job_id:
        raise InputError(t"That page was out of date, so nothing was done. Open it again")
    return job
