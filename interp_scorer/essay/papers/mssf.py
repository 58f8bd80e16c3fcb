"""MSSF, from "Automatic Essay Scoring Method Based on Multi-Scale Features"."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from interp_scorer.data.arrays import BoolArray, Float64Array, as_float32
from interp_scorer.essay.method import Predictor
from interp_scorer.essay.papers import doc2vec
from interp_scorer.essay.papers.analysis import parse_essay
from interp_scorer.essay.papers.early_stopping import (
    HoldoutValidation,
    predict_scores,
    train_with_early_stopping,
)
from interp_scorer.essay.papers.encoder import TransformerEncoder, load_frozen_encoder
from interp_scorer.essay.papers.glove import get_vector_size, load_glove
from interp_scorer.essay.papers.mssf_network import (
    ALL_SCALES,
    RELEVANCE_SCALE,
    SENTENCE_SCALE,
    SHALLOW_SCALE,
    MssfInput,
    MssfNetwork,
)
from interp_scorer.essay.papers.serialization import (
    DOC2VEC_KEY,
    SENTENCE_LSTM_HIDDEN_KEY,
    SENTENCE_LSTM_INPUT_KEY,
    STANDARDIZER_KEY,
    VOCABULARY_KEY,
    WORD_EMBEDDING_KEY,
    restore_network,
    serialize_network,
)
from interp_scorer.essay.papers.shallow_features import compute_shallow_features
from interp_scorer.essay.papers.trees import ParsedEssay
from interp_scorer.essay.preprocessing import (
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

PAPER_ENCODER = "sentence-transformers/all-roberta-large-v1"
MEAN_GLOVE_ENCODER = "glove"  # the encoder name that selects a sentence's mean GloVe vector
MAX_VOCABULARY_SIZE = 4000
UNKNOWN_TOKEN, UNKNOWN_TOKEN_ID = "<unknown>", 0


@dataclass(frozen=True)
class MssfFeatures:
    measures: dict[str, float]  # the shallow features
    tokens: list[str]
    sentences: list[str]
    prompt: str


def extract_mssf_features(essay: ParsedEssay, prompt: str) -> MssfFeatures:
    tokenized = TokenizedText(essay.text)
    # Trailing digits are dropped, so that @person1 and @person2 are one token, as are all numbers.
    tokens = [token.rstrip("0123456789") or "0" for token in tokenized.tokens]
    measures = compute_shallow_features(essay, prompt)
    return MssfFeatures(measures, tokens, tokenized.sentences, prompt)


@dataclass(frozen=True)
class Mssf(HoldoutValidation):
    """Implements `essay.method.Method`."""

    glove_path: str = ""
    encoder_name: str = PAPER_ENCODER
    fine_tune: bool = False
    scales: Sequence[str] = ALL_SCALES
    hidden_size: int = 300  # of each LSTM
    max_epochs: int = 60
    learning_rate: float = 2e-3
    # Higher than `learning_rate`, or the LSTMs overfit before the few shallow weights converge.
    shallow_learning_rate: float = 5e-2
    encoder_learning_rate: float = 1e-5
    seed: int = 0
    device: str = "cpu"

    SETTING_FIELDS: ClassVar[Mapping[str, str]] = {
        "glove": "glove_path",
        "encoder": "encoder_name",
        "fine_tune": "fine_tune",
        "scales": "scales",
        "hidden": "hidden_size",
        "epochs": "max_epochs",
        "rate": "learning_rate",
        "shallow_rate": "shallow_learning_rate",
        "encoder_rate": "encoder_learning_rate",
        "seed": "seed",
        "device": "device",
    }

    def check_resources(self) -> None:
        load_glove(self.glove_path)

    def extract_features(self, text: str, prompt: str) -> MssfFeatures:
        return extract_mssf_features(parse_essay(text), prompt)

    def fit(
        self, features: Sequence[MssfFeatures], targets: Float64Array, validation_mask: BoolArray
    ) -> tuple[NamedArrays, Float64Array]:
        torch.manual_seed(self.seed)
        training_essays = select_by_mask(features, ~validation_mask)
        vocabulary = _build_vocabulary(training_essays)
        arrays: NamedArrays = {VOCABULARY_KEY: encode_vocabulary(vocabulary)}
        word_ids = self._encode_tokens(arrays, [essay.tokens for essay in training_essays])
        word_counts = doc2vec.count_words(word_ids, len(vocabulary))
        arrays[DOC2VEC_KEY] = doc2vec.fit_output_weights(word_counts).cpu().numpy()
        arrays[STANDARDIZER_KEY] = fit_standardizer(self._compute_scalars(arrays, training_essays))

        dataset = self._create_dataset(arrays, features)
        sentence_embeddings = self._embed_sentences(_list_sentences(training_essays))
        network = self._create_network(
            self._initialize_word_vectors(vocabulary),
            sentence_embeddings.shape[1],
            self.hidden_size,
        )
        network.fit_input_scaling(torch.cat(word_ids), sentence_embeddings)
        network.initialize_output(torch.tensor(targets[~validation_mask]))
        optimizer = self._create_optimizer(network)
        out_of_sample_predictions = train_with_early_stopping(
            network, optimizer, dataset, targets, validation_mask, self.max_epochs
        )
        return arrays | serialize_network(network), out_of_sample_predictions

    def create_predictor(self, arrays: NamedArrays) -> Predictor[MssfFeatures]:
        network = self._create_network(
            word_vectors=torch.tensor(arrays[WORD_EMBEDDING_KEY]),
            sentence_embedding_size=arrays[SENTENCE_LSTM_INPUT_KEY].shape[1],
            hidden_size=arrays[SENTENCE_LSTM_HIDDEN_KEY].shape[1],  # format 1 has no such setting
        )
        restore_network(network, arrays)
        return lambda features: predict_scores(network, self._create_dataset(arrays, features))

    def _initialize_word_vectors(self, vocabulary: Sequence[str]) -> Tensor:
        """Return each word's GloVe vector, or a random vector if it has none."""
        glove = load_glove(self.glove_path)
        random_vectors = 0.1 * torch.randn(len(vocabulary), get_vector_size(glove))
        vectors = [
            glove.get(word, random_vector)
            for word, random_vector in zip(vocabulary, random_vectors.numpy(), strict=True)
        ]
        return torch.tensor(np.stack(vectors))

    def _create_network(
        self, word_vectors: Tensor, sentence_embedding_size: int, hidden_size: int
    ) -> MssfNetwork:
        encoder = None
        if self.fine_tune and SENTENCE_SCALE in self.scales:
            encoder = TransformerEncoder(self.encoder_name).requires_grad_()
        return MssfNetwork(
            self.scales, word_vectors, sentence_embedding_size, hidden_size, encoder
        ).to(self.device)

    def _create_optimizer(self, network: MssfNetwork) -> torch.optim.Adam:
        parameters_by_rate = defaultdict(list)
        for name, parameter in network.named_parameters():
            parameters_by_rate[self._get_learning_rate(name)].append(parameter)
        parameter_groups = [
            {"params": parameters, "lr": learning_rate}
            for learning_rate, parameters in parameters_by_rate.items()
        ]
        return torch.optim.Adam(parameter_groups, fused=True)

    def _get_learning_rate(self, parameter_name: str) -> float:
        shallow_prefixes = ("feature_weights", "shallow_layer.", f"output_layers.{SHALLOW_SCALE}.")
        if parameter_name.startswith(shallow_prefixes):
            return self.shallow_learning_rate
        if parameter_name.startswith("encoder."):
            return self.encoder_learning_rate
        return self.learning_rate

    def _create_dataset(
        self, arrays: NamedArrays, essays: Sequence[MssfFeatures]
    ) -> SequenceDataset[MssfInput]:
        scalars = standardize_columns(
            self._compute_scalars(arrays, essays), arrays[STANDARDIZER_KEY]
        )
        sentences = _list_sentences(essays)
        if self.fine_tune:  # the network embeds the sentences itself
            all_embeddings = torch.zeros(len(sentences), 0)
        else:
            all_embeddings = self._embed_sentences(sentences)
        inputs = [
            MssfInput(word_ids, essay.sentences, embeddings, scalar_row[:-1], scalar_row[-1:])
            for essay, word_ids, embeddings, scalar_row in zip(
                essays,
                self._encode_tokens(arrays, [essay.tokens for essay in essays]),
                all_embeddings.split([len(essay.sentences) for essay in essays]),
                torch.tensor(as_float32(scalars), device=self.device),
                strict=True,
            )
        ]
        return SequenceDataset(inputs, [len(essay.tokens) for essay in essays])

    def _embed_sentences(self, sentences: Sequence[str]) -> Tensor:
        if SENTENCE_SCALE not in self.scales:
            return torch.zeros(len(sentences), 1, device=self.device)
        if self.encoder_name != MEAN_GLOVE_ENCODER:
            return load_frozen_encoder(self.encoder_name, self.device).embed_texts(sentences)
        glove = load_glove(self.glove_path)
        zero_vector = np.zeros(get_vector_size(glove), np.float32)
        mean_vectors = [
            np.mean([glove.get(token, zero_vector) for token in TokenizedText(sentence).tokens], 0)
            for sentence in sentences
        ]
        return torch.tensor(np.stack(mean_vectors), device=self.device)

    def _compute_scalars(self, arrays: NamedArrays, essays: Sequence[MssfFeatures]) -> Float64Array:
        """Return a row per essay: the log shallow features, then the Doc2Vec prompt similarity."""
        relevance = np.zeros(len(essays))
        if RELEVANCE_SCALE in self.scales:
            prompt_tokens = TokenizedText(essays[0].prompt).tokens
            documents = [prompt_tokens, *(essay.tokens for essay in essays)]
            output_weights = torch.tensor(arrays[DOC2VEC_KEY], device=self.device)
            vocabulary_size = output_weights.shape[1] + 1  # the unknown token has no column
            counts = doc2vec.count_words(self._encode_tokens(arrays, documents), vocabulary_size)
            vectors = doc2vec.infer_document_vectors(counts, output_weights)
            relevance = torch.cosine_similarity(vectors[1:], vectors[:1]).cpu().numpy()
        return np.column_stack([np.log1p(stack_measures(essays)), relevance])

    def _encode_tokens(
        self, arrays: NamedArrays, documents: Sequence[Sequence[str]]
    ) -> list[Tensor]:
        """Return the word IDs of each of `documents`."""
        vocabulary = decode_vocabulary(arrays[VOCABULARY_KEY])
        word_ids = torch.tensor(
            [vocabulary.get(token, UNKNOWN_TOKEN_ID) for tokens in documents for token in tokens],
            dtype=torch.long,
        )
        return list(word_ids.to(self.device).split([len(tokens) for tokens in documents]))


def _build_vocabulary(essays: Sequence[MssfFeatures]) -> list[str]:
    """Return the unknown token, then the tokens of two or more essays by document frequency."""
    # `dict.fromkeys` deduplicates in a fixed order, which breaks ties reproducibly.
    frequencies = Counter(token for essay in essays for token in dict.fromkeys(essay.tokens))
    top_tokens = frequencies.most_common(MAX_VOCABULARY_SIZE)
    return [UNKNOWN_TOKEN, *(token for token, essay_count in top_tokens if essay_count > 1)]


def _list_sentences(essays: Sequence[MssfFeatures]) -> list[str]:
    return [sentence for essay in essays for sentence in essay.sentences]
