"""Detecting a model's training data from hashes, so that it stores no candidate's ID or words."""

import re
import unicodedata
from typing import NamedTuple

import pandas as pd

from interp_scorer.io.checksums import compute_sha256

HASH_BYTES = 7
MIN_DISTINCTIVE_WORDS = 8  # a shorter transcript may recur by chance


class TrainingHashes(NamedTuple):
    """The one-way hashes of a response. Each includes the source text: IDs recur across exams."""

    item: int
    candidate: int
    transcript: int
    candidate_and_transcript: int


def compute_training_hashes(source: str, candidate: str, transcript: str) -> TrainingHashes:
    """Hash a response, ignoring case, spacing, punctuation and the ID's leading zeros."""
    # Saved models store these hashes, so the prefixes are part of the model format.
    return TrainingHashes(
        item=_hash_texts("item", source),
        candidate=_hash_texts("candidate", source, candidate.lstrip("0")),
        transcript=_hash_texts("words", source, transcript),
        candidate_and_transcript=_hash_texts("both", source, candidate.lstrip("0"), transcript),
    )


def find_training_overlap(run: pd.DataFrame, training_hashes: frozenset[int]) -> pd.DataFrame:
    """Return boolean columns that say what each row of `run` has in common with the training data.

    They are `item`, `candidate` (the same ID on that item) and `response`. Seat numbers recur, and
    so do short correct answers, so neither alone identifies a response.
    """
    hashes = map(
        compute_training_hashes, run["source"], run["candidate"], run["transcript"], strict=True
    )
    matches = pd.DataFrame(list(hashes), index=run.index).isin(training_hashes)
    is_unique = ~run.duplicated(["source", "transcript"], keep=False)
    is_distinctive = is_unique & (run["transcript"].str.split().str.len() >= MIN_DISTINCTIVE_WORDS)
    return matches[["item", "candidate"]].assign(
        response=matches["candidate_and_transcript"] | (matches["transcript"] & is_distinctive)
    )


def _hash_texts(*texts: str) -> int:
    normalized_texts = (
        re.sub(r"\W", "", unicodedata.normalize("NFKC", text).casefold()) for text in texts
    )
    digest = bytes.fromhex(compute_sha256(" ".join(normalized_texts).encode()))
    return int.from_bytes(digest[:HASH_BYTES])
