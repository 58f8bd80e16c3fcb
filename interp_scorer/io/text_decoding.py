"""Decoding the bytes of a text table, and recognizing text that a wrong encoding has destroyed."""

import codecs
import re
from contextlib import suppress

from charset_normalizer import from_bytes

from interp_scorer.data.items import HAN_PATTERN
from interp_scorer.errors import InputError
from interp_scorer.io.encoding_selection import LEGACY_ENCODING_NAMES, select_decoding
from interp_scorer.messages import Message

ENCODINGS = ["utf_8", "utf_16", *LEGACY_ENCODING_NAMES]
UTF_16_PROBE_BYTES = 4096
MIN_UTF_16_NUL_FRACTION = 0.02  # each delimiter, digit and line break has a NUL byte
MIN_MOJIBAKE_FRACTION = 0.5  # of the non-ASCII bytes, that form Han characters in UTF-8
GARBLED_TEXT_MESSAGE = Message(
    t"the Chinese was lost when the file was saved. Save the original as XLSX or CSV UTF-8"
)

_EURO_ERROR_HANDLER = "interp_scorer.cp936_euro"
_GBK_AS_LATIN_1 = re.compile(r"(?:[\xb0-\xf7][\xa1-\xfe]){3}")
_QUESTION_MARKS = re.compile(r"[?\d\s,.%]*\?\?[?\d\s,.%]*|[^\u3400-\u9fff]*\?{3}[^\u3400-\u9fff]*")


def decode_text(contents: bytes, file_name: str) -> str:
    """Decode `contents` in the most plausible of `ENCODINGS`, or raise `InputError`."""
    head = contents[:UTF_16_PROBE_BYTES].rstrip(b"\0")
    has_utf_16_mark = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not has_utf_16_mark and head.count(0) > max(1, MIN_UTF_16_NUL_FRACTION * len(head)):
        raise InputError(
            t"{file_name}: not UTF-8, GBK or Big5 text. It may be UTF-16 without a byte order "
            t"mark. Save it as XLSX or CSV UTF-8"
        )
    matches = list(from_bytes(contents, cp_isolation=ENCODINGS, threshold=1.0))
    if b"\x80" in contents:
        with suppress(UnicodeDecodeError):
            standard_gbk = contents.decode("gb18030", _EURO_ERROR_HANDLER).encode("gb18030")
            matches += from_bytes(standard_gbk, cp_isolation=["gb18030"], threshold=1.0)
    if not matches:
        raise InputError(
            t"{file_name}: not UTF-8, UTF-16, GBK or Big5 text. Save it as XLSX or CSV UTF-8"
        )
    return select_decoding(matches, file_name)


def is_garbled(text: str) -> bool:
    """Return whether `text` is Chinese that was saved as question marks, or in a wrong encoding."""
    if "\N{REPLACEMENT CHARACTER}" in text or "锟斤拷" in text or _QUESTION_MARKS.fullmatch(text):
        return True
    if _GBK_AS_LATIN_1.search(text):
        return True
    for encoding in ("gb18030", "cp1252"):
        encoded = text.encode(encoding, "ignore")
        han_count = len(HAN_PATTERN.findall(encoded.decode("utf-8", "ignore")))
        non_ascii_count = len(encoded) - len(encoded.decode("ascii", "ignore"))
        if han_count > 1 and 3 * han_count > MIN_MOJIBAKE_FRACTION * non_ascii_count:
            return True
    return False


def _decode_euro_sign(error: UnicodeError) -> tuple[str, int]:
    """Windows writes the euro sign in GBK as the byte 0x80, which Python's codecs reject."""
    if isinstance(error, UnicodeDecodeError) and error.object[error.start] == 0x80:
        return "€", error.start + 1
    raise error


codecs.register_error(_EURO_ERROR_HANDLER, _decode_euro_sign)
