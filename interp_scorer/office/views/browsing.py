"""The directory browser that several pages contain."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from flask import request

from interp_scorer.errors import InputError
from interp_scorer.office.directories import list_directory, list_roots, parse_path
from interp_scorer.office.pages import render_page


def render_browser(
    template_name: str,
    problems: Sequence[str] = (),
    initial_path: Path | None = None,
    file_suffix: str = "",
    **context: object,
) -> str:
    """Render a page that lists the request's `path`, or else `initial_path`."""
    roots, listing = list_roots(), None
    path_text = request.values.get("path", "")
    try:
        path = parse_path(path_text) if path_text else initial_path or roots[0][1]
        listing = list_directory(path.parent if path.is_file() else path, file_suffix)
    except InputError as error:
        problems = problems or error.problems
        with suppress(InputError):
            listing = list_directory(roots[0][1], file_suffix)
    return render_page(
        template_name,
        problems,
        roots=roots,
        listing=listing,
        file_suffix=file_suffix,
        path_text=path_text or (initial_path or ""),
        endpoint=request.endpoint,
        **context,
    )
