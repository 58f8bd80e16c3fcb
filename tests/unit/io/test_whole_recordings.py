"""Which files are recordings of a whole exam, and whose they are."""

import pytest

from interp_scorer.data.items import Item, ItemSheet
from interp_scorer.data.session import Candidate
from interp_scorer.errors import InputError
from interp_scorer.io.recordings import match_files
from interp_scorer.io.responses import read_responses

ITEMS = ItemSheet(Item(item_id, item_id, ("Hello.",)) for item_id in ("Q1", "Q2", "Q3"))
ROSTER = [Candidate("7", "张三"), Candidate("8", "李四"), Candidate("1", "王五")]
CLIPS = ["007_Q1.wav", "007_Q2.wav", "007_Q3.wav"]


@pytest.fixture
def find_whole_files(tmp_path):
    """A function that returns the candidate of each whole recording, and the unmatched names."""

    def find_whole_files(names, long_names=(), items=ITEMS, **options):
        for name in (*names, *long_names):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(name.ljust(500 if name in long_names else 100), "utf-8")
        matches = match_files(tmp_path, items, **options)
        return (
            {match.name: match.candidate for match in matches if match.is_whole_exam},
            {match.name for match in matches if match.reason},
        )

    return find_whole_files


@pytest.mark.parametrize(
    "name", ["007_Q9.wav", "test.wav", "007_Q1 (2).wav", "007.wav", "008.wav", "Q9/007.wav"]
)
def test_stray_among_clips_is_unmatched(find_whole_files, name):
    assert find_whole_files([*CLIPS, name]) == ({}, {name})


@pytest.mark.parametrize("name", ["test.wav", "20270104.wav", "008_Q9.wav", "Q1.wav"])
def test_long_stray_among_clips_is_unmatched(find_whole_files, name):
    assert find_whole_files(CLIPS, [name]) == ({}, {name})


def test_strays_that_outnumber_clips_are_unmatched(find_whole_files):
    names = {"test1.wav", "test2.wav", "mic check.wav", "录音 5.wav"}
    assert find_whole_files([*CLIPS, *names]) == ({}, names)


def test_long_file_with_id_among_clips_is_whole(find_whole_files):
    assert find_whole_files(CLIPS, ["008.mp3"]) == ({"008.mp3": "008"}, set())


@pytest.mark.parametrize(
    "name", ["test.wav", "007 (2).wav", "007 - 副本.wav", "007_Q9.wav", "007_retake.wav"]
)
def test_stray_among_whole_recordings_is_unmatched(find_whole_files, name):
    expected = {"007.wav": "007", "008.wav": "008"}
    assert find_whole_files([*expected, name, "notes.xyz", "007.txt"]) == (expected, {name})


def test_clips_of_unknown_items_are_not_whole_recordings(find_whole_files):
    names = {"007_a.wav", "007_b.wav", "008_a.wav", "008_b.wav"}
    assert find_whole_files(names) == ({}, names)


def test_exam_of_one_item_has_no_whole_recording(find_whole_files):
    items = ItemSheet(list(ITEMS)[:1])
    assert find_whole_files(["007.wav"], items=items) == ({}, {"007.wav"})


@pytest.mark.parametrize("pattern", [None, "{candidate}"])
@pytest.mark.parametrize("retake_name", ["007_Q2.wav", "late/007_Q2.wav", "007/Q2.wav"])
def test_retake_is_clip_beside_whole_recording(find_whole_files, retake_name, pattern):
    assert find_whole_files([retake_name], ["007.wav"], pattern=pattern) == (
        {"007.wav": "007"},
        set(),
    )


@pytest.mark.parametrize(
    ("name", "expected_id"),
    [
        ("007张三.mp3", "007"),
        ("007 张三.wav", "007"),
        ("张三_007.wav", "007"),
        ("张三.wav", "7"),
        ("room1/007.wav", "007"),
        ("007/recording.wav", "007"),
        ("007 李四.wav", "007 李四"),
        ("录音1.wav", "录音1"),
        ("1/999.wav", "999"),
    ],
)
def test_roster_identifies_candidate_only_if_name_is_unambiguous(
    find_whole_files, name, expected_id
):
    assert find_whole_files([name], roster=ROSTER) == ({name: expected_id}, set())


def test_roster_tells_candidate_in_room_from_numbered_item(find_whole_files):
    items = ItemSheet(Item(item_id, item_id, ("Hello.",)) for item_id in "1237")
    whole_files, _ = find_whole_files(
        ["room1/007.wav", "008/07.wav"], ["room1/001.wav"], items, roster=ROSTER
    )
    assert whole_files == {"room1/001.wav": "001", "room1/007.wav": "007"}


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("20230101张三.mp3", "{candidate}{name}"),
        ("20230101张三.mp3", "{candidate}*"),
        ("张三20230101.mp3", "*{candidate}"),
        ("20230101 Li Ming.mp3", "{candidate} {name}"),
        ("20230101/recording.wav", "{candidate}/*"),
    ],
)
def test_wildcard_leaves_whole_id(find_whole_files, name, pattern):
    assert find_whole_files([name], pattern=pattern) == ({name: "20230101"}, set())


def test_table_rows_that_share_file_are_found_in_sheet_order(tmp_path):
    text = "candidate,item,file,start,end\n7,Q3,a.wav,,\n7,Q1,a.wav,,\n7,Q2,a.wav,5,9\n8,Q1,b.wav,,"
    (tmp_path / "r.csv").write_text(text)
    recordings = [response.recording for response in read_responses(tmp_path / "r.csv", ITEMS)]
    assert [recording.answer_index for recording in recordings] == [2, 0, None, None]
    assert recordings[0].layout.given_spans == ((None, None), (5, 9), (None, None))


def test_table_needs_item_column_if_candidate_has_several_files(tmp_path):
    (tmp_path / "r.csv").write_text("candidate,question no,file\n7,Q1,a.wav\n7,Q2,b.wav")
    with pytest.raises(InputError, match="item"):
        read_responses(tmp_path / "r.csv", ITEMS)


def test_roster_id_that_ends_like_an_item_id_is_a_whole_recording(find_whole_files):
    items = ItemSheet(Item(item_id, item_id, ("Hello.",)) for item_id in "123")
    expected = {"A-01.wav": "A-01", "A-02.wav": "A-02"}
    roster = list(map(Candidate, expected.values()))
    assert find_whole_files(list(expected), items=items, roster=roster) == (expected, set())
