"""An exam directory that tests change and score again with fake models."""

import shutil

import interp_scorer
from tests.fakes import create_fake_executor
from tests.helpers import (
    SAMPLE_AUDIO,
    SAMPLE_ITEMS,
)


class Exam:
    """An exam directory with `items.csv`, `audio/` and the run directory `out/`."""

    def __init__(self, directory):
        self.directory = directory
        self.audio, self.out = directory / "audio", directory / "out"
        self.task_count = None  # of the latest call to `score`

    def add_recording(self, sample_name, name):
        shutil.copyfile(SAMPLE_AUDIO / f"{sample_name}.mp3", self.audio / f"{name}.mp3")

    def write_file(self, name, text, encoding="utf-8"):
        (self.directory / name).write_text(text, encoding)
        return self.directory / name

    def correct_item_sheet(self):
        """Make candidate 002's answer to Q1 right, and candidate 001's wrong."""
        text = SAMPLE_ITEMS.read_text(encoding="utf-8-sig")
        for old, new in {"2,000": "200", "2000": "200", "thousand": "hundred"}.items():
            text = text.replace(old, new)
        self.write_file("items.csv", text)

    def score(self, allow_recognition=False, **options):
        def record_task_count(_, task_count):
            self.task_count = task_count

        executor = create_fake_executor(allow_recognition)
        return interp_scorer.score(
            self.audio, out=self.out, executor=executor, on_progress=record_task_count, **options
        )

    def enter_marks(self, rows):
        table = self.write_file("m.csv", f"candidate,item,mark\n{rows}\n")
        return interp_scorer.settle(self.out, table)


def list_changes(run):
    return run.changes[["candidate", "item", "earlier_level", "level", "cause"]].to_numpy().tolist()
