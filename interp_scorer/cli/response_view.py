"""The explanation of a score, as tables in the terminal."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from string.templatelib import Template

from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from interp_scorer.cli.display import get_label, print_rich, translate_text
from interp_scorer.cli.messages import get_language
from interp_scorer.data.explanation import Explanation, NormalizationAction, Verdict
from interp_scorer.data.meaning import MeaningAlignment, UnitVerdict
from interp_scorer.data.ratings import HumanRating
from interp_scorer.data.rescoring import RescoringResult, TranscriptEdit
from interp_scorer.export.meaning import ADDED, list_meaning_rows
from interp_scorer.export.pages import format_number
from interp_scorer.export.transcripts import TextSpan, split_first_pass, split_transcript
from interp_scorer.export.translation import describe_flag
from interp_scorer.messages import Message
from interp_scorer.review.details import ResponseDetails, load_response_details
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.review.timing import CohortComparison, compare_with_cohort
from interp_scorer.storage.reader import open_reader
from interp_scorer.text.meaning_units import find_original_text

VERDICT_STYLES: dict[str, str] = {
    Verdict.FOUND: "green",
    Verdict.PARAPHRASED: "blue",
    Verdict.WRONG: "red",
    Verdict.MISSING: "dim",
    UnitVerdict.RENDERED: "green",
    UnitVerdict.MINOR_LOSS: "blue",
    UnitVerdict.PARTIAL: "yellow",
    UnitVerdict.OMITTED: "dim",
    UnitVerdict.WRONG_DETAIL: "red",
    UnitVerdict.REVERSED: "red",
    ADDED: "red",
}
ACTION_LABELS: dict[str, Template] = {
    NormalizationAction.REWRITTEN: t"rewritten",
    NormalizationAction.FILLER: t"filler",
    NormalizationAction.REMOVED: t"removed",
}
APPLIED_EDIT_STYLE = "bold magenta"
UNAPPLIED_EDIT_STYLE = "underline yellow"


def print_responses(run_directory: Path, candidate: str, item: str | None) -> None:
    with open_reader(run_directory) as reader:
        snapshot = RunSnapshot(reader)
        for row_index in snapshot.select_rows(candidate, item):
            details = load_response_details(snapshot, reader, row_index)
            tables = [_build_summary(details)]
            if rescoring := details.final_score.machine_score.rescoring:
                is_corrected = details.final_score.corrected_score is not None
                tables.append(_build_edit_table(rescoring, is_corrected))
            if explanation := details.explanation:
                tables.append(_build_contribution_table(details, explanation))
                if explanation.alignment:
                    tables.append(_build_meaning_table(explanation.alignment))
                tables += [_build_key_point_table(explanation), _build_word_table(explanation)]
            if comparisons := compare_with_cohort(snapshot.timings, row_index):
                tables.append(_build_fluency_table(comparisons))
            for table in tables:
                print_rich(table, "")


def _build_summary(details: ResponseDetails) -> Table:
    table = Table.grid(Column(style="bold", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for label, text in _iter_summary_lines(details):
        if text:
            table.add_row(
                translate_text(label), text if isinstance(text, Text) else translate_text(text)
            )
    return table


def _iter_summary_lines(
    details: ResponseDetails,
) -> Iterator[tuple[Template, str | Template | Text]]:
    row, final_score = details.score_row, details.final_score
    assert details.item
    yield t"Response", t"candidate {row['candidate']}, item {details.item.name} {row['file']}"
    status = get_label("statuses", row["status"])
    yield t"Score", f"{format_number(row['score'])} {row['level']} ({status})"
    for flag in sorted(final_score.flags):
        yield t"Flag", t"{get_label('flags', flag)}: {describe_flag(flag, get_language())}"
    yield t"Note", final_score.describe_notes()
    yield t"Source", details.item.source
    yield t"Transcript", _highlight_edits(split_transcript(final_score.current_score))
    if final_score.corrected_score:
        yield t"At first", _highlight_edits(split_transcript(final_score.machine_score))
    if rescoring := final_score.machine_score.rescoring:
        yield t"First pass", _highlight_edits(split_first_pass(rescoring))
    for segment in details.explanation.segments if details.explanation else ():
        yield t"Reference", find_original_text(details.item.references, segment.reference)
        yield t"Figures lacking", ", ".join(segment.missing_numbers)
        yield t"Figures astray", ", ".join(segment.unexpected_numbers)
        forward, backward = segment.implies_reference, segment.implied_by_reference
        yield (
            t"Entailment",
            t"the response implies it {forward:.0%}, it implies the response {backward:.0%}",
        )
    for change in details.changes:
        action = Message(t"corrected the transcript")
        if isinstance(change, HumanRating):
            action = Message(t"gave {change.mark:g} {change.reason}")
        if not details.is_current_change(change):
            action = Message(t"{action} (for another recording, or an earlier item)")
        yield t"History", t"{change.time} {change.examiner} {action}"


def _highlight_edits(spans: Sequence[TextSpan]) -> Text:
    return Text.assemble(*((text, _get_edit_style(edit)) if edit else text for text, edit in spans))


def _get_edit_style(edit: TranscriptEdit) -> str:
    return APPLIED_EDIT_STYLE if edit.is_applied else UNAPPLIED_EDIT_STYLE


def _build_edit_table(rescoring: RescoringResult, is_corrected: bool) -> Table:
    rows = [
        (
            edit.original,
            edit.replacement,
            format_number(edit.probability, ".0%"),
            Text(
                translate_text(t"resolved by the item" if edit.is_applied else t"not applied"),
                _get_edit_style(edit),
            ),
        )
        for edit in rescoring.edits
    ]
    outcome_header = t"before the correction" if is_corrected else t"outcome"
    return _build_table([t"first pass", t"alternative", t"chance", outcome_header], rows)


def _build_contribution_table(details: ResponseDetails, explanation: Explanation) -> Table:
    terms: dict[str, float | None] = {translate_text(t"flawless"): explanation.base_value}
    terms |= explanation.contributions
    for name in details.final_score.current_score.indicators:
        terms.setdefault(name, None)  # the model's forest does not read it
    rows = [
        (
            get_label("scores", name),
            format_number(details.score_row.get(name), ".2f"),
            format_number(value, ".2f"),
        )
        for name, value in terms.items()
    ]
    raw_score = format_number(details.score_row["raw_score"], ".2f")
    rows.append((translate_text(t"raw_score"), "", raw_score))
    return _build_table([t"indicator", t"score", t"to the mark"], rows)


def _build_meaning_table(alignment: MeaningAlignment) -> Table:
    rows = [
        (
            row.reference_text,
            Text(get_label("meaning_verdicts", row.verdict), VERDICT_STYLES[row.verdict]),
            row.response_text,
        )
        for row in list_meaning_rows(alignment)
    ]
    return _build_table([t"reference clause", t"verdict", t"words of the response"], rows)


def _build_key_point_table(explanation: Explanation) -> Table:
    rows = [
        (
            f"{number} {point.source} {point.wordings}",
            Text(get_label("key_point_verdicts", point.verdict), VERDICT_STYLES[point.verdict]),
            format_number(point.credit, ".2f"),
            point.matched_text,
        )
        for number, point in enumerate(explanation.key_points, 1)
    ]
    return _build_table([t"key point", t"verdict", t"credit", t"closest words"], rows)


def _build_word_table(explanation: Explanation) -> Table:
    rows: list[Sequence[RenderableType]] = [
        (
            Text(word.text, "red" if word.is_wrong else "" if word.tag else "dim"),
            ""
            if word.action == NormalizationAction.UNCHANGED
            else f"{translate_text(ACTION_LABELS[word.action])} {word.scored_as}",
            "" if word.key_point_index is None else str(word.key_point_index + 1),
            word.tag,
            format_number(word.keywords_attention, ".0%"),
            format_number(word.content_attention, ".0%"),
            format_number(word.grammar_attention, ".0%"),
        )
        for word in explanation.words
    ]
    attention_headers = t"attention: keywords", t"content", t"grammar"
    return _build_table([t"word", t"normalising", t"point", t"tag", *attention_headers], rows)


def _build_fluency_table(comparisons: Sequence[CohortComparison]) -> Table:
    rows = [
        (
            get_label("timings", row.measure),
            f"{row.value:.2f}",
            f"{row.median:.2f}",
            f"{row.percentile_rank:.0f}",
        )
        for row in comparisons
    ]
    headers = t"fluency", t"value", t"median of {comparisons[0].cohort_size}", t"percentile"
    return _build_table(headers, rows)


def _build_table(headers: Sequence[Template], rows: Sequence[Sequence[RenderableType]]) -> Table:
    table = Table(
        *(Column(translate_text(header), overflow="fold") for header in headers),
        box=None,
        pad_edge=False,
    )
    for row in rows:
        table.add_row(*row)
    return table
