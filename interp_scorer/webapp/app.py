"""The Flask application that reviews one run."""

import traceback
from collections.abc import Callable

from flask import Flask, current_app, g, request, url_for
from werkzeug.exceptions import HTTPException

from interp_scorer.catalogs import LANGUAGES
from interp_scorer.errors import InterpScoreError
from interp_scorer.export.pages import get_environment
from interp_scorer.messages import get_error_message, translate_message
from interp_scorer.webapp import candidate_views, cut_forms, forms, navigation, views
from interp_scorer.webapp.access import create_protected_app
from interp_scorer.webapp.service import ReviewService
from interp_scorer.webapp.session import SessionFactory, get_language

MAX_REQUEST_BYTES = 2**20


def create_app(
    service: ReviewService,
    token: str,
    examiner: str,
    blind: bool,
    format_error: Callable[[str], str] = str,
) -> Flask:
    """Return an app that serves only same-origin requests from a browser that has `token`.

    Args:
        service: The run to serve.
        token: The secret in the start-up link, which a cookie holds from then on.
        examiner: The name of a user who has given none. If it is empty, the app asks.
        blind: Whether to enforce blind marking for every user.
        format_error: Rewrites a library error message, once translated, before a page shows it.
    """
    app = create_protected_app(__name__, token, MAX_REQUEST_BYTES)
    configure_pages(app, format_error)
    for module in (views, forms, cut_forms, candidate_views):
        app.register_blueprint(module.blueprint)
    session_factory = SessionFactory(examiner, blind)

    @app.before_request
    def load_session() -> None:
        g.service, g.user = service, session_factory.create_session(request)

    return app


def configure_pages(app: Flask, format_error: Callable[[str], str]) -> None:
    """Add the language switch and the error page to `app`."""
    app.config["FORMAT_ERROR"] = lambda message: format_error(
        translate_message(message, get_language(request))
    )
    app.register_blueprint(navigation.blueprint)
    app.register_error_handler(HTTPException, _show_error)
    app.register_error_handler(InterpScoreError, _show_error)
    for language in LANGUAGES:
        get_environment(language, "interp_scorer.webapp").globals.update(
            get_exam_navigation=navigation.get_exam_navigation,
            get_return_url=navigation.get_return_url,
        )


def _show_error(error: Exception) -> tuple[str, int]:
    if cause := getattr(error, "original_exception", None):
        traceback.print_exception(cause)  # the command's log handler prints only a message
    status_code = getattr(error, "code", 503)
    page = views.render_app_template(
        "error.html",
        get_language(request),
        status_code=status_code,
        error_message=current_app.config["FORMAT_ERROR"](get_error_message(error)),
        max_request_megabytes=current_app.config["MAX_CONTENT_LENGTH"] // 2**20,
        home_url=f"{request.script_root}/",
        url_for=url_for,
    )
    return page, status_code
