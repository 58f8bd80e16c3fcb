"""Answers generated and marked by rule, for errors that are rare in the written answers."""

import math
import random
import re
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from typing import NamedTuple

import pandas as pd

from corpora.practice import load_probes
from interp_scorer.data.items import Item
from interp_scorer.text.lexicon import NEGATIONS
from interp_scorer.text.normalization import join_tokens, normalize_text
from interp_scorer.text.numbers import format_number

WRONG_NUMBERS_PER_ITEM = 3
RARE_CORRUPTIONS_PER_ITEM = 2
MAX_YEAR = 2100  # a larger number is a quantity, whose magnitude can be mistaken
MAX_NEGATED_WORDS = 24
MAX_KEYWORD_LIST_RATIO = 0.8  # to the shortest reference; a longer list is nearly the sentence
AUXILIARIES = frozenset("is are was were will has have must should can would".split())
NON_ANSWERS = (
    "you", "thank you", "yes", "okay", "hello", "sorry", "i do not know", "thanks for watching",
    "the", "next one please", "can you repeat that", "this is a very good answer", "bye",
)  # fmt: skip
PREFIXES = (
    "", "", "Okay.", "Well,", "Number three.", "Question two.", "My answer is,", "Let me see.",
)  # fmt: skip
SUFFIXES = (
    "", "That's all.", "Thank you.", "That is all, thank you.", "Over.", "Yes.", "Finished.",
)  # fmt: skip


class Labels(NamedTuple):
    """Marks from 0 to 2. An indicator is not trained on a row whose label is NaN."""

    mark: float
    content: float
    keywords: float = math.nan
    grammar: float = math.nan


CORRECT_LABELS = Labels(mark=2, content=2, keywords=2, grammar=2)
REVERSED_MEANING_LABELS = Labels(mark=0.625, content=0.5)
KEYWORD_LIST_LABELS = Labels(mark=0.75, content=0.625, keywords=1.75)
LABELS_BY_PROBE = {"swapped": REVERSED_MEANING_LABELS, "figure_form": CORRECT_LABELS}
COLUMNS = ["item", "kind", "transcript", *Labels._fields]

type Corruption = tuple[str, str, Labels]  # kind, transcript and labels


def generate_corruptions(
    items: Mapping[str, Item], answers: pd.DataFrame, seed: int = 0
) -> pd.DataFrame:
    """Return a few rows of `COLUMNS` for each item that has a full-mark answer in `answers`.

    No text comes from any other item, so nothing leaks from another split.
    """
    full_mark_answers = answers[(answers[["mark", "grammar", "fluency"]] == 2).all(axis=1)]
    sentences_by_item = {
        item_id: [*items[item_id].references, *group["transcript"]]
        for item_id, group in full_mark_answers.groupby("item")
    }
    rows = []
    for item_id, sentences in sentences_by_item.items():
        generator = random.Random(f"{seed} {item_id}")
        other_item_id = generator.choice([key for key in sentences_by_item if key != item_id])
        off_topic_sentence = generator.choice(sentences_by_item[other_item_id])
        corruptions = _corrupt_item(items[item_id], sentences, off_topic_sentence, generator)
        rows += [(item_id, kind, text, *labels) for kind, text, labels in corruptions]
    return pd.DataFrame(rows, columns=COLUMNS)


def generate_hard_examples(items: Mapping[str, Item], answers: pd.DataFrame) -> pd.DataFrame:
    """Return rows of `COLUMNS` whose word overlap misleads, for the items of `answers`.

    They are the written train probes, and each item's key points as a bare list.
    """
    probes = load_probes("train")
    rows = [
        (item_id, probe, text, *LABELS_BY_PROBE[probe])
        for item_id, probe, text in probes[probes["item"].isin(answers["item"])].to_numpy()
    ]
    for item_id in answers["item"].unique():
        item = items[item_id]
        keyword_list = " ".join(key_point.wordings[0] for key_point in item.key_points)
        reference_length = min(len(normalize_text(text)) for text in item.references)
        if 0 < len(normalize_text(keyword_list)) < MAX_KEYWORD_LIST_RATIO * reference_length:
            rows.append((item_id, "rule_keywords_only", keyword_list, *KEYWORD_LIST_LABELS))
    return pd.DataFrame(rows, columns=COLUMNS)


def _corrupt_item(
    item: Item, sentences: list[str], off_topic_sentence: str, generator: random.Random
) -> Iterator[Corruption]:
    """Yield variants of `sentences`, which are correct answers to `item`."""
    yield "reference", generator.choice(item.references), CORRECT_LABELS

    keywords_mark = 2 - 2 / max(len(item.key_points), 2)  # one key point is lost
    wrong_number_labels = Labels(mark=1, content=1.125, keywords=keywords_mark, grammar=2)
    for _ in range(WRONG_NUMBERS_PER_ITEM):
        if text := _edit_random_sentence(change_number, sentences, generator):
            yield "rule_wrong_number", text, wrong_number_labels
    if text := _edit_random_sentence(negate_sentence, sentences, generator):
        yield "rule_negated", text, REVERSED_MEANING_LABELS

    words = join_tokens(normalize_text(generator.choice(sentences))).split()
    shuffled = " ".join(generator.sample(words, len(words)))
    non_answer = generator.choice(NON_ANSWERS)
    truncated = " ".join(words[: max(1, len(words) // 8)])
    rare_corruptions: list[Corruption] = [
        ("rule_shuffled", shuffled, Labels(mark=0.5, content=0.25, keywords=1.25, grammar=0)),
        ("rule_off_topic", off_topic_sentence, Labels(mark=0, content=0, keywords=0, grammar=2)),
        ("rule_non_answer", non_answer, Labels(mark=0, content=0, keywords=0)),
        ("rule_truncated", truncated, Labels(mark=0, content=0)),
    ]
    yield from generator.sample(rare_corruptions, RARE_CORRUPTIONS_PER_ITEM)

    wordings = [
        wording
        for key_point in item.key_points
        for wording in key_point.wordings[: generator.choice([1, 2, 3])]
    ]
    yield "rule_keyword_stuffing", " ".join(wordings), KEYWORD_LIST_LABELS
    padded = " ".join(generator.choice(texts) for texts in (PREFIXES, sentences, SUFFIXES))
    yield "rule_padded", padded, CORRECT_LABELS


def _edit_random_sentence(
    edit: Callable[[str, random.Random], str | None], sentences: list[str], generator: random.Random
) -> str | None:
    """Try `edit` on `sentences` in random order, and return its first result that is not None."""
    for sentence in generator.sample(sentences, len(sentences)):
        if edited := edit(sentence, generator):
            return edited
    return None


def change_number(sentence: str, generator: random.Random) -> str | None:
    tokens = normalize_text(sentence)
    number_indices = [
        index
        for index, token in enumerate(tokens)
        if token.is_number and re.fullmatch(r"[\d,.]+( [a-z]+)?", token.text)
    ]
    if not number_indices:
        return None
    index = generator.choice(number_indices)
    value, suffix = tokens[index].value, ""
    if tokens[index].text.endswith("percent"):
        value, suffix = value * 100, " percent"
    increment = generator.choice([1, 2, 3, 10])
    if value > MAX_YEAR:
        second_digit_unit = Decimal(10) ** (value.normalize().adjusted() - 1)
        nearby_value = value + increment * second_digit_unit
        wrong_value = generator.choice([value * 10, value / 10, nearby_value])
    else:
        wrong_value = value + increment
    texts = [token.text for token in tokens]
    texts[index] = format_number(wrong_value) + suffix
    return " ".join(texts)


def negate_sentence(sentence: str, generator: random.Random) -> str | None:
    """Insert "not" after the only auxiliary of a short affirmative statement, or return None."""
    words = join_tokens(normalize_text(sentence)).split()
    if len(words) > MAX_NEGATED_WORDS or NEGATIONS & set(words) or "?" in sentence:
        return None
    auxiliary_indices = [index for index, word in enumerate(words[1:-2], 1) if word in AUXILIARIES]
    if len(auxiliary_indices) != 1:
        return None
    words.insert(auxiliary_indices[0] + 1, "not")
    return " ".join(words)
