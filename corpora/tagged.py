"""The corpora whose answers are tagged with the units they render."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from corpora.practice import CORPORA_DIRECTORY, PracticeExam, read_marked_answers, read_tsv
from interp_scorer.data.items import Item
from interp_scorer.data.meaning import UnitVerdict
from interp_scorer.io.item_sheet import read_item_sheet

PASSAGE_EXAM, COHORT_EXAM, CONTRAST_DRILLS = "passage_exam", "cohort_exam", "contrast_drills"
TEST_DIRECTORY = "test"  # written separately, and for testing only
# Any other item's split is the element at its number, modulo the length.
SPLITS_BY_EXAM = {
    PASSAGE_EXAM: ("dev", "train", "train", "train", "train"),
    COHORT_EXAM: ("dev", *["train"] * 4, "test", *["train"] * 3, "dev"),
    CONTRAST_DRILLS: ("train",),
}
INVENTED_TAG = "+"
VERDICTS_BY_SYMBOL = {
    "=": UnitVerdict.RENDERED,
    "-": UnitVerdict.MINOR_LOSS,
    "~": UnitVerdict.PARTIAL,
    "x": UnitVerdict.WRONG_DETAIL,
    "!": UnitVerdict.REVERSED,
}

_TAGGED_SPAN = re.compile(r"\[([^\]]*)\]([^\[]*)")
_UNIT_TAG = re.compile(r"(\d+)([=\-~x!])")


class TaggedSpan(NamedTuple):
    text: str
    verdicts: dict[int, UnitVerdict]  # by unit index; empty if it is harmless or invented
    is_invented: bool


@dataclass(frozen=True)
class TaggedExam(PracticeExam):
    """Its `answers` also have a `tagged_transcript`."""

    units: dict[str, list[str]]  # by item ID: the parts of its first reference


def load_tagged_exam(name: str) -> TaggedExam:
    """`name` is a key of `SPLITS_BY_EXAM`. Passages are marked out of 100, and others out of 2."""
    items: dict[str, Item] = {}
    units: dict[str, list[str]] = {}
    tables, splits = [], SPLITS_BY_EXAM[name]
    for sheet_path in sorted((CORPORA_DIRECTORY / name).glob("*/items.tsv")):
        directory = sheet_path.parent
        items |= {item.id: item for item in read_item_sheet(sheet_path)}
        unit_table = read_tsv(directory / "units.tsv")
        units |= {str(item_id): list(rows["text"]) for item_id, rows in unit_table.groupby("item")}
        answers = read_marked_answers(directory)
        numbers = answers["item"].str.extract(r"(\d+)$")[0].astype(int)
        is_test = directory.name == TEST_DIRECTORY
        answers["split"] = "test" if is_test else [splits[n % len(splits)] for n in numbers]
        answers["transcript"] = [
            " ".join(span.text for span in parse_spans(text))
            for text in answers["tagged_transcript"]
        ]
        tables.append(answers)
    return TaggedExam(items, pd.concat(tables, ignore_index=True), units)


def parse_spans(tagged_transcript: str) -> list[TaggedSpan]:
    """Parse a transcript such as "[2= 3x] Sales rose 80%. [+] We hired more staff."."""
    return [
        TaggedSpan(
            text.strip(),
            {int(n) - 1: VERDICTS_BY_SYMBOL[symbol] for n, symbol in _UNIT_TAG.findall(tag)},
            tag == INVENTED_TAG,
        )
        for tag, text in _TAGGED_SPAN.findall(tagged_transcript)
    ]
