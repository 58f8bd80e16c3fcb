"""The ASAP essays, as Kaggle publishes them, in the form that `interp-score essay` reads."""

import csv
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import click
import numpy as np
import pandas as pd

from corpora.tables import out_argument, source_argument

ESSAYS_FILE = "training_set_rel3.tsv"
DESCRIPTIONS_FILE = "Essay_Set_Descriptions.zip"
SCALES = {1: "2-12", 2: "1-6", 3: "0-3", 4: "0-3", 5: "0-4", 6: "0-4", 7: "0-30", 8: "0-60"}
SUMMED_SETS = (1, 7, 8)  # their mark is on the scale of the two raters' sum
SPLITS = ("train", "dev", "test")
FOLD_COUNT = 5


@click.command()
@source_argument
@out_argument
def main(source: Path, out: Path) -> None:
    """Write essays.csv to OUT, and a folder for each of the folds found under SOURCE."""
    essays = read_essays(source)
    tables = {out / "essays.csv": essays}
    if any(source.rglob("test_ids.txt")):
        for fold in range(FOLD_COUNT):
            for split, essay_ids in read_fold(source, fold).items():
                tables[out / f"fold_{fold}" / f"{split}.csv"] = essays[essays["id"].isin(essay_ids)]
    for path, table in tables.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        table.to_csv(path, index=False, encoding="utf-8-sig")


def read_essays(source: Path) -> pd.DataFrame:
    """Return all essays, with each rater's mark on the scale of `mark`."""
    # One essay has an unclosed quote, and the file a byte that cp1252 does not define.
    rows = pd.read_csv(
        _find_file(source, ESSAYS_FILE),
        sep="\t",
        quoting=csv.QUOTE_NONE,
        encoding="cp1252",
        encoding_errors="ignore",
        dtype={"essay_id": str},
    )
    sets, texts = rows["essay_set"], rows["essay"]
    unquoted_texts = texts.str[1:-1].str.replace('""', '"')
    rating_factor = np.where(sets.isin(SUMMED_SETS), 2, 1)
    return pd.DataFrame(
        {
            "id": rows["essay_id"],
            "set": sets,
            "prompt": sets.map(read_prompts(source)),
            "scale": sets.map(SCALES),
            "essay": texts.mask(texts.str.fullmatch('".*"'), unquoted_texts),
            "mark": rows["domain1_score"],
            "mark_1": rating_factor * rows["rater1_domain1"],
            "mark_2": rating_factor * rows["rater2_domain1"],
        }
    )


def read_prompts(source: Path) -> dict[int, str]:
    """Return each set's prompt: its description between the Prompt and Rubric headings."""
    prompts = {}
    with zipfile.ZipFile(_find_file(source, DESCRIPTIONS_FILE)) as archive:
        for set_number in SCALES:
            name = min(name for name in archive.namelist() if f"Set #{set_number}" in name)
            with zipfile.ZipFile(archive.open(name)) as document:
                root = ElementTree.fromstring(document.read("word/document.xml"))
            lines = ["".join(element.itertext()).strip() for element in root.iterfind(".//{*}p")]
            after_heading = "\n".join(filter(None, lines[lines.index("Prompt") + 1 :]))
            prompts[set_number] = after_heading.partition("\nRubric Guidelines")[0]
    return prompts


def read_fold(source: Path, fold: int) -> dict[str, list[str]]:
    """Return the essay IDs in each split of one of Taghipour and Ng's folds."""
    return {
        split: _find_file(source, f"fold_{fold}/{split}_ids.txt").read_text().split()
        for split in SPLITS
    }


def _find_file(source: Path, name: str) -> Path:
    if not (paths := sorted(source.rglob(name))):
        raise click.ClickException(f"No {name} under {source}")
    return paths[0]


if __name__ == "__main__":
    main()
