"""The table of suggested wordings, in which an examiner accepts some."""

import itertools
from dataclasses import replace
from pathlib import Path

from interp_scorer.data.items import KeyPoint
from interp_scorer.errors import InputError, map_collecting_errors
from interp_scorer.io.item_sheet import ITEM_COLUMNS, parse_key_points
from interp_scorer.io.tables import TableRow, read_table

WORDING_COLUMNS = {
    "form": ITEM_COLUMNS["form"],
    "item": ITEM_COLUMNS["item"],
    "key_point": (),
    "wording": (),
    "accept": (),
    "seen": (),
    "similarity": (),
    "example": (),
}


def read_accepted_rows(path: Path) -> list[TableRow]:
    """Return the rows with yes under `accept`. Raises `InputError` if there are none."""
    rows = read_table(
        path,
        WORDING_COLUMNS,
        required=("item", "key_point", "wording", "accept"),
        unchecked_columns=("seen", "similarity", "example"),
    )
    answers = map_collecting_errors(lambda row: row.get_boolean("accept"), rows)
    if not any(answers):
        raise InputError(t"{path.name}: nothing is accepted. Type yes under 'accept'")
    return list(itertools.compress(rows, answers))


def add_wording(key_points: tuple[KeyPoint, ...], row: TableRow) -> tuple[KeyPoint, ...]:
    """Return `key_points` with the wording in `row` added to the key point that it names."""
    try:
        [target] = parse_key_points(f"{row['key_point']};")
        [addition] = parse_key_points(f"{row['wording']};")
    except ValueError as error:
        raise InputError(t"{row.location}: give one key point and one English wording") from error
    for index, point in enumerate(key_points):
        if point.source == target.source and point.wordings[0] == target.wordings[0]:
            wordings = tuple(dict.fromkeys(point.wordings + addition.wordings))
            return (
                *key_points[:index],
                replace(point, wordings=wordings),
                *key_points[index + 1 :],
            )
    raise InputError(t"{row.location}: item {row['item']} has no key point '{row['key_point']}'")
