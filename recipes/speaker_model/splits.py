"""Divide speechocean762's speakers between fitting, choosing thresholds and testing."""

from pathlib import Path

import pandas as pd

from corpora.speechocean762 import read_clips

VALIDATION_STRIDE = 4  # one in this many adults of the train split is not fitted to


def read_split(directory: Path, split: str) -> pd.DataFrame:
    """Return the clips of `split`: `fit`, `validation` or `test`. Only `fit` has children."""
    if split == "test":
        return read_clips(directory, "test").query("adult")
    clips = read_clips(directory, "train")
    adults = clips.query("adult").sort_values(["gender", "speaker"])["speaker"].unique()
    is_validation = clips["speaker"].isin(adults[::VALIDATION_STRIDE])
    return clips[is_validation if split == "validation" else ~is_validation]
