"""The comparison of a response with its item: the input of the keyword and content indicators."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from interp_scorer.data.arrays import Float32Array
from interp_scorer.text.alignment import (
    EncodedText,
    compute_similarities,
    compute_text_similarity,
    encode_text,
)
from interp_scorer.text.contrasts import find_substitutions
from interp_scorer.text.encoded_item import EncodedItem, EncodedKeyPoint
from interp_scorer.text.encoder import TextEncoder
from interp_scorer.text.entailment import NliModel, NliOutput
from interp_scorer.text.names import find_name_substitutions
from interp_scorer.text.number_check import NumberCheckResult, check_numbers
from interp_scorer.text.numbers import Token
from interp_scorer.text.quantity_restatement import respell_numbers
from interp_scorer.text.restatement import restate_response


@dataclass(frozen=True)
class Comparison:
    item: EncodedItem
    response: EncodedText  # the encoding of `number_check.tokens`
    number_check: NumberCheckResult
    # For each reference, an array of shape (reference tokens, response tokens, channels).
    reference_similarities: list[Float32Array]
    closest_reference_index: int
    nli_output: NliOutput  # between the response and the closest reference
    # Per response token: it substitutes another month, unit, direction, name or the like.
    substitute_mask: list[bool]
    # Per token of the closest reference: such a substitute replaces it.
    replaced_mask: list[bool]

    @property
    def closest_reference(self) -> EncodedText:
        return self.item.references[self.closest_reference_index]

    @property
    def closest_similarities(self) -> Float32Array:
        return self.reference_similarities[self.closest_reference_index]

    @cached_property
    def wording_similarities(self) -> list[list[Float32Array]]:
        """By key point and wording, arrays of shape (wording tokens, response tokens, channels)."""
        return [
            [compute_similarities(wording, self.response) for wording in key_point.wordings]
            for key_point in self.item.key_points
        ]

    def find_missing_numbers(self, text: EncodedText) -> list[bool]:
        """Return, per token of `text`, whether it is a number the response gets no credit for."""
        credited_values = self.number_check.credited_values
        return [
            token.is_number and not token.matches_values(credited_values) for token in text.tokens
        ]

    def is_missing_number(self, key_point: EncodedKeyPoint) -> bool:
        """Return whether `key_point` has numeric wordings, and each of them misses a number."""
        wordings = key_point.numeric_wordings
        return bool(wordings) and all(
            any(self.find_missing_numbers(wording)) for wording in wordings
        )


def compare_with_item(
    item: EncodedItem,
    tokens: Sequence[Token],
    encoder: TextEncoder,
    nli_model: NliModel,
    is_before_format_4: bool = False,
) -> Comparison:
    """Compare a normalized response with every reference, and run NLI against the closest one.

    So that a model before format 4 keeps its marks, it gets listed wordings as they were spoken,
    and no check of units.
    """
    number_check = check_numbers(
        restate_response(tokens, item.item, restates_wordings=not is_before_format_4),
        item.number_values,
        item.numeric_texts,
        checks_units=not is_before_format_4,
    )
    response = encode_text(number_check.tokens, encoder)
    reference_similarities = [
        compute_similarities(reference, response) for reference in item.references
    ]
    reference_scores = [
        compute_text_similarity(response, reference, similarities)
        for reference, similarities in zip(item.references, reference_similarities, strict=True)
    ]
    closest_index = reference_scores.index(max(reference_scores))
    closest_reference = item.references[closest_index]
    respelled_tokens = respell_numbers(number_check.tokens, closest_reference.tokens)
    nli_output = nli_model.predict_entailment(
        [token.text for token in respelled_tokens], closest_reference.token_texts
    )
    substitute_mask, replaced_mask = find_substitutions(
        response.stems, closest_reference.stems, item.stems
    )
    wrong_name_mask, replaced_name_mask = find_name_substitutions(
        response.tokens, closest_reference.tokens, item.stems
    )
    return Comparison(
        item=item,
        response=response,
        number_check=number_check,
        reference_similarities=reference_similarities,
        closest_reference_index=closest_index,
        nli_output=nli_output,
        substitute_mask=list(map(operator.or_, substitute_mask, wrong_name_mask, strict=True)),
        replaced_mask=list(map(operator.or_, replaced_mask, replaced_name_mask, strict=True)),
    )
