"""Score a table of essays with a trained model."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from interp_scorer import __version__
from interp_scorer.errors import InputError
from interp_scorer.essay.flags import EssayFlag
from interp_scorer.essay.run import (
    EssayRunRecord,
    EssayTables,
    ScoredEssay,
    build_tables,
    create_signature,
    write_run,
)
from interp_scorer.essay.scorer import EssayModel, EssayScore, process_essay
from interp_scorer.essay.table import MAX_ESSAY_CHARACTERS, Essay, normalize_prompt
from interp_scorer.io.checksums import hash_values
from interp_scorer.io.files import open_output_directory
from interp_scorer.parallel import ProgressCallback
from interp_scorer.storage.checkpoints import get_checkpoint_path, map_with_checkpoint


class _ScoringTask(NamedTuple):
    text: str
    table_prompt: str
    prompt_index: int | None  # into the model's prompts


def score_to_directory(
    model: EssayModel,
    essays: Sequence[Essay],
    run_directory: Path,
    on_progress: ProgressCallback | None = None,
) -> EssayTables:
    """Score `essays`, write the run, and return its tables. An interrupted call can be resumed."""
    prompt_indices = match_prompts(essays, list(model.scorers))
    tasks = [
        _ScoringTask(essay.text, essay.prompt, prompt_index)
        for essay, prompt_index in zip(essays, prompt_indices, strict=True)
    ]
    keys = [hash_values(task) for task in tasks]
    checkpoint_path = get_checkpoint_path(run_directory, model.checksum, __version__)
    with open_output_directory(run_directory):
        scores_by_key = map_with_checkpoint(
            checkpoint_path,
            lambda: partial(_score_task, model),
            dict(zip(keys, tasks, strict=True)),
            on_progress,
        )
        scores = [scores_by_key[key] for key in keys]
        record = EssayRunRecord(
            signature=create_signature(__version__, model.method_name, model.checksum),
            rubrics={prompt: scorer.rubric for prompt, scorer in model.scorers.items()},
            essays=[
                ScoredEssay(essay.id, essay.text, prompt_index, score.raw_score, score.flags)
                for essay, prompt_index, score in zip(essays, prompt_indices, scores, strict=True)
            ],
            training_hashes=model.training_hashes,
        )
        tables = build_tables(record, [score.measures for score in scores])
        write_run(run_directory, record, tables)
    checkpoint_path.unlink(missing_ok=True)
    return tables


def match_prompts(essays: Sequence[Essay], model_prompts: Sequence[str]) -> list[int | None]:
    """Return the index of each essay's prompt in `model_prompts`, or None if it is not there.

    If either the table or the model names no prompt, the other must have only one.
    """
    table_prompts = {essay.prompt for essay in essays}
    is_model_prompt_unnamed = list(model_prompts) == [""]
    if len(model_prompts) > 1 and not all(essay.row["prompt"] for essay in essays):
        raise InputError(
            t"The model knows {len(model_prompts)} prompts, so every row needs its prompt"
        )
    if is_model_prompt_unnamed and len(table_prompts) > 1:
        raise InputError(t"The model was trained on one unnamed prompt, and the table has several")
    if is_model_prompt_unnamed or table_prompts == {""}:
        return [0] * len(essays)
    indices_by_key = {normalize_prompt(prompt): index for index, prompt in enumerate(model_prompts)}
    indices = {prompt: indices_by_key.get(normalize_prompt(prompt)) for prompt in table_prompts}
    return [indices[essay.prompt] for essay in essays]


def _score_task(model: EssayModel, task: _ScoringTask) -> EssayScore:
    if task.prompt_index is None:
        return EssayScore(None, (EssayFlag.UNKNOWN_PROMPT,))
    if len(task.text) > MAX_ESSAY_CHARACTERS:
        return EssayScore(None, (EssayFlag.TOO_LONG,))
    model_prompt = list(model.scorers)[task.prompt_index]
    essay = process_essay(model.method, task.text, model_prompt or task.table_prompt)
    return model.scorers[model_prompt].score_essay(essay)
