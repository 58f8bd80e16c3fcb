"""The features of one response. They depend on no weights that `train` changes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from interp_scorer.data.arrays import Float64Array
from interp_scorer.data.items import Item
from interp_scorer.data.meaning import MeaningAlignment
from interp_scorer.data.transcription import FluencyFeatures, Transcription
from interp_scorer.indicators.key_point_matching import MatchDetails
from interp_scorer.indicators.network_input import FeatureSequence, NetworkInput
from interp_scorer.text.numbers import Token


@dataclass(frozen=True)
class SegmentFeatures:
    """The features of a sentence, or of one answered segment of a passage."""

    item_fraction: float  # of the reference's length
    response_fraction: float  # of the response's tokens
    tokens: Sequence[Token]  # normalized, without disfluencies
    token_indices: Sequence[int]  # of `tokens` in the whole response
    network_inputs: dict[str, NetworkInput]  # by indicator name
    penalty_factors: dict[str, float]  # by indicator name; below 1 if a reference has the wording
    match_details: MatchDetails


@dataclass(frozen=True)
class ResponseFeatures:
    """The input of every indicator."""

    segments: list[SegmentFeatures]  # empty if the response has no English words
    fluency_features: FluencyFeatures | None = None  # None without audio, or if fluency is waived
    # What the features were extracted from. `Scorer` sets both; synthetic training data has none.
    item: Item | None = None
    transcription: Transcription | None = None
    alignment: MeaningAlignment | None = None  # None if the model has no cross-encoder

    @property
    def tokens(self) -> list[Token]:
        """The normalized tokens of the whole response."""
        return self.restore_order([segment.tokens for segment in self.segments])

    @property
    def is_passage(self) -> bool:
        return bool(self.alignment and self.alignment.is_passage)

    @property
    def fusion_weights(self) -> Float64Array:
        """Each segment's weight in the fused score.

        With an alignment, the indicators score the whole response, and count its omissions.
        """
        return np.array(
            [
                segment.response_fraction if self.alignment else segment.item_fraction
                for segment in self.segments
            ]
        )

    def restore_order[Value](self, values_by_segment: Iterable[Iterable[Value]]) -> list[Value]:
        """Return a value for each token of each segment, in the order of the response."""
        values = {
            index: value
            for segment, segment_values in zip(self.segments, values_by_segment, strict=True)
            for index, value in zip(segment.token_indices, segment_values, strict=True)
        }
        return [values[index] for index in sorted(values)]

    def to_half_precision(self) -> ResponseFeatures:
        """Return a copy with float16 embeddings, so that training can hold many in memory."""
        converted: dict[int, np.ndarray] = {}  # by `id`, so that shared arrays stay shared

        def convert_sequence(sequence: FeatureSequence) -> FeatureSequence:
            key = id(sequence.embeddings)
            if key not in converted:
                converted[key] = sequence.embeddings.astype(np.float16)
            return sequence._replace(embeddings=converted[key])

        def convert_segment(segment: SegmentFeatures) -> SegmentFeatures:
            network_inputs: dict[str, NetworkInput] = {
                indicator: {name: convert_sequence(sequence) for name, sequence in inputs.items()}
                for indicator, inputs in segment.network_inputs.items()
            }
            return replace(segment, network_inputs=network_inputs)

        return replace(self, segments=list(map(convert_segment, self.segments)))
