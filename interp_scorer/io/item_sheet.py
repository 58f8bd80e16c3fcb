"""Reading the item sheet: each item's source text, references, key points, points and section."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import reduce
from itertools import chain
from pathlib import Path

from interp_scorer.data.items import (
    FULL_SPAN,
    HAN_PATTERN,
    Item,
    ItemSheet,
    KeyPoint,
    TimeSpan,
    normalize_id,
)
from interp_scorer.errors import InputError, map_collecting_errors
from interp_scorer.io.reference_lists import split_references
from interp_scorer.io.tables import TableRow, read_table
from interp_scorer.io.text_decoding import GARBLED_TEXT_MESSAGE, is_garbled
from interp_scorer.io.time_spans import TIME_SPAN_COLUMNS, read_time_span
from interp_scorer.messages import Message

MAX_CELL_CHARACTERS = 6_000
MAX_REFERENCES = 20
DEFAULT_WEIGHT = 1.0
# With a larger weight in the sheet, a blank was probably a merged cell before it was saved as CSV.
MAX_WEIGHT_WITH_BLANKS = 4

_REFERENCE_HEADERS = ("reference", "references", "reference answer", "参考译文", "参考答案")
ITEM_COLUMNS = {
    "form": ("试卷", "试卷编号", "卷别"),
    "item": ("item id", "question", "题号"),
    "source": ("source text", "原文"),
    "reference": (*_REFERENCE_HEADERS, *(f"{header}1" for header in _REFERENCE_HEADERS)),
    **{
        f"reference {number}": tuple(f"{header}{number}" for header in _REFERENCE_HEADERS)
        for number in range(2, 10)
    },
    "keywords": ("keyword", "key points", "关键词", "要点", "得分点"),
    "weight": ("权重",),
    "points": (
        *("point", "full marks", "full mark", "full score", "out of"),
        *("分值", "满分", "满分值", "配分"),
        *(
            f"{bound} {unit}"
            for bound in ("max", "maximum")
            for unit in ("points", "mark", "marks", "score")
        ),
    ),
    "section": ("part", "部分", "所属部分", "所屬部分", "大题", "板块"),
    "examiner only": (
        *("examiners only", "human only", "human marked", "marked by", "manual marking"),
        *(
            "人工评分",
            "是否人工评分",
            "仅人工评分",
            "僅人工評分",
            "仅考官评分",
            "评分方式",
            "阅卷方式",
        ),
    ),
    **TIME_SPAN_COLUMNS,
}
_EXAMINER_ONLY_VALUES = {
    **dict.fromkeys(("examiner", "examiners", "human", "manual"), True),
    **dict.fromkeys(("人工", "人工评分", "人工評分", "人工阅卷", "人评", "考官", "考官评分"), True),
    **dict.fromkeys(("machine", "auto", "automatic"), False),
    **dict.fromkeys(
        ("机器", "機器", "机器评分", "機器評分", "机器阅卷", "机评", "自动", "自動"), False
    ),
}
_LATIN_OR_DIGIT = re.compile(r"[A-Za-z\d]")
_POINTS_UNIT = re.compile(r"(?<=\d) ?(?:分|points?|pts?|marks?)$", re.IGNORECASE)


def read_item_sheet(path: Path) -> ItemSheet:
    """Return the items in sheet order. Raises one `InputError` that lists every invalid item."""
    row_groups = _group_rows_by_item(
        read_table(path, ITEM_COLUMNS, required=("item", "source", "reference"))
    )

    def parse_item_and_span(rows: list[TableRow]) -> tuple[Item, TimeSpan]:
        item = _parse_item(rows)
        return item, _parse_span(rows, item)

    spans_by_item = dict(map_collecting_errors(parse_item_and_span, row_groups))
    items = list(spans_by_item)
    _check_forms(row_groups)
    _check_blank_weights(row_groups, max(item.weight for item in items))
    _check_blank_points(row_groups)
    return ItemSheet(items, spans_by_item)


def parse_key_points(cell: str, any_language: bool = False) -> tuple[KeyPoint, ...]:
    """Parse a keywords cell of the form `source=wording|wording; ...`.

    Raises `ValueError` if a key point is malformed, or not English unless `any_language` is set.
    """
    # Commas separate key points only in a plain list. Otherwise they may be part of a wording.
    is_plain_list = not re.search(r"[;；\r\n=＝]", cell)
    separator = r"[，、]|,(?!\d{3})" if is_plain_list else r"[;；\r\n]"
    texts = filter(str.strip, re.split(separator, cell))
    return tuple(_parse_key_point(text, any_language) for text in texts)


def is_english(text: str) -> bool:
    """Return whether `text` has more Latin letters and digits than Han characters."""
    latin_count = len(_LATIN_OR_DIGIT.findall(unicodedata.normalize("NFKC", text)))
    return latin_count > len(HAN_PATTERN.findall(text))


def _parse_key_point(text: str, any_language: bool) -> KeyPoint:
    *sources, wording_list = re.split(r"[=＝]|(?<=[\u3400-\u9fff])[:：]", text)
    wordings = tuple(filter(None, map(str.strip, re.split(r"[|｜]", wording_list))))
    if len(sources) > 1:
        raise ValueError(
            Message(t"key point '{text.strip()}' has two '='. Split key points with ';'")
        )
    if not wordings or not (any_language or all(map(is_english, wordings))):
        raise ValueError(
            Message(t"key point '{text.strip()}' needs English wordings, as in 工厂=factory|plant")
        )
    return KeyPoint(wordings, sources[0].strip() if sources else "")


def _group_rows_by_item(rows: list[TableRow]) -> list[list[TableRow]]:
    """Return each item's rows. A blank form or item ID is inherited from the previous row."""
    row_groups: dict[tuple[str, str], list[TableRow]] = defaultdict(list)
    form = item_id = ""
    for row in rows:
        form, item_id = row["form"] or form, row["item"] or item_id
        row_groups[normalize_id(form), normalize_id(item_id)].append(
            row.replace_cells(form=form, item=item_id)
        )
    return list(_fill_sections(row_groups.values()))


def _fill_sections(row_groups: Iterable[list[TableRow]]) -> Iterator[list[TableRow]]:
    """Give an item without a section that of its form's previous item, and unify the spellings."""
    spellings: dict[str, str] = {}
    sections_by_form: dict[str, str] = {}
    for rows in row_groups:
        form = normalize_id(rows[0]["form"])
        names = [spellings.setdefault(normalize_id(row["section"]), row["section"]) for row in rows]
        section = sections_by_form[form] = next(filter(None, names), sections_by_form.get(form, ""))
        yield [
            row.replace_cells(section=name or section)
            for row, name in zip(rows, names, strict=True)
        ]


def _parse_item(rows: list[TableRow]) -> Item:
    first_row, item_id = rows[0], rows[0]["item"]
    if not item_id:
        raise InputError(t"{first_row.location}: no item id")
    is_examiner_only = _parse_examiner_only(rows)

    def parse_row_key_points(row: TableRow) -> tuple[KeyPoint, ...]:
        try:
            _check_row(row, first_row, is_examiner_only)
            return parse_key_points(row["keywords"], any_language=is_examiner_only)
        except ValueError as error:
            raise InputError(t"{row.location}: item {item_id}: {error}") from error

    key_points = reduce(_merge_key_points, map_collecting_errors(parse_row_key_points, rows))
    source = first_row["source"]
    # Examiners read a cell as it was typed.
    texts = (
        _iter_reference_cells(row) if is_examiner_only else _iter_references(row, source)
        for row in rows
    )
    references = tuple(dict.fromkeys(chain.from_iterable(texts)))
    if len(references) > MAX_REFERENCES or not (references or is_examiner_only):
        raise InputError(
            t"{first_row.location}: item {item_id} needs 1 to {MAX_REFERENCES} references"
        )
    weight, points = (_parse_item_number(rows, column) for column in ("weight", "points"))
    return Item(
        id=item_id,
        source=source,
        references=references,
        key_points=key_points,
        form=first_row["form"],
        weight=DEFAULT_WEIGHT if weight is None else weight,
        points=points,
        section=_parse_section(rows),
        is_examiner_only=is_examiner_only,
    )


def _parse_examiner_only(rows: list[TableRow]) -> bool:
    column = "examiner only"
    values = {row.get_boolean(column, _EXAMINER_ONLY_VALUES) for row in rows if row[column]}
    _check_one_value(values, rows, column)
    return any(values)


def _parse_section(rows: list[TableRow]) -> str:
    sections = {row["section"] for row in rows if row["section"]}
    _check_one_value(sections, rows, "section")
    return sections.pop() if sections else ""


def _check_one_value(values: Collection[object], rows: list[TableRow], column: str) -> None:
    if len(values) > 1:
        row, header = rows[0], rows[0].get_header(column)
        raise InputError(t"{row.location}: item {row['item']} has more than one {header} value")


def _parse_item_number(rows: list[TableRow], column: str) -> float | None:
    """Return the one number that an item's `rows` have in `column`, such as 2, 2分 or 20%."""
    numbers = set()
    for row in rows:
        is_percentage = column == "weight" and row[column].endswith(("%", "％"))
        text = row[column][:-1].strip() if is_percentage else row[column]
        if column == "points":
            text = _POINTS_UNIT.sub("", text)
        if (number := row.replace_cells(**{column: text}).get_number(column)) is not None:
            numbers.add(number / 100 if is_percentage else number)
    _check_one_value(numbers, rows, column)
    return numbers.pop() if numbers else None


def _parse_span(rows: list[TableRow], item: Item) -> TimeSpan:
    spans = set(map_collecting_errors(lambda row: read_time_span(row, item.references), rows))
    spans.discard(FULL_SPAN)
    if len(spans) > 1:
        raise InputError(
            t"{rows[0].location}: item {rows[0]['item']} has more than one start or end"
        )
    return spans.pop() if spans else FULL_SPAN


def _iter_references(row: TableRow, source: str) -> Iterator[str]:
    for cell in _iter_reference_cells(row):
        yield from split_references(cell, source)


def _iter_reference_cells(row: TableRow) -> Iterator[str]:
    return (cell for column, cell in row.cells.items() if column.startswith("reference") and cell)


def _merge_key_points(
    earlier: tuple[KeyPoint, ...], later: tuple[KeyPoint, ...]
) -> tuple[KeyPoint, ...]:
    """Combine the key points of two rows. One that both list gets the wordings of both."""
    merged, unpaired = [], list(later)
    for key_point in earlier:
        wordings, identity = key_point.wordings, key_point.source or key_point.wordings
        for other in unpaired:
            if (other.source or other.wordings) == identity:
                wordings += other.wordings
                unpaired.remove(other)
                break
        merged.append(KeyPoint(tuple(dict.fromkeys(wordings)), key_point.source))
    return (*merged, *unpaired)


def _check_row(row: TableRow, first_row: TableRow, is_examiner_only: bool) -> None:
    """Raise `ValueError` if `row` is invalid, or conflicts with the `first_row` of its item."""
    source, first_source = row["source"], first_row["source"]
    if row is first_row and not source:
        raise ValueError(Message(t"no source"))
    if source and first_source and _normalize_source(source) != _normalize_source(first_source):
        raise ValueError(
            Message(t"a second source under one id (the first is in {first_row.location})")
        )
    if max(map(len, row.cells.values())) > MAX_CELL_CHARACTERS:
        raise ValueError(
            Message(t"a cell is longer than the limit of {MAX_CELL_CHARACTERS:,} characters")
        )
    if not is_examiner_only and not all(map(is_english, _iter_references(row, first_source))):
        raise ValueError(
            Message(
                t"the reference is not English. Are two columns swapped? If examiners mark this "
                t"item, put yes in a column headed 'examiner only'"
            )
        )
    if is_garbled(source):
        raise ValueError(GARBLED_TEXT_MESSAGE)


def _check_forms(row_groups: list[list[TableRow]]) -> None:
    # A blank form is inherited, so only the first items can lack one.
    first_row, last_item_row = row_groups[0][0], row_groups[-1][0]
    if last_item_row["form"] and not first_row["form"]:
        raise InputError(
            t"{first_row.location}: item {first_row['item']} has no form, though later ones do. "
            t"List an item that is common to several forms under each of them"
        )


def _check_blank_weights(row_groups: list[list[TableRow]], max_weight: float) -> None:
    if max_weight <= MAX_WEIGHT_WITH_BLANKS:
        return
    for rows in row_groups:
        if not any(row["weight"] for row in rows):
            raise InputError(
                t"{rows[0].location}: item {rows[0]['item']} has no weight, though another "
                t"has {max_weight:g}. Give every item a weight"
            )


def _check_blank_points(row_groups: list[list[TableRow]]) -> None:
    blank_rows = [rows[0] for rows in row_groups if not any(row["points"] for row in rows)]
    if 0 < len(blank_rows) < len(row_groups):
        raise InputError(
            *(
                t"{row.location}: item {row['item']} has no points, though others do. Give every "
                t"item its points"
                for row in blank_rows
            )
        )


def _normalize_source(text: str) -> str:
    """Fold character width and remove whitespace."""
    return "".join(unicodedata.normalize("NFKC", text).split())
