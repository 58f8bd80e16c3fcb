"""Align a response with its reference's meaning units, in any order."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from interp_scorer.data.arrays import Float64Array, IntArray
from interp_scorer.data.items import Item
from interp_scorer.data.meaning import (
    Addition,
    AlignedUnit,
    MarkEstimates,
    MeaningAlignment,
    UnitVerdict,
)
from interp_scorer.text.cross_encoder import HARMLESS_COLUMN, INVENTED_COLUMN, CrossEncoder
from interp_scorer.text.encoder import TextEncoder
from interp_scorer.text.lexicon import is_content_word
from interp_scorer.text.meaning_units import is_passage, select_reference, split_meaning_units
from interp_scorer.text.numbers import Token
from interp_scorer.text.restatement import restate_response
from interp_scorer.text.windows import plan_windows
from interp_scorer.text.word_diff import align_words

MIN_LOG_PROBABILITY = -8.0  # of a word's label, so that one word cannot outvote its clause
LABEL_CHANGE_PENALTY = 3.0  # in log-probability, between adjacent words
PROBABILITY_DECIMALS = 3


class _Predictions(NamedTuple):
    """The fields of `CrossEncoderOutput`, for all windows together."""

    unit_probabilities: Float64Array
    word_log_probs: Float64Array
    estimates: Float64Array


class MeaningAligner:
    """It is thread-safe. `encoder` retrieves the windows of a long passage."""

    def __init__(self, cross_encoder: CrossEncoder, encoder: TextEncoder) -> None:
        self._cross_encoder = cross_encoder
        self._encoder = encoder

    def align_response(self, item: Item, tokens: Sequence[Token]) -> MeaningAlignment:
        """`tokens` come from `normalize_response`, and must not be empty."""
        restated = restate_response(tokens, item)
        reference_index = select_reference(item, restated)
        units = split_meaning_units(item.references[reference_index])
        words = [token.text for token in restated]
        unit_words = [[token.text for token in unit.tokens] for unit in units]
        if words == list(itertools.chain(*unit_words)):
            predictions = _predict_exact_match(unit_words)
        else:
            predictions = self._predict_in_windows(words, unit_words)

        # A token that restatement removed takes the label of the word before it.
        token_texts = [token.text for token in tokens]
        first_indices = [(indices or [0])[0] for indices in align_words(token_texts, words)]
        log_probs = predictions.word_log_probs[np.maximum.accumulate(first_indices)]
        labels = decode_labels(log_probs)

        sizes = [max(sum(map(is_content_word, texts)), 1) for texts in unit_words]
        total_size, aligned_units = sum(sizes), []
        for index, unit in enumerate(units):
            token_indices = np.flatnonzero(labels == index).tolist()
            probabilities = predictions.unit_probabilities[index].round(PROBABILITY_DECIMALS)
            aligned_units.append(
                AlignedUnit(
                    reference_text=unit.text,
                    weight=round(sizes[index] / total_size, 4),
                    probabilities=probabilities.tolist(),
                    token_indices=token_indices,
                    response_text=_quote_tokens(token_texts, token_indices),
                )
            )
        return MeaningAlignment(
            units=aligned_units,
            additions=list(_find_additions(token_texts, labels, log_probs)),
            estimates=MarkEstimates(*predictions.estimates.round(PROBABILITY_DECIMALS).tolist()),
            reference_index=reference_index,
            is_passage=is_passage(item),
        )

    def _predict_in_windows(
        self, words: Sequence[str], unit_words: Sequence[Sequence[str]]
    ) -> _Predictions:
        """A word is invented only as far as no window accounts for it."""
        log_probs = np.full((len(words), len(unit_words) + 2), MIN_LOG_PROBABILITY)
        log_probs[:, INVENTED_COLUMN] = 0
        outputs = []
        for unit_indices, word_indices in plan_windows(words, unit_words, self._encoder):
            output = self._cross_encoder.compare_words(
                [words[index] for index in word_indices],
                [unit_words[index] for index in unit_indices],
            )
            outputs.append(output)
            window_log_probs = output.word_log_probs.clip(min=MIN_LOG_PROBABILITY)
            log_probs[np.ix_(word_indices, unit_indices)] = window_log_probs[:, :HARMLESS_COLUMN]
            for column, combine in ((HARMLESS_COLUMN, np.maximum), (INVENTED_COLUMN, np.minimum)):
                combine.at(log_probs[:, column], word_indices, window_log_probs[:, column])
        return _Predictions(
            np.concatenate([output.unit_probabilities for output in outputs], dtype=float),
            log_probs,
            np.mean([output.estimates for output in outputs], 0, float),
        )


def decode_labels(log_probs: Float64Array) -> IntArray:
    """Return the best column for each row, less a penalty for each change (Viterbi decoding)."""
    totals = log_probs.copy()
    for previous, row in itertools.pairwise(totals):
        row += np.maximum(previous, previous.max() - LABEL_CHANGE_PENALTY)
    labels = totals.argmax(1)
    for index in reversed(range(len(labels) - 1)):
        row, next_label = totals[index], labels[index + 1]
        if row[next_label] >= row.max() - LABEL_CHANGE_PENALTY:
            labels[index] = next_label
    return labels


def _predict_exact_match(unit_words: Sequence[Sequence[str]]) -> _Predictions:
    is_rendered = [verdict is UnitVerdict.RENDERED for verdict in UnitVerdict]
    unit_indices = np.repeat(np.arange(len(unit_words)), list(map(len, unit_words)))
    is_own_unit = unit_indices[:, None] == np.arange(len(unit_words) + 2)
    return _Predictions(
        np.array([is_rendered] * len(unit_words), float),
        np.where(is_own_unit, 0, MIN_LOG_PROBABILITY),
        np.array(MarkEstimates()),
    )


def _find_additions(
    token_texts: Sequence[str], labels: IntArray, log_probs: Float64Array
) -> Iterator[Addition]:
    invented_indices = np.flatnonzero(labels == log_probs.shape[1] + INVENTED_COLUMN).tolist()
    for indices in _split_runs(invented_indices):
        probability = float(np.exp(log_probs[indices, INVENTED_COLUMN]).mean())
        text = _quote_tokens(token_texts, indices)
        yield Addition(round(probability, PROBABILITY_DECIMALS), indices, text)


def _quote_tokens(token_texts: Sequence[str], indices: Sequence[int]) -> str:
    return " ... ".join(" ".join(token_texts[i] for i in run) for run in _split_runs(indices))


def _split_runs(indices: Sequence[int]) -> list[list[int]]:
    """Group ascending `indices` into runs of consecutive ones."""
    runs = itertools.groupby(enumerate(indices), lambda pair: pair[1] - pair[0])
    return [[index for _, index in run] for _, run in runs]
