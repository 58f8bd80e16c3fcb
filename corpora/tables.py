"""Write a corpus in the input format of interp-score."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import click
import pandas as pd

from interp_scorer.data.items import Item
from interp_scorer.export.item_sheet import build_item_sheet_table

source_argument = click.argument(
    "source", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
out_argument = click.argument("out", type=click.Path(file_okay=False, path_type=Path))


def write_corpus(
    items: Iterable[Item], tables: Mapping[str, pd.DataFrame], output_directory: Path
) -> None:
    """Write `items` as `items.csv`, and each of `tables` as `<key>.csv`."""
    output_directory.mkdir(parents=True, exist_ok=True)
    for name, table in {"items": build_item_sheet_table(items), **tables}.items():
        table.to_csv(output_directory / f"{name}.csv", index=False, encoding="utf-8-sig")
