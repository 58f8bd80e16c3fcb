"""An essay run's directory: the record `essay-run.json`, and the CSV tables derived from it."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from interp_scorer.data.rubric import Rubric
from interp_scorer.errors import InputError, format_truncated_list
from interp_scorer.essay.table import Essay, format_prompt_labels
from interp_scorer.io.atomic import write_atomically
from interp_scorer.io.csv_writer import encode_csv
from interp_scorer.io.output_batch import open_output_batch
from interp_scorer.io.serialization import deserialize_rubric, serialize_rubric

FORMAT_VERSION = 1
RUN_FILE = "essay-run.json"
SCORES_FILE = "scores.csv"
FEATURES_FILE = "features.csv"


@dataclass(frozen=True)
class ScoredEssay:
    id: str
    text: str
    prompt_index: int | None  # into the record's `rubrics`; None if the model lacks the prompt
    raw_score: float | None
    flags: tuple[str, ...]


@dataclass(frozen=True)
class EssayRunRecord:
    signature: dict[str, object]  # from `create_signature`
    rubrics: dict[str, Rubric]  # by prompt text, in the model's order
    essays: list[ScoredEssay]
    training_hashes: frozenset[int]


class EssayTables(NamedTuple):
    scores: pd.DataFrame
    features: pd.DataFrame


def create_signature(version: str, method_name: str, model_checksum: str) -> dict[str, object]:
    """Return what identifies the scorer of a run, as the record stores it and reports show it."""
    return {"interp-score": version, "method": method_name, "model": model_checksum}


def check_run_directory(run_directory: Path, essays: Sequence[Essay]) -> None:
    """Raise `InputError` if a run of `essays` would overwrite unrelated results.

    An earlier run is related if all its IDs recur, each for as many prompts, and at most half of
    its essays have changed.
    """
    if run_directory.is_file():
        raise InputError(t"{run_directory} is a file. Name a folder with `out`")
    if not (run_directory / RUN_FILE).is_file():
        for path in (run_directory / SCORES_FILE, run_directory / FEATURES_FILE):
            if path.exists():
                raise InputError(t"{path} would be overwritten. Choose another `out`")
        return
    stored_essays = read_run_record(run_directory).essays
    # An essay may have a row for each rater, and an ID may have an essay for each prompt.
    stored_keys = {(essay.id, essay.prompt_index) for essay in stored_essays}
    stored_counts = Counter(essay_id for essay_id, _ in stored_keys)
    counts = Counter(essay_id for essay_id, _ in {(essay.id, essay.prompt) for essay in essays})
    if missing_ids := stored_counts - counts:
        raise InputError(
            t"{run_directory} holds the scores of other essays, which the table lacks: "
            t"{format_truncated_list(sorted(missing_ids))}. Put them back, or choose another `out`"
        )
    previous = {(essay.id, essay.text) for essay in stored_essays}
    if 2 * len(previous - {(essay.id, essay.text) for essay in essays}) > len(previous):
        raise InputError(t"{run_directory} holds the scores of other essays. Choose another `out`")


def build_tables(record: EssayRunRecord, measures: Sequence[Mapping[str, float]]) -> EssayTables:
    """Return the contents of the CSV files. `measures` has an element for each essay."""
    rubrics, labels = list(record.rubrics.values()), format_prompt_labels(list(record.rubrics))
    rows = []
    for essay in record.essays:
        row = {"id": essay.id, "score": np.nan, "raw_score": np.nan, "flags": ";".join(essay.flags)}
        if essay.prompt_index is not None and essay.raw_score is not None:
            row["score"] = rubrics[essay.prompt_index].round_score(essay.raw_score)
            row["raw_score"] = essay.raw_score
        if len(labels) > 1:
            row["prompt"] = "" if essay.prompt_index is None else labels[essay.prompt_index]
        rows.append(row)
    scores = pd.DataFrame(rows)
    features = pd.DataFrame(measures, scores.index).round(4)
    return EssayTables(scores, scores.filter(["id", "prompt"]).join(features))


def write_run(run_directory: Path, record: EssayRunRecord, tables: EssayTables) -> None:
    """Write the record and the tables. A table that a user has edited is renamed first."""
    record_text = json.dumps(_serialize_record(record), ensure_ascii=False)
    with open_output_batch(run_directory, "essay score", run_directory) as batch:
        for name, table in (SCORES_FILE, tables.scores), (FEATURES_FILE, tables.features):
            with batch.stage_file(name) as staging_path:
                staging_path.write_bytes(encode_csv(table))
        # Before the tables are installed, since `check_run_directory` refuses them without it.
        write_atomically(run_directory / RUN_FILE, record_text.encode())


def read_run_record(run_directory: Path) -> EssayRunRecord:
    """Raise `InputError` if the record is missing, malformed or in a newer format."""
    path = run_directory / RUN_FILE
    try:
        stored = json.loads(path.read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise InputError(
                t"{run_directory} was written by a newer interp-score. Upgrade to use it"
            )
        return _deserialize_record(stored)
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(
            t"Cannot read {path}: {error}. If it is damaged, score the essays again with another "
            t"`out`"
        ) from error


def _serialize_record(record: EssayRunRecord) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "signature": record.signature,
        "prompts": {prompt: serialize_rubric(rubric) for prompt, rubric in record.rubrics.items()},
        "essays": [
            {
                "id": essay.id,
                "essay": essay.text,
                "prompt": essay.prompt_index,
                "raw_score": essay.raw_score,
                "flags": essay.flags,
            }
            for essay in record.essays
        ],
        "trained_on": sorted(record.training_hashes),
    }


def _deserialize_record(stored: Mapping[str, Any]) -> EssayRunRecord:
    return EssayRunRecord(
        signature=stored["signature"],
        rubrics={
            prompt: deserialize_rubric(rubric) for prompt, rubric in stored["prompts"].items()
        },
        essays=[
            ScoredEssay(
                id=essay["id"],
                text=essay["essay"],
                prompt_index=essay["prompt"],
                raw_score=essay["raw_score"],
                flags=tuple(essay["flags"]),
            )
            for essay in stored["essays"]
        ],
        training_hashes=frozenset(stored["trained_on"]),
    )
