"""The practice exam: model-written items and answers, with model-labelled marks."""

from dataclasses import dataclass
from pathlib import Path

import click
import pandas as pd

from corpora.tables import out_argument, write_corpus
from interp_scorer.data.items import Item
from interp_scorer.evaluation.folds import assign_group_folds
from interp_scorer.io.item_sheet import read_item_sheet

CORPORA_DIRECTORY = Path(__file__).parent
# The items in each matching directory are divided evenly between the elements of its tuple.
SPLITS_BY_GLOB = {
    "practice_exam/*": ("train", "train", "train", "dev", "test"),
    "practice_drills/*": ("drills",),  # for training only
    "second_exam": ("second",),  # for testing only
}
MARKS = ("keywords", "content", "grammar", "fluency", "mark")
BASE_PROBE_CANDIDATE = "16"


@dataclass(frozen=True)
class PracticeExam:
    items: dict[str, Item]  # by ID
    answers: pd.DataFrame  # a marked table, with `split` and the writer's intended `kind`

    def split(self, *names: str) -> pd.DataFrame:
        """Return the answers in the splits `names`, reindexed from 0."""
        return self.answers[self.answers["split"].isin(names)].reset_index(drop=True)


def load_practice_exam() -> PracticeExam:
    """Return the items and answers of every split. All answers to an item are in one split."""
    items: dict[str, Item] = {}
    tables = []
    for directory_glob, splits in SPLITS_BY_GLOB.items():
        for sheet_path in sorted(CORPORA_DIRECTORY.glob(f"{directory_glob}/items.tsv")):
            sheet_items = {item.id: item for item in read_item_sheet(sheet_path)}
            fold_indices = assign_group_folds(sheet_items, len(splits))
            answers = read_marked_answers(sheet_path.parent)
            answers["split"] = [splits[fold_indices[item_id]] for item_id in answers["item"]]
            tables.append(answers)
            items |= sheet_items
    columns = ["candidate", "item", "transcript", "mark_1", "mark_2", *MARKS, "kind", "split"]
    return PracticeExam(items, pd.concat(tables, ignore_index=True)[columns])


def load_probes(split: str) -> pd.DataFrame:
    """Return the columns `item`, `probe` and `transcript`, for the train, dev or test items."""
    return read_tsv(CORPORA_DIRECTORY / "probes" / f"{split}.tsv")


def load_learner_sentences() -> pd.DataFrame:
    """Return the columns `sentence`, `grammar` (its mark) and `corrected`."""
    return read_tsv(CORPORA_DIRECTORY / "learner_sentences.tsv")


def load_strict_marks(split: str) -> pd.DataFrame:
    """Return a stricter examiner's marked table for the dev or test split.

    The dev table also marks each item's `base` probe, as candidate `BASE_PROBE_CANDIDATE`.
    """
    probes = load_probes(split).query("probe == 'base'").assign(candidate=BASE_PROBE_CANDIDATE)
    answers = pd.concat([load_practice_exam().split(split), probes])
    marks = read_tsv(CORPORA_DIRECTORY / "strict_marks" / f"{split}.tsv")
    return marks.merge(answers[["item", "candidate", "transcript"]], validate="1:1")


def read_marked_answers(directory: Path) -> pd.DataFrame:
    """Return the answers with the raters' mean marks, and each rater's overall `mark_<n>`."""
    keys = ["item", "candidate"]
    ratings_by_rater = {
        path.stem[-1]: read_tsv(path).set_index(keys) for path in directory.glob("marks_?.tsv")
    }
    marks = pd.concat(ratings_by_rater.values()).groupby(keys).mean()
    for rater, ratings in ratings_by_rater.items():
        marks[f"mark_{rater}"] = ratings["mark"]
    return read_tsv(directory / "answers.tsv").join(marks, on=keys, validate="1:1")


def read_tsv(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", dtype={"candidate": str}, keep_default_na=False)


@click.command()
@out_argument
def main(out: Path) -> None:
    """Write items.csv, and a marked table for each split, to OUT."""
    exam = load_practice_exam()
    tables = {split: exam.split(split) for split in exam.answers["split"].unique()}
    write_corpus(exam.items.values(), tables, out)


if __name__ == "__main__":
    main()
