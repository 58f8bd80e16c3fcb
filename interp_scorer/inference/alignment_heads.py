"""Choose the cross-attention heads from which Whisper's word timestamps are computed."""

from collections.abc import Sequence
from itertools import product


def select_alignment_heads(
    listed_heads: Sequence[Sequence[int]], layer_count: int, head_count: int
) -> list[list[int]]:
    """Return `listed_heads` if the decoder has them all, or else every head of its upper half.

    Each is a layer index and a head index. A distilled model may list its teacher's heads, and
    then even those within range were not chosen for this decoder.
    """
    if listed_heads and all(
        0 <= layer < layer_count and 0 <= head < head_count for layer, head in listed_heads
    ):
        return [list(pair) for pair in listed_heads]
    return [list(pair) for pair in product(range(layer_count // 2, layer_count), range(head_count))]
