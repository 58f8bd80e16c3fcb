"""A run whose recordings have transcript edits, scored by fakes."""

import shutil
from dataclasses import replace

import pandas as pd

import interp_scorer
from interp_scorer.data.ratings import TranscriptCorrection
from interp_scorer.data.rescoring import RescoringResult, TranscriptEdit
from interp_scorer.execution.local import LocalExecutor
from interp_scorer.webapp.service import ReviewService
from tests.fakes import FakeRecognizer, create_fake_scorer, load_fake_scorer
from tests.helpers import CORRECT_ANSWER, SAMPLE_AUDIO, SAMPLE_ITEMS

FIRST_PASS_TEXT = (
    "Because of the dry weather, this year's <b>ample</b> harvest fell by fifty percent."
)
RESCORING = RescoringResult(
    FIRST_PASS_TEXT,
    (
        TranscriptEdit(40, 52, "<b>ample</b>", "apple", 0.93, True),
        TranscriptEdit(69, 74, "fifty", "[b]<i>fifteen", 0.31, False),
    ),
)
MANDARIN_SUFFIX = " (不知道)"


class RescoringRecognizer(FakeRecognizer):
    """Appends Mandarin to each recognized text, and returns `RESCORING` for item Q2."""

    def transcribe_audio(self, audio, transcript="", item=None):
        transcription = super().transcribe_audio(audio, transcript)
        if transcript:
            return transcription
        rescoring = RESCORING if item.id == "Q2" else None
        text = rescoring.text if rescoring else CORRECT_ANSWER
        return replace(
            transcription, text=text + MANDARIN_SUFFIX, english_text=text, rescoring=rescoring
        )


def score_rescored_run(directory):
    """Return the run's directory. Its rows are in the order of `rows`."""
    rows = [
        ("001", "Q2", "", "001_Q2.mp3", ""),  # recognized, with edits
        ("001", "Q1", "", "001_Q1.mp3", ""),  # recognized, without edits
        ("002", "Q2", "The weather is dry.", "", ""),  # typed
        ("002", "Q1", CORRECT_ANSWER, "002_Q1.mp3", 1),  # typed for a span of a recording
        ("003", "Q1", "", "absent.mp3", ""),  # failed
    ]
    for name in ("001_Q2.mp3", "001_Q1.mp3", "002_Q1.mp3"):
        shutil.copyfile(SAMPLE_AUDIO / name, directory / name)
    table_path = directory / "r.csv"
    columns = ["candidate", "item", "transcript", "file", "start"]
    pd.DataFrame(rows, columns=columns).to_csv(table_path, index=False)
    scorer = create_fake_scorer(recognizer=RescoringRecognizer())
    executor = LocalExecutor(1, scorer_loader=lambda *_: scorer)
    return interp_scorer.score(
        table_path, SAMPLE_ITEMS, directory / "out", executor=executor
    ).folder


def correct_transcript(run_directory, transcript):
    """Save an examiner's `transcript` for the response with edits."""
    with ReviewService(run_directory, scorer_loader=load_fake_scorer) as service:
        with service.open_listing() as (listing, _):
            snapshot = listing.snapshot
        record = snapshot.final_scores[0].record
        correction = TranscriptCorrection(record.key, record.response_hash, transcript, "Wu", 1)
        service.add_correction(snapshot, record, correction, 0)
