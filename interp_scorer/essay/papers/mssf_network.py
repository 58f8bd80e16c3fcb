"""MSSF's network: four scales of representation, joined by one sigmoid output."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from interp_scorer.essay.papers.encoder import TransformerEncoder
from interp_scorer.essay.papers.shallow_features import SHALLOW_FEATURE_COUNT

# The paper's names for the scales.
DOCUMENT_SCALE, SENTENCE_SCALE, SHALLOW_SCALE, RELEVANCE_SCALE = "DOC", "SEN", "SLF", "REL"
ALL_SCALES = (DOCUMENT_SCALE, SENTENCE_SCALE, SHALLOW_SCALE, RELEVANCE_SCALE)

SHALLOW_HIDDEN_SIZE = 64
DROPOUT_RATE = 0.5
REFERENCE_TARGET_STD = 0.3  # of normalized scores, at which the output gain is 1
MIN_TARGET_STD = 0.01
LSTM_INPUT_NORM = 2.0  # the root mean square norm of the vectors that enter an LSTM


class MssfInput(NamedTuple):
    word_ids: Tensor
    sentences: Sequence[str]
    sentence_embeddings: Tensor  # unused if the network has its own encoder
    shallow_features: Tensor
    relevance: Tensor


class MssfNetwork(nn.Module):
    """Predicts normalized scores from `scales`. An `encoder` is fine-tuned with the other layers.

    `serialization` maps the attributes that have weights to their stored names.
    """

    def __init__(
        self,
        scales: Collection[str],
        word_vectors: Tensor,
        sentence_embedding_size: int,
        hidden_size: int,
        encoder: TransformerEncoder | None = None,
    ) -> None:
        super().__init__()
        self._scales = [scale for scale in ALL_SCALES if scale in scales]
        self.encoder = encoder
        self.word_embedding = nn.Embedding.from_pretrained(word_vectors, freeze=False)
        self.word_lstm = nn.LSTM(word_vectors.shape[1], hidden_size, batch_first=True)
        self.sentence_mean = nn.Buffer(torch.zeros(sentence_embedding_size))
        self.sentence_gain = nn.Buffer(torch.ones(1))
        self.sentence_lstm = nn.LSTM(sentence_embedding_size, hidden_size, batch_first=True)
        self.attention = nn.Sequential(
            nn.Linear(hidden_size, hidden_size), nn.Tanh(), nn.Linear(hidden_size, 1, bias=False)
        )
        self.feature_weights = nn.Parameter(torch.ones(SHALLOW_FEATURE_COUNT))
        self.shallow_layer = nn.Linear(SHALLOW_FEATURE_COUNT, SHALLOW_HIDDEN_SIZE)
        self.dropout = nn.Dropout(DROPOUT_RATE)
        representation_sizes = {
            DOCUMENT_SCALE: hidden_size,
            SENTENCE_SCALE: hidden_size,
            SHALLOW_SCALE: SHALLOW_HIDDEN_SIZE,
            RELEVANCE_SCALE: 1,
        }
        # Equivalent to one layer over the concatenated scales, but each has its own learning rate.
        self.output_layers = nn.ModuleDict(
            {scale: nn.Linear(representation_sizes[scale], 1) for scale in self._scales}
        )
        self.output_gain = nn.Buffer(torch.ones(1))
        for parameter in self.output_layers.parameters():
            nn.init.zeros_(parameter)

    def initialize_output(self, targets: Tensor) -> None:
        """Predict the mean of `targets`, with a gain proportional to their standard deviation."""
        self.output_gain.fill_(targets.std().clamp(min=MIN_TARGET_STD) / REFERENCE_TARGET_STD)
        bias = self.get_parameter(f"output_layers.{self._scales[0]}.bias")
        nn.init.constant_(bias, float(targets.mean().logit(1e-3)) / float(self.output_gain))

    @torch.no_grad()
    def fit_input_scaling(self, word_ids: Tensor, sentence_embeddings: Tensor) -> None:
        """Center both LSTMs' inputs on the training essays, and scale them to `LSTM_INPUT_NORM`.

        A prompt's essays have a large common component, and unscaled inputs overfit quickly.
        """
        word_vectors = self.word_embedding(word_ids)
        self.word_embedding.weight.sub_(word_vectors.mean(0)).mul_(_compute_gain(word_vectors))
        sentence_vectors = _apply_layer_norm(sentence_embeddings)
        self.sentence_mean.copy_(sentence_vectors.mean(0))
        self.sentence_gain.fill_(_compute_gain(sentence_vectors))

    def forward(self, batch: Sequence[MssfInput]) -> Tensor:
        encoders = {
            DOCUMENT_SCALE: self._encode_words,
            SENTENCE_SCALE: self._encode_sentences,
            SHALLOW_SCALE: self._encode_shallow_features,
            RELEVANCE_SCALE: _stack_relevance,
        }
        logits = [self.output_layers[scale](encoders[scale](batch)) for scale in self._scales]
        return (self.output_gain * torch.cat(logits, 1).sum(1)).sigmoid()

    def _encode_words(self, batch: Sequence[MssfInput]) -> Tensor:
        """An LSTM with mean-over-time pooling."""
        word_ids, mask = _pad_sequences([essay.word_ids for essay in batch])
        states, _ = self.word_lstm(self.dropout(self.word_embedding(word_ids)))
        return self.dropout((states * mask).sum(1) / mask.sum(1))

    def _encode_sentences(self, batch: Sequence[MssfInput]) -> Tensor:
        """An LSTM with attention pooling."""
        embeddings: Sequence[Tensor] = [essay.sentence_embeddings for essay in batch]
        if self.encoder is not None:
            sentences = [sentence for essay in batch for sentence in essay.sentences]
            embeddings = self.encoder(sentences).split([len(essay.sentences) for essay in batch])
        inputs, mask = _pad_sequences(embeddings)
        inputs = self.sentence_gain * (_apply_layer_norm(inputs) - self.sentence_mean)
        states, _ = self.sentence_lstm(self.dropout(inputs))
        attention_weights = self.attention(states).masked_fill(~mask, -torch.inf).softmax(1)
        return self.dropout((states * attention_weights).sum(1))

    def _encode_shallow_features(self, batch: Sequence[MssfInput]) -> Tensor:
        features = torch.stack([essay.shallow_features for essay in batch])
        return self.shallow_layer(self.feature_weights * features).sigmoid() - 0.5


def _stack_relevance(batch: Sequence[MssfInput]) -> Tensor:
    return torch.stack([essay.relevance for essay in batch])


def _apply_layer_norm(vectors: Tensor) -> Tensor:
    return nn.functional.layer_norm(vectors, vectors.shape[-1:])


def _compute_gain(vectors: Tensor) -> float:
    """Return the factor that scales the centered `vectors` to `LSTM_INPUT_NORM`."""
    centered_norm = float(vectors.var(0).sum().sqrt())
    return LSTM_INPUT_NORM / (centered_norm or 1)


def _pad_sequences(sequences: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """Return the padded batch, and a mask of batch x length x 1 that is False on padding."""
    padded = pad_sequence(list(sequences), batch_first=True)
    lengths = torch.tensor([len(sequence) for sequence in sequences])
    mask = torch.arange(padded.shape[1]) < lengths[:, None]
    return padded, mask[..., None].to(padded.device, non_blocking=True)
