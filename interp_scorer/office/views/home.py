"""The list of exams, opening and creating one, and quitting."""

from flask import Blueprint, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from interp_scorer.errors import InputError
from interp_scorer.office.directories import parse_path
from interp_scorer.office.exam import Exam
from interp_scorer.office.pages import render_page
from interp_scorer.office.views.browsing import render_browser
from interp_scorer.storage.layout import is_run_directory

blueprint = Blueprint("home", __name__)


@blueprint.get("/")
def list_exams(problems: tuple[str, ...] = ()) -> str:
    workspace = g.office.workspace
    return render_page(
        "home.html",
        problems,
        exams=workspace.list_exams(),
        workspace_directory=workspace.directory,
        busy_exam_ids={job.exam_id for job in g.office.jobs.list_running_jobs()},
    )


@blueprint.post("/exams")
def create_exam() -> ResponseReturnValue:
    try:
        name, use_sample = request.form.get("name", ""), "sample" in request.form
        return _redirect_to_exam(g.office.workspace.create_exam(name, use_sample))
    except InputError as error:
        return list_exams(error.problems), 400


@blueprint.route("/open", methods=["GET", "POST"])
def open_exam() -> ResponseReturnValue:
    if request.method == "GET":
        return render_browser("open_exam.html")
    try:
        path = parse_path(request.form.get("path", ""))
        return _redirect_to_exam(
            g.office.workspace.open_exam(path if path.is_dir() else path.parent)
        )
    except InputError as error:
        return render_browser("open_exam.html", error.problems), 400


@blueprint.get("/resume/<resumed_id>")
def resume_exam(resumed_id: str) -> ResponseReturnValue:
    exam = g.office.workspace.find_exam(resumed_id)
    return _redirect_to_exam(exam) if exam else redirect("/")


@blueprint.post("/quit")
def quit_app() -> str:
    """Stop the app, asking first if that would stop a job."""
    needs_confirmation = bool(g.office.jobs.list_running_jobs()) and "confirm" not in request.form
    if not needs_confirmation:
        g.office.quit_requested.set()
    return render_page("quit.html", needs_confirmation=needs_confirmation)


def _redirect_to_exam(exam: Exam) -> ResponseReturnValue:
    """Go to the step at which the exam's user probably continues."""
    if exam.get_run_state().is_finished:
        endpoint = "results.show_results"
    elif is_run_directory(exam.get_run_directory()):
        endpoint = "scoring.show_scoring"
    else:
        endpoint = "recordings.show_recordings"
    return redirect(url_for(endpoint, exam_id=exam.id), 303)
