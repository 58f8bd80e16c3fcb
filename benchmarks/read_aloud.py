"""speechocean762's clips as an exam, in which each prompt is the reference of one item."""

import shutil
from collections.abc import Iterable
from pathlib import Path

import jiwer
import pandas as pd
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

import interp_scorer
from corpora.speechocean762 import create_items
from corpora.tables import write_corpus
from interp_scorer.data.items import HAN_PATTERN

_NORMALIZER = EnglishTextNormalizer({})


def write_exam(clips: pd.DataFrame, directory: Path) -> Path:
    """Write `items.csv` and `audio/<candidate>_<item>.*`, and return the audio directory."""
    audio_directory = directory / "audio"
    audio_directory.mkdir(parents=True, exist_ok=True)
    for clip in clips.to_dict("records"):
        file_name = f"{clip['speaker']}_{clip['utt']}{clip['path'].suffix}"
        shutil.copy2(clip["path"], audio_directory / file_name)
    write_corpus(create_items(clips), {}, directory)
    return audio_directory


def read_scores(clips: pd.DataFrame, run_directory: Path) -> pd.DataFrame:
    """Return the rows of the run's `scores.csv`, in the order of `clips`.

    `transcript` is the first pass, since rescoring with the prompt would hide word errors.
    """
    text_columns = ["candidate", "item", "transcript", "flags"]
    scores = pd.read_csv(run_directory / "scores.csv", dtype=dict.fromkeys(text_columns, str))
    scores = scores.fillna(dict.fromkeys(text_columns, ""))
    measures = interp_scorer.tables(run_directory).measures
    is_edited = measures["applied_edits"].fillna(0) > 0
    first_passes = measures[is_edited].set_index("item")["first_pass_transcript"]
    scores["transcript"] = scores["item"].map(first_passes).fillna(scores["transcript"])
    return scores.set_index("item").loc[clips["utt"]].reset_index()


def compute_word_error_rate(prompts: Iterable[str], transcripts: Iterable[str]) -> float:
    """Return the word error rate against `prompts`, so a speaker's misreadings count as errors.

    Each Chinese character counts as a word.
    """
    return jiwer.wer(list(map(_normalize_text, prompts)), list(map(_normalize_text, transcripts)))


def _normalize_text(text: str) -> str:
    return _NORMALIZER(HAN_PATTERN.sub(r" \g<0> ", text))
