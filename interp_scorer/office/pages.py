"""Rendering the app's pages. `g.office` is the `Office`, and `g.exam` the `Exam` in the URL."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from flask import Blueprint, g, request, url_for

from interp_scorer.export.pages import get_environment
from interp_scorer.messages import Message
from interp_scorer.office.actions import ACTIONS, list_overrides
from interp_scorer.office.labels import LABELS, format_message
from interp_scorer.webapp.navigation import ExamNavigation, Link, get_return_url
from interp_scorer.webapp.session import SessionFactory, get_language

MAX_SHOWN_MESSAGES = 50
_SCORING_ENDPOINT = "scoring.show_scoring"
# The number, label, endpoint and URL values of each page of an exam.
_STEPS: Sequence[tuple[str, str, str, dict[str, Any]]] = (
    ("1 ", LABELS["responses"], "recordings.show_recordings", {}),
    ("2 ", LABELS["items"], "tables.show_table", {"name": "items"}),
    ("3 ", LABELS["roster"], "tables.show_table", {"name": "roster"}),
    ("4 ", Message(t"File names"), "matching.show_matching", {}),
    ("5 ", LABELS["reset"], "rules.show_rules", {}),
    ("6 ", Message(t"Machine marking"), _SCORING_ENDPOINT, {}),
    ("7 ", LABELS["review"], "review.forward_request", {}),
    ("8 ", Message(t"Results"), "results.show_results", {}),
    ("", Message(t"Evaluate and calibrate"), "validation.show_validation", {}),
)


def create_exam_blueprint(name: str) -> Blueprint:
    """Return a blueprint whose URLs name the exam, so that each tab keeps to its own."""
    return Blueprint(name, __name__, url_prefix="/exam/<exam_id>")


def is_blind() -> bool:
    return SessionFactory("", False).create_session(request).is_blind


def build_navigation() -> ExamNavigation:
    links = []
    for number, label, endpoint, values in _STEPS:
        url = url_for(endpoint, **values)
        links.append(Link(Message(t"{number}{label}"), url, request.path.startswith(url)))
    return ExamNavigation(g.exam.name, links, _create_notice())


def render_page(template_name: str, /, problems: Sequence[str] = (), **context: object) -> str:
    """Render a template of this package. `problems` say why a form was not accepted."""
    language, exam = get_language(request), g.get("exam")
    environment = get_environment(language, "interp_scorer.office", "interp_scorer.webapp")
    job = exam and g.office.jobs.get_job(exam.id)
    return environment.get_template(template_name).render(
        exam=exam,
        state=exam and exam.get_run_state(),
        navigation=exam and build_navigation(),
        job=job,
        job_url=job and url_for(ACTIONS[job.action].endpoint),
        overrides=list_overrides(job) if job else [],
        problems=problems,
        form=request.form,
        request_path=request.path,
        field_labels=LABELS,
        max_shown_messages=MAX_SHOWN_MESSAGES,
        format_message=partial(format_message, language=language),
        get_return_url=get_return_url,
        url_for=url_for,
        **context,
    )


def _create_notice() -> Link | None:
    job, state = g.office.jobs.get_job(g.exam.id), g.exam.get_run_state()
    if request.blueprint == "scoring":
        return None
    if job and job.is_running and job.action == "score":
        message = Message(t"This exam is being scored.")
    elif state.problems:
        message = Message(t"This exam's results cannot be read.")
    elif state.signature and not state.is_finished:
        message = Message(t"Scoring is unfinished.")
    elif g.exam.has_unscored_changes():
        message = Message(
            t"The exam has changed since it was scored. Score it again to update the results."
        )
    else:
        return None
    return Link(message, url_for(_SCORING_ENDPOINT))
