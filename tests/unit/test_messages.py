import copy
import errno
import logging
import pickle
import sqlite3
import subprocess
import sys

import pytest

from interp_scorer.errors import ErrorCollector, InputError, format_truncated_list
from interp_scorer.messages import (
    Message,
    describe_cause,
    get_error_message,
    get_record_message,
    join_messages,
    translate_message,
)


def test_message_equals_the_formatted_string():
    count, name = 12345, "{0}"
    message = Message(t"{count:,} rows in {{{name!r}}}")
    assert message == f"{count:,} rows in {{{name!r}}}"
    assert message.pattern == "{0} rows in {{{1}}}"


def test_nested_messages_are_translated_and_user_text_is_not():
    inner = InputError(Message.from_pattern("Report", []))
    message = join_messages("; ", [Message(t"{inner}"), "Report"])
    assert translate_message(message, "zh") == "报告；Report"
    assert translate_message(message, "en") == "Report; Report"


def test_message_survives_pickling_in_an_error():
    error = pickle.loads(pickle.dumps(InputError(Message.from_pattern("Report", []))))
    assert translate_message(get_error_message(error), "zh") == "报告"


def test_joining_no_messages_gives_empty_text():
    assert translate_message(join_messages("; ", []), "zh") == ""


def test_separator_with_letters_is_translated():
    message = join_messages(Message(t" or "), ["a", "b", "c"])
    assert message == "a or b or c"
    assert translate_message(message, "zh") == "a，或b，或c"


def test_punctuation_of_values_is_not_converted():
    assert translate_message(format_truncated_list(["a, b", "c: (d)"]), "zh") == "a, b、c: (d)"


def test_problems_survive_collecting_prefixing_and_copying():
    collector = ErrorCollector()
    for name in "ab":
        with collector.collect_errors():
            try:
                raise InputError(t"is missing")
            except InputError as error:
                raise InputError(t"{name}: {error}") from error
    with pytest.raises(InputError) as raised:
        collector.raise_errors()
    for error in (pickle.loads(pickle.dumps(raised.value)), copy.deepcopy(raised.value)):
        assert str(error) == "a: is missing\nb: is missing"
        problems = [translate_message(text, "zh") for text in error.problems]
        assert problems == [
            "a：不存在",
            "b：不存在",
        ]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((Message(t"{'50%s'} is damaged"),), "50%s 已损坏"),
        (("%s", Message(t"is missing")), "不存在"),
        (("%s", InputError(t"is missing")), "不存在"),
        (("%d rows", 2), "2 rows"),
    ],
)
def test_log_record_keeps_its_message(caplog, arguments, expected):
    logging.getLogger(__name__).warning(*arguments)
    assert translate_message(get_record_message(caplog.records[0]), "zh") == expected


def test_system_error_is_translated_with_its_file_name(tmp_path):
    with pytest.raises(FileNotFoundError) as raised:
        (tmp_path / "a").read_bytes()
    message = Message(t"{raised.value}")
    assert message == f"No such file or directory: '{tmp_path / 'a'}'"
    assert translate_message(message, "zh") == f"找不到该文件或文件夹：'{tmp_path / 'a'}'"


def test_windows_sharing_violation_is_distinguished_from_denied_permission():
    error = PermissionError(errno.EACCES, "localized text")
    assert describe_cause(error) == "Permission denied"
    error.winerror = 32
    assert describe_cause(error) == "The file is in use by another program"


def test_sqlite_error_is_translated(tmp_path):
    with pytest.raises(sqlite3.OperationalError) as raised:
        sqlite3.connect(tmp_path / "absent" / "a.sqlite")
    assert describe_cause(raised.value) == str(raised.value)
    assert translate_message(describe_cause(raised.value), "zh") == "无法打开数据库文件"


def test_uncommon_cause_keeps_its_text():
    assert describe_cause(OSError(errno.ELOOP, "Too many links")) == "Too many links"
    assert describe_cause(ValueError("invalid")) == "invalid"


def test_english_does_not_import_polib():
    script = """
import sys
from interp_scorer.catalogs import load_translations
from interp_scorer.messages import Message, translate_message
translate_message(Message(t"is missing"), "en"), load_translations("en")
sys.exit("polib" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
