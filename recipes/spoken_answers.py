"""Recordings whose words are known, each paired with an item, for fitting and for benchmarks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from corpora.practice import load_practice_exam
from corpora.read_aloud import ItemType, create_item, join_written_items
from interp_scorer.asr.base import SpeechRecognizer
from interp_scorer.data.items import Item
from interp_scorer.data.responses import Recording, Response
from interp_scorer.io.audio import read_audio
from recipes.common import map_cached
from recipes.voices import synthesize_answers


@dataclass(frozen=True)
class SpokenAnswer:
    clip_id: str
    speaker: str  # distinct for each practice answer, whose voice is drawn at random
    item: Item
    path: Path
    text: str  # what was read or synthesized
    word_ratings: Sequence[float] = ()  # of the pronunciation of each word, if it is real speech
    item_type: ItemType | None = None  # None for a practice answer

    @property
    def spoken_response(self) -> Response:
        return Response(self.clip_id, self.item, Recording(self.path, self.path.name))

    @property
    def typed_response(self) -> Response:
        return Response(self.clip_id, self.item, transcript=self.text)


def iter_read_aloud_answers(clips: pd.DataFrame) -> Iterator[SpokenAnswer]:
    """Yield each of `clips` with its prompt as the item, then with any items written for it."""
    written = {clip["utt"]: clip for clip in join_written_items(clips).to_dict("records")}
    for clip in clips.to_dict("records"):
        clip_id = clip["utt"]
        for item_type in ItemType if clip_id in written else [ItemType.PROMPT]:
            item = create_item(written.get(clip_id, clip), item_type)
            yield SpokenAnswer(
                clip_id,
                clip["speaker"],
                item,
                clip["path"],
                clip["text"],
                clip["word_ratings"],
                item_type,
            )


def synthesize_practice_answers(
    split: str, answer_count: int, directory: Path
) -> tuple[list[SpokenAnswer], pd.DataFrame]:
    """Voice a seeded sample of a practice split. Also return its rows of the marked table."""
    exam = load_practice_exam()
    rows = exam.split(split).sample(frac=1, random_state=0)[:answer_count].reset_index(drop=True)
    rows["clip_id"] = rows["candidate"] + "_" + rows["item"]
    rows["file"] = "audio/" + rows["clip_id"] + ".flac"
    synthesize_answers(rows, directory)
    answers = [
        SpokenAnswer(clip_id, clip_id, exam.items[item_id], directory / file, transcript)
        for clip_id, item_id, file, transcript in rows[
            ["clip_id", "item", "file", "transcript"]
        ].values
    ]
    return answers, rows


def recognize_practice_answers(
    split: str, answer_count: int, recognizer: SpeechRecognizer, work_directory: Path
) -> pd.DataFrame:
    """Return the rows of `synthesize_practice_answers`, with `item_variant` and as recognized."""
    answers, rows = synthesize_practice_answers(split, answer_count, work_directory / "practice")

    def recognize_answer(answer: SpokenAnswer) -> str:
        return recognizer.transcribe_audio(read_audio(answer.path), "", answer.item).english_text

    tasks = {answer.clip_id: answer for answer in answers}
    return rows.assign(
        transcript=map_cached(work_directory / "recognized.sqlite", recognize_answer, tasks),
        item_variant=[answer.item for answer in answers],
    )
