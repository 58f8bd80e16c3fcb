"""Feature extraction: from an item and a response's tokens to `ResponseFeatures`."""

from collections.abc import Sequence
from functools import lru_cache, partial

from interp_scorer.data.items import Item
from interp_scorer.data.transcription import FluencyFeatures
from interp_scorer.indicators.content import build_content_input
from interp_scorer.indicators.features import ResponseFeatures, SegmentFeatures
from interp_scorer.indicators.grammar import build_grammar_input
from interp_scorer.indicators.key_point_matching import build_match_details
from interp_scorer.indicators.keywords import build_keywords_input
from interp_scorer.indicators.reference_match import compute_penalty_factors
from interp_scorer.indicators.shared_features import build_overall_sequence, build_response_sequence
from interp_scorer.inference.runtime import TextModel
from interp_scorer.text.aligner import MeaningAligner
from interp_scorer.text.comparison import compare_with_item
from interp_scorer.text.cross_encoder import CrossEncoder, CrossEncoderWeights, get_adapter
from interp_scorer.text.encoded_item import encode_item
from interp_scorer.text.encoder import TextEncoder
from interp_scorer.text.entailment import NliModel
from interp_scorer.text.monotonic_alignment import segment_in_order
from interp_scorer.text.numbers import Token
from interp_scorer.text.passages import segment_by_alignment
from interp_scorer.text.tagging import Tagger, load_tagger

TEXT_INDICATORS = ("keywords", "content", "grammar")  # the keys of `network_inputs`
ITEM_CACHE_SIZE = 256


class FeatureExtractor:
    """Holds the frozen pretrained models and caches encoded items. It is thread-safe."""

    def __init__(
        self,
        encoder: TextEncoder,
        nli_model: NliModel,
        tagger: Tagger,
        aligner: MeaningAligner | None = None,
    ) -> None:
        self._aligner = aligner
        self._encoder = encoder
        self._nli_model = nli_model
        self._tagger = tagger
        self._get_encoded_item = lru_cache(ITEM_CACHE_SIZE)(partial(encode_item, encoder=encoder))

    def extract_features(
        self, item: Item, tokens: Sequence[Token], fluency_features: FluencyFeatures | None = None
    ) -> ResponseFeatures:
        """Return the features of each segment of `item` that the response renders.

        `tokens` come from `normalize_response`. `fluency_features` are passed through unchanged.
        """
        if self._aligner:
            alignment = self._aligner.align_response(item, tokens)
            aligned_segments = segment_by_alignment(item, alignment, len(tokens))
        else:
            alignment, aligned_segments = None, segment_in_order(item, tokens)
        reference_length = sum(len(segment.references[0]) for segment, _ in aligned_segments)
        segments = [
            self._extract_segment(
                segment, tokens, token_indices, len(segment.references[0]) / reference_length
            )
            for segment, token_indices in aligned_segments
            if token_indices
        ]
        return ResponseFeatures(segments, fluency_features, alignment=alignment)

    def _extract_segment(
        self,
        segment: Item,
        response_tokens: Sequence[Token],
        token_indices: Sequence[int],
        item_fraction: float,
    ) -> SegmentFeatures:
        tokens = [response_tokens[index] for index in token_indices]
        comparison = compare_with_item(
            self._get_encoded_item(segment),
            tokens,
            self._encoder,
            self._nli_model,
            is_before_format_4=self._aligner is None,
        )
        response, overall = build_response_sequence(comparison), build_overall_sequence(comparison)
        return SegmentFeatures(
            item_fraction=item_fraction,
            response_fraction=len(tokens) / len(response_tokens),
            tokens=tokens,
            token_indices=token_indices,
            network_inputs={
                "keywords": build_keywords_input(comparison, response, overall),
                "content": build_content_input(comparison, response, overall),
                "grammar": build_grammar_input(tokens, self._tagger, self._nli_model),
            },
            penalty_factors=compute_penalty_factors(segment, tokens),
            match_details=build_match_details(comparison, self._nli_model.entailment_index),
        )


def load_feature_extractor(
    encoder_name: str,
    nli_model_name: str,
    cross_encoder_weights: CrossEncoderWeights,
    tagger: str | None = None,
    device: str = "cpu",
) -> FeatureExtractor:
    """Load the pretrained models, and an aligner unless `cross_encoder_weights` is empty.

    `tagger` is the path of a tagger to replace the built-in one.
    """
    loaded_tagger = load_tagger(tagger)  # first, so that a wrong path fails before any download
    encoder, aligner = TextEncoder(TextModel(encoder_name, device)), None
    if cross_encoder_weights:
        adapted = TextModel(nli_model_name, device, adapter=get_adapter(cross_encoder_weights))
        aligner = MeaningAligner(CrossEncoder(adapted, cross_encoder_weights), encoder)
    nli_model = NliModel(TextModel(nli_model_name, device))
    return FeatureExtractor(encoder, nli_model, loaded_tagger, aligner)
