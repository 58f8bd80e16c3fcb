"""Turn the corpora into training examples, normalized exactly as scoring normalizes them."""

import itertools
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import pandas as pd
from tokenizers import Tokenizer

from corpora.mqm import MAX_PENALTY
from corpora.read_aloud import ItemType, create_item
from corpora.tagged import TaggedExam, parse_spans
from interp_scorer.data.items import Item
from interp_scorer.data.meaning import UnitVerdict
from interp_scorer.text.meaning_units import select_reference, split_meaning_units
from interp_scorer.text.normalization import normalize_response, normalize_text
from interp_scorer.text.numbers import Token
from interp_scorer.text.restatement import restate_response
from interp_scorer.text.word_diff import align_words
from recipes.cross_encoder.records import RENDERED, REVERSED, WRONG_DETAIL, Example, Span
from recipes.default_model.corruptions import change_number, negate_sentence

# Per correct span: the probability of deriving an error from it, where the rule applies.
CORRUPTIONS = ((change_number, WRONG_DETAIL, 0.2), (negate_sentence, REVERSED, 0.04))
# A read sentence is right for its paraphrased item, and has one wrong word for a decoy.
READ_ALOUD_MARKS = {
    ItemType.PARAPHRASE: 1.0,
    ItemType.DIFFERENT_DECOY: 0.45,
    ItemType.SIMILAR_DECOY: 0.45,
}
MAX_TRANSLATION_WORDS = 90


class ExampleBuilder:
    def __init__(self, tokenizer: Tokenizer) -> None:
        @cache
        def encode_word(word: str) -> list[int]:
            return tokenizer.encode([word], is_pretokenized=True, add_special_tokens=False).ids

        self.encode_word = encode_word
        self._generator = random.Random(0)

    def iter_marked_examples(self, answers: pd.DataFrame) -> Iterator[Example]:
        """`answers` is a result of `build_training_examples`."""
        # The practice exam's guide has no rule for inventions, so its marks of them are left out.
        for row in answers[answers["kind"] != "addition"].to_dict("records"):
            corpus = "rules" if row["kind"].startswith("rule_") else "sentences"
            estimates = _normalize_marks(row, 2)
            yield from self._build_untagged(
                row["item_variant"], [(row["transcript"], None)], corpus, estimates
            )

    def iter_read_aloud_examples(self, clips: pd.DataFrame) -> Iterator[Example]:
        """`clips` is a result of `join_written_items`."""
        for clip in clips.to_dict("records"):
            for item_type, mark in READ_ALOUD_MARKS.items():
                item, parts = create_item(clip, item_type), [(clip["text"], None)]
                yield from self._build_untagged(item, parts, "rules", (mark, None, mark, None))

    def iter_translation_examples(
        self,
        items: Mapping[str, Item],
        translations: pd.DataFrame,
        error_weights: Mapping[str, Sequence[float]],
    ) -> Iterator[Example]:
        """The arguments come from `corpora.mqm`. Identical translations share their mean mark."""
        means = translations.groupby(["item", "transcript"], as_index=False)[["mark"]].mean()
        for item_id, text, mark in means.to_numpy():
            if len(words := text.split()) > MAX_TRANSLATION_WORDS:
                continue
            parts: list[tuple[str, float | None]] = [(text, None)]
            if text in error_weights:
                runs = itertools.groupby(zip(words, error_weights[text], strict=True), _get_weight)
                parts = [(" ".join(word for word, _ in run), weight) for weight, run in runs]
            quality = round(mark / MAX_PENALTY, 3)
            estimates = quality, None, None, quality
            yield from self._build_untagged(items[item_id], parts, "mqm", estimates)

    def iter_tagged_examples(
        self, exam: TaggedExam, answers: pd.DataFrame, corpus: str, maximum: float
    ) -> Iterator[Example]:
        """`maximum` is the top of the exam's scale."""
        for row in answers.to_dict("records"):
            item, tagged_spans = exam.items[row["item"]], parse_spans(row["tagged_transcript"])
            parts = split_normalized_response([span.text for span in tagged_spans], item)
            spans = [
                Span(
                    self._encode_tokens(tokens),
                    [(unit, list(UnitVerdict).index(v)) for unit, v in span.verdicts.items()],
                    span.is_invented,
                )
                for span, tokens in zip(tagged_spans, parts, strict=True)
            ]
            units = [self._encode_tokens(normalize_text(text)) for text in exam.units[item.id]]
            estimates = _normalize_marks(row, maximum)
            example = Example(item.id, corpus, units, spans, estimates, is_tagged=True)
            for span, tagged_span in zip(spans, tagged_spans, strict=True):
                for corrupted in self._corrupt_span(span, tagged_span.text):
                    yield example._replace(corpus="spans", spans=[corrupted])
            if any(parts):
                yield example._replace(spans=[span for span in spans if span.token_ids])
            if select_reference(item, list(itertools.chain(*parts))):  # the tags are for the first
                untagged_parts = [(row["transcript"], None)]
                yield from self._build_untagged(item, untagged_parts, "sentences", estimates)

    def _corrupt_span(self, span: Span, text: str) -> Iterator[Span]:
        if [verdict for _, verdict in span.verdicts] != [RENDERED]:
            return
        for corrupt, verdict, probability in CORRUPTIONS:
            is_selected = self._generator.random() < probability
            if is_selected and (corrupted := corrupt(text, self._generator)):
                token_ids = self._encode_tokens(normalize_text(corrupted))
                yield Span(token_ids, [(span.verdicts[0][0], verdict)])

    def _build_untagged(
        self,
        item: Item,
        parts: Sequence[tuple[str, float | None]],
        corpus: str,
        estimates: Sequence[float | None],
    ) -> list[Example]:
        """`parts` are the response's texts and error weights. An empty one gives no example."""
        token_lists = split_normalized_response([text for text, _ in parts], item)
        if not (tokens := list(itertools.chain(*token_lists))):
            return []
        units = split_meaning_units(item.references[select_reference(item, tokens)])
        spans = [
            Span(self._encode_tokens(part_tokens), error_weight=weight)
            for part_tokens, (_, weight) in zip(token_lists, parts, strict=True)
        ]
        unit_ids = [self._encode_tokens(unit.tokens) for unit in units]
        return [Example(item.id, corpus, unit_ids, spans, estimates)]

    def _encode_tokens(self, tokens: Iterable[Token]) -> list[int]:
        return [token_id for token in tokens for token_id in self.encode_word(token.text)]


def split_normalized_response(texts: Sequence[str], item: Item) -> list[list[Token]]:
    """Normalize and restate `texts` as one response, and return the tokens of each of them."""
    tokens = restate_response(normalize_response(" ".join(texts), item), item)
    if len(texts) == 1:
        return [tokens]
    words = [(index, token.text) for index, t in enumerate(texts) for token in normalize_text(t)]
    targets = align_words([word for _, word in words], [token.text for token in tokens])
    parts: list[list[Token]] = [[] for _ in texts]
    for (text_index, _), token_indices in zip(words, targets, strict=True):
        parts[text_index] += [tokens[index] for index in token_indices]
    return parts


def _normalize_marks(row: Mapping[Any, Any], maximum: float) -> list[float | None]:
    marks = [row["mark"], row["keywords"], row["content"]]
    return [*(None if pd.isna(mark) else round(mark / maximum, 3) for mark in marks), None]


def _get_weight(weighted_word: tuple[str, float]) -> float:
    return weighted_word[1]
