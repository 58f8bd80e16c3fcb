import click
import pytest

import interp_scorer
from benchmarks.performance.growth.memoized import MemoizedScorer
from benchmarks.performance.growth.run import write_recording_exam, write_transcript_exam
from benchmarks.performance.process import measure_module
from interp_scorer.execution.local import LocalExecutor
from interp_scorer.io.checksums import hash_file
from tests.fakes import FakeRecognizer, create_fake_scorer
from tests.helpers import SAMPLE_AUDIO, read_csv


class CountingRecognizer(FakeRecognizer):
    call_count = 0

    def transcribe_audio(self, audio, transcript="", item=None):
        self.call_count += 1
        return super().transcribe_audio(audio, transcript)


def test_nonzero_exit_status_is_reported():
    with pytest.raises(click.ClickException, match="json exited with status 2"):
        measure_module("json", "--unknown-option")


def test_copied_transcripts_have_distinct_response_keys(tmp_path):
    table = read_csv(write_transcript_exam(130, tmp_path))
    assert len(table.drop_duplicates(["candidate", "item"])) == 130
    assert len(table.drop_duplicates(["item", "transcript"])) <= 64


def test_copied_recording_differs_in_checksum_but_is_transcribed_once(tmp_path):
    original_count = len(list(SAMPLE_AUDIO.iterdir()))
    audio_directory = write_recording_exam(original_count + 1, tmp_path)
    assert len(set(map(hash_file, audio_directory.iterdir()))) == original_count + 1

    fake, recognizer = create_fake_scorer(), CountingRecognizer()
    scorer = MemoizedScorer(fake.model, fake.extractor, recognizer, indicators=fake.indicators)
    executor = LocalExecutor(1, scorer_loader=lambda *_: scorer)
    run = interp_scorer.score(audio_directory, out=tmp_path / "run", executor=executor)
    assert run.scores["raw_score"].count() == original_count + 1
    assert recognizer.call_count == original_count
