"""Score answers whose words are known through the public API, as recordings or as typed text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

import interp_scorer
from corpora.tables import write_corpus
from interp_scorer.cli.display import show_progress
from interp_scorer.execution.base import Executor
from recipes.spoken_answers import SpokenAnswer


@dataclass(frozen=True)
class AnswerRunner:
    work_directory: Path
    create_executor: Callable[[], Executor | None] = lambda: None

    def score_answers(
        self,
        name: str,
        answers: Sequence[SpokenAnswer],
        *,
        typed: bool = False,
        item_aware: bool = True,
    ) -> pd.DataFrame:
        """Return a row of scores.csv for each of `answers`, in order, with `is_queued`."""
        directory = self.work_directory / f"{name}-{len(answers)}"
        ids = pd.DataFrame(
            [(answer.speaker, answer.item.id) for answer in answers], columns=["candidate", "item"]
        )
        if typed:
            table = ids.assign(transcript=[answer.text for answer in answers])
        else:
            table = ids.assign(file=[answer.path.resolve() for answer in answers])
        write_corpus(
            dict.fromkeys(answer.item for answer in answers), {"responses": table}, directory
        )
        with show_progress(name) as on_progress:
            run = interp_scorer.score(
                directory / "responses.csv",
                out=directory / "run",
                item_aware=item_aware,
                executor=self.create_executor(),
                on_progress=on_progress,
            )
        scores = ids.merge(run.scores, validate="1:1")
        return scores.assign(is_queued=scores["status"] == "review")
