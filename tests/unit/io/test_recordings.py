"""Finding recordings in a directory, and parsing their names."""

import pytest
import soundfile

from interp_scorer.errors import InputError
from interp_scorer.io.exam_session import read_exam_session
from tests.helpers import generate_noise


def list_ids(session):
    return [(response.candidate, response.item.name) for response in session.responses]


@pytest.mark.parametrize(
    "name",
    [
        "007_Q1.wav",
        "007_q1.WAV",
        "007/Q1.mp3",
        "Q1/007.m4a",
        "考场一/007_Q1.wav",
        "Q1/007_Q1.wav",
        "007/007_Q1.wav",
    ],
)
def test_each_layout_yields_candidate_and_item(create_session, name):
    session = create_session([name, "._007_Q1.wav", "Thumbs.db"])
    assert (list_ids(session), session.unmatched_recordings) == ([("007", "Q1")], {})


def test_ids_may_contain_underscores(create_session):
    assert list_ids(create_session(["li_ming_A_1.wav"], ["A_1"])) == [("li_ming", "A_1")]


def test_zero_padded_candidate_id_is_not_parsed_as_item(create_session):
    assert list_ids(create_session(["001/2.wav"], "12")) == [("001", "2")]


def test_ambiguous_name_is_reported_unless_pattern_resolves_it(create_session):
    session = create_session(["1/2.wav", "7/2.wav"], ["1", "2"])
    assert list_ids(session) == [("7", "2")]
    assert "1/2.wav: ambiguous" in next(session.describe_problems())
    session = create_session([], ["1", "2"], "{candidate}/{item}")
    assert list_ids(session) == [("1", "2"), ("7", "2")]


def test_pattern_backtracks_over_separators(create_session):
    session = create_session(["2024_001_Q1.wav"], pattern="{candidate}_{item}")
    assert list_ids(session) == [("2024_001", "Q1")]


def test_pattern_matches_longest_item_id(create_session):
    session = create_session(["7_Q10-a.wav"], ["Q1", "Q10"], "{candidate}_{item}*")
    assert list_ids(session) == [("7", "Q10")]


def test_pattern_without_item_is_rejected_if_exam_has_one_item(create_session):
    with pytest.raises(InputError, match=r"`pattern` is 'rec-\{candidate\}'"):
        create_session(["rec-7.wav"], ["Q1"], pattern="rec-{candidate}")


def test_directory_name_selects_form(create_session):
    session = create_session(["A/1_Q1.wav", "b/2_Q1.wav", "3_Q1.wav"], ["Q1"], forms="AB")
    assert list_ids(session) == [("1", "Q1 (form A)"), ("2", "Q1 (form B)")]
    assert [recording.name for recording in session.unmatched_recordings] == ["3_Q1.wav"]


def test_room_or_candidate_directory_is_not_parsed_as_form(create_session):
    session = create_session(["01/7_Q1.wav", "2/Q1.wav", "1/8_Q1.wav"], ["Q1"], forms="12")
    assert list_ids(session) == [("8", "Q1 (form 1)")]


def test_candidate_id_in_two_rooms_is_unmatched(create_session):
    session = create_session(["room1/01/Q1.wav", "room2/01/Q1.wav", "room2/02/Q1.wav"])
    assert (list_ids(session), len(session.unmatched_recordings)) == ([("02", "Q1")], 2)


def test_candidate_id_in_two_rooms_is_unmatched_even_for_different_items(create_session):
    first_room = ["r1/1_Q1.wav", "r1/1_Q2.wav", "r1/2_Q1.wav", "r1/4_Q1.wav"]
    second_room = ["r2/1_Q1.wav", "r2/1_Q2.wav", "r2/2_Q2.wav", "r2/3_Q2.wav"]
    session = create_session(first_room + second_room)
    assert {response.candidate for response in session.responses} == {"3", "4"}


def test_identical_file_in_another_directory_is_ignored(create_session, tmp_path):
    create_session(["late/1_Q2.wav"])
    for name in ("1_Q1.3gpp", "late/1_Q1.3gpp"):
        (tmp_path / "audio" / name).write_text("the same")
    session = create_session([])
    assert (list_ids(session), session.unmatched_recordings) == ([("1", "Q1"), ("1", "Q2")], {})


@pytest.mark.parametrize(
    "name",
    [
        "008_Q1.qta",
        "008_Q1.3ga",
        "008_Q1.xyz",
        "008_Q1",
        "008_Q1.txt",
        "008_Q1.m4a.crdownload",
        ".008_Q1.m4a.icloud",
        "008/Q1.rec",
        "Q1/008.rec",
        "Q1/008.docx",
    ],
)
def test_file_named_as_response_is_found_whatever_its_suffix(create_session, name):
    assert list_ids(create_session(["007_Q1.wav", name])) == [("007", "Q1"), ("008", "Q1")]


@pytest.mark.parametrize("pattern", ["{item}-{candidate}", "{item}-{candidate}.wav"])
def test_pattern_finds_file_with_unknown_suffix(create_session, pattern):
    session = create_session(["Q1-007.wav", "Q1-007.txt", "Q1-008.xyz"], pattern=pattern)
    assert list_ids(session) == [("007", "Q1"), ("008", "Q1")]


def test_sidecars_and_documents_are_not_responses(create_session):
    sidecars = ["007_Q1.txt", "007_Q1.TextGrid", "007_Q1.wav.pk", "text/7_Q1.docx", "007_Q1.xyz"]
    documents = ["Q1/Thumbs.db", "Q1/notes.txt", "README", "out/run.sqlite", "out/9_Q1.html"]
    session = create_session(["007_Q1.wav", *sidecars, *documents])
    assert [response.recording.name for response in session.responses] == ["007_Q1.wav"]
    assert not session.unmatched_recordings


def test_response_with_only_sidecars_gets_one_row(create_session):
    session = create_session(["007_Q1.TextGrid", "007_Q1.txt", "007_Q1.xyz"])
    assert [response.recording.name for response in session.responses] == ["007_Q1.xyz"]


def test_audio_with_unknown_suffix_is_recognized_by_contents(create_session, tmp_path):
    (tmp_path / "audio").mkdir()
    for name in ("007_Q1.zzz", "unnamed.zzz"):
        soundfile.write(tmp_path / "audio" / name, generate_noise(0.1), 16_000, format="FLAC")
    session = create_session(["007_Q1.abc"])
    assert [response.recording.name for response in session.responses] == ["007_Q1.zzz"]
    assert [recording.name for recording in session.unmatched_recordings] == ["unnamed.zzz"]


def test_documents_among_whole_exam_recordings_are_not_candidates(tmp_path):
    sheet = "item,source,reference,start,end\nQ1,你好,Hello.,0,5\n"
    (tmp_path / "items.csv").write_text(sheet, encoding="utf-8")
    for name in ("007.mp3", "007.txt", "007_Q1.TextGrid", "008.xyz", "room 2.xlsx", "desktop.ini"):
        (tmp_path / name).touch()
    session = read_exam_session(tmp_path)
    assert (list_ids(session), session.unmatched_recordings) == ([("007", "Q1"), ("008", "Q1")], {})
