"""The grid pages. Their script exchanges rows as JSON, so a failed request loses no text."""

import io
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from flask import abort, g, request, send_file
from flask.typing import ResponseReturnValue

from interp_scorer.errors import InputError
from interp_scorer.io.input_warnings import collect_warnings
from interp_scorer.io.table_locations import iter_row_locations
from interp_scorer.messages import Message, translate_message
from interp_scorer.office.grids import GRID_SCHEMAS, MAX_GRID_ROWS, GridRow, check_grid, import_grid
from interp_scorer.office.labels import LABELS, format_message
from interp_scorer.office.pages import create_exam_blueprint, render_page
from interp_scorer.office.table_files import get_table_revision, load_table, save_table
from interp_scorer.office.table_templates import COLUMN_DESCRIPTIONS, encode_template
from interp_scorer.office.uploads import MAX_UPLOAD_MEGABYTES, save_upload
from interp_scorer.webapp.session import get_language

blueprint = create_exam_blueprint("tables")

MAX_CELL_CHARACTERS = 100_000  # the csv module reads 131,072
_TABLE_RULE = "/<any(items, roster):name>"


@blueprint.get(_TABLE_RULE)
def show_table(name: str) -> str:
    schema, language = GRID_SCHEMAS[name], get_language(request)
    columns = [
        {
            "name": column,
            "header": schema.get_header(column, language),
            "aliases": [column, *aliases],
            "description": translate_message(COLUMN_DESCRIPTIONS.get(column, ""), language),
        }
        for column, aliases in schema.aliases.items()
    ]
    return render_page(
        "table.html", schema=schema, columns=columns, max_upload_megabytes=MAX_UPLOAD_MEGABYTES
    )


@blueprint.get(f"{_TABLE_RULE}/rows")
def get_rows(name: str) -> ResponseReturnValue:
    try:
        return _describe_table(name, load_table(g.exam, GRID_SCHEMAS[name]))
    except InputError as error:
        return _describe_failure(error.problems), 400


@blueprint.post(f"{_TABLE_RULE}/rows")
def save_rows(name: str) -> ResponseReturnValue:
    """Save the rows even if they have problems, and return those."""
    schema, document = GRID_SCHEMAS[name], request.get_json()
    try:
        rows = _parse_rows(document)
        with g.exam.lock:
            g.office.begin_edit(g.exam)
            if (revision := _get_revision(name)) != document.get("revision"):
                problem = Message(
                    t"Not saved: this table was changed elsewhere after you opened it. Save again "
                    t"to replace it with yours, or reload the page to see it"
                )
                return _describe_failure([problem]) | {"revision": revision}, 409
            save_table(g.exam, schema, rows, get_language(request))
        return _describe_table(name, rows or load_table(g.exam, schema))
    except InputError as error:
        return _describe_failure(error.problems) | {"revision": _get_revision(name)}, 400


@blueprint.post(f"{_TABLE_RULE}/import")
def read_upload(name: str) -> ResponseReturnValue:
    """Return the rows of the uploaded table, without saving them."""
    try:
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory,
            collect_warnings() as warnings,
        ):
            rows = import_grid(GRID_SCHEMAS[name], save_upload(Path(directory)))
    except InputError as error:
        return _describe_failure(error.problems), 400
    return {"rows": rows, "notes": _format_messages(warnings)}


@blueprint.get(f"{_TABLE_RULE}/template")
def send_template(name: str) -> ResponseReturnValue:
    language = get_language(request)
    file_name = translate_message(Message(t"{LABELS[name]} template.xlsx"), language)
    contents = encode_template(GRID_SCHEMAS[name], language)
    return send_file(io.BytesIO(contents), as_attachment=True, download_name=file_name)


def _parse_rows(document: Any) -> list[GridRow]:
    """Return the rows that are not empty."""
    rows = document.get("rows") if isinstance(document, dict) else None
    if not isinstance(rows, list) or not all(
        isinstance(row, dict) and all(isinstance(text, str) for text in row.values())
        for row in rows
    ):
        abort(400)
    if len(rows) > MAX_GRID_ROWS:
        raise InputError(t"Not saved: the limit is {MAX_GRID_ROWS:,} rows")
    if any(len(text) > MAX_CELL_CHARACTERS for row in rows for text in row.values()):
        raise InputError(t"Not saved: a cell has over {MAX_CELL_CHARACTERS:,} characters")
    return [row for row in rows if any(map(str.strip, row.values()))]


def _get_revision(name: str) -> str:
    try:
        return get_table_revision(g.exam, GRID_SCHEMAS[name])
    except InputError:
        return ""


def _describe_table(name: str, rows: Sequence[GridRow]) -> dict[str, object]:
    findings = check_grid(GRID_SCHEMAS[name], rows, get_language(request))
    path, notes = g.exam.get_table_path(name), []
    if path and path.parent != g.exam.directory:
        notes.append(
            Message(
                t"This table is read from {path}. Saving makes a copy for this exam. To score "
                t"without it, rename that file"
            )
        )
    return {
        "rows": rows,
        "revision": _get_revision(name),
        "problems": _format_findings(findings.problems),
        "warnings": _format_findings(findings.warnings),
        "notes": _format_messages(notes),
    }


def _describe_failure(problems: Sequence[str]) -> dict[str, object]:
    return {"errors": _format_messages(problems)}


def _format_findings(findings: Mapping[int | None, list[str]]) -> dict[str, list[str]]:
    """Key the messages by row index, or by "table". Beside its row, one needs no location."""
    return {
        "table" if index is None else str(index): [
            _remove_location(message) for message in messages
        ]
        for index, messages in findings.items()
    }


def _remove_location(message: str) -> str:
    [text] = _format_messages([message])
    if location := next(iter_row_locations(message), None):
        return text.removeprefix(*_format_messages([location])).lstrip(":： ")
    return text


def _format_messages(messages: Sequence[str]) -> list[str]:
    return [format_message(message, get_language(request)) for message in messages]
