"""An exam with one recording for each candidate, scored with fake models."""

import shutil

import pandas as pd

from interp_scorer.io.item_sheet import read_item_sheet
from interp_scorer.storage.reader import open_reader
from tests.exam_directory import Exam
from tests.fake_answer_finder import write_whole_recording
from tests.helpers import SAMPLE_ITEMS


class WholeExam(Exam):
    def score_whole(self, finder, **options):
        return self.score(allow_recognition=True, answer_finder=finder, **options)

    def write_item_sheet(self, item_ids, spans=None, examiner_only_ids=()):
        """Write the sample items with `item_ids`, in that order."""
        items = {item.id: item for item in read_item_sheet(SAMPLE_ITEMS)}
        rows = [
            (
                item.id,
                item.source,
                item.references[0],
                "; ".join(map(str, item.key_points)),
                *(spans or {}).get(item.id, (None, None)),
                "yes" if item.id in examiner_only_ids else "no",
            )
            for item in map(items.get, item_ids)
        ]
        columns = ["item", "source", "reference", "keywords", "start", "end", "examiner only"]
        pd.DataFrame(rows, columns=columns).to_csv(self.directory / "items.csv", index=False)

    def edit_item_sheet(self, old, new):
        text = (self.directory / "items.csv").read_text("utf-8")
        assert old in text
        self.write_file("items.csv", text.replace(old, new))

    def copy_to(self, directory):
        shutil.copytree(self.directory, directory, copy_function=shutil.copyfile)
        return WholeExam(directory)


def create_whole_exam(directory, item_ids=("Q1", "Q2")):
    """Return an unscored exam with the recording of candidate 001."""
    exam = WholeExam(directory)
    write_whole_recording(exam.audio / "001.wav", [f"001_{item_id}" for item_id in item_ids])
    exam.write_item_sheet(item_ids)
    return exam


def list_spans(exam):
    with open_reader(exam.out) as reader:
        return {
            (record.key.candidate, record.key.item): (record.start, record.end)
            for record in reader.get_records()
        }
