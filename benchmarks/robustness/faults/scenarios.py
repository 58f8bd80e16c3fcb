"""The commands that faults interrupt, and the files that each starts from."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

import interp_scorer
from benchmarks.robustness.faults.examiner import Change
from corpora.practice import load_practice_exam
from corpora.tables import write_corpus
from interp_scorer.api.init import SAMPLE_EXAM
from interp_scorer.io.item_sheet import read_item_sheet
from interp_scorer.storage.reader import open_reader

EXAM_DIRECTORY, MODEL_DIRECTORY, RUN_DIRECTORY = "exam", "model", "results"  # in the workspace
ITEM_COUNT = 2
TYPED_CANDIDATE_COUNT = 4  # the last one's answers arrive late
RECORDING_NAMES = ("002_Q1", "004_Q3", "003_Q2")  # scored as one candidate


@dataclass(frozen=True)
class Scenario:
    name: str
    arguments: list[str]  # the command line
    output_directory: Path
    initial_directory: Path  # a copy of the workspace, before the command
    changes: tuple[Change, ...] = ()  # to save in the review app


def create_scenarios(workspace: Path, copies: Path, recording_count: int) -> Iterator[Scenario]:
    """Take an exam through each command in this process, copying `workspace` before each."""
    exam, model, run = (
        workspace / name for name in (EXAM_DIRECTORY, MODEL_DIRECTORY, RUN_DIRECTORY)
    )
    table_path, marks_path = exam / "responses.csv", exam / "marks.csv"

    def create_scenario(
        name: str, *arguments: object, changes: tuple[Change, ...] = ()
    ) -> Scenario:
        initial_directory = Path(shutil.copytree(workspace, copies / name))
        output_directory = model if name == "train" else run
        command = [str(argument) for argument in arguments]
        return Scenario(name, command, output_directory, initial_directory, changes)

    responses = _write_exam(exam, recording_count)
    yield create_scenario("train", "train", marks_path, "--out", model)
    interp_scorer.train(marks_path, out=model)

    responses[:-ITEM_COUNT].to_csv(table_path, index=False)
    yield create_scenario("score", "score", table_path, "--out", run, "--model", model)
    interp_scorer.score(table_path, out=run, model=model)

    marks = responses[["candidate", "item"]].assign(mark=1.25, examiner="Wu")
    marks[:2].to_csv(exam / "first.csv", index=False)
    yield create_scenario("settle", "settle", run, "--marks", exam / "first.csv")
    interp_scorer.settle(run, exam / "first.csv")

    responses.to_csv(table_path, index=False)
    yield create_scenario("score, late answers", "score", table_path, "--out", run)
    interp_scorer.score(table_path, out=run)

    with open_reader(run) as reader:
        rated_versions = {rating.version for rating in reader.review_log.get_ratings()}
        versions = [record.version for record in reader.get_records() if record.response_hash]
    first, second, third, *_ = (version for version in versions if version not in rated_versions)
    changes = (
        Change(first, "mark", "0.5"),
        Change(second, "transcript", "It opens."),
        Change(third, "mark", "2"),
    )
    options = "--no-browser", "--examiner", "Li"
    yield create_scenario("review", "review", run, *options, changes=changes)

    queue = pd.DataFrame({"version": [first, third]}).assign(candidate="-", item="-", mark=1)
    queue.to_csv(run / "queue.csv", index=False)  # the run's own file, which `settle` replaces
    arguments = ["--marks", run / "queue.csv", "--examiner", "Wu"]
    yield create_scenario("settle, queue.csv", "settle", run, *arguments)


def _write_exam(directory: Path, recording_count: int) -> pd.DataFrame:
    """Write the item sheet and a marked table to train on, and return the responses to score."""
    practice = load_practice_exam()
    answers = practice.split("dev")
    lengths = answers["transcript"].str.len().groupby(answers["item"]).mean()
    answers = answers[answers["item"].isin(lengths.nsmallest(ITEM_COUNT).index)]
    items = [practice.items[item_id] for item_id in answers["item"].unique()]
    names = RECORDING_NAMES[:recording_count]
    items += [
        item
        for item in read_item_sheet(SAMPLE_EXAM / "items.csv")
        if any(name.endswith(item.id) for name in names)
    ]
    columns = ["candidate", "item", "transcript"]
    write_corpus(items, {"marks": answers[[*columns, "mark"]]}, directory)
    recordings = pd.DataFrame(
        [("r", name[4:], SAMPLE_EXAM / "audio" / f"{name}.mp3") for name in names],
        columns=["candidate", "item", "file"],
    )
    typed = answers.sort_values("candidate")[columns][: TYPED_CANDIDATE_COUNT * ITEM_COUNT]
    return pd.concat([recordings, typed], ignore_index=True)
