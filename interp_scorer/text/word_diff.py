"""Trace words through a rewriting of their text."""

import difflib
from collections.abc import Sequence


def align_words(source: Sequence[str], target: Sequence[str]) -> list[list[int]]:
    """Return, for each word of `source`, the indices of the words of `target` that it became.

    Unless `source` is empty, every index of `target` occurs once, in order. The alignment runs from
    the end, so that the last occurrence of a repeated word is the one that matches.
    """
    if not source:
        return []
    target_indices: list[list[int]] = [[] for _ in source]
    matcher = difflib.SequenceMatcher(None, source[::-1], target[::-1], autojunk=False)
    for _, source_start, source_end, target_start, target_end in matcher.get_opcodes():
        # Offsets count from the end. Surplus target words all go to the block's last source word.
        max_source_offset = min(max(source_end - 1, source_start), len(source) - 1)
        for step, target_offset in enumerate(range(target_start, target_end)):
            source_offset = min(source_start + step, max_source_offset)
            target_indices[-1 - source_offset].insert(0, len(target) - 1 - target_offset)
    return target_indices
