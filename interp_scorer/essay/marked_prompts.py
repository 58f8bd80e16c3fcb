"""Read a table of marked essays, grouped by prompt."""

import logging
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from interp_scorer.data.rubric import Rubric
from interp_scorer.errors import InputError, map_collecting_errors
from interp_scorer.essay.rubrics import infer_rubric
from interp_scorer.essay.table import (
    MAX_ESSAY_CHARACTERS,
    convert_to_response_rows,
    format_prompt_labels,
    read_essays,
)
from interp_scorer.io.marked_table import parse_marked_rows
from interp_scorer.io.tables import TableRow
from interp_scorer.messages import Message

logger = logging.getLogger(__name__)

MIN_ESSAYS_PER_PROMPT = 12
MAX_PROMPTS = 200


@dataclass(frozen=True)
class MarkedEssay:
    id: str
    text: str
    mark: float


@dataclass(frozen=True)
class MarkedPrompt:
    text: str
    label: str
    rubric: Rubric
    essays: list[MarkedEssay]


def read_marked_prompts(path: Path, scale: str | None, step: float | None) -> list[MarkedPrompt]:
    """Return each prompt with its usable marks. `scale` and `step` are as for `infer_rubric`."""
    rows_by_prompt: dict[str, list[TableRow]] = defaultdict(list)
    for essay in read_essays(path, keep_others=True):
        if len(essay.text) > MAX_ESSAY_CHARACTERS:
            logger.warning(
                Message(
                    t"{essay.row.location}: the essay is past the limit of "
                    t"{MAX_ESSAY_CHARACTERS:,} characters, and is left out"
                )
            )
        else:
            rows_by_prompt[essay.prompt].append(essay.row)
    if not rows_by_prompt:
        check_essay_count(0)
    prompts = list(rows_by_prompt)
    if len(prompts) > MAX_PROMPTS:
        raise InputError(t"{path.name}: {len(prompts)} prompts, past the limit of {MAX_PROMPTS}")
    labels = dict(zip(prompts, format_prompt_labels(prompts), strict=True))

    def parse_prompt(prompt: str) -> MarkedPrompt:
        rows = rows_by_prompt[prompt]
        prefix = Message(t"Prompt {labels[prompt]}: ") if len(prompts) > 1 else ""
        try:
            check_essay_count(len(rows))
            rubric = infer_rubric(rows, scale, step)
            table = parse_marked_rows(convert_to_response_rows(rows, ""), rubric, path)
            check_essay_count(len(table.responses))
        except InputError as error:
            raise InputError(t"{prefix}{error.problems[0]}", *error.problems[1:]) from error
        for note in table.notes:
            logger.info(Message(t"{prefix}{note}"))
        if not scale and not any(row["scale"] for row in rows):
            logger.info(
                Message(
                    t"{prefix}Scores will run over {rubric.scale}, as these marks do. For a wider "
                    t"range, give `scale`"
                )
            )
        essays = [
            MarkedEssay(response.row["candidate"], response.row["transcript"], response.mark)
            for response in table.responses
        ]
        return MarkedPrompt(prompt, labels[prompt], rubric, essays)

    return map_collecting_errors(parse_prompt, prompts)


def check_essay_count(essay_count: int) -> None:
    """Raise `InputError` if `essay_count` is too low to train a prompt's scorer."""
    if essay_count < MIN_ESSAYS_PER_PROMPT:
        raise InputError(
            t"{essay_count} usable marked essay(s) are too few. A prompt needs "
            t"{MIN_ESSAYS_PER_PROMPT} at the very least, and a few hundred to be marked well"
        )
