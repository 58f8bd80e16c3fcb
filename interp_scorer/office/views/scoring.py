"""The scoring page: scoring, checking, the pretrained models, and recovering a damaged run."""

from pathlib import Path

from flask import abort, g, request
from flask.typing import ResponseReturnValue

import interp_scorer
from interp_scorer.errors import InputError
from interp_scorer.office.actions import CALIBRATIONS_DIRECTORY
from interp_scorer.office.directories import parse_path
from interp_scorer.office.exam import Exam
from interp_scorer.office.pages import create_exam_blueprint, render_page
from interp_scorer.office.views.browsing import render_browser
from interp_scorer.office.views.jobs import start_job

blueprint = create_exam_blueprint("scoring")

BUILT_IN_MODEL = "default"
BUILT_IN_MODEL_DIRECTORY_NAME = "default_model"  # its module is slow to import


def list_calibrations(exam: Exam) -> list[Path]:
    """Return the model directories that calibrating `exam` wrote, the latest first."""
    files = (exam.directory / CALIBRATIONS_DIRECTORY).glob("[!.]*/model.json")
    return [path.parent for path in sorted(files, key=lambda path: -path.stat().st_mtime)]


@blueprint.get("/scoring")
def show_scoring(problems: tuple[str, ...] = ()) -> str:
    return render_page(
        "scoring.html",
        problems,
        recordings_path=g.exam.get_recordings_path(),
        rubric=g.exam.get_rubric(),
        options=g.exam.get_options(),
        has_changes=g.exam.has_unscored_changes(),
        has_models=all(model.folder for model in interp_scorer.list_models()),
        built_in_model_name=BUILT_IN_MODEL_DIRECTORY_NAME,
        calibrations=_list_model_choices(),
    )


@blueprint.post("/scoring")
def start_scoring() -> ResponseReturnValue:
    model = request.form.get("model", "")
    if model not in ("", BUILT_IN_MODEL, *_list_model_choices()):
        abort(404)
    return start_job("score", show_scoring, **({"model": model} if model else {}))


@blueprint.post("/scoring/<any(check, recover, pack_models):action>")
def start_plain_job(action: str) -> ResponseReturnValue:
    return start_job(action, show_scoring)


@blueprint.post("/scoring/download")
def download_models() -> ResponseReturnValue:
    return start_job("download_models", show_scoring, mirror=request.form.get("mirror", ""))


@blueprint.route("/scoring/pack", methods=["GET", "POST"])
def install_pack() -> ResponseReturnValue:
    def show_browser(problems: tuple[str, ...] = ()) -> str:
        return render_browser("model_pack.html", problems, file_suffix=".zip")

    if request.method == "GET":
        return show_browser()
    try:
        path = parse_path(request.form.get("path", ""))
    except InputError as error:
        return show_browser(error.problems), 400
    return start_job("install_models", show_browser, file=path)


def _list_model_choices() -> dict[str, str]:
    """Return the label of every exam's calibrated models, by path."""
    return {
        str(directory): f"{exam.name} · {directory.name}"
        for exam in g.office.workspace.list_exams()
        for directory in list_calibrations(exam)
    }
