import shutil

import pytest

from interp_scorer.errors import InputError
from interp_scorer.office.new_recordings import check_recordings_scored
from tests.fake_answer_finder import FakeAnswerFinder, write_whole_recording
from tests.whole_exam import create_whole_exam


def test_late_or_replaced_recording_is_named_and_a_copy_is_not(tmp_path):
    exam = create_whole_exam(tmp_path)
    (exam.audio / "copies").mkdir()
    shutil.copy(exam.audio / "001.wav", exam.audio / "copies")
    exam.score_whole(FakeAnswerFinder())
    check_recordings_scored(exam.out, exam.audio)
    write_whole_recording(exam.audio / "001.wav", ["002_Q1"])
    write_whole_recording(exam.audio / "003.wav", ["003_Q1"])
    with pytest.raises(InputError, match=r"scored: 001\.wav, 003\.wav\."):
        check_recordings_scored(exam.out, exam.audio)
