"""`review`: serve a run to its examiners, on the loopback interface only."""

from collections.abc import Callable
from pathlib import Path

from interp_scorer.api.arguments import AnyPath, to_optional_path
from interp_scorer.errors import InputError
from interp_scorer.webapp.access import create_token
from interp_scorer.webapp.app import create_app
from interp_scorer.webapp.server import serve_app
from interp_scorer.webapp.service import ReviewService


def review(
    run: AnyPath,
    *,
    examiner: str | None = None,
    blind: bool = False,
    audio: AnyPath | None = None,
    port: int = 0,
    browser: bool = True,
    on_ready: Callable[[str], object] = print,
    format_error: Callable[[str], str] = str,
) -> None:
    """Run the review app until it is interrupted.

    Args:
        run: The run directory.
        examiner: The name of the examiner. By default, the app asks for it.
        blind: Whether to hide the machine's marks on every page.
        audio: The directory of the recordings, or of the responses table, if it has moved.
        port: The port to listen on. By default, any free port.
        browser: Whether to open the app in the default browser.
        on_ready: Called with the URL that opens the app, which includes its access token.
        format_error: Rewrites an error message before a page shows it, for example to name
            commands instead of functions.

    Raises:
        InputError: If the run cannot be read, or `audio` or `port` cannot be used.
    """
    if audio and not Path(audio).is_dir():
        raise InputError(t"There is no folder {audio}")
    token = create_token()
    with ReviewService(Path(run), to_optional_path(audio)) as service:
        app = create_app(service, token, examiner or "", blind, format_error)
        serve_app(app, token, port, browser, on_ready)
