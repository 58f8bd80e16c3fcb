"""What `feedback`, `tables`, `textgrids` and the exports do to files from an earlier call."""

from functools import partial

import pytest

import interp_scorer
from interp_scorer.api.textgrids import export_alignments
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.reader import open_reader
from tests.write_faults import read_visible_files, requires_fork, run_with_file_size_limit


def write_textgrids(run_directory, output_directory, candidate=None):
    """Like `textgrids`, with a fixed alignment instead of Whisper's."""
    with open_reader(run_directory) as reader:
        snapshot = RunSnapshot(reader)
        transcriptions = {
            index: reader.get_transcription(snapshot.final_scores[index].record, snapshot.signature)
            for index in snapshot.select_rows(candidate)
            if snapshot.final_scores[index].record.file
        }
    alignment = 60.0, [(0.0, 1.0, "word")]
    export_alignments(
        snapshot, transcriptions, lambda _: alignment, run_directory, output_directory
    )


COMMANDS = [interp_scorer.feedback, interp_scorer.tables, write_textgrids]


@pytest.mark.parametrize("write_files", COMMANDS)
def test_only_the_edited_file_is_backed_up(fake_scored_run, tmp_path, write_files):
    directory = tmp_path / "files"
    write_files(fake_scored_run, directory)
    original_files = read_visible_files(directory)
    (directory / min(original_files)).write_bytes(b"edit")
    write_files(fake_scored_run, directory)
    [backup_path] = directory.glob("*.saved-*")
    assert read_visible_files(directory) == original_files | {backup_path.name: b"edit"}


@requires_fork
@pytest.mark.parametrize("write_files", COMMANDS)
def test_full_disk_leaves_no_truncated_file(fake_scored_run, tmp_path, write_files):
    message = run_with_file_size_limit(
        partial(write_files, fake_scored_run, tmp_path / "files"), 500
    )
    assert "Free some disk space" in message
    assert not read_visible_files(tmp_path / "files")


def test_sheet_of_another_candidate_is_moved_only_if_their_result_changed(exam):
    directory = exam.out / "feedback"
    interp_scorer.feedback(exam.out)
    interp_scorer.feedback(exam.out, together=True)
    exam.enter_marks("001,Q1,0.5")
    interp_scorer.feedback(exam.out, candidate="001")
    assert sorted(path.name for path in directory.glob("*.html")) == ["001.html", "002.html"]
    exam.enter_marks("002,Q1,1.25")
    interp_scorer.feedback(exam.out, candidate="001")
    assert [path.name for path in directory.glob("*.html")] == ["001.html"]
    assert len(list(directory.glob("outdated/*"))) == 2


def test_textgrid_is_moved_if_its_recording_was_replaced_but_not_if_it_was_marked(exam):
    directory = exam.out / "textgrids"
    write_textgrids(exam.out, directory)
    exam.add_recording("002_Q2", "001_Q2")
    exam.score(allow_recognition=True)
    exam.enter_marks("001,Q1,0.5")
    write_textgrids(exam.out, directory, candidate="002")
    assert sorted(path.stem for path in directory.glob("*.TextGrid")) == ["001_Q1", "002_Q1"]


def test_export_that_cannot_be_written_does_not_stop_the_others(exam):
    (exam.out / "scores.csv").unlink()
    (exam.out / "scores.csv").mkdir()
    with pytest.raises(interp_scorer.InputError, match=r"scores\.csv.*the marks are saved"):
        exam.enter_marks("001,Q1,0.5")
    assert (exam.out / "examiner_marks.csv").exists()
