"""Counting the lines and cells of a delimited text file, far faster than it can be parsed."""

from typing import NamedTuple

import numpy as np

CHUNK_BYTES = 2**18
DELIMITERS = ",\t;"

_BLANK_BYTES = list(f"{DELIMITERS}\r\n\0 ".encode())


class TextSize(NamedTuple):
    line_count: int
    cell_count: int  # by the most frequent delimiter
    filled_row_count: int  # the rows after the first that start with a filled cell


def measure_delimited_text(contents: bytes) -> TextSize:
    """Estimate the size of the table in `contents` without decoding it."""
    codes = np.frombuffer(contents, np.uint8)
    counts = dict.fromkeys(f'\r\n"{DELIMITERS}', 0)
    filled_row_count = 0
    for offset in range(0, len(codes), CHUNK_BYTES):
        chunk = codes[offset : offset + CHUNK_BYTES]
        following = codes[offset + 1 : offset + CHUNK_BYTES + 1]
        breaks = np.flatnonzero(chunk[: len(following)] == ord("\n"))
        quote_counts = counts['"'] + np.searchsorted(np.flatnonzero(chunk == ord('"')), breaks)
        first_codes = following[breaks[quote_counts % 2 == 0]]  # a quoted line break ends no row
        filled_row_count += int(np.isin(first_codes, _BLANK_BYTES, invert=True).sum())
        for character in counts:
            counts[character] += int(np.count_nonzero(chunk == ord(character)))
    return TextSize(
        max(counts["\r"], counts["\n"]), max(map(counts.__getitem__, DELIMITERS)), filled_row_count
    )
