"""The Spoken CALL shared tasks: Swiss pupils' English answers to German prompts."""

import itertools
from pathlib import Path
from xml.etree import ElementTree

import click
import pandas as pd

from corpora.tables import out_argument, source_argument, write_corpus
from interp_scorer.data.items import Item
from interp_scorer.evaluation.folds import assign_group_folds
from interp_scorer.io.item_sheet import MAX_REFERENCES

ANSWER_FILES = ("scst1_scst1test_scst2ab.csv", "sc2_test_better_rec_result.csv")
SPLITS = ("dev", "test")
_COLUMN_ALIASES = {"FullyAcceptable": "language", "MeaningAcceptable": "meaning"}
# Transcribers' annotations of noise, unclear speech, and mispronounced, foreign or partial words.
_ANNOTATION_PATTERN = r"\*\w*|\b(?:xxx|ggg)\b"


def read_corpus(directory: Path) -> tuple[dict[str, Item], pd.DataFrame]:
    """Return the items by ID, and a marked table that is split by prompt.

    The boolean columns `meaning` and `language` say which is correct. `mark` is 2 where both are,
    1.5 where only the meaning is, and otherwise 0.5.
    """
    grammar = ElementTree.parse(max(directory.glob("referenceGrammar*.xml"))).getroot()
    accepted_answers = {
        element.findtext("prompt", ""): [answer.text or "" for answer in element.iter("response")]
        for element in grammar.iter("prompt_unit")
    }
    tables = [
        pd.read_csv(directory / name, sep="\t", dtype=str).rename(columns=_COLUMN_ALIASES)
        for name in ANSWER_FILES
    ]
    rows = pd.concat(tables, ignore_index=True).drop_duplicates("Id")
    prompts = sorted(set(rows["Prompt"]))
    item_ids = {prompt: f"P{number:03}" for number, prompt in enumerate(prompts, 1)}
    items = {
        item_id: Item(item_id, prompt, _select_diverse_references(accepted_answers[prompt]))
        for prompt, item_id in item_ids.items()
    }
    fold_indices = assign_group_folds(prompts, len(SPLITS))
    meaning, language = (rows[label] == "correct" for label in ("meaning", "language"))
    transcripts = rows["Transcription"].str.replace(_ANNOTATION_PATTERN, "", regex=True)
    return items, pd.DataFrame(
        {
            "candidate": rows["Id"],
            "item": rows["Prompt"].map(item_ids),
            "transcript": transcripts.str.strip(),
            "mark": 0.5 + meaning * (1 + 0.5 * language),
            "meaning": meaning,
            "language": language,
            "split": [SPLITS[fold_indices[prompt]] for prompt in rows["Prompt"]],
        }
    ).reset_index(drop=True)


def _select_diverse_references(answers: list[str]) -> tuple[str, ...]:
    """Greedily select the answers with the largest fraction of bigrams not yet covered.

    A prompt may accept hundreds of answers, and an item has at most `MAX_REFERENCES`.
    """
    bigrams = {text: set(itertools.pairwise(["", *text.split(), ""])) for text in answers if text}
    selected: list[str] = []
    covered: set[tuple[str, str]] = set()
    while bigrams and len(selected) < MAX_REFERENCES:
        best = max(bigrams, key=lambda text: len(bigrams[text] - covered) / len(bigrams[text]))
        selected.append(best)
        covered |= bigrams.pop(best)
    return tuple(selected)


@click.command()
@source_argument
@out_argument
def main(source: Path, out: Path) -> None:
    """Write items.csv, dev.csv and test.csv to OUT. SOURCE is the toolkit's data directory."""
    items, answers = read_corpus(source)
    tables = {split: answers[answers["split"] == split] for split in SPLITS}
    write_corpus(items.values(), tables, out)


if __name__ == "__main__":
    main()
