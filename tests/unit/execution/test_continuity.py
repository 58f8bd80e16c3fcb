"""Scoring a run again from inputs that have been cut down, replaced or renamed."""

import shutil

import pytest

import interp_scorer
from interp_scorer import InputError
from tests.fakes import create_fake_executor
from tests.helpers import CORRECT_ANSWER, SAMPLE_AUDIO, SAMPLE_ITEMS, read_csv, write_responses

ROWS = [
    (f"{number:03}", item_id, f"{CORRECT_ANSWER} Seat {number}.")
    for number in range(1, 5)
    for item_id in ("Q1", "Q2")
]


def score_table(directory, rows=None, **options):
    table = write_responses(directory, rows) if rows else directory / "r.csv"
    executor = create_fake_executor()
    return interp_scorer.score(table, out=directory / "out", executor=executor, **options)


def enter_marks(directory, rows):
    (directory / "m.csv").write_text(f"candidate,item,mark\n{rows}\n")
    interp_scorer.settle(directory / "out", directory / "m.csv")


def write_roster(directory, ids):
    (directory / "roster.csv").write_text("\n".join(["id", *ids]))


def list_examiner_marks(run):
    return run.examiner_marks[["candidate", "item", "mark"]].to_numpy().tolist()


@pytest.fixture(scope="module")
def directory_and_copy(tmp_path_factory):
    directory = tmp_path_factory.mktemp("typed")
    shutil.copyfile(SAMPLE_ITEMS, directory / "items.csv")
    score_table(directory, ROWS)
    enter_marks(directory, "004,Q2,0.5")
    return directory, shutil.copytree(directory, tmp_path_factory.mktemp("copy") / "typed")


@pytest.fixture
def directory(directory_and_copy):
    """A scored table of `ROWS`, whose last row has an examiner's mark."""
    directory, copy = directory_and_copy
    shutil.rmtree(directory)  # the run stores its table's path, so every test uses that one
    return shutil.copytree(copy, directory)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (ROWS[:1], "7 of the 8 responses .* gone or replaced"),
        ([(*row[:2], "It is a big library.") for row in ROWS], "8 of the 8 .* another exam"),
        (ROWS[4:], "4 of the 8 responses .* gone: 001 Q1"),
        (ROWS[1::2], "4 of the 8 responses .* gone: 001 Q1, 002 Q1"),
        (ROWS[:-1], "examiners marked .* gone: 004 Q2"),
        (ROWS[:-2], "examiners marked .* gone: 004 Q2"),
    ],
)
def test_cut_or_replaced_table_is_refused_and_changes_nothing(directory, rows, message):
    paths = list((directory / "out").glob("*.csv"))
    expected = [path.read_bytes() for path in paths]
    with pytest.raises(InputError, match=f"{message}.*`same_exam=True`"):
        score_table(directory, rows)
    assert [path.read_bytes() for path in paths] == expected


def test_cut_table_under_another_name_is_refused(directory):
    table = write_responses(directory, ROWS[:-2]).rename(directory / "other.csv")
    with pytest.raises(InputError, match="examiners marked"):
        interp_scorer.score(table, out=directory / "out", executor=create_fake_executor())


def test_one_unmarked_candidate_may_go_and_every_transcript_may_be_corrected(directory):
    run = score_table(directory, [(*row[:2], row[2].upper() + "!") for row in ROWS[2:]])
    assert list(run.candidates["candidate"]) == ["002", "003", "004"]


def test_forced_removal_keeps_a_copy_of_the_marks_which_return_with_their_rows(directory):
    assert len(score_table(directory, ROWS[:1], same_exam=True).scores) == 1
    [backup] = (directory / "out").glob("examiner_marks.saved-*.csv")
    assert list(read_csv(backup)["mark"]) == ["0.5"]
    assert list_examiner_marks(score_table(directory, ROWS)) == [["004", "Q2", 0.5]]


def test_marks_follow_renamed_candidates(directory):
    rows = [(f"S{candidate_id}", *cells) for candidate_id, *cells in ROWS]
    assert list_examiner_marks(score_table(directory, rows)) == [["S004", "Q2", 0.5]]


def test_cut_roster_is_refused_unless_the_responses_are_removed_too(directory):
    write_roster(directory, ["001", "002", "003", "004", "005"])
    score_table(directory)
    write_roster(directory, ["001", "005"])
    with pytest.raises(InputError, match="no longer listed: 002, 003, 004"):
        score_table(directory)
    enter_marks(directory, "005,Q1,1")
    write_roster(directory, ["001", "002", "003", "004"])
    with pytest.raises(InputError, match=r"examiners marked .* gone: 005 Q1"):
        score_table(directory)
    write_roster(directory, ["001", "002", "003", "005"])
    assert "004" not in set(score_table(directory, ROWS[:-2]).candidates["candidate"])


def test_recordings_are_guarded_against_a_cut_item_sheet_and_a_table(tmp_path):
    audio, out = tmp_path / "audio", tmp_path / "out"
    audio.mkdir()
    for name in ("001_Q1.mp3", "001_Q2.mp3", "002_Q1.mp3"):
        shutil.copyfile(SAMPLE_AUDIO / name, audio / name)
    interp_scorer.score(audio, SAMPLE_ITEMS, out, executor=create_fake_executor())
    enter_marks(tmp_path, "001,Q2,1")
    read_csv(SAMPLE_ITEMS).query("item != 'Q2'").to_csv(tmp_path / "cut.csv", index=False)
    with pytest.raises(InputError, match=r"examiners marked .* gone: 001 Q2"):
        interp_scorer.score(audio, tmp_path / "cut.csv", out, executor=create_fake_executor())
    with pytest.raises(InputError, match="holds the marks of"):
        score_table(tmp_path, ROWS[:3], items=SAMPLE_ITEMS)
