"""Choosing the directory of the recordings, which the app only reads."""

from flask import g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from interp_scorer.errors import InputError
from interp_scorer.office.directories import has_recordings, parse_path
from interp_scorer.office.pages import create_exam_blueprint
from interp_scorer.office.views.browsing import render_browser

blueprint = create_exam_blueprint("recordings")


@blueprint.route("/recordings", methods=["GET", "POST"])
def show_recordings() -> ResponseReturnValue:
    if request.method == "GET":
        return _render_form()
    try:
        path = parse_path(request.form.get("path", ""))
        directory = path if path.is_dir() else path.parent
        if "confirm" not in request.form and not has_recordings(directory):
            return _render_form(empty_directory=directory), 400
        with g.exam.lock:
            # A final run still needs its recordings, for listening, if they have moved.
            if not g.exam.get_run_state().is_finalized:
                g.office.begin_edit(g.exam)
            g.exam.update_options(recordings=directory)
    except InputError as error:
        return _render_form(error.problems), 400
    return redirect(url_for("tables.show_table", name="items"), 303)


def _render_form(problems: tuple[str, ...] = (), empty_directory: object = None) -> str:
    path = g.exam.get_recordings_path()
    return render_browser(
        "recordings.html", problems, path, recordings_path=path, empty_directory=empty_directory
    )
