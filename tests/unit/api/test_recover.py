"""Recovery of a run scored with fake models. See also `tests/unit/storage/test_recovery.py`."""

import interp_scorer
from interp_scorer.scoring.serialization import load_model
from tests.fakes import create_fake_executor


def test_exported_marks_can_be_settled_into_a_new_run(exam):
    expected = exam.enter_marks("001,Q1,0.5").scores["score"]
    directory = exam.directory / "new"
    interp_scorer.score(exam.audio, out=directory, executor=create_fake_executor())
    run = interp_scorer.settle(directory, exam.out / "examiner_marks.csv")
    assert run.scores["score"].equals(expected)


def test_damaged_copy_of_the_default_model_is_repaired(exam, caplog):
    [copy_directory] = (exam.out / "models").iterdir()
    path = copy_directory / "weights.safetensors"
    path.write_bytes(path.read_bytes()[: -(2**16)] + bytes(2**16))
    exam.score()
    assert load_model(copy_directory).checksum == copy_directory.name
    assert "has been repaired" in caplog.text
