"""Similarity metrics as baselines. Each returns a response's best score over the references."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

from sacrebleu.metrics import CHRF

from interp_scorer.data.arrays import Float32Array
from interp_scorer.data.items import Item
from interp_scorer.inference import registry
from interp_scorer.inference.runtime import TextModel
from interp_scorer.storage.checkpoints import map_with_checkpoint
from interp_scorer.text.encoder import TextEncoder

MAX_CACHED_TEXT_GROUPS = 256

ReferencesAndTranscript = tuple[tuple[str, ...], str]


def compute_chrf(items: Sequence[Item], transcripts: Sequence[str]) -> list[float]:
    metric = CHRF()
    return [
        metric.sentence_score(transcript, list(item.references)).score
        for item, transcript in zip(items, transcripts, strict=True)
    ]


def compute_embedding_f1(
    items: Sequence[Item], transcripts: Sequence[str], work_directory: Path
) -> list[float]:
    """Return BERTScore's F1, computed on whole words in the default encoder's last layer."""
    pairs = [(item.references, text) for item, text in zip(items, transcripts, strict=True)]
    scores = map_with_checkpoint(
        work_directory / "bertscore.sqlite", _load_f1_scorer, {repr(pair): pair for pair in pairs}
    )
    return [scores[repr(pair)] for pair in pairs]


def compute_greedy_f1(
    reference_embeddings: Float32Array, response_embeddings: Float32Array
) -> float:
    """Return the F1 of matching each word to the most similar one. Rows are unit vectors."""
    similarities = reference_embeddings @ response_embeddings.T
    precision, recall = similarities.max(0).mean(), similarities.max(1).mean()
    return float(2 * precision * recall / (precision + recall))


def _load_f1_scorer() -> Callable[[ReferencesAndTranscript], float]:
    encoder = TextEncoder(TextModel(registry.DEFAULT_ENCODER))

    @lru_cache(MAX_CACHED_TEXT_GROUPS)
    def embed_texts(texts: tuple[str, ...]) -> list[Float32Array]:
        return [encoder.encode_words(text.split()).contextual for text in texts]

    def compute_best_f1(pair: ReferencesAndTranscript) -> float:
        references, transcript = pair
        if not transcript.strip():
            return 0.0
        [response_embeddings] = embed_texts((transcript,))
        return max(
            compute_greedy_f1(embeddings, response_embeddings)
            for embeddings in embed_texts(references)
        )

    return compute_best_f1
