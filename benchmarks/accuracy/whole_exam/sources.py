"""The clips that whole-exam recordings are built from. The two splits share no answer or item."""

import random
import subprocess
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.accuracy.accents.accent_archive import ITEM_SHEET
from corpora.read_aloud import ItemType, create_item, join_written_items
from corpora.speechocean762 import read_adult_clips
from interp_scorer.data.items import Item
from interp_scorer.io.audio import Samples, read_audio
from interp_scorer.io.checksums import compute_sha256
from interp_scorer.io.item_sheet import read_item_sheet
from recipes.spoken_answers import synthesize_practice_answers
from recipes.voices import VOICES, SpeechSynthesizer, write_recording

SPLITS = ("dev", "test")
SPEECHOCEAN_SPLITS = {"dev": "train", "test": "test"}
PRACTICE_ANSWER_COUNT = 300
MIN_PROMPT_CHARACTERS = 8
PASSAGE_CLIP_COUNT = 4
PASSAGE_PROBABILITY = 0.3  # that two of a learner's items are passages


@dataclass(frozen=True)
class Answer:
    item: Item
    samples: Samples


@dataclass(frozen=True)
class ClipSources:
    """`data_directory` has `speechocean762`, `mandarin` and `noise`."""

    data_directory: Path
    archive_directory: Path | None
    work_directory: Path
    split: str

    def draw_learner_answers(self, count: int, generator: random.Random) -> list[Answer]:
        """Return one learner's answers, of any proficiency."""
        speaker = generator.choice(sorted(set(self._clips["speaker"])))
        clips = self._clips[self._clips["speaker"] == speaker].to_dict("records")
        generator.shuffle(clips)
        clips.sort(key=lambda clip: pd.isna(clip["source"]))  # those with a written item first
        answers = [_read_learner_answer(clip) for clip in clips]
        if generator.random() < PASSAGE_PROBABILITY and count > 2:
            for index in range(2):
                answers[index] = _join_answers([answers.pop() for _ in range(PASSAGE_CLIP_COUNT)])
        return generator.sample(answers[:count], count)

    def draw_mixed_answers(self, count: int, generator: random.Random) -> list[Answer]:
        """Return answers by different learners. One is a passage if there is an archive."""
        clips = self._clips.dropna(subset="source").to_dict("records")
        answers = [_read_learner_answer(clip) for clip in generator.sample(clips, count)]
        if self.archive_directory:
            path = generator.choice(self._select_split(list(self.archive_directory.glob("*.wav"))))
            [item] = read_item_sheet(ITEM_SHEET)
            answers[generator.randrange(count)] = Answer(item, read_audio(path).samples)
        return answers

    def draw_practice_answers(self, count: int, generator: random.Random) -> list[Answer]:
        """Return answers of every quality in one synthetic voice, on few topics."""
        voice = generator.choice(list(VOICES))
        paths = self._practice_paths[voice]
        items = sorted(paths, key=lambda item: item.id)  # an ID starts with its topic
        first = generator.randrange(len(items) - count + 1)
        return [
            Answer(item, read_audio(generator.choice(paths[item])).samples)
            for item in generator.sample(items[first : first + count], count)
        ]

    def draw_mandarin_clip(self, generator: random.Random) -> tuple[str, Samples]:
        """Return the text and samples of a sentence that a native speaker reads."""
        directory = self.data_directory / "mandarin"
        clips = pd.read_csv(directory / "manifest.tsv", sep="\t")
        clips = clips[clips["text"].str.len() >= MIN_PROMPT_CHARACTERS]
        name, text = generator.choice(self._select_split(clips.to_numpy().tolist()))
        return text, read_audio(directory / name).samples

    def draw_noise(self, generator: random.Random) -> Samples:
        paths = self._select_split(list((self.data_directory / "noise").glob("*.ogg")))
        return read_audio(generator.choice(paths)).samples

    def synthesize_mandarin(self, text: str) -> Samples:
        path = self._get_speech_path(text)
        if not path.exists():
            subprocess.run(["espeak-ng", "-v", "cmn-latn-pinyin", "-w", path, text], check=True)
        return read_audio(path).samples

    def synthesize_english(self, text: str, voice: str) -> Samples:
        path = self._get_speech_path(f"{voice} {text}")
        if not path.exists():
            write_recording(self._synthesizer.synthesize(text, voice, pause_seconds=0), path)
        return read_audio(path).samples

    @cached_property
    def _synthesizer(self) -> SpeechSynthesizer:
        return SpeechSynthesizer()

    @cached_property
    def _clips(self) -> pd.DataFrame:
        directory = self.data_directory / "speechocean762"
        clips = read_adult_clips(directory, SPEECHOCEAN_SPLITS[self.split])
        return clips.merge(join_written_items(clips[["utt"]]), how="left")

    @cached_property
    def _practice_paths(self) -> dict[str, dict[Item, list[Path]]]:
        directory = self.work_directory / "practice"
        answers, rows = synthesize_practice_answers(self.split, PRACTICE_ANSWER_COUNT, directory)
        paths: dict[str, dict[Item, list[Path]]] = {voice: {} for voice in VOICES}
        for answer, file in zip(answers, rows["file"], strict=True):
            voice = random.Random(file).choice(list(VOICES))  # as `synthesize_answers` does
            paths[voice].setdefault(answer.item, []).append(answer.path)
        return paths

    def _get_speech_path(self, key: str) -> Path:
        directory = self.work_directory / "speech"
        directory.mkdir(parents=True, exist_ok=True)
        return directory / f"{compute_sha256(key.encode())[:16]}.wav"

    def _select_split[Element: (Path, list[str])](self, elements: list[Element]) -> list[Element]:
        return sorted(elements)[SPLITS.index(self.split) :: len(SPLITS)]


def _read_learner_answer(clip: dict) -> Answer:
    item_type = ItemType.PROMPT if pd.isna(clip["source"]) else ItemType.PARAPHRASE
    return Answer(create_item(clip, item_type), read_audio(clip["path"]).samples)


def _join_answers(answers: list[Answer]) -> Answer:
    item = replace(
        answers[0].item,
        source="".join(answer.item.source for answer in answers),
        references=(" ".join(answer.item.references[0] for answer in answers),),
        key_points=(),
    )
    return Answer(item, np.concatenate([answer.samples for answer in answers]))
