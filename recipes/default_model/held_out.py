"""The dev splits' answers, typed and recognized, on which the fusion and the queue are fitted."""

from pathlib import Path

import pandas as pd

from corpora.practice import load_practice_exam
from corpora.tagged import COHORT_EXAM, PASSAGE_EXAM, load_tagged_exam
from interp_scorer.asr.base import SpeechRecognizer
from recipes.default_model.examples import build_training_examples
from recipes.spoken_answers import recognize_practice_answers

SPOKEN_ANSWER_COUNT = 320
MARK_COLUMNS = ["mark", "keywords", "content"]


def build_held_out_examples(recognizer: SpeechRecognizer, work_directory: Path) -> pd.DataFrame:
    """Return the columns `item_variant`, `transcript`, `kind` and normalized `MARK_COLUMNS`."""
    exam = load_practice_exam()
    recognized = recognize_practice_answers("dev", SPOKEN_ANSWER_COUNT, recognizer, work_directory)
    tables = [(build_training_examples(exam, exam.split("dev")), 2), (recognized, 2)]
    for name, maximum in ((COHORT_EXAM, 2), (PASSAGE_EXAM, 100)):
        tagged_exam = load_tagged_exam(name)
        answers = tagged_exam.split("dev")
        answers["item_variant"] = answers["item"].map(tagged_exam.items)
        # No rendition is marked 100, so the references themselves show the forest full marks.
        references = answers.drop_duplicates("item").assign(kind="reference")
        references["transcript"] = [item.references[0] for item in references["item_variant"]]
        references[MARK_COLUMNS] = maximum
        tables += [(answers, maximum), (references, maximum)]
    return pd.concat(
        [
            table[["item_variant", "transcript", "kind"]].join(table[MARK_COLUMNS] / maximum)
            for table, maximum in tables
        ],
        ignore_index=True,
    )
