"""Reading the roster: the table of candidates who were entered for the exam."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from interp_scorer.data.items import describe_similar_ids, find_similar_ids, normalize_id
from interp_scorer.data.session import Candidate
from interp_scorer.errors import (
    ErrorCollector,
    InputError,
    format_truncated_list,
    map_collecting_errors,
)
from interp_scorer.io.input_warnings import report_warning
from interp_scorer.io.responses import RESPONSE_COLUMNS, check_candidate_id
from interp_scorer.io.tables import TableRow, read_table
from interp_scorer.io.text_decoding import GARBLED_TEXT_MESSAGE, is_garbled
from interp_scorer.messages import Message

ROSTER_COLUMNS = {
    "candidate": (*RESPONSE_COLUMNS["candidate"], "id"),
    "name": ("candidate name", "姓名", "考生姓名"),
    "form": RESPONSE_COLUMNS["form"],
    "absent": ("缺考", "是否缺考", "缺考标记"),
    "waive fluency": ("fluency waived", "免评流利度"),
}
_ABSENT_VALUES = {"缺考": True, "缺": True, "absent": True, "present": False, "正常": False}


def read_roster(path: Path) -> list[Candidate]:
    """Return the candidates in table order, ignoring exact duplicates.

    Raises one `InputError` that lists every invalid row.
    """
    candidates: dict[str, Candidate] = {}
    first_locations: dict[str, str] = {}
    collector = ErrorCollector()
    rows = read_table(path, ROSTER_COLUMNS, required=("candidate",))
    with collector.collect_errors():
        _check_names(rows)
    for row in rows:
        with collector.collect_errors():
            candidate = _parse_candidate(row)
            first_location = first_locations.setdefault(candidate.id, row.location)
            if candidates.setdefault(candidate.id, candidate) != candidate:
                raise InputError(
                    t"{row.location}: candidate {candidate.id} is also in {first_location}"
                )
    collector.raise_errors()
    for ids in find_similar_ids(candidates):
        report_warning(t"{path.name}: {describe_similar_ids(ids)}")
    return list(candidates.values())


def match_roster_forms(roster: Iterable[Candidate], forms: Collection[str]) -> list[Candidate]:
    """Return `roster` with each form spelled as in `forms`, which are those of the item sheet.

    If the item sheet has no forms, the candidates' forms are cleared.
    """
    spellings = {normalize_id(form): form for form in forms if form}

    def match_form(candidate: Candidate) -> Candidate:
        if spellings and candidate.form and normalize_id(candidate.form) not in spellings:
            raise InputError(
                t"The roster gives candidate {candidate.id} form {candidate.form}, but the "
                t"item sheet's forms are {format_truncated_list(list(spellings.values()))}"
            )
        return replace(candidate, form=spellings.get(normalize_id(candidate.form), ""))

    return map_collecting_errors(match_form, roster)


def _check_names(rows: Sequence[TableRow]) -> None:
    """Raise `InputError` if most names are garbled. If only some lost characters, warn."""
    named_rows = [row for row in rows if row["name"]]
    problems = [
        Message(t"{row.location}: name '{row['name']}': {GARBLED_TEXT_MESSAGE}")
        for row in named_rows
        if "?" in row["name"] or is_garbled(row["name"])
    ]
    if 2 * len(problems) > len(named_rows):
        raise InputError(*problems)
    for problem in problems:
        report_warning(problem)


def _parse_candidate(row: TableRow) -> Candidate:
    check_candidate_id(row)
    return Candidate(
        id=row["candidate"],
        name=row["name"],
        form=row["form"],
        absent=row.get_boolean("absent", _ABSENT_VALUES),
        fluency_waived=row.get_boolean("waive fluency"),
    )
