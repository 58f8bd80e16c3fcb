from interp_scorer.data.ratings import HumanRating
from interp_scorer.data.rubric import DEFAULT_RUBRIC
from interp_scorer.storage.store import open_store
from interp_scorer.webapp.exporter import BackgroundExporter
from tests.helpers import read_csv


def test_export_that_fails_on_a_locked_run_is_reported_and_retried(run_directory):
    exporter = BackgroundExporter(run_directory)
    with open_store(run_directory) as store:
        record = store.get_records()[0]
        store.review_log.add_ratings([HumanRating(record.key, record.version, 2, DEFAULT_RUBRIC)])
        exporter.start()
        assert "Another run is writing" in exporter.error_message
    exporter.stop()
    assert not exporter.error_message
    assert read_csv(run_directory / "scores.csv")["score"][0] == "2.0"
