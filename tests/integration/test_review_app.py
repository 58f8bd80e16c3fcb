"""Correcting a transcript in the review app, with the pretrained models."""

from pathlib import Path

import interp_scorer
from interp_scorer.storage.reader import open_reader
from interp_scorer.webapp.app import create_app
from interp_scorer.webapp.service import ReviewService
from tests.helpers import SAMPLE_ITEMS, read_csv

CORRECTED_TRANSCRIPT = "Because the weather is dry, this year the apple output fell by 15%."
OTHER_MODEL = Path(__file__).parents[1] / "compatibility" / "fixtures" / "model_format_1"


def test_corrected_transcript_is_scored_and_rescored_by_a_new_model(
    run_directory, scored_run, executor
):
    with open_reader(run_directory) as reader:
        page_url = f"/response/{reader.get_records()[0].version}"
    with ReviewService(run_directory) as service:
        client = create_app(service, "secret", "Wu", blind=False).test_client()
        client.get("/?token=secret")
        assert "tag wrong" in client.get(page_url).text
        form = {"seen": 0, "examiner": "Wu", "transcript": CORRECTED_TRANSCRIPT}
        assert client.post(f"{page_url}/transcript", data=form).status_code == 303
        assert "tag wrong" not in client.get(page_url).text
    row = read_csv(run_directory / "scores.csv").loc[0]
    assert (row["level"], row["machine_score"]) == ("A", "1.0")
    assert row["transcript"] == CORRECTED_TRANSCRIPT
    assert row["fluency"]

    run = interp_scorer.score(
        scored_run.with_name("r.csv"), SAMPLE_ITEMS, run_directory, OTHER_MODEL, executor=executor
    )
    assert run.scores["transcript"][0] == CORRECTED_TRANSCRIPT
    assert run.scores["keywords"][0] != float(row["keywords"])
