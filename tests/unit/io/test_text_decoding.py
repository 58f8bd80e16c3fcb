from itertools import product

import pytest

from interp_scorer.errors import InputError
from interp_scorer.io.text_decoding import decode_text, is_garbled


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("007,陳大文\n008,張美玲\n009,黃志強", "cp950"),
        ("007,陳大文\n008,張美玲\n009,黃志強", "gbk"),
        ("007,王喆\n008,李堃\n009,张玥", "gbk"),
        ("007,陳大文\n008,梁家邨\n009,黃綫", "big5hkscs"),
        ("007,山田太郎\n008,佐藤さくら", "cp932"),
        ("007,鈴木健一\n008,高橋翔\n009,田中花子\n010,伊藤大輔", "cp932"),
        ("007,김민준\n008,이서연\n009,박지훈", "cp949"),
        ("007,傑頔彧", "gbk"),
        ("007,Conceição", "cp1252"),
        ("007,Müller’s café", "gbk"),
        ("It’s €5 at the café", "cp1252"),
        ("一本书€20", "utf-8"),
    ],
)
def test_text_round_trips(text, encoding):
    assert decode_text(f"id,name\n{text}".encode(encoding), "a.csv") == f"id,name\n{text}"


@pytest.mark.parametrize(
    ("surnames", "given_names", "encoding"),
    [
        ("陳林黃張李王吳劉", "家豪志明傑淑芬美玲婷", "cp950"),
        ("王李张刘陈谢", "伟芳喆堃玥珺昇犇赟彧", "gbk"),
        ("김이박최", ["민준", "서연", "지훈"], "cp949"),
        ("林森", "翔愛葵蓮", "cp932"),
    ],
)
def test_single_name_is_decoded_or_reported(caplog, surnames, given_names, encoding):
    for surname, given_name in product(surnames, given_names):
        caplog.clear()
        text = f"id,name\n007,{surname}{given_name}\n"
        assert decode_text(text.encode(encoding), "a.csv") == text or "uncertain" in caplog.text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("考号,姓名\n1,张三\n2,李四", "gbk"), ("考號,姓名\n1,陳大文", "cp950"), ("It’s", "gbk")],
)
def test_unambiguous_text_has_no_warning(caplog, text, encoding):
    assert decode_text(text.encode(encoding), "a.csv") == text
    assert not caplog.text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_byte_order_mark_is_rejected(encoding):
    with pytest.raises(InputError, match="UTF-16 without a byte order mark"):
        decode_text("candidate,name\r\n001,张三\r\n".encode(encoding), "a.csv")


@pytest.mark.parametrize("text", ["这本书的价格是€20。,It is €20.", "It’s €5", "价格€"])
def test_euro_sign_in_windows_gbk_is_decoded(text):
    contents = b"\x80".join(part.encode("gbk") for part in text.split("€"))
    assert decode_text(contents, "a.csv") == text


def test_garbled_text_is_distinguished_from_questions():
    utf8 = "商店九点开门。".encode()
    mojibake = [utf8.decode(encoding, "ignore") for encoding in ("gbk", "cp1252")]
    mojibake.append("商店九点开门。".encode("gbk").decode("cp1252"))
    assert all(map(is_garbled, ["??", "???GDP???5%", *mojibake]))
    assert not any(map(is_garbled, ["真的吗???", "Really??", "商店九点开门。", "José", ""]))
