"""A deterministic substitute for `inference.runtime.TextModel` that needs no pretrained weights."""

import string
import zlib
from functools import lru_cache

import numpy as np
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from interp_scorer.text.encoder import TextEncoder
from interp_scorer.text.entailment import NliModel

# The widths of the default pretrained models, which the default scoring model expects.
ENCODER_WIDTH = 384
NLI_WIDTH = 768
NLI_LABELS = {"entailment": 0, "neutral": 1, "contradiction": 2}
SPECIAL_TOKENS = ["[UNK]", "[CLS]", "[SEP]"]
SEPARATOR_ID = SPECIAL_TOKENS.index("[SEP]")
CONTEXT_WEIGHT = 0.3  # of the mean embedding, in the last layer


def build_tokenizer():
    """Build a BERT-style tokenizer whose subwords are characters and pairs of letters."""
    pieces = [*string.ascii_lowercase, *string.digits, *string.punctuation]
    pieces += [left + right for left in string.ascii_lowercase for right in string.ascii_lowercase]
    symbols = [*SPECIAL_TOKENS, *pieces, *(f"##{piece}" for piece in pieces)]
    vocabulary = {symbol: index for index, symbol in enumerate(symbols)}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(
        ("[SEP]", SEPARATOR_ID), ("[CLS]", vocabulary["[CLS]"])
    )
    return tokenizer


@lru_cache(maxsize=10_000)
def embed_token(token_id, width):
    seed = zlib.crc32(f"{token_id}/{width}".encode())
    return np.random.default_rng(seed).standard_normal(width, np.float32)


class FakeTextModel:
    """Hidden states are hashes of the token IDs, mixed with more context in each layer.

    Equal words get similar states, and unrelated words nearly orthogonal ones. A pair of texts is
    classified as entailment if the premise contains nearly all subwords of the hypothesis.
    """

    def __init__(self, width=ENCODER_WIDTH, layer_count=12):
        self.width = width
        self.layer_count = layer_count
        self.tokenizer = build_tokenizer()
        self.settings = {"kind": "text", "layers": layer_count, "labels": NLI_LABELS}

    def run(self, token_ids, layer_count=None):
        embeddings = np.array(
            [[embed_token(token_id, self.width) for token_id in row] for row in token_ids]
        )
        context = CONTEXT_WEIGHT * embeddings.mean(1, keepdims=True)
        outputs = {
            f"layer{layer}": embeddings + context * (layer / self.layer_count)
            for layer in range(1, (layer_count or self.layer_count) + 1)
        }
        outputs["logits"] = np.array([compute_logits(list(row)) for row in token_ids], np.float32)
        return outputs


def compute_logits(token_ids):
    separator_index = token_ids.index(SEPARATOR_ID)
    premise, hypothesis = set(token_ids[:separator_index]), token_ids[separator_index + 1 : -1]
    overlap = sum(token_id in premise for token_id in hypothesis) / max(len(hypothesis), 1)
    return [10 * (overlap - 0.6), 0, -2]


def create_fake_encoder(width=ENCODER_WIDTH):
    return TextEncoder(FakeTextModel(width))


def create_fake_nli_model(width=NLI_WIDTH):
    return NliModel(FakeTextModel(width))
