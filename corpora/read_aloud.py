"""Model-written exam items for sentences that speechocean762's intelligible adults read."""

from enum import StrEnum
from pathlib import Path
from typing import Any

import pandas as pd

from corpora.speechocean762 import SOURCE_TEXT
from interp_scorer.data.items import Item
from interp_scorer.io.item_sheet import parse_key_points

ITEMS_DIRECTORY = Path(__file__).with_name("read_aloud_items")


class ItemType(StrEnum):
    PROMPT = "prompt"  # the only reference is the sentence that was read
    PARAPHRASE = "paraphrase"  # a source, two paraphrased references and key points
    DIFFERENT_DECOY = "different_decoy"  # the sentence with one word replaced by an unlike one
    SIMILAR_DECOY = "similar_decoy"  # the same, but the replacement sounds alike


def join_written_items(clips: pd.DataFrame) -> pd.DataFrame:
    """Return the `clips` that have written items, with the columns that `create_item` reads."""
    tables = [
        pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)
        for path in sorted(ITEMS_DIRECTORY.glob("*.tsv"))
    ]
    return clips.merge(pd.concat(tables), on="utt", validate="1:1")


def create_item(clip: dict[str, Any], item_type: ItemType) -> Item:
    """Return an item for a row of `join_written_items`. `PROMPT` needs only `utt` and `text`."""
    item_id = f"{clip['utt']}-{item_type}"
    if item_type == ItemType.PROMPT:
        return Item(item_id, SOURCE_TEXT, (clip["text"],))
    if item_type == ItemType.PARAPHRASE:
        references = clip["reference"], clip["reference_2"]
        return Item(item_id, clip["source"], references, parse_key_points(clip["keywords"]))
    column = "similar_word" if item_type == ItemType.SIMILAR_DECOY else "different_word"
    words = [
        clip[column].upper() if word == clip["decoy_word"].upper() else word
        for word in clip["text"].split()
    ]
    return Item(item_id, SOURCE_TEXT, (" ".join(words),))
