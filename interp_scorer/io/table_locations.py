"""How a message names a row or a column of a table."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

from interp_scorer.messages import Message

_ROW_PATTERN = Message(t"{''}, row {''}").pattern


class RowLocation(Message):
    """A row of the table at `path`. `label` names the file and sheet, by default `path.name`."""

    __slots__ = ("path", "row_number")
    path: Path
    row_number: int  # as Excel shows it: from 1, counting the header and empty rows

    def __new__(cls, path: Path, row_number: int, label: str = "") -> Self:
        location = cls.from_pattern(_ROW_PATTERN, (label or path.name, str(row_number)))
        location.path, location.row_number = path, row_number
        return location


class ColumnName(Message):
    """The `name` of a column that a table lacks. In Chinese, it is its first Chinese alias."""

    __slots__ = ()

    def __new__(cls, name: str, aliases: Iterable[str]) -> Self:
        chinese_name = next((alias for alias in aliases if not alias.isascii()), name)
        return cls.from_pattern("{0}", (name, chinese_name))

    def render_translation(self, language: str) -> str:
        return self.values[language == "zh"]


def iter_row_locations(message: str) -> Iterator[RowLocation]:
    """Yield the rows that `message` names, at any depth, in order."""
    if isinstance(message, RowLocation):
        yield message
    elif isinstance(message, Message):
        for value in message.values:
            yield from iter_row_locations(value)
