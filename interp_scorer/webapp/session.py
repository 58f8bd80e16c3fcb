"""A user's name and preferences, which are stored in the browser's cookies."""

from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import quote, unquote

from werkzeug import Request, Response

from interp_scorer.catalogs import DEFAULT_LANGUAGE, LANGUAGES, load_translations
from interp_scorer.io.checksums import hash_values


@dataclass(frozen=True)
class UserSession:
    examiner: str  # empty until the user gives a name
    language: str
    is_blind: bool
    is_blind_enforced: bool  # the app was started blind, so the user cannot turn it off
    is_signed_in: bool = False  # whether `examiner` is from this browser rather than the default
    shows_colleagues: bool = False  # whether lists and results may show other examiners' marks

    def gettext(self, message: str) -> str:
        return load_translations(self.language).gettext(message)

    def record_page_view(self, versions: Iterable[str]) -> None:
        """Call this before showing the marks of `versions`. See `record_result_view`."""
        from interp_scorer.webapp.page_views import record_result_view  # it imports this module

        record_result_view(versions)


class SessionFactory:
    """Creates the `UserSession` of each request. `default_examiner` may be empty."""

    def __init__(self, default_examiner: str, enforce_blind: bool) -> None:
        self._default_examiner = " ".join(default_examiner.split())
        self._enforce_blind = enforce_blind

    def create_session(self, request: Request) -> UserSession:
        chosen_name = unquote(request.cookies.get(get_cookie_name(request, "examiner"), ""))
        examiner = chosen_name or self._default_examiner
        consent = request.cookies.get(get_cookie_name(request, "colleagues"))
        return UserSession(
            examiner=examiner,
            language=get_language(request),
            is_blind=self._enforce_blind or request.cookies.get("blind") == "1",
            is_blind_enforced=self._enforce_blind,
            is_signed_in=bool(chosen_name),
            shows_colleagues=consent == _hash_consent(request, examiner),
        )


def get_language(request: Request) -> str:
    """Return the language that the user chose, or else the browser's if it is supported."""
    language = request.cookies.get("language") or request.accept_languages.best_match(LANGUAGES)
    return language if language in LANGUAGES else DEFAULT_LANGUAGE


def get_cookie_name(request: Request, prefix: str) -> str:
    """Return a cookie name that includes the port, since browsers send every port the same cookies.

    Two runs can then be open at once, and an examiner's name does not pass to the next user.
    """
    return f"{prefix}-{request.host.partition(':')[2]}"


def set_preference_cookie(response: Response, name: str, value: str) -> None:
    response.set_cookie(name, quote(value), httponly=True, samesite="Strict")


def set_examiner_cookies(
    response: Response, request: Request, examiner: str, shows_colleagues: bool
) -> None:
    consent = _hash_consent(request, examiner) if shows_colleagues else ""
    set_preference_cookie(response, get_cookie_name(request, "examiner"), examiner)
    set_preference_cookie(response, get_cookie_name(request, "colleagues"), consent)


def _hash_consent(request: Request, examiner: str) -> str:
    """A consent applies to one examiner, and to the run that is mounted at one URL prefix."""
    return hash_values(examiner, request.script_root)
