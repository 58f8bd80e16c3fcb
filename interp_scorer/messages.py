"""Messages that are written in English and can be shown in another language.

Write a message as a template string, as in `InputError(t"There is no item {item.name}")` or
`Message(t"{count:,} rows")`. Its catalog entry numbers the values: "There is no item {0}". A value
that is a `Message`, or an exception that has one, is translated too; any other value is user data.
"""

import errno
from collections.abc import Iterable
from logging import LogRecord
from string.templatelib import Interpolation, Template, convert
from typing import Any, Self

from interp_scorer.catalogs import DEFAULT_LANGUAGE, translate_pattern


class Message(str):
    """English text that keeps its pattern and values. String methods return a plain `str`."""

    __slots__ = ("pattern", "values")
    pattern: str  # the gettext message ID, for `str.format`
    values: tuple[str, ...]

    def __new__(cls, template: Template) -> Self:
        values = tuple(map(_format_value, template.interpolations))
        return cls.from_pattern(build_pattern(template.strings), values)

    @classmethod
    def from_pattern(cls, pattern: str, values: Iterable[str], text: str | None = None) -> Self:
        """`text` replaces the English that `pattern` and `values` would give."""
        values = tuple(values)
        message = str.__new__(cls, pattern.format(*values) if text is None else text)
        message.pattern, message.values = pattern, values
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_pattern, ("", (), str(self)), self.__getstate__()

    def render_translation(self, language: str) -> str:
        values = (translate_message(value, language) for value in self.values)
        return translate_pattern(self.pattern, language).format(*values)


def build_pattern(strings: Iterable[str]) -> str:
    """Return the message ID of a template whose literal parts are `strings`."""
    first, *others = (text.replace("{", "{{").replace("}", "}}") for text in strings)
    return first + "".join(f"{{{index}}}{text}" for index, text in enumerate(others))


def to_message(text: str | Template) -> str:
    """Return a `Message` for a template. A `str`, which may be one already, is unchanged."""
    return Message(text) if isinstance(text, Template) else text


def join_messages(separator: str, parts: Iterable[str]) -> Message:
    """Like `separator.join(parts)`, but each part can still be translated.

    A `separator` that has letters must be a `Message`.
    """
    values = tuple(parts)
    if isinstance(separator, Message):
        values, separator = tuple(text for part in values for text in (separator, part))[1:], ""
    strings = ["", *[separator] * (len(values) - 1), ""] if values else [""]
    return Message.from_pattern(build_pattern(strings), values)


def translate_message(text: str, language: str) -> str:
    """Return `text` in `language` if it is a `Message`, and otherwise unchanged."""
    if language == DEFAULT_LANGUAGE or not isinstance(text, Message) or not text:
        return str(text)
    return text.render_translation(language)


def get_error_message(error: BaseException) -> str:
    """Like `str(error)`, but a `Message` stays one, and a common system error becomes one."""
    if len(error.args) == 1 and isinstance(error.args[0], Message):
        return error.args[0]
    if not isinstance(cause := describe_cause(error), Message):
        return str(error)
    file_name = getattr(error, "filename2", None) or getattr(error, "filename", None)
    return Message(t"{cause}: '{file_name}'") if file_name else cause


def describe_cause(error: BaseException) -> str:
    """Like `error.strerror`, but a `Message` for a common error of the OS, FFmpeg or SQLite."""
    code = (
        _CAUSE_CODES_BY_WINERROR.get(getattr(error, "winerror", 0))
        or _CAUSE_CODES_BY_ERRNO.get(getattr(error, "errno", 0))
        or _CAUSE_CODES_BY_SQLITE_ERROR.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
    )
    return CAUSES[code] if code else getattr(error, "strerror", None) or str(error)


def get_record_message(record: LogRecord) -> str:
    """Like `record.getMessage()`, but a `Message` stays one, as `record.msg` or an argument."""
    if isinstance(record.msg, Message) and not record.args:
        return record.msg
    if record.msg == "%s" and isinstance(record.args, tuple) and len(record.args) == 1:
        return Message(t"{record.args[0]}")
    return record.getMessage()


def _format_value(interpolation: Interpolation[Any]) -> str:
    value = convert(interpolation.value, interpolation.conversion)
    if isinstance(value, BaseException):
        value = get_error_message(value)
    return value if isinstance(value, Message) else format(value, interpolation.format_spec)


# Runs store these codes in notes. The English is that of POSIX, FFmpeg and SQLite.
CAUSES = {
    "permission_denied": Message(t"Permission denied"),
    "not_permitted": Message(t"Operation not permitted"),
    "in_use": Message(t"The file is in use by another program"),
    "not_found": Message(t"No such file or directory"),
    "exists": Message(t"File exists"),
    "is_directory": Message(t"Is a directory"),
    "not_directory": Message(t"Not a directory"),
    "not_empty": Message(t"Directory not empty"),
    "disk_full": Message(t"No space left on device"),
    "quota_exceeded": Message(t"Disk quota exceeded"),
    "file_too_large": Message(t"File too large"),
    "read_only": Message(t"Read-only file system"),
    "name_too_long": Message(t"File name too long"),
    "invalid_name": Message(t"The file name is not valid"),
    "invalid_argument": Message(t"Invalid argument"),
    "io_error": Message(t"Input/output error"),
    "disconnected": Message(t"The drive or network path is not available"),
    "out_of_memory": Message(t"Cannot allocate memory"),
    "address_in_use": Message(t"Address already in use"),
    "connection_refused": Message(t"Connection refused"),
    "invalid_data": Message(t"Invalid data found when processing input"),
    "end_of_file": Message(t"End of file"),
    "database_locked": Message(t"database is locked"),
    "database_read_only": Message(t"attempt to write a readonly database"),
    "database_io_error": Message(t"disk I/O error"),
    "database_malformed": Message(t"database disk image is malformed"),
    "database_full": Message(t"database or disk is full"),
    "database_not_opened": Message(t"unable to open database file"),
    "not_database": Message(t"file is not a database"),
}
_CAUSE_CODES_BY_ERRNO = {
    errno.EACCES: "permission_denied",
    errno.EPERM: "not_permitted",
    errno.EBUSY: "in_use",
    errno.ENOENT: "not_found",
    errno.EEXIST: "exists",
    errno.EISDIR: "is_directory",
    errno.ENOTDIR: "not_directory",
    errno.ENOTEMPTY: "not_empty",
    errno.ENOSPC: "disk_full",
    errno.EDQUOT: "quota_exceeded",
    errno.EFBIG: "file_too_large",
    errno.EROFS: "read_only",
    errno.ENAMETOOLONG: "name_too_long",
    errno.EINVAL: "invalid_argument",
    errno.EIO: "io_error",
    errno.ESTALE: "disconnected",
    errno.ENOMEM: "out_of_memory",
    errno.EADDRINUSE: "address_in_use",
    errno.ECONNREFUSED: "connection_refused",
    int.from_bytes(b"INDA", "little"): "invalid_data",  # AVERROR_INVALIDDATA
    int.from_bytes(b"EOF ", "little"): "end_of_file",  # AVERROR_EOF
}
_CAUSE_CODES_BY_WINERROR = {
    19: "read_only",  # ERROR_WRITE_PROTECT
    21: "disconnected",  # ERROR_NOT_READY
    32: "in_use",  # ERROR_SHARING_VIOLATION
    33: "in_use",  # ERROR_LOCK_VIOLATION
    39: "disk_full",  # ERROR_HANDLE_DISK_FULL
    53: "disconnected",  # ERROR_BAD_NETPATH
    64: "disconnected",  # ERROR_NETNAME_DELETED
    67: "disconnected",  # ERROR_BAD_NET_NAME
    123: "invalid_name",  # ERROR_INVALID_NAME
    206: "name_too_long",  # ERROR_FILENAME_EXCED_RANGE
    1224: "in_use",  # ERROR_USER_MAPPED_FILE
}
_CAUSE_CODES_BY_SQLITE_ERROR = {
    5: "database_locked",
    8: "database_read_only",
    10: "database_io_error",
    11: "database_malformed",
    13: "database_full",
    14: "database_not_opened",
    26: "not_database",
}
