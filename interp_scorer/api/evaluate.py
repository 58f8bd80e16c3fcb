"""`evaluate`: compare a run's scores with examiners' marks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from interp_scorer.api.arguments import AnyPath, to_optional_path
from interp_scorer.api.language import resolve_language
from interp_scorer.api.sample_evaluation import (
    add_sample_notices,
    build_marked_table,
    load_random_sample,
)
from interp_scorer.data.items import Item
from interp_scorer.data.rubric import Rubric, RubricOverride, resolve_rubric
from interp_scorer.errors import InputError
from interp_scorer.essay.evaluation import evaluate_essay_run
from interp_scorer.essay.run import RUN_FILE
from interp_scorer.evaluation.study import Evaluation, evaluate_scores
from interp_scorer.export.evaluation import write_evaluation
from interp_scorer.io.marked_table import read_marked_table
from interp_scorer.review.final_score import (
    DOUBLE_MARKING_FLAGS,
    EMPTY_PANEL,
    REOPENING_FLAGS,
    FinalScore,
)
from interp_scorer.review.resolution import load_final_scores
from interp_scorer.review.score_table import RAW_SCORE_COLUMNS, build_score_table
from interp_scorer.storage.reader import RunReader, open_reader


def evaluate(
    run: AnyPath,
    marks: AnyPath | None = None,
    out: AnyPath | None = None,
    *,
    rubric: RubricOverride = None,
    groups: Sequence[str] | None = None,
    language: str | None = None,
) -> Evaluation:
    """Measure agreement, and write `evaluation.json` and `evaluation.html`.

    Args:
        run: The directory of a speech run or an essay run.
        marks: The marked table. By default, the blind marks of a speech run's random sample.
        out: The output directory. By default, `run`.
        rubric: The rubric of the marks, if it is not the run's.
        groups: The columns of `marks` to compare groups by. By default, every categorical one.
        language: That of `evaluation.html`, "en" or "zh". By default, the run's.

    Raises:
        InputError: If the run or the table cannot be used, or if there are no marks.
    """
    run_directory, marks_path = Path(run), to_optional_path(marks)
    if (run_directory / RUN_FILE).is_file():
        if not marks_path:
            raise InputError(t"An essay run stores no examiners' marks. Give a table with `marks`")
        language = resolve_language(language, None)
        evaluation, signature = evaluate_essay_run(run_directory, marks_path, rubric, groups)
    else:
        with open_reader(run_directory) as reader:
            language = resolve_language(language, reader.get_metadata().options.language)
            signature = reader.get_serialized_signature()
            evaluation = _evaluate_speech_run(reader, marks_path, rubric, groups)
    write_evaluation(evaluation, signature, Path(out or run), language)
    return evaluation


def _evaluate_speech_run(
    reader: RunReader,
    marks_path: Path | None,
    override: RubricOverride,
    groups: Sequence[str] | None,
) -> Evaluation:
    final_scores, run_rubric = load_final_scores(reader), reader.get_signature().rubric
    rubric, training_hashes = resolve_rubric(override, run_rubric), reader.get_training_hashes()
    scores = _build_machine_table(final_scores, reader.get_items(), run_rubric, rubric)
    if marks_path:
        marked_table = read_marked_table(marks_path, rubric)
        return evaluate_scores(scores, marked_table, rubric, training_hashes, groups)
    sample = load_random_sample(final_scores, reader.review_log.get_cut_moves())
    marked_table = build_marked_table(sample, run_rubric, rubric)
    evaluation = evaluate_scores(scores, marked_table, rubric, training_hashes, groups)
    return add_sample_notices(evaluation, sample)


def _build_machine_table(
    final_scores: Sequence[FinalScore],
    items: Mapping[tuple[str, str], Item],
    run_rubric: Rubric,
    rubric: Rubric,
) -> pd.DataFrame:
    """Return the score table on the scale of `rubric`, as it was before any examiner's change.

    So the machine is judged on its own transcripts, and `status` shows what it queued.
    """
    review_flags = REOPENING_FLAGS | DOUBLE_MARKING_FLAGS
    unreviewed = [
        replace(score, corrected_score=None, panel=EMPTY_PANEL, flags=score.flags - review_flags)
        for score in final_scores
    ]
    scores = build_score_table(unreviewed, run_rubric)
    scores = scores[scores["candidate"] != ""]
    scores = scores.assign(
        **{name: run_rubric.convert_scores(scores[name], rubric) for name in RAW_SCORE_COLUMNS},
        source=[items[key].source for key in zip(scores["form"], scores["item"], strict=True)],
    )
    scores["score"] = scores["raw_score"].map(rubric.round_score, na_action="ignore")
    scores["level"] = scores["raw_score"].map(rubric.get_level, na_action="ignore")
    return scores
