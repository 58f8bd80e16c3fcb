"""Items as an item sheet that `io.item_sheet` reads back unchanged."""

from collections.abc import Iterable

import pandas as pd

from interp_scorer.data.items import FULL_SPAN, Item, TimeSpan

COLUMNS = [
    "form", "item", "source", "reference", "keywords", "weight", "points", "start", "end",
    "section", "examiner only",
]  # fmt: skip
_DEFAULT_VALUES = {"form": "", "weight": 1, "section": "", "examiner only": ""}


def build_item_sheet_table(
    items: Iterable[Item], spans: Iterable[TimeSpan] | None = None
) -> pd.DataFrame:
    """Return a row for each reference, without the optional columns that no item uses."""
    items = list(items)
    rows = []
    for item, span in zip(items, spans or [FULL_SPAN] * len(items), strict=True):
        for index, reference in enumerate(item.references or ("",)):
            keywords = _format_key_points(item) if index == 0 else ""
            texts = (item.form, item.id, item.source, reference, keywords)
            examiner_only = "yes" if item.is_examiner_only else ""
            rows.append((*texts, item.weight, item.points, *span, item.section, examiner_only))
    table = pd.DataFrame(rows, columns=COLUMNS)
    unused = [name for name, default in _DEFAULT_VALUES.items() if (table[name] == default).all()]
    return table.drop(columns=unused).dropna(axis=1, how="all")


def _format_key_points(item: Item) -> str:
    cell = "; ".join(map(str, item.key_points))
    # In a cell without a semicolon, commas would separate key points.
    return f"{cell};" if "," in cell else cell
