"""Measure how well the answers are found in recordings of whole exams."""

import json
from pathlib import Path
from typing import Any

import click
import pandas as pd

from benchmarks.accuracy.whole_exam.marks import measure_marks
from benchmarks.accuracy.whole_exam.recordings import FORMAT_OPTIONS, ExamBuilder, ExamRecording
from benchmarks.accuracy.whole_exam.sources import SPLITS, ClipSources
from benchmarks.accuracy.whole_exam.spans import compare_cuts, summarize_cuts
from benchmarks.results import write_results
from interp_scorer.asr.answer_finding.finder import load_answer_finder

DIRECTORY = click.Path(exists=True, file_okay=False, path_type=Path)


def measure_spans(recordings: list[ExamRecording]) -> dict[str, Any]:
    finder = load_answer_finder()
    tables = []
    for recording in recordings:
        items = [answer.item for answer in recording.answers]
        tables.append(compare_cuts(recording, finder.find_answers(recording.path, items)))
    rows = pd.concat(tables)
    has_no_cue = (rows["prompt"] == "none") & (rows["beep_count"] == 0)
    return {
        "all": summarize_cuts(rows),
        "no_prompt_or_beep": summarize_cuts(rows[has_no_cue]),
        **{
            column: {value: summarize_cuts(group) for value, group in rows.groupby(column)}
            for column in [*FORMAT_OPTIONS, "variant"]
        },
    }


@click.command()
@click.argument("data", type=DIRECTORY)
@click.option("--archive", type=DIRECTORY, help="The Speech Accent Archive's recordings.")
@click.option("--split", type=click.Choice(SPLITS), default="dev", show_default=True)
@click.option("--exams", default=16, show_default=True, help="The number of recordings.")
@click.option("--first-seed", default=0, show_default=True, help="Each recording has the next.")
@click.option("--marks", is_flag=True, help="Compare marks and CPU time instead of spans.")
@click.option("--work", type=click.Path(path_type=Path), default="work/whole_exam")
def main(
    data: Path,
    archive: Path | None,
    split: str,
    exams: int,
    first_seed: int,
    marks: bool,
    work: Path,
) -> None:
    """DATA has the directories speechocean762, mandarin and noise."""
    sources = ClipSources(data, archive, work, split)
    recordings = [
        ExamBuilder(sources, seed).build_recording(work / "recordings")
        for seed in range(first_seed, first_seed + exams)
    ]
    metrics = measure_marks(recordings, work / split) if marks else measure_spans(recordings)
    path = write_results("whole_exam_marks" if marks else "whole_exam_spans", metrics)
    click.echo(json.dumps(json.loads(path.read_bytes())["metrics"], indent=2))


if __name__ == "__main__":
    main()
