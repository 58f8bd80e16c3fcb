"""What the header of every page has: the language switch, and the links of an enclosing exam."""

from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from flask import Blueprint, redirect, request
from werkzeug import Response

from interp_scorer.catalogs import LANGUAGES
from interp_scorer.webapp.session import set_preference_cookie

blueprint = Blueprint("navigation", __name__)

ENVIRON_KEY = "interp_scorer.exam_navigation"


@dataclass(frozen=True)
class Link:
    label: str
    url: str
    is_current: bool = False


@dataclass(frozen=True)
class ExamNavigation:
    """The pages of the exam whose run is being served. It is passed in the WSGI environment."""

    exam_name: str
    links: list[Link]
    notice: Link | None = None  # why the run is not current, and the page that resolves it


def get_exam_navigation() -> ExamNavigation | None:
    return request.environ.get(ENVIRON_KEY)


def get_return_url() -> str:
    """Return a URL that shows the current page again, even if it answers a POST request."""
    if request.method == "GET":
        return f"{quote(request.script_root + request.path)}?{request.query_string.decode()}"
    return urlsplit(request.referrer or "/")._replace(scheme="", netloc="").geturl()


def redirect_locally(url: str) -> Response:
    """Redirect to `url` if it is a path on this server, and otherwise to the first page."""
    is_local = url.startswith("/") and not url.startswith(("//", "/\\")) and url.isprintable()
    return redirect(url if is_local else "/", 303)


@blueprint.post("/language")
def save_language() -> Response:
    response = redirect_locally(request.form.get("return_url", ""))
    if (language := request.form.get("language")) in LANGUAGES:
        set_preference_cookie(response, "language", str(language))
    return response
