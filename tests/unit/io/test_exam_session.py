import pytest

from interp_scorer.data.session import Candidate
from interp_scorer.errors import InputError
from interp_scorer.io.exam_session import read_exam_session

TIMED_SHEET = (
    "题号,原文,参考译文,开始,结束\n1,你好,Hello,0:05,20\n,,Hi,,\n2,再见,Goodbye,1:00,1分30秒\n"
)
TWO_FORM_SHEET = "form,item,source,reference,start,end\nA,1,你好,Hello,0,9\nB,1,再见,Goodbye,5,20\n"


def write_exam(directory, sheet_text, file_names, roster_text=None):
    (directory / "items.csv").write_text(sheet_text, encoding="gbk")
    if roster_text:
        (directory / "roster.csv").write_text(roster_text, encoding="gbk")
    for name in file_names:
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).touch()
    return directory


def list_spans(session):
    return [
        (response.candidate, response.item.name, response.recording.start, response.recording.end)
        for response in session.responses
    ]


def test_whole_exam_recording_is_split_by_item_spans(tmp_path):
    write_exam(tmp_path, TIMED_SHEET, ["张三.WAV", "._张三.WAV", "Thumbs.db", "李四_2.mp3"])
    assert list_spans(read_exam_session(tmp_path)) == [
        ("张三", "1", 5, 20),
        ("张三", "2", 60, 90),
        ("李四", "2", None, None),
    ]


def test_pattern_or_table_can_name_whole_exam_recording(tmp_path):
    expected = [("007", "1", 5, 20), ("007", "2", 60, 90)]
    write_exam(tmp_path, TIMED_SHEET, ["1/rec-007.wav"])
    assert list_spans(read_exam_session(tmp_path, pattern="rec-{candidate}")) == expected
    (tmp_path / "r.csv").write_text("candidate,item,file\n007,1,a.wav\n007,2,a.wav")
    assert list_spans(read_exam_session(tmp_path / "r.csv")) == expected


def test_roster_selects_form_of_recording(tmp_path):
    with pytest.raises(InputError, match="ambiguous"):
        read_exam_session(write_exam(tmp_path, TWO_FORM_SHEET, ["007.wav"]))
    session = read_exam_session(write_exam(tmp_path, TWO_FORM_SHEET, [], "考号;卷别\n7;b\n"))
    assert list_spans(session) == [("007", "1 (form B)", 5, 20)]
    assert list(session.describe_problems()) == []


def test_stored_roster_applies_only_without_roster_file(tmp_path):
    stored_roster = [Candidate("007", form="A")]
    write_exam(tmp_path, TWO_FORM_SHEET, ["007.wav"])
    assert read_exam_session(tmp_path, stored_roster=stored_roster).roster == stored_roster
    write_exam(tmp_path, TWO_FORM_SHEET, [], "id,form\n007,B")
    assert read_exam_session(tmp_path, stored_roster=stored_roster).roster[0].form == "B"


def test_directory_form_that_contradicts_roster_is_reported(tmp_path):
    write_exam(tmp_path, TWO_FORM_SHEET, ["B/007.wav"], "id,form\n007,A")
    problems = list(read_exam_session(tmp_path).describe_problems())
    assert problems == ["candidate 007 is entered for form A, not B"]


def test_clip_repeated_among_other_clips_is_reported(create_session, tmp_path):
    create_session(["1_Q1.wav"], ["Q1", "Q2", "Q3", "Q4"])
    text = "考号,题号,录音\n1,Q1,a.wav\n1,Q2,a.wav\n1,Q3,c.wav\n1,Q4,d.wav\n"
    (tmp_path / "r.csv").write_text(text, encoding="utf-8")
    reused = read_exam_session(tmp_path / "r.csv").reused_recordings
    assert {(candidate_id, item.id) for candidate_id, item in reused} == {("1", "Q1"), ("1", "Q2")}


def test_two_files_for_one_item_are_duplicate_responses(create_session):
    session = create_session(["1_Q1.wav", "1_Q2.wav", "2_Q1.wav", "2_Q1.mp3"])
    assert list(session.describe_problems()) == [
        "candidate 2 has more than one response to item Q1",
        "candidate 2 has no response to item Q2",
    ]


def test_channel_argument_does_not_override_channel_column(tmp_path):
    write_exam(tmp_path, TIMED_SHEET, [])
    (tmp_path / "r.csv").write_text("candidate,item,file,channel\n1,1,a.wav,1\n2,1,b.wav,")
    session = read_exam_session(tmp_path / "r.csv", channel=2)
    assert [response.recording.channel for response in session.responses] == [1, 2]
    with pytest.raises(InputError, match=r"`channel`.*got 0"):
        read_exam_session(tmp_path / "r.csv", channel=0)


def test_directory_without_matching_recording_is_rejected(create_session):
    with pytest.raises(InputError, match=r"named like 007_Q1\.wav"):
        create_session(["007_Q9.wav"])


def test_two_item_sheets_are_rejected(tmp_path):
    write_exam(tmp_path, TIMED_SHEET, ["007.wav", "items.xlsx"])
    with pytest.raises(InputError, match=r"items\.csv and items\.xlsx.*`items`"):
        read_exam_session(tmp_path)


def test_one_error_lists_problems_of_every_table(tmp_path):
    roster_text = "id,name,absent\n1,Li,maybe\n2,Wu,\n2,Xu,"
    write_exam(tmp_path, "item,source,reference\n1,你好,你好\n,,再见", [], roster_text)
    (tmp_path / "r.csv").write_text("candidate,item,transcript\n,1,hello")
    with pytest.raises(InputError) as raised:
        read_exam_session(tmp_path / "r.csv")
    assert [problem.split(":")[0] for problem in raised.value.problems] == [
        "items.csv, row 2",
        "items.csv, row 3",
        "roster.csv, row 2",
        "roster.csv, row 4",
        "r.csv, row 2",
    ]


def test_candidate_split_between_two_spellings_is_rejected(tmp_path, create_session):
    with pytest.raises(InputError, match="007 and 7 may be one person"):
        create_session(["007_Q1.wav", "7_Q2.wav"])
    (tmp_path / "roster.csv").write_text("candidate\n007\n7\n")
    assert len(create_session([]).candidates) == 2


def test_similar_ids_that_answer_one_item_are_two_candidates(create_session, caplog):
    assert len(create_session(["007_Q1.wav", "7_Q1.wav"]).responses) == 2
    assert "may be one person" in caplog.text


def test_similar_ids_on_different_forms_are_two_candidates(create_session):
    session = create_session(["A/01_Q1.wav", "B/001_Q1.wav"], forms=("A", "B"))
    assert {response.candidate for response in session.responses} == {"01", "001"}
