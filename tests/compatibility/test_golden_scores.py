"""The default model gives the scores that it gave when it was released."""

import pandas as pd

import interp_scorer
from tests.compatibility.helpers import (
    FIXTURES,
    SCORE_TOLERANCE,
    assert_table_matches,
    read_text_table,
)

GOLDEN = FIXTURES / "golden"
COLUMNS = ["candidate", "item", "level", "raw_score", "keywords", "content", "grammar", "fluency"]


def test_default_model_matches_golden_scores_of_transcripts_and_recordings(tmp_path):
    exam_directory = tmp_path / "exam"
    interp_scorer.init(exam_directory)
    transcripts = read_text_table(GOLDEN / "responses.csv")
    recordings = pd.DataFrame({"candidate": ["a", "b"], "item": ["Q2", "Q1"]})
    recordings["file"] = ["audio/001_Q2.mp3", "audio/002_Q1.mp3"]
    responses = pd.concat([transcripts, recordings])
    responses.to_csv(exam_directory / "responses.csv", index=False)
    items = pd.concat(read_text_table(path / "items.csv") for path in (GOLDEN, exam_directory))
    items[items["item"].isin(responses["item"])].to_csv(exam_directory / "items.csv", index=False)

    run = interp_scorer.score(exam_directory / "responses.csv", out=tmp_path / "run", workers=1)

    scores = run.scores.dropna(subset="raw_score")[[*COLUMNS, "flags", "transcript"]]
    assert_table_matches(scores, GOLDEN / "sample_float32.csv", SCORE_TOLERANCE)
