"""`accept`: add the suggested wordings that an examiner accepted to an item sheet."""

from dataclasses import replace
from pathlib import Path

from interp_scorer.api.arguments import AnyPath, check_new_csv_file
from interp_scorer.errors import map_collecting_errors
from interp_scorer.export.item_sheet import build_item_sheet_table
from interp_scorer.io.csv_writer import write_csv
from interp_scorer.io.exam_session import find_item_sheet
from interp_scorer.io.item_sheet import read_item_sheet
from interp_scorer.io.responses import find_item
from interp_scorer.io.tables import TableRow
from interp_scorer.io.wordings import add_wording, read_accepted_rows
from interp_scorer.text.key_points import ensure_key_points


def accept(wordings: AnyPath, items: AnyPath | None = None, out: AnyPath = "items-new.csv") -> int:
    """Write a new item sheet with each accepted wording, and return how many were added.

    Args:
        wordings: The table that `suggest` wrote, with yes under `accept`.
        items: The item sheet. By default it is found beside `wordings`.
        out: A new CSV file.

    Raises:
        InputError: If a table is invalid, or `out` exists.
    """
    check_new_csv_file(Path(out))
    rows = read_accepted_rows(Path(wordings))
    item_sheet = read_item_sheet(Path(items) if items else find_item_sheet(Path(wordings).parent))
    updated_items = {item: item for item in item_sheet}

    def apply_row(row: TableRow) -> int:
        item = find_item(row, item_sheet)
        old_points = ensure_key_points(updated_items[item]).key_points
        new_points = add_wording(old_points, row)
        updated_items[item] = replace(item, key_points=new_points)
        pairs = zip(old_points, new_points, strict=True)
        return sum(len(new.wordings) - len(old.wordings) for old, new in pairs)

    added_count = sum(map_collecting_errors(apply_row, rows))
    spans = map(item_sheet.get_span, updated_items)
    write_csv(build_item_sheet_table(updated_items.values(), spans), Path(out))
    return added_count
