"""The discourse model: a linear head over a compressed essay embedding and discourse features."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np
import pandas as pd
import torch
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer
from sklearn.linear_model import RidgeCV
from torch import Tensor, nn

from interp_scorer.data.arrays import BoolArray, Float64Array, as_float32
from interp_scorer.essay.method import Predictor
from interp_scorer.essay.papers.analysis import parse_essay
from interp_scorer.essay.papers.chains import build_lexical_chains, compute_chain_features
from interp_scorer.essay.papers.cohmetrix.document import Document
from interp_scorer.essay.papers.cohmetrix.easability import compute_easability
from interp_scorer.essay.papers.cohmetrix.indices import compute_indices, load_norms
from interp_scorer.essay.papers.early_stopping import (
    HoldoutValidation,
    predict_scores,
    train_with_early_stopping,
)
from interp_scorer.essay.papers.encoder import TransformerEncoder, load_frozen_encoder
from interp_scorer.essay.papers.glove import load_glove
from interp_scorer.essay.papers.grammar_errors import find_grammar_errors
from interp_scorer.essay.papers.serialization import (
    FEATURE_MASK_KEY,
    HEAD_BIAS_KEY,
    HEAD_WEIGHTS_KEY,
    NGRAMS_KEY,
    PCA_MEAN_KEY,
    PCA_PROJECTION_KEY,
    STANDARDIZER_KEY,
    USES_LONG_ENCODER_KEY,
    restore_network,
    serialize_network,
)
from interp_scorer.essay.papers.trees import ParsedEssay
from interp_scorer.essay.papers.wordnet import load_wordnet
from interp_scorer.essay.preprocessing import (
    MIN_STD,
    decode_vocabulary,
    encode_vocabulary,
    fit_standardizer,
    select_by_mask,
    stack_measures,
    standardize_columns,
)
from interp_scorer.essay.tokenization import TokenizedText
from interp_scorer.io.model_directory import NamedArrays
from interp_scorer.training.loop import SequenceDataset

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
PAPER_ENCODER = "Xuandong/HPD-MiniLM-F128"
PAPER_LONG_ENCODER = "xlnet/xlnet-base-cased"
LONG_ESSAY_WORDS = 500  # a prompt whose mean essay is longer uses the long encoder
WORD_COUNT_INDEX = "DESWC"
MAX_PCA_COMPONENTS = 128
MAX_NGRAMS = 1000
MAX_FEATURE_CORRELATION = 0.8
FINE_TUNING_LEARNING_RATE = 1e-5
# The ridge head has one penalty, so these set the scale of its inputs relative to a z-score.
EMBEDDING_SCALE = 0.7
NGRAM_SCALE = 0.4
PERCENTILE_STD = 25  # approximate


@dataclass(frozen=True)
class DiscourseFeatures:
    measures: dict[str, float]
    text: str


@dataclass(frozen=True)
class Discourse(HoldoutValidation):
    """Implements `essay.method.Method`."""

    glove_path: str = ""
    wordnet_directory: str = ""
    norms_paths: Sequence[str] = ()
    encoder_name: str = DEFAULT_ENCODER
    long_encoder_name: str = ""  # if empty, `encoder_name` reads long essays in windows
    fine_tune: bool = False
    use_paper_embedding: bool = False  # embed only content words, and pool the [CLS] token
    use_features: bool = True  # if False, the head reads the embedding alone
    max_epochs: int = 10
    seed: int = 0
    device: str = "cpu"

    SETTING_FIELDS: ClassVar[Mapping[str, str]] = {
        "glove": "glove_path",
        "wordnet": "wordnet_directory",
        "norms": "norms_paths",
        "encoder": "encoder_name",
        "long_encoder": "long_encoder_name",
        "fine_tune": "fine_tune",
        "as_paper": "use_paper_embedding",
        "with_features": "use_features",
        "epochs": "max_epochs",
        "seed": "seed",
        "device": "device",
    }

    def check_resources(self) -> None:
        load_wordnet(self.wordnet_directory)
        load_glove(self.glove_path)
        load_norms(*self.norms_paths)

    def extract_features(self, text: str, prompt: str) -> DiscourseFeatures:
        return self.extract_from_parse(parse_essay(text))

    def extract_from_parse(self, essay: ParsedEssay) -> DiscourseFeatures:
        """Return the lexical chain features, the grammar error count and the Coh-Metrix indices."""
        document = Document(essay, load_wordnet(self.wordnet_directory))
        nouns = [
            token.word
            for token in document.tokens
            if token.content_pos == "n" and token.text.isalpha()
        ]
        indices = compute_indices(
            document, load_glove(self.glove_path), load_norms(*self.norms_paths)
        )
        # The correlation filter prefers earlier columns: the length, then the paper's own features.
        measures = {
            WORD_COUNT_INDEX: indices[WORD_COUNT_INDEX],
            **compute_chain_features(build_lexical_chains(nouns, document.wordnet)),
            "grammar_errors": sum(map(len, map(find_grammar_errors, essay.sentences))),
            **indices,
        }
        return DiscourseFeatures(measures, essay.text)

    def fit(
        self,
        features: Sequence[DiscourseFeatures],
        targets: Float64Array,
        validation_mask: BoolArray,
    ) -> tuple[NamedArrays, Float64Array]:
        """Solve the head by ridge regression on the frozen encoder, then optionally train both."""
        torch.manual_seed(self.seed)
        training_essays = select_by_mask(features, ~validation_mask)
        arrays = self._fit_preprocessing(training_essays)
        ridge = RidgeCV(np.logspace(0, 5, 21)).fit(
            self._compute_head_inputs(arrays, training_essays), targets[~validation_mask]
        )
        arrays[HEAD_WEIGHTS_KEY] = as_float32(ridge.coef_)
        arrays[HEAD_BIAS_KEY] = as_float32([ridge.intercept_])
        if not self.fine_tune:
            return arrays, np.where(validation_mask, self._predict_frozen(arrays, features), np.nan)

        network, dataset = self._create_network(arrays), self._create_dataset(arrays, features)
        optimizer = torch.optim.Adam(network.parameters(), FINE_TUNING_LEARNING_RATE, fused=True)
        out_of_sample_predictions = train_with_early_stopping(
            network, optimizer, dataset, targets, validation_mask, self.max_epochs
        )
        return arrays | serialize_network(network), out_of_sample_predictions

    def create_predictor(self, arrays: NamedArrays) -> Predictor[DiscourseFeatures]:
        if not self.fine_tune:
            return partial(self._predict_frozen, arrays)
        network = self._create_network(arrays)
        restore_network(network, arrays)
        return lambda features: predict_scores(network, self._create_dataset(arrays, features))

    def compute_compressed_embeddings(
        self, arrays: NamedArrays, essays: Sequence[DiscourseFeatures]
    ) -> Float64Array:
        """Return the frozen encoder's embeddings of `essays`, projected by the fitted PCA."""
        embeddings = self._embed_essays(arrays, essays)
        return (embeddings - arrays[PCA_MEAN_KEY]) @ arrays[PCA_PROJECTION_KEY]

    def standardize_measures(
        self, arrays: NamedArrays, essays: Sequence[DiscourseFeatures]
    ) -> pd.DataFrame:
        """Return the z-scores of the measures, then the easability components derived from them."""
        z_scores = pd.DataFrame(
            standardize_columns(_stack_log_measures(essays), arrays[STANDARDIZER_KEY]),
            columns=list(essays[0].measures),
        )
        components = compute_easability(z_scores)
        percentile_columns = components.filter(regex="p$").columns
        components[percentile_columns] /= PERCENTILE_STD
        return z_scores.join(components)

    def _fit_preprocessing(self, essays: Sequence[DiscourseFeatures]) -> NamedArrays:
        """Choose the encoder, and fit the PCA, standardizer, n-grams and correlation filter."""
        mean_word_count = np.mean([essay.measures[WORD_COUNT_INDEX] for essay in essays])
        uses_long_encoder = bool(self.long_encoder_name) and mean_word_count > LONG_ESSAY_WORDS
        arrays: NamedArrays = {USES_LONG_ENCODER_KEY: np.array([uses_long_encoder])}

        embeddings = self._embed_essays(arrays, essays)
        pca = PCA(min(MAX_PCA_COMPONENTS, *embeddings.shape), random_state=self.seed)
        pca.fit(embeddings)
        projection_scale = EMBEDDING_SCALE / np.sqrt(pca.explained_variance_.mean())
        arrays[PCA_MEAN_KEY] = as_float32(pca.mean_)
        arrays[PCA_PROJECTION_KEY] = as_float32(pca.components_.T * projection_scale)

        arrays[STANDARDIZER_KEY] = fit_standardizer(_stack_log_measures(essays))
        vectorizer = _create_ngram_vectorizer(max_features=MAX_NGRAMS, min_df=2)
        vectorizer.fit([essay.text for essay in essays])
        arrays[NGRAMS_KEY] = encode_vocabulary(vectorizer.get_feature_names_out())
        z_scores = self.standardize_measures(arrays, essays).to_numpy()
        arrays[FEATURE_MASK_KEY] = select_uncorrelated_columns(z_scores)
        return arrays

    def _predict_frozen(
        self, arrays: NamedArrays, essays: Sequence[DiscourseFeatures]
    ) -> Float64Array:
        inputs = self._compute_head_inputs(arrays, essays)
        return (inputs @ arrays[HEAD_WEIGHTS_KEY] + arrays[HEAD_BIAS_KEY]).clip(min=0)

    def _compute_head_inputs(
        self, arrays: NamedArrays, essays: Sequence[DiscourseFeatures]
    ) -> Float64Array:
        embeddings = self.compute_compressed_embeddings(arrays, essays)
        return np.hstack([embeddings, self._compute_feature_matrix(arrays, essays)])

    def _compute_feature_matrix(
        self, arrays: NamedArrays, essays: Sequence[DiscourseFeatures]
    ) -> Float64Array:
        """Return a row per essay: the measures that passed the filter, then log n-gram counts."""
        if not self.use_features:
            return np.zeros((len(essays), 0))
        z_scores = self.standardize_measures(arrays, essays).to_numpy()
        vectorizer = _create_ngram_vectorizer(vocabulary=decode_vocabulary(arrays[NGRAMS_KEY]))
        ngram_counts = vectorizer.transform([essay.text for essay in essays]).toarray()
        return np.hstack(
            [z_scores[:, arrays[FEATURE_MASK_KEY]], NGRAM_SCALE * np.log1p(ngram_counts)]
        )

    def _get_encoder_name(self, arrays: NamedArrays) -> str:
        return self.long_encoder_name if arrays[USES_LONG_ENCODER_KEY][0] else self.encoder_name

    def _get_encoder_texts(self, essays: Sequence[DiscourseFeatures]) -> list[str]:
        if self.use_paper_embedding:
            return [extract_content_words(essay.text) for essay in essays]
        return [essay.text for essay in essays]

    def _embed_essays(
        self, arrays: NamedArrays, essays: Sequence[DiscourseFeatures]
    ) -> Float64Array:
        encoder = load_frozen_encoder(
            self._get_encoder_name(arrays), self.device, self.use_paper_embedding
        )
        return encoder.embed_texts(self._get_encoder_texts(essays)).cpu().numpy()

    def _create_dataset(
        self, arrays: NamedArrays, essays: Sequence[DiscourseFeatures]
    ) -> SequenceDataset[tuple[str, Tensor]]:
        texts = self._get_encoder_texts(essays)
        feature_matrix = as_float32(self._compute_feature_matrix(arrays, essays))
        feature_rows = torch.tensor(feature_matrix, device=self.device)
        examples = list(zip(texts, feature_rows, strict=True))
        return SequenceDataset(examples, [len(text) for text in texts])

    def _create_network(self, arrays: NamedArrays) -> DiscourseNetwork:
        encoder = TransformerEncoder(self._get_encoder_name(arrays), self.use_paper_embedding)
        return DiscourseNetwork(encoder.requires_grad_(), arrays).to(self.device)


class DiscourseNetwork(nn.Module):
    """The encoder and the head in torch, for fine-tuning. The PCA projection stays fixed.

    `serialization` maps the attributes to their stored names.
    """

    def __init__(self, encoder: TransformerEncoder, arrays: NamedArrays) -> None:
        super().__init__()
        self.encoder = encoder
        self.head_weights = nn.Parameter(torch.tensor(arrays[HEAD_WEIGHTS_KEY]))
        self.head_bias = nn.Parameter(torch.tensor(arrays[HEAD_BIAS_KEY]))
        self.pca_mean = nn.Buffer(torch.tensor(arrays[PCA_MEAN_KEY]))
        self.pca_projection = nn.Buffer(torch.tensor(arrays[PCA_PROJECTION_KEY]))

    def forward(self, batch: Sequence[tuple[str, Tensor]]) -> Tensor:
        texts, feature_rows = zip(*batch, strict=True)
        embeddings = (self.encoder(texts) - self.pca_mean) @ self.pca_projection
        inputs = torch.cat([embeddings, torch.stack(feature_rows)], 1)
        return (inputs @ self.head_weights + self.head_bias).relu()


def select_uncorrelated_columns(matrix: Float64Array) -> BoolArray:
    """Return a mask of the columns of `matrix`, chosen greedily from left to right.

    A column is dropped if it is constant, or if its absolute correlation with a selected column
    exceeds `MAX_FEATURE_CORRELATION`.
    """
    correlations = pd.DataFrame(matrix).corr().abs().to_numpy()
    is_selected = np.zeros(matrix.shape[1], bool)
    for index in range(matrix.shape[1]):
        is_redundant = (correlations[index, is_selected] > MAX_FEATURE_CORRELATION).any()
        is_selected[index] = matrix[:, index].std() > MIN_STD and not is_redundant
    return is_selected


def extract_content_words(text: str) -> str:
    """Apply the paper's preprocessing: remove user names, punctuation and stop words."""
    words = TokenizedText(re.sub(r"@\w+", "", text)).words
    return " ".join(word for word in words if word.lower() not in ENGLISH_STOP_WORDS)


def _create_ngram_vectorizer(**options: object) -> CountVectorizer:
    return CountVectorizer(ngram_range=(1, 3), token_pattern=r"[\w']+", **options)


def _stack_log_measures(essays: Sequence[DiscourseFeatures]) -> Float64Array:
    """arcsinh compresses counts as a logarithm does, and is defined for 0 and negative values."""
    return np.arcsinh(stack_measures(essays))
