"""Evaluate an essay run against examiners' marks, in the same way as spoken responses."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd

from interp_scorer.data.items import normalize_id
from interp_scorer.data.rubric import Rubric, RubricOverride, resolve_rubric
from interp_scorer.data.scores import INDICATOR_NAMES
from interp_scorer.errors import InputError, format_truncated_list
from interp_scorer.essay.rubrics import create_essay_rubric
from interp_scorer.essay.run import EssayRunRecord, read_run_record
from interp_scorer.essay.table import (
    ESSAY_TABLE_COLUMNS,
    convert_to_response_rows,
    format_prompt_labels,
    normalize_prompt,
)
from interp_scorer.evaluation.study import Evaluation, evaluate_scores
from interp_scorer.evaluation.validity import Notice
from interp_scorer.io.marked_table import (
    MARK_VALUE_COLUMNS,
    MarkedResponse,
    MarkedTable,
    parse_marked_rows,
)
from interp_scorer.io.tables import TableRow, read_table
from interp_scorer.messages import Message

PERCENT_RUBRIC = create_essay_rubric(0, 100, 0.01)


def evaluate_essay_run(
    run_directory: Path,
    marks_path: Path,
    rubric_override: RubricOverride,
    groups: Sequence[str] | None,
) -> tuple[Evaluation, Mapping[str, object]]:
    """Return the evaluation and the run's signature.

    `rubric_override` gives the rubric of the marks, if it is not each prompt's. Prompts with
    different rubrics are pooled as percentages of their ranges.
    """
    record = read_run_record(run_directory)
    labels = [label or "Essay" for label in format_prompt_labels(list(record.rubrics))]
    mark_rubrics = [resolve_rubric(rubric_override, rubric) for rubric in record.rubrics.values()]
    rubrics_in_use = {
        mark_rubrics[essay.prompt_index]
        for essay in record.essays
        if essay.prompt_index is not None
    }
    pooled_rubric = rubrics_in_use.pop() if len(rubrics_in_use) == 1 else PERCENT_RUBRIC

    rows_by_prompt, unmatched_locations = _match_marked_rows(marks_path, record)
    responses: list[MarkedResponse] = []
    notes: list[str] = []
    for index, rows in rows_by_prompt.items():
        rubric = mark_rubrics[index]
        table = parse_marked_rows(convert_to_response_rows(rows, labels[index]), rubric, marks_path)
        responses += [_rescale_marks(marked, rubric, pooled_rubric) for marked in table.responses]
        notes += table.notes

    evaluation = evaluate_scores(
        _build_response_scores(record, labels, mark_rubrics, pooled_rubric),
        MarkedTable(responses, notes),
        pooled_rubric,
        record.training_hashes,
        groups,
    )
    # An essay model always scores the prompts that it was trained on.
    notices = [notice for notice in evaluation.notices if notice.kind != "same_items"]
    if unmatched_locations:
        location_list = format_truncated_list(unmatched_locations)
        text = Message(t"{len(unmatched_locations)} mark(s) fit no scored essay: {location_list}.")
        notices.append(Notice("unmatched", text))
    if len(evaluation.items) > 1:
        notices.append(_create_pooling_notice(evaluation, pooled_rubric))
    return replace(evaluation, notices=notices), record.signature


def _rescale_score(score: float, source: Rubric, target: Rubric) -> float:
    return round(float(target.denormalize_scores(source.normalize_scores(score))), 9)


def _rescale_marks(response: MarkedResponse, source: Rubric, target: Rubric) -> MarkedResponse:
    return MarkedResponse(
        response.row,
        _rescale_score(response.mark, source, target),
        tuple(_rescale_score(rating, source, target) for rating in response.ratings),
        {},
    )


def _build_response_scores(
    record: EssayRunRecord,
    labels: Sequence[str],
    mark_rubrics: Sequence[Rubric],
    pooled_rubric: Rubric,
) -> pd.DataFrame:
    """Return the scored essays on `pooled_rubric`, in the columns that `evaluate_scores` reads."""
    prompts = list(record.rubrics)
    rows = []
    for essay in record.essays:
        index = essay.prompt_index
        if index is None or essay.raw_score is None:
            continue
        prompt, mark_rubric = prompts[index], mark_rubrics[index]
        # The score is rounded on the examiners' scale, before it is pooled.
        raw_score = _rescale_score(essay.raw_score, record.rubrics[prompt], mark_rubric)
        score = _rescale_score(mark_rubric.round_score(raw_score), mark_rubric, pooled_rubric)
        pooled_raw_score = _rescale_score(raw_score, mark_rubric, pooled_rubric)
        status = "review" if essay.flags else "scored"
        rows.append((essay.id, labels[index], prompt, essay.text, status, score, pooled_raw_score))
    columns = ["candidate", "item", "source", "transcript", "status", "score", "raw_score"]
    scores = pd.DataFrame(rows, columns=columns)
    return scores.assign(
        form="",
        file="",
        level=scores["score"].map(pooled_rubric.get_level),
        **dict.fromkeys(INDICATOR_NAMES, np.nan),
    )


def _match_marked_rows(
    marks_path: Path, record: EssayRunRecord
) -> tuple[dict[int, list[TableRow]], list[str]]:
    """Return the table's rows by prompt index, and the locations of rows that match no essay."""
    prompts = list(record.rubrics)
    # A row may give the prompt's text, or its label as scores.csv does.
    indices_by_key = {
        normalize_prompt(name): index
        for names in (prompts, format_prompt_labels(prompts))
        for index, name in enumerate(names)
    }
    indices_by_id: dict[str, set[int]] = defaultdict(set)
    for essay in record.essays:
        if essay.prompt_index is not None:
            indices_by_id[normalize_id(essay.id)].add(essay.prompt_index)

    rows_by_prompt: dict[int, list[TableRow]] = defaultdict(list)
    unmatched_locations = []
    rows = read_table(
        marks_path,
        ESSAY_TABLE_COLUMNS,
        required=["id"],
        keep_others=True,
        unchecked_columns={*MARK_VALUE_COLUMNS, "essay"},
    )
    for row in rows:
        unescaped_id = row["id"].removeprefix("'")  # scores.csv escapes an ID like a formula
        indices = (
            indices_by_id[normalize_id(row["id"])] or indices_by_id[normalize_id(unescaped_id)]
        )
        if row["prompt"] and "" not in indices_by_key:  # an unnamed prompt matches any
            indices = indices & {indices_by_key.get(normalize_prompt(row["prompt"]))}
        if len(indices) > 1:
            raise InputError(t"{row.location}: this id answers several prompts. Give the prompt")
        if indices:
            [index] = indices
            rows_by_prompt[index].append(row)
        else:
            unmatched_locations.append(row.location)
    if not rows_by_prompt:
        raise InputError(t"{marks_path.name}: no row has the id and prompt of a scored essay")
    return rows_by_prompt, unmatched_locations


def _create_pooling_notice(evaluation: Evaluation, pooled_rubric: Rubric) -> Notice:
    qwks = [metrics["qwk"].value or 0 for metrics in evaluation.items.values()]
    pooling = Message(
        t"The figures pool {len(qwks)} prompts, as percentages of each one's range"
        if pooled_rubric is PERCENT_RUBRIC
        else t"The figures pool {len(qwks)} prompts"
    )
    text = Message(t"{pooling}. The mean of their own QWKs is {fmean(qwks):.3f}.")
    return Notice("pooled_prompts", text)
