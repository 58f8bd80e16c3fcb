import json
import pickle

import pytest

from interp_scorer.data.notes import Note, NoteCode, join_notes
from interp_scorer.data.scores import MachineScore
from interp_scorer.errors import RecordingError
from interp_scorer.io.audio import read_audio
from interp_scorer.messages import get_error_message, translate_message
from interp_scorer.storage.serializers.notes import deserialize_note, serialize_note
from interp_scorer.storage.serializers.outcomes import deserialize_score, serialize_score

OPTIONS = Note(NoteCode.CANDIDATE_ITEM, "1", "2"), Note(NoteCode.CANDIDATE_FORM, "2", "A")


@pytest.mark.parametrize("code", NoteCode)
def test_note_round_trips(code):
    note = Note(code, "{0}'甲", Note(NoteCode.NO_AUDIO), 3, 4, 5)
    score = deserialize_score(serialize_score(MachineScore(note=note)))
    for copy in (score.note, pickle.loads(pickle.dumps(note))):
        assert (copy, copy.code, copy.arguments) == (note, code, note.arguments)
        assert translate_message(copy, "zh") == translate_message(note, "zh") != note


def test_stored_codes_are_stable():
    stored = serialize_note(Note(NoteCode.AMBIGUOUS_NAME, Note(NoteCode.ONE_OF, *OPTIONS)))
    assert json.loads(stored["note_codes"]) == [
        "ambiguous_name",
        ["one_of", ["candidate_item", "1", "2"], ["candidate_form", "2", "A"]],
    ]
    format_6_codes = """
        no_audio no_audio_after damaged no_such_channel no_audio_track unsupported_codec silk_format
        unreadable undecodable too_long exam_too_long too_many_channels sample_rate_too_high
        file_missing file_changed unknown_name candidate_in_several_directories misheard
        workers_died internal_error all_of"""
    assert set(format_6_codes.split()) <= set(NoteCode)


def test_codes_take_precedence_over_stored_english():
    assert deserialize_note("earlier wording", '["no_audio"]') == "holds no audio"


@pytest.mark.parametrize("codes", ['["added_later", "1"]', '["unreadable", ["cause", "later"]]'])
def test_unknown_code_falls_back_to_stored_english(codes):
    assert deserialize_note("stored text", codes) == "stored text"


@pytest.mark.parametrize(
    ("contents", "expected"),
    [(None, "无法读取录音：找不到该文件或文件夹"), (b"text" * 99, "无法读取录音：文件内容无效")],
)
def test_cause_of_unreadable_recording_is_stored_as_a_code(tmp_path, contents, expected):
    if contents:
        (tmp_path / "a.wav").write_bytes(contents)
    with pytest.raises(RecordingError) as raised:
        read_audio(tmp_path / "a.wav")
    note = deserialize_note(*serialize_note(get_error_message(raised.value)).values())
    assert translate_message(note, "zh").startswith(expected)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("'it's' may be 'its'; '50' may be ''", "“it's”可能是“its”；“50”可能是“”"),
        (
            "is damaged, and holds no audio after 1.5 s",
            "文件已损坏，录音在第 1.5 秒之后没有声音数据",
        ),
        ("cannot be read as audio: End of file", "无法读取录音：文件不完整"),
        ("cannot be read as audio: Rare", "无法读取录音：Rare"),
        ("has no channel 3, only 2", "录音只有 2 个声道，没有第 3 声道"),
        (
            "ambiguous name: candidate 1, item 2 or candidate 2, form A. Use --pattern or a roster",
            "文件名有歧义：考生 1，题目 2，或考生 2，试卷 A。请指定文件名格式，或提供考生名单",
        ),
        ("KeyError: '{0}'", "KeyError: '{0}'"),
    ],
)
def test_sentence_of_earlier_format_keeps_its_english_and_is_translated(sentence, expected):
    note = pickle.loads(pickle.dumps(deserialize_note(sentence, "")))
    assert note == translate_message(note, "en") == sentence
    assert translate_message(note, "zh") == expected


def test_joining_fewer_than_two_notes_adds_no_code():
    assert join_notes([]) == ""
    assert join_notes(OPTIONS[:1]) is OPTIONS[0]
