"""The paper's four models. They use none of the default model's additional features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from sklearn.ensemble import RandomForestRegressor
from torch import nn
from transformers import AutoModel

from interp_scorer.data.arrays import Float64Array, as_float32
from interp_scorer.data.items import Item
from interp_scorer.indicators.extractor import TEXT_INDICATORS
from interp_scorer.indicators.grammar import TAGS
from interp_scorer.indicators.network_input import FeatureSequence, NetworkInput
from interp_scorer.inference.registry import DEFAULT_ENCODER
from interp_scorer.text.encoder import MAX_TOKENS
from interp_scorer.text.key_points import ensure_key_points
from interp_scorer.text.lexicon import is_content_word, stem_word
from interp_scorer.text.normalization import normalize_text
from interp_scorer.text.tagging import load_tagger, split_treebank_tokens
from interp_scorer.training.config import TrainingConfig
from interp_scorer.training.ensemble import predict_normalized_scores, train_network
from interp_scorer.training.network import AttentionScorer, collate_inputs
from interp_scorer.training.transformer import load_transformer
from recipes.augmentation.networks import FineTunedScorer, SiameseScorer, embed_token_ids
from recipes.augmentation.pairing import split_by_group

# The models' names in the tables. The digit sets their order.
SIAMESE = "1 Siamese-LSTM"
LINEAR = "2 Fixed linear weights"
NO_SOURCE = "3 No source"
FULL = "4 Full model"
LINEAR_WEIGHTS = {"keywords": 0.6, "content": 0.2, "grammar": 0.1, "fluency": 0.1}
BERT_LEARNING_RATE = 2e-5  # the paper's 0.001 causes catastrophic forgetting
TAG_WIDTH = len(TAGS) + 1  # the last column is for any other tag


@dataclass(frozen=True)
class PaperConfig:
    """The defaults are the paper's hyperparameters."""

    hidden_size: int = 256  # of the projected embeddings and the LSTMs
    epochs: int = 80
    batch_size: int = 8
    learning_rate: float = 1e-3
    fine_tune: bool = True
    encoder_name: str = DEFAULT_ENCODER
    device: str = "cpu"
    seed: int = 0


class StudyResult(NamedTuple):
    scores: dict[str, pd.Series]  # by model name, with the index of the test rows
    importances: pd.Series  # of each indicator, in the full model's forest


class PaperModels:
    """Trains the paper's models, caching the outputs of the frozen BERT and the tagger."""

    def __init__(self, config: PaperConfig) -> None:
        self.config = config
        self._bert, self._tokenizer = load_transformer(config.encoder_name, AutoModel, MAX_TOKENS)
        self._tagger = load_tagger()
        self._get_embeddings = cache(self.embed_text)
        self._get_tags = cache(self._encode_tags)

    def fit_predict(
        self, train: pd.DataFrame, test: pd.DataFrame, model_names: Sequence[str]
    ) -> StudyResult:
        """Fit each of `model_names`, which include `FULL`, and return normalized scores for `test`.

        `train` is split by response: the networks train on one part, and the forests on the other.
        """
        network_rows, forest_rows = split_by_group(train, "response", self.config.seed)
        prediction_rows = pd.concat([forest_rows, test])

        @cache
        def predict_indicator(indicator: str, architecture: str) -> Float64Array:
            return self._fit_predict_network(indicator, architecture, network_rows, prediction_rows)

        scores, importances = {}, {}
        for model_name in model_names:
            inputs = pd.DataFrame(
                {
                    indicator: predict_indicator(
                        indicator, _get_architecture(model_name, indicator)
                    )
                    for indicator in TEXT_INDICATORS
                }
            ).assign(fluency=prediction_rows["speed_rank"].to_numpy())
            forest_inputs, test_inputs = inputs[: len(forest_rows)], inputs[len(forest_rows) :]
            if model_name == LINEAR:
                scores[model_name] = _compute_weighted_mean(test_inputs).set_axis(test.index)
                continue
            forest = RandomForestRegressor(random_state=self.config.seed)
            forest.fit(forest_inputs, forest_rows["normalized_mark"])
            scores[model_name] = pd.Series(forest.predict(test_inputs), test.index)
            importances[model_name] = pd.Series(forest.feature_importances_, inputs.columns)
        return StudyResult(scores, importances[FULL])

    def embed_text(self, text: str, is_pooled: bool) -> FeatureSequence:
        """Return the frozen BERT's embedding of each token, or their mean if `is_pooled`."""
        token_ids = collate_inputs([{"text": self._tokenize_text(text)}])["text"]
        batch = embed_token_ids(self._bert, token_ids, is_pooled)
        return FeatureSequence.from_embeddings(batch.embeddings[0].numpy())

    def _fit_predict_network(
        self, indicator: str, architecture: str, train: pd.DataFrame, test: pd.DataFrame
    ) -> Float64Array:
        config = self.config
        is_fine_tuned = config.fine_tune and indicator != "grammar"
        pooled_inputs: tuple[str, ...] = ()
        if indicator == "content" and architecture != SIAMESE:
            pooled_inputs = ("reference", "source")

        def build_input(item: Item, transcript: str) -> NetworkInput:
            if indicator == "grammar":
                texts = {"response": transcript, "reference": item.references[0]}
                return {name: self._get_tags(text) for name, text in texts.items()}
            texts = _select_texts(indicator, item, transcript)
            if architecture != FULL:
                del texts["source"]
            if is_fine_tuned:
                return {name: self._tokenize_text(text) for name, text in texts.items()}
            return {
                name: self._get_embeddings(text, name in pooled_inputs)
                for name, text in texts.items()
            }

        train_inputs, test_inputs = (
            list(map(build_input, rows["item_record"], rows["transcript"], strict=True))
            for rows in (train, test)
        )
        if indicator == "grammar":
            width, input_names = TAG_WIDTH, ["response"]
        else:
            width, input_names = self._bert.config.hidden_size, list(train_inputs[0])

        torch.manual_seed(config.seed)
        network: nn.Module
        if architecture == SIAMESE:
            network = SiameseScorer(width, config.hidden_size)
        else:
            shape = dict.fromkeys(input_names, (width, 0))
            network = AttentionScorer(shape, config.hidden_size, config.hidden_size)
        if is_fine_tuned:
            network = FineTunedScorer(self._bert, network, pooled_inputs)
        training_config = TrainingConfig(
            epochs=config.epochs,
            batch_size=config.batch_size,
            learning_rate=config.learning_rate,
            projection_learning_rate=BERT_LEARNING_RATE if is_fine_tuned else config.learning_rate,
            weight_decay=0,
            device=config.device,
        )
        targets = train[indicator].fillna(train["normalized_mark"]).to_numpy(float)
        network = train_network(network, train_inputs, targets, training_config)
        return predict_normalized_scores(network, test_inputs)

    def _tokenize_text(self, text: str) -> FeatureSequence:
        """Return the token IDs as embeddings of width 1, so that they are padded like any input."""
        token_ids = as_float32(self._tokenizer.encode(text).ids)
        return FeatureSequence.from_embeddings(token_ids[:, None])

    def _encode_tags(self, text: str) -> FeatureSequence:
        """Return one-hot part-of-speech tags. An empty text gets one row."""
        tags = self._tagger(split_treebank_tokens(normalize_text(text)) or ["-"])
        indices = [TAGS.index(tag) if tag in TAGS else len(TAGS) for tag in tags]
        return FeatureSequence.from_embeddings(np.eye(TAG_WIDTH, dtype=np.float32)[indices])


def remove_function_words(text: str) -> str:
    return " ".join(token.text for token in normalize_text(text) if is_content_word(token.text))


def _get_architecture(model_name: str, indicator: str) -> str:
    """Return the model whose network `model_name` uses for `indicator`.

    The linear model differs from the full one only in fusion, and grammar never reads the source.
    """
    if model_name == LINEAR or (model_name == NO_SOURCE and indicator == "grammar"):
        return FULL
    return model_name


def _compute_weighted_mean(indicator_scores: pd.DataFrame) -> pd.Series:
    """Apply `LINEAR_WEIGHTS`, renormalized over the indicators that are not NaN."""
    weights = pd.Series(LINEAR_WEIGHTS)
    return indicator_scores.fillna(0) @ weights / (indicator_scores.notna() @ weights)


def _select_texts(indicator: str, item: Item, transcript: str) -> dict[str, str]:
    """Return the texts that the keywords or content network reads, by input name."""
    response = remove_function_words(transcript)
    reference = remove_function_words(item.references[0])
    if indicator == "content":
        return {"response": response, "reference": reference, "source": item.source}

    reference_stems = set(map(stem_word, reference.split()))

    def compute_overlap(wording: str) -> float:
        words = wording.split() or [""]
        return sum(stem_word(word) in reference_stems for word in words) / len(words)

    # The reference's keywords are each key point's wording that overlaps with it most.
    key_points = ensure_key_points(item).key_points
    keywords = [
        max(map(remove_function_words, key_point.wordings), key=compute_overlap)
        for key_point in key_points
    ]
    source = " ".join(key_point.source for key_point in key_points).strip() or item.source
    return {"response": response, "reference": " ".join(keywords), "source": source}
