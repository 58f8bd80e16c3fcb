"""The text indicators' training examples: practice answers and rule-based corruptions."""

import random
from dataclasses import replace

import pandas as pd

from corpora.practice import PracticeExam
from interp_scorer.data.items import Item, KeyPoint
from interp_scorer.text.normalization import normalize_text
from recipes.default_model.corruptions import generate_corruptions, generate_hard_examples

NO_KEYWORDS_PROBABILITY = 0.15
ONE_WORDING_PROBABILITY = 0.15
ONE_REFERENCE_PROBABILITY = 0.10


def build_training_examples(exam: PracticeExam, answers: pd.DataFrame) -> pd.DataFrame:
    """Return `answers` and the rule-based examples for their items, without empty transcripts.

    The added column `item_variant` holds the `Item` that each row is scored against.
    """
    non_drill_answers = answers[answers["split"] != "drills"]  # drills have written corruptions
    examples = pd.concat(
        [
            answers,
            generate_corruptions(exam.items, non_drill_answers),
            generate_hard_examples(exam.items, answers),
        ],
        ignore_index=True,
    )
    has_tokens = [bool(normalize_text(text)) for text in examples["transcript"]]
    examples = examples[has_tokens].reset_index(drop=True)
    item_variants = [
        _sample_item_variant(exam.items[item_id], random.Random(transcript))
        for item_id, transcript in zip(examples["item"], examples["transcript"], strict=True)
    ]
    return examples.assign(item_variant=item_variants)


def _sample_item_variant(item: Item, generator: random.Random) -> Item:
    """Randomly drop key points, synonyms or references, since some centres list none of them."""
    random_value = generator.random()
    if random_value < NO_KEYWORDS_PROBABILITY:
        item = replace(item, key_points=())
    elif random_value < NO_KEYWORDS_PROBABILITY + ONE_WORDING_PROBABILITY:
        key_points = tuple(KeyPoint(key_point.wordings[:1]) for key_point in item.key_points)
        item = replace(item, key_points=key_points)
    if generator.random() < ONE_REFERENCE_PROBABILITY:
        item = replace(item, references=item.references[:1])
    return item
