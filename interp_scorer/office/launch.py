"""`app`: serve the exam office's browser app, on the loopback interface only."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import platformdirs

from interp_scorer.api.arguments import AnyPath
from interp_scorer.errors import InputError
from interp_scorer.office.app import create_office_app
from interp_scorer.office.context import Office
from interp_scorer.office.reviews import ReviewRegistry
from interp_scorer.office.workspace import Workspace
from interp_scorer.webapp.access import create_token
from interp_scorer.webapp.server import serve_app

WORKSPACE_NAME = "interp-score"


def app(
    directory: AnyPath | None = None,
    *,
    examiner: str | None = None,
    port: int = 0,
    browser: bool = True,
    on_ready: Callable[[str], object] = print,
) -> None:
    """Run the app that sets up, scores, reviews and exports exams, until its user quits it.

    Args:
        directory: Where new exams are created. By default, `interp-score` in the user's documents.
        examiner: The name of the examiner. By default, the review pages ask for it.
        port: The port to listen on. By default, any free port.
        browser: Whether to open the app in the default browser.
        on_ready: Called with the URL that opens the app, which includes its access token.

    Raises:
        InputError: If `directory` or `port` cannot be used.
    """
    workspace = Workspace(Path(directory or platformdirs.user_documents_path() / WORKSPACE_NAME))
    if workspace.directory.is_file():
        raise InputError(t"{workspace.directory} is a file. Name a folder")
    token = create_token()
    with closing(Office(workspace, ReviewRegistry(token, examiner or ""))) as office:
        flask_app = create_office_app(office, token)
        serve_app(flask_app, token, port, browser, on_ready, office.quit_requested.is_set)
