"""The Flask application that sets up, scores, reviews and exports exams."""

from typing import Any

from flask import Flask, abort, g, request

from interp_scorer.office.context import Office
from interp_scorer.office.reviews import format_error
from interp_scorer.office.uploads import MAX_UPLOAD_MEGABYTES
from interp_scorer.office.views import (
    home,
    jobs,
    matching,
    recordings,
    results,
    review,
    rules,
    scoring,
    tables,
    validation,
)
from interp_scorer.webapp import app as review_app
from interp_scorer.webapp.access import create_protected_app

_VIEW_MODULES = (
    home,
    recordings,
    tables,
    matching,
    rules,
    scoring,
    jobs,
    review,
    results,
    validation,
)


def create_office_app(office: Office, token: str) -> Flask:
    """Return an app that serves only same-origin requests from a browser that has `token`."""
    app = create_protected_app(__name__, token, MAX_UPLOAD_MEGABYTES * 2**20)
    review_app.configure_pages(app, format_error)
    for module in _VIEW_MODULES:
        app.register_blueprint(module.blueprint)

    @app.before_request
    def load_exam() -> None:
        """This runs after the request has been authenticated."""
        g.office = office
        if request.view_args and (exam_id := request.view_args.pop("exam_id", None)):
            g.exam = office.workspace.find_exam(exam_id) or abort(404)

    @app.url_defaults
    def add_exam_id(endpoint: str, values: dict[str, Any]) -> None:
        if "exam" in g and app.url_map.is_endpoint_expecting(endpoint, "exam_id"):
            values.setdefault("exam_id", g.exam.id)

    return app
