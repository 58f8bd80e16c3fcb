"""Train a scorer for each prompt."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from interp_scorer.data.arrays import Float64Array
from interp_scorer.errors import InputError, format_truncated_list
from interp_scorer.essay.embedding import embed_text
from interp_scorer.essay.guards import generate_scrambled_texts
from interp_scorer.essay.marked_prompts import MarkedEssay, MarkedPrompt, check_essay_count
from interp_scorer.essay.method import Method
from interp_scorer.essay.scorer import (
    EssayModel,
    ProcessedEssay,
    PromptScorer,
    fit_scorer,
    process_essay,
)
from interp_scorer.evaluation.agreement import compute_pearson, compute_qwk
from interp_scorer.evaluation.training_overlap import compute_training_hashes
from interp_scorer.evaluation.verdict import MIN_AGREEMENT
from interp_scorer.io.checksums import hash_values
from interp_scorer.messages import Message
from interp_scorer.parallel import ProgressCallback
from interp_scorer.storage.checkpoints import map_with_checkpoint

logger = logging.getLogger(__name__)


def train_essay_model(
    method_name: str,
    method: Method[Any],
    prompts: Sequence[MarkedPrompt],
    seed: int,
    checkpoint_path: Path,
    on_progress: ProgressCallback | None = None,
) -> tuple[EssayModel, pd.DataFrame]:
    """Return the model, and a summary with each prompt's scale and out-of-sample agreement.

    Features are cached in `checkpoint_path`. `on_progress` counts the essays of all prompts.
    """
    essay_count = sum(len(prompt.essays) for prompt in prompts)

    def report_progress(end_index: int, done_count: int, task_count: int) -> None:
        if on_progress:
            on_progress(end_index - task_count + done_count, essay_count)

    scorers, summary_rows, end_index = {}, [], 0
    for prompt in prompts:
        end_index += len(prompt.essays)
        processed = _process_essays(
            method, prompt, checkpoint_path, partial(report_progress, end_index)
        )
        essays, marks = _merge_duplicates(prompt.essays, processed)
        scorer, scores = _train_scorer(method, prompt, essays, marks, seed, checkpoint_path)
        scorers[prompt.text] = scorer
        summary_rows.append(_summarize_agreement(prompt, scores, marks))

    training_hashes = frozenset(
        training_hash
        for prompt in prompts
        for essay in prompt.essays
        for training_hash in compute_training_hashes(prompt.text, essay.id, essay.text)
    )
    return EssayModel(method_name, method, scorers, training_hashes), pd.DataFrame(summary_rows)


def _process_essays(
    method: Method[Any], prompt: MarkedPrompt, checkpoint_path: Path, on_progress: ProgressCallback
) -> list[ProcessedEssay]:
    keys = [hash_values(essay.text, prompt.text) for essay in prompt.essays]
    texts = {key: essay.text for key, essay in zip(keys, prompt.essays, strict=True)}
    process_text = partial(process_essay, method, prompt=prompt.text)
    processed = map_with_checkpoint(checkpoint_path, lambda: process_text, texts, on_progress)
    return [processed[key] for key in keys]


def _merge_duplicates(
    marked_essays: Sequence[MarkedEssay], processed_essays: Sequence[ProcessedEssay]
) -> tuple[list[ProcessedEssay], Float64Array]:
    """Return each distinct scorable essay and its mean mark.

    A duplicate would leak into its own validation. The essays are sorted by text, so that the
    model does not depend on the order of the table.
    """
    essays_by_text: dict[str, ProcessedEssay] = {}
    marks_by_text: dict[str, list[float]] = defaultdict(list)
    unscorable = []
    for marked, processed in zip(marked_essays, processed_essays, strict=True):
        if processed.text:
            essays_by_text.setdefault(processed.text, processed)
            marks_by_text[processed.text].append(marked.mark)
        else:
            unscorable.append(f"{marked.id} ({processed.flags[0]})")
    if unscorable:
        essay_list = format_truncated_list(unscorable)
        logger.info(Message(t"Left out {len(unscorable)} essay(s): {essay_list}"))
    texts = sorted(essays_by_text)
    marks = np.array([np.mean(marks_by_text[text]) for text in texts])
    return [essays_by_text[text] for text in texts], marks


def _train_scorer(
    method: Method[Any],
    prompt: MarkedPrompt,
    essays: Sequence[ProcessedEssay],
    marks: Float64Array,
    seed: int,
    checkpoint_path: Path,
) -> tuple[PromptScorer, Float64Array]:
    """Choose the validation essays, and return the result of `fit_scorer`."""
    check_essay_count(len(essays))
    validation_size = method.get_validation_size(len(essays))
    validation_mask = np.random.default_rng(seed).permutation(len(essays)) < validation_size
    if not marks[~validation_mask].std():
        raise InputError(t"The usable essays all have the same mark, so there is nothing to learn")

    scrambled_texts = generate_scrambled_texts([essay.text for essay in essays], seed)
    scrambled_embeddings = map_with_checkpoint(
        checkpoint_path, lambda: embed_text, {hash_values(text): text for text in scrambled_texts}
    )
    return fit_scorer(
        method, essays, marks, prompt.rubric, validation_mask, list(scrambled_embeddings.values())
    )


def _summarize_agreement(
    prompt: MarkedPrompt, scores: Float64Array, marks: Float64Array
) -> dict[str, object]:
    """Return a row of `EssayTraining.prompts`, and warn if agreement is low."""
    has_score = np.isfinite(scores)
    qwk = float(compute_qwk(scores[has_score], marks[has_score]))
    if not qwk >= MIN_AGREEMENT:  # also if it is NaN
        prefix = Message(t"Prompt {prompt.label}: ") if prompt.label else ""
        logger.warning(
            Message(
                t"{prefix}QWK is below the {MIN_AGREEMENT:.2f} that exam bodies require. Mark more "
                t"essays, or have a person check every score"
            )
        )
    return {
        "label": prompt.label,
        "essays": len(marks),
        "scale": prompt.rubric.scale,
        "step": prompt.rubric.step,
        "held_out": int(has_score.sum()),
        "r": float(compute_pearson(scores[has_score], marks[has_score])),
        "qwk": qwk,
    }
