"""Serving an exam's review app below the exam's URL."""

from collections.abc import Iterable
from typing import Any

from flask import g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from interp_scorer.office.actions import discard_stale_job
from interp_scorer.office.pages import build_navigation, create_exam_blueprint
from interp_scorer.webapp.navigation import ENVIRON_KEY

blueprint = create_exam_blueprint("review")


def get_review_url(path: str = "") -> str:
    return url_for("review.forward_request") + path


@blueprint.route("/review/", methods=["GET", "POST"])
@blueprint.route("/review/<path:_path>", methods=["GET", "POST"])
def forward_request(_path: str = "") -> ResponseReturnValue:
    if request.method == "GET" and not g.exam.get_run_state().is_finished:
        return redirect(url_for("scoring.show_scoring"))
    if request.method == "POST":
        discard_stale_job(g.office, g.exam)
    app, prefix = g.office.reviews.open_review(g.exam).app, get_review_url().rstrip("/")
    app.config["EXAM_SETUP_URL"] = url_for("matching.show_matching")
    overrides = {
        "SCRIPT_NAME": prefix,
        "PATH_INFO": request.environ["PATH_INFO"].removeprefix(prefix),
        ENVIRON_KEY: build_navigation(),
    }

    def call_review_app(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        return app(environ | overrides, start_response)

    return call_review_app
