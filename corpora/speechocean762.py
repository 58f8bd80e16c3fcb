"""speechocean762: sentences read by Mandarin speakers, rated for fluency from 0 to 10."""

import json
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
import soundfile

from corpora.tables import out_argument, source_argument, write_corpus
from interp_scorer.data.items import Item

MAX_FLUENCY_RATING = 10
MIN_ADULT_AGE = 18
MIN_INTELLIGIBLE_RATING = 7  # of a word's pronunciation: correct, with an accent
MAX_UNINTELLIGIBLE_RATING = 3  # mostly wrong, or another word
SOURCE_TEXT = "请朗读这句话。"  # "Please read this sentence aloud."


def read_clips(directory: Path, split: str) -> pd.DataFrame:
    """Return a row for each clip of `split`, with an absolute `path` and a boolean `adult`.

    It reads `manifest.tsv` if `directory` has one, and otherwise the published layout.
    """
    manifest_path = directory / "manifest.tsv"
    if manifest_path.exists():
        dtypes = dict.fromkeys(["utt", "speaker", "fluency_raters"], str)
        clips = pd.read_csv(manifest_path, sep="\t", dtype=dtypes, keep_default_na=False)
        clips = clips[clips["split"] == split].reset_index(drop=True)
    else:
        clips = _read_published_layout(directory, split)
    return clips.assign(
        path=[(directory / path).resolve() for path in clips["path"]],
        adult=clips["age"] >= MIN_ADULT_AGE,
    )


def read_pronunciation_ratings(directory: Path) -> dict[str, list[float]]:
    """Return the median of the experts' ratings, from 0 to 10, for each word of each clip.

    It reads `pronunciation.tsv.xz` if `directory` has one, and otherwise the published layout.
    """
    table_path = directory / "pronunciation.tsv.xz"
    if not table_path.exists():
        return {
            clip_id: [float(np.median(word["accuracy"])) for word in scores["words"]]
            for clip_id, scores in _read_published_scores(directory).items()
        }
    words = pd.read_csv(table_path, sep="\t", dtype=str, keep_default_na=False)
    medians = words["word_accuracy_raters"].str.split(expand=True).astype(float).median(axis=1)
    return medians.groupby(words["utt"]).agg(list).to_dict()


def read_adult_clips(directory: Path, split: str) -> pd.DataFrame:
    """Return the adults' clips in a seeded random order, with `word_ratings` and `intelligible`."""
    clips = read_clips(directory, split).query("adult").sample(frac=1, random_state=0)
    ratings = clips["utt"].map(read_pronunciation_ratings(directory))
    is_intelligible = ratings.map(min) >= MIN_INTELLIGIBLE_RATING
    return clips.assign(word_ratings=ratings, intelligible=is_intelligible).reset_index(drop=True)


def create_items(clips: pd.DataFrame) -> list[Item]:
    """Return an item for each clip, whose reference is the sentence that was read."""
    return [Item(clip["utt"], SOURCE_TEXT, (clip["text"],)) for clip in clips.to_dict("records")]


def _read_published_scores(directory: Path) -> dict[str, Any]:
    # scores.json has one rating per clip; scores-detail.json, where present, has all five.
    scores_path = directory / "resource" / "scores-detail.json"
    if not scores_path.exists():
        scores_path = scores_path.with_name("scores.json")
    return json.loads(scores_path.read_bytes())


def _read_published_layout(directory: Path, split: str) -> pd.DataFrame:
    def read_kaldi_table(name: str) -> dict[str, str]:
        lines = (directory / split / name).read_text(encoding="utf-8").splitlines()
        return dict(line.split(maxsplit=1) for line in lines if line.strip())

    scores = _read_published_scores(directory)
    clips = pd.DataFrame(
        {
            "speaker": read_kaldi_table("utt2spk"),
            "path": read_kaldi_table("wav.scp"),
            "text": read_kaldi_table("text"),
        }
    ).reset_index(names="utt")
    ratings_by_clip = [np.atleast_1d(scores[clip_id]["fluency"]) for clip_id in clips["utt"]]
    return clips.assign(
        age=clips["speaker"].map(read_kaldi_table("spk2age")).astype(int),
        gender=clips["speaker"].map(read_kaldi_table("spk2gender")),
        seconds=[soundfile.info(directory / path).duration for path in clips["path"]],
        fluency_mean=[ratings.mean() for ratings in ratings_by_clip],
        fluency_raters=[" ".join(map(str, ratings)) for ratings in ratings_by_clip],
    )


def _build_marked_table(clips: pd.DataFrame) -> pd.DataFrame:
    ratings = clips["fluency_raters"].str.split(expand=True)
    ratings = ratings.rename(columns=lambda index: f"mark_{index + 1}")
    table = clips.rename(
        columns={"speaker": "candidate", "utt": "item", "path": "file", "fluency_mean": "fluency"}
    )
    return table[["candidate", "item", "file", "fluency", "gender", "adult"]].join(ratings)


@click.command()
@source_argument
@out_argument
def main(source: Path, out: Path) -> None:
    """Write items.csv, train.csv and test.csv to OUT. The marks are fluency, on the scale 0-10."""
    clips_by_split = {split: read_clips(source, split) for split in ("train", "test")}
    tables = {split: _build_marked_table(clips) for split, clips in clips_by_split.items()}
    write_corpus(create_items(pd.concat(clips_by_split.values())), tables, out)


if __name__ == "__main__":
    main()
