"""Read an essay table: `id`, `essay`, and optionally `prompt` and marks."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from interp_scorer.errors import InputError, format_truncated_list, map_collecting_errors
from interp_scorer.essay.markup import strip_markup
from interp_scorer.io.marked_table import (
    MARK_VALUE_COLUMNS,
    MARKED_TABLE_COLUMNS,
    RATER_COLUMNS,
    parse_mark,
)
from interp_scorer.io.responses import RESPONSE_COLUMNS, check_candidate_id
from interp_scorer.io.tables import TableRow, read_table
from interp_scorer.messages import Message

MAX_ESSAYS = 200_000
MAX_ESSAY_CHARACTERS = 100_000
MAX_LABEL_CHARACTERS = 40
# `mark` is the raters' sum if it equals that in over this fraction of rows. In the other rows, a
# third rater may have decided it.
MIN_SUMMED_FRACTION = 0.7

_ESSAY_COLUMNS = {
    "id": (
        *RESPONSE_COLUMNS["candidate"],
        "candidate",
        "essay id",
        "student id",
        "学号",
        "作文编号",
    ),
    "essay": ("text", "essay text", "composition", "作文", "作文内容", "正文"),
    "prompt": ("prompt text", "题目", "作文题目"),
    "scale": ("range", "满分"),
    "step": (),
}
ESSAY_TABLE_COLUMNS = _ESSAY_COLUMNS | {
    name: MARKED_TABLE_COLUMNS[name] for name in ("mark", *RATER_COLUMNS, "blind", "sample")
}


@dataclass(frozen=True)
class Essay:
    id: str
    text: str
    prompt: str  # empty if the table names none
    row: TableRow


def read_essays(path: Path, keep_others: bool = False) -> list[Essay]:
    """Read the table at `path`. If it names only one prompt, that applies to every row.

    HTML markup is removed, and spellings of one prompt are unified. With `keep_others`, rows retain
    their unknown columns.
    """
    rows = read_table(
        path,
        ESSAY_TABLE_COLUMNS,
        ("id", "essay"),
        keep_others,
        unchecked_columns=MARK_VALUE_COLUMNS,
        max_rows=MAX_ESSAYS,
    )
    strip_prompt = cache(strip_markup)
    rows = [
        row.replace_cells(essay=strip_markup(row["essay"]), prompt=strip_prompt(row["prompt"]))
        for row in rows
    ]
    spellings = dict.fromkeys(row["prompt"] for row in reversed(rows))
    prompts_by_key = {normalize_prompt(spelling): spelling for spelling in spellings if spelling}

    problems = [Message(t"{row.location}: no id") for row in rows if not row["id"]]
    if len(prompts_by_key) > 1:
        problems += [
            Message(t"{row.location}: no prompt, and the table has several")
            for row in rows
            if not row["prompt"]
        ]
    if problems:
        raise InputError(*problems)
    map_collecting_errors(
        check_candidate_id, (TableRow(row.location, {"candidate": row["id"]}) for row in rows)
    )

    default_prompt = next(iter(prompts_by_key.values()), "")
    prompts = {
        spelling: prompts_by_key.get(normalize_prompt(spelling), default_prompt)
        for spelling in spellings
    }
    essays = [Essay(row["id"], row["essay"], prompts[row["prompt"]], row) for row in rows]
    _check_unique_ids(essays)
    return essays


def _check_unique_ids(essays: Iterable[Essay]) -> None:
    """An essay may have several rows, such as one for each rater."""
    texts_by_key: dict[tuple[str, str], set[str]] = defaultdict(set)
    for essay in essays:
        texts_by_key[essay.id, essay.prompt].add(essay.text)
    duplicate_ids = [essay_id for (essay_id, _), texts in texts_by_key.items() if len(texts) > 1]
    if duplicate_ids:
        id_list = format_truncated_list(duplicate_ids)
        raise InputError(t"Different essays on one prompt have the same id: {id_list}")


def normalize_prompt(prompt: str) -> str:
    """Return the key by which prompts are matched, without markup, case or punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", strip_markup(prompt)).casefold())


def format_prompt_labels(prompts: Sequence[str]) -> list[str]:
    """Return a short label for each prompt. Several are numbered, so that they are distinct."""
    labels = []
    for number, prompt in enumerate(prompts, 1):
        label = " ".join(prompt.split())
        if len(label) > MAX_LABEL_CHARACTERS:
            label = label[:MAX_LABEL_CHARACTERS].rstrip() + "..."
        labels.append(f"{number}. {label}" if len(prompts) > 1 else label)
    return labels


def convert_to_response_rows(rows: Sequence[TableRow], item_id: str) -> list[TableRow]:
    """Give one prompt's `rows` the columns that `parse_marked_rows` expects.

    If `mark` is the sum of the raters' marks, each rater's mark is scaled up to the sum's range.
    """
    rater_columns = [column for column in RATER_COLUMNS if column in rows[0].cells]
    is_summed = len(rater_columns) > 1 and _is_mark_summed(rows, rater_columns)
    response_rows = []
    for row in rows:
        cells = {column: text for column, text in row.cells.items() if column not in _ESSAY_COLUMNS}
        if is_summed:
            for column in rater_columns:
                if (rating := parse_mark(row[column])) is not None:
                    cells[column] = f"{len(rater_columns) * rating:g}"
        cells |= {"candidate": row["id"], "item": item_id, "transcript": row["essay"]}
        response_rows.append(TableRow(row.location, cells))
    return response_rows


def _is_mark_summed(rows: Sequence[TableRow], rater_columns: Sequence[str]) -> bool:
    matches = [
        mark == sum(parse_mark(row[column]) or 0 for column in rater_columns)
        for row in rows
        if (mark := parse_mark(row["mark"]))
    ]
    return sum(matches) > MIN_SUMMED_FRACTION * len(matches)
