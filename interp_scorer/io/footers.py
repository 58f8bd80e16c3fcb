"""Recognizing the totals and signatures that offices add below a table."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

_SUMMARY_LABEL = re.compile(
    r"(?:[合总總小共累统統] *[计計]|[总總] *(?:分|数|數|人数|人數)|[汇匯][总總]"
    r"|(?:平 *均|最高|最低)[分值]?"
    r"|均[分值]|标准差|及格率|(?:应到|实到|缺考|参考)?人数|(?:grand |sub-? ?)?totals?|sum|count"
    r"|average|avg\.?|mean|median)(?: (?:mark|score|points|candidates)s?)?"
    r"(?: ?\(.*\))?(?: ?:.*| +[\d.]+ ?\D*| ?\d+ ?[人名分题])?"
)
# Where the IDs have digits, these need not be the whole label.
_SUMMARY_KEYWORD = re.compile(
    r"\D{0,8}(?:[合总總小][计計]|[总總人][数數]|平均|最[高低]|[标標][准準]差|及格率|以上共"
    r"|[签簽][名字章]).{0,12}|(?:\D* )?(?:total|average|number of)(?:[ :].*)?"
    r"|overall|max(?:imum)?|min(?:imum)?|sd|st(?:andar)?d\.? ?dev(?:iation)?"
)
_NOTE_LABEL = re.compile(
    r"(?:(?:[制製填]表|[审審复複][核]|负责|经办|监考|阅卷|[录錄]入|打印|导出|考官|[签簽][名字])"
    r"(?:人|员|老师|教师|单位|日期|时间)?(?:[签簽][名字])?"
    r"|[备備]?[注註]|[说說]明|日期|以下空白)(?:[ :(].*)?"
    r"|(?:(?:prepared|checked|approved|signed|printed|generated|exported) (?:by|on|at)\b"
    r"|(?:notes?|date|signature|signed|source|examiner|remarks?) ?:).*"
    r"|共计? ?\d+ ?[人名条题页].*|第 ?\d+ ?页.*|page \d+ of \d+|\d{4}年\d+月(?:\d+日)?"
    r"|\(?\d+ (?:row|record|candidate)s?\b.*|```",
    re.DOTALL,
)
# Matched against a whole row's letters and digits, so a rule such as "-----" matches too.
_END_MARKER = re.compile(
    r"(?:本[页頁表])?(?:以下|此下|下)(?:[为為均]?空白?|[无無](?:正文|[内內]容|[数數][据據]|考生|[记記][录錄])?)"
    r"|(?:名[单單]|表格|[数數][据據]|本表|全文)?(?:[结結]束|完[毕畢]?)|以上|空白"
    r"|(?:the)?end(?:of(?:the)?(?:list|file|table|data|report|roster|sheet|records?))?|eof"
    r"|nothingfollows|nomore(?:rows|records|entries|data)|(?:intentionallyleft)?blank(?:below)?|"
)
_QUANTITY = re.compile(r"[-\d.,%]+ ?(?:[人名分题个]|candidates?|points?)?|[-—/]+|#.*")
_PROSE = re.compile(r".*(?:: |:$|[\u3400-\u9fff]:|[。!]$|\S+ \S+ \S+ \S).*", re.DOTALL)
_NUMBERED_ID = re.compile(r"[^\d:：]*\d\S*")
_FREE_TEXT_COLUMN = re.compile(r"reference.*|keywords|transcript|essay")


class RowTexts(NamedTuple):
    row_index: int  # in the worksheet
    label: str  # the first filled cell
    label_column: str | None  # None if the label is in a column that is ignored
    cells: Mapping[str, str]  # by column name


def find_footer_indices(rows: Sequence[RowTexts], required: Sequence[str]) -> set[int]:
    """Return the `row_index` of each of `rows` that is a footer or a subtotal.

    `required` starts with the ID column. Above the last record, a subtotal lacks a required cell,
    or has a quantity among numbered IDs, so a candidate who is named like a label is kept.
    """
    indices, id_column = set(), required[0]
    has_numbered_ids = any(_NUMBERED_ID.fullmatch(row.cells[id_column]) for row in rows[:1])
    for row in reversed(rows):
        if not _is_footer(row, id_column, has_numbered_ids):
            break
        indices.add(row.row_index)

    def may_be_subtotal(row: RowTexts) -> bool:
        if not all(row.cells[name] for name in required):
            return "item" in required
        has_label_as_id = has_numbered_ids and not _NUMBERED_ID.fullmatch(row.cells[id_column])
        return has_label_as_id and any(
            text for name, text in row.cells.items() if name not in (id_column, "item", "form")
        )

    return indices | {
        row.row_index
        for row in rows
        if may_be_subtotal(row) and _is_summary(row, id_column, has_numbered_ids)
    }


def _is_footer(row: RowTexts, id_column: str, has_numbered_ids: bool) -> bool:
    if _FREE_TEXT_COLUMN.fullmatch(row.label_column or ""):
        return False
    if _is_end_marker(row):
        return True
    label, id_text = _normalize_label(row.label), _normalize_label(row.cells[id_column])
    is_label_alone = set(row.cells.values()) <= {"", row.label}
    if row.label_column == id_column or is_label_alone or not id_text:
        if _NOTE_LABEL.fullmatch(label):
            return True
        is_id_alone = row.label_column == id_column and is_label_alone
        if is_id_alone and has_numbered_ids and _PROSE.fullmatch(label):
            return True
    elif _NOTE_LABEL.fullmatch(id_text):
        return True
    return _is_summary(row, id_column, has_numbered_ids)


def _is_end_marker(row: RowTexts) -> bool:
    """Return whether `row` is only a marker such as END, in one cell, in each, or spread out."""
    text = _normalize_label("".join(dict.fromkeys(row.cells.values())))
    return bool(_END_MARKER.fullmatch(re.sub(r"[\W_]", "", text))) and "?" not in text


def _is_summary(row: RowTexts, id_column: str, has_numbered_ids: bool) -> bool:
    """Return whether `row` has a label such as "Total", and otherwise only quantities."""
    label = _normalize_label(row.label)
    if not _SUMMARY_LABEL.fullmatch(label) and not (
        has_numbered_ids and _SUMMARY_KEYWORD.fullmatch(label)
    ):
        return False
    if _FREE_TEXT_COLUMN.fullmatch(row.label_column or ""):
        return False
    if row.label_column == "name" and row.cells[id_column]:
        return False
    return all(
        _is_footer_cell(_normalize_label(text))
        for name, text in row.cells.items()
        if text and name not in ("item", "form", row.label_column)
    )


def _is_footer_cell(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in (_QUANTITY, _SUMMARY_LABEL, _NOTE_LABEL))


def _normalize_label(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
