"""The data dictionary: the meaning of every exported column, in English and Chinese."""

from functools import cache
from pathlib import Path

import pandas as pd

DICTIONARY_FILE = Path(__file__).with_name("dictionary.tsv")
CHINESE_HEADER_COLUMN = "表头"  # the column's header in a Chinese workbook
_WORKBOOK_ONLY_TABLES = ("queue",)  # listed for the Chinese workbook alone


def load_data_dictionary() -> pd.DataFrame:
    """Return a row for each table and column, with its meaning in each language."""
    entries = load_dictionary_entries().drop(columns=CHINESE_HEADER_COLUMN)
    return entries[~entries["table"].isin(_WORKBOOK_ONLY_TABLES)].reset_index(drop=True)


@cache
def load_dictionary_entries() -> pd.DataFrame:
    """Return every column of the file, whose rows may name several tables. Do not modify it."""
    entries = pd.read_csv(DICTIONARY_FILE, sep="\t", keep_default_na=False).fillna("")
    rows = entries.assign(table=entries["table"].str.split()).explode("table")
    return rows.sort_values("table", kind="stable", ignore_index=True)
