"""WMT's Chinese-to-English machine translations, with professional translators' MQM penalties."""

from pathlib import Path

import click
import numpy as np
import pandas as pd

from corpora.tables import out_argument, source_argument, write_corpus
from interp_scorer.data.arrays import Float64Array
from interp_scorer.data.items import Item
from interp_scorer.data.rubric import Rubric
from interp_scorer.evaluation.folds import assign_group_folds
from interp_scorer.io.item_sheet import is_english

MAX_PENALTY = 25  # the penalty for a non-translation; a larger total is clipped to it
RUBRIC = Rubric.parse(f"0-{MAX_PENALTY}", 0.1)
TRAINING_SETS = ("wmt20_news", "wmt21_ted", "wmt23_spans")
SPAN_SETS = ("wmt21_ted_spans", "wmt23_spans")
SEVERITY_WEIGHTS = {"major": 1.0, "minor": 0.3}
TEST_SET = "wmt22_general"
FOLD_COUNT = 8  # the first fold of the training sets' sources is the dev split
DEV_ROWS_PER_SOURCE = 4
LOW_QUALITY_REFERENCES = {"wmt21_ted": ["refA"]}
HUMAN_SYSTEM_PATTERN = r"ref|Human"  # these "systems" are the reference translations


def read_dataset(directory: Path, name: str) -> tuple[dict[str, Item], pd.DataFrame]:
    """Return the items by ID, and a marked table of the machine translations.

    `name` is one of `TRAINING_SETS`, or `TEST_SET`. The table has any `m_*` metric columns too.
    """
    rows = _read_table(directory, name)
    if "severity" in rows:
        rows = _aggregate_error_spans(rows)
    rows = rows[~rows["system"].str.match(HUMAN_SYSTEM_PATTERN)]
    rows = rows.assign(item=f"{name}-" + rows["seg"].astype(str))
    reference_columns = [
        column
        for column in ("refA", "refB")
        if column in rows and column not in LOW_QUALITY_REFERENCES.get(name, [])
    ]
    items = {}
    for row in rows.drop_duplicates("item").to_dict("records"):
        references = tuple(dict.fromkeys(row[column] for column in reference_columns))
        # An item sheet rejects a reference that is a bare symbol or is untranslated.
        if all(map(is_english, references)):
            items[row["item"]] = Item(row["item"], row["source"], references)
    table = pd.DataFrame(
        {
            "candidate": rows["system"],
            "item": rows["item"],
            "transcript": rows["candidate"].fillna(""),
            "mark": (MAX_PENALTY + rows["mqm"]).clip(lower=0).round(3),
        }
    ).join(rows.filter(regex="^m_"))
    return items, table[table["item"].isin(items)].reset_index(drop=True)


def read_training_split(directory: Path, split: str) -> tuple[dict[str, Item], pd.DataFrame]:
    """Return the items of `TRAINING_SETS`, and the rows of their "train" or "dev" sources."""
    datasets = [read_dataset(directory, name) for name in TRAINING_SETS]
    items = {item_id: item for set_items, _ in datasets for item_id, item in set_items.items()}
    rows = pd.concat([table for _, table in datasets], ignore_index=True)
    is_dev = rows["item"].map(assign_group_folds(items, FOLD_COUNT)) == 0
    return items, rows[is_dev == (split == "dev")]


def sample_dev_rows(directory: Path) -> tuple[dict[str, Item], pd.DataFrame]:
    """Return the items, and a seeded sample of the distinct translations of each dev source."""
    items, rows = read_training_split(directory, "dev")
    rows = rows.sample(frac=1, random_state=0).drop_duplicates(["item", "transcript"])
    rows = rows.groupby("item").head(DEV_ROWS_PER_SOURCE)
    return items, rows[["candidate", "item", "transcript", "mark"]]


def read_error_weights(directory: Path) -> dict[str, list[float]]:
    """Return, by a translation's text, the raters' mean severity of each of its words, 0 to 1."""
    weights_by_text = {}
    spans = pd.concat(_read_table(directory, name) for name in SPAN_SETS).dropna(subset="target")
    spans["text"] = spans["target"].str.replace(r"</?v>", "", regex=True)
    for text, rows in spans.groupby("text"):
        weights_by_rating: dict[tuple[str, str], Float64Array] = {}
        for row in rows.to_dict("records"):
            weights = weights_by_rating.setdefault(
                (row["rater"], row["system"]), np.zeros(len(str(text).split()))
            )
            before, marker, rest = row["target"].partition("<v>")
            if marker and not str(row["category"]).lower().startswith("fluency/punctuation"):
                start = len(f"{before}x".split()) - 1
                end = len((before + rest.partition("</v>")[0]).split())
                severity = SEVERITY_WEIGHTS.get(row["severity"].lower(), 0)
                weights[start:end] = weights[start:end].clip(min=severity)
        weights_by_text[str(text)] = np.mean(list(weights_by_rating.values()), 0).round(2).tolist()
    return weights_by_text


def _read_table(directory: Path, name: str) -> pd.DataFrame:
    path = min(directory.glob(f"{name}.tsv*"), default=directory / f"{name}.tsv")
    return pd.read_csv(path, sep="\t", keep_default_na=False, na_values=[""])


def _aggregate_error_spans(spans: pd.DataFrame) -> pd.DataFrame:
    """Convert a row per error to a row per translation. `mqm` is minus the raters' mean penalty."""
    category, severity = spans["category"].str.lower(), spans["severity"].str.lower()
    penalty = np.select(
        [
            category.str.startswith("source issue"),
            category.str.startswith("non-translation"),
            severity == "major",
            (severity == "minor") & (category == "fluency/punctuation"),
            severity == "minor",
        ],
        [0, MAX_PENALTY, 5, 0.1, 1],
    )
    spans = spans.replace(r"</?v>", "", regex=True).assign(mqm=-penalty)
    rows = spans.groupby(["globalSegId", "system"]).agg(
        source=("source", "first"),
        refA=("refA", "first"),
        candidate=("target", "first"),
        mqm=("mqm", "sum"),
        rater_count=("rater", "nunique"),
    )
    return rows.assign(mqm=rows["mqm"] / rows["rater_count"]).reset_index(names=["seg", "system"])


@click.command()
@source_argument
@out_argument
def main(source: Path, out: Path) -> None:
    """Write items.csv and a marked table for each set to OUT. Marks are on the scale 0-25."""
    items: list[Item] = []
    tables = {}
    for name in (*TRAINING_SETS, TEST_SET):
        items_by_id, table = read_dataset(source, name)
        items += items_by_id.values()
        tables[name] = table.filter(regex="^(?!m_)")
    write_corpus(items, tables, out)


if __name__ == "__main__":
    main()
