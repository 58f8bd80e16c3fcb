"""How similar two English phrases sound, estimated from their spelling."""

from collections.abc import Sequence
from functools import lru_cache

import jellyfish
from rapidfuzz import process
from rapidfuzz.distance import Indel

from interp_scorer.data.arrays import Float32Array

# Metaphone consonants that a Mandarin accent or a recognizer confuses. The code 0 is "th".
_CONSONANT_MERGERS = str.maketrans("B0XJRWM", "PSSSLFN")


def compute_similarities(
    first_spellings: Sequence[str], second_spellings: Sequence[str]
) -> tuple[Float32Array, Float32Array]:
    """Return matrices of the similarity of letters and of consonant classes, from 0 to 1.

    A spelling is in lower case, without spaces.
    """
    consonants = [
        list(map(_encode_consonants, side)) for side in (first_spellings, second_spellings)
    ]
    return (
        process.cdist(first_spellings, second_spellings, scorer=Indel.normalized_similarity),
        process.cdist(*consonants, scorer=Indel.normalized_similarity),
    )


@lru_cache(50_000)
def _encode_consonants(spelling: str) -> str:
    return jellyfish.metaphone(spelling).translate(_CONSONANT_MERGERS) or spelling
