"""Score an exam that `growth.run` wrote, running the models once for each distinct response."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

import interp_scorer
from interp_scorer.cli.display import print_run_summary, show_progress
from interp_scorer.data.responses import Response
from interp_scorer.data.scores import MachineScore
from interp_scorer.data.transcription import Transcription
from interp_scorer.execution.config import ScoringConfig
from interp_scorer.execution.loading import load_scorer
from interp_scorer.execution.local import LocalExecutor
from interp_scorer.io.audio import read_audio
from interp_scorer.scoring.scorer import Scorer

COPY_INDEX_DIGITS = 6  # a recording's name is its copy index, followed by the original's name

ScorerOutput = tuple[MachineScore, Transcription | None]


@dataclass(frozen=True)
class MemoizedScorer(Scorer):
    """Decodes every recording, but returns the cached score for a copy of a scored response."""

    _cache: dict[object, ScorerOutput] = field(default_factory=dict)

    def score_response(self, response: Response, *args: Any, **kwargs: Any) -> ScorerOutput:
        key: object = response.item.id, response.transcript
        if response.recording:
            read_audio(response.recording.path)
            key = response.recording.path.name[COPY_INDEX_DIGITS:]
        if key not in self._cache:
            self._cache[key] = super().score_response(response, *args, **kwargs)
        return self._cache[key]


def load_memoized_scorer(
    config: ScoringConfig, needs_recognizer: bool, device: str | None, thread_count: int
) -> MemoizedScorer:
    scorer = load_scorer(config, needs_recognizer, device, thread_count)
    return MemoizedScorer(scorer.model, scorer.extractor, scorer.recognizer, scorer.rubric)


@click.command()
@click.argument("input_path", type=Path)
@click.option("--out", "run_directory", type=Path, required=True)
def main(input_path: Path, run_directory: Path) -> None:
    """Score INPUT_PATH, a directory of recordings or a responses table."""
    executor = LocalExecutor(scorer_loader=load_memoized_scorer)
    with show_progress() as on_progress:
        run = interp_scorer.score(
            input_path, out=run_directory, executor=executor, on_progress=on_progress
        )
    print_run_summary(run)
    if failure_count := (run.scores["status"] == "failed").sum():
        raise click.ClickException(f"{failure_count} response(s) failed")


if __name__ == "__main__":
    main()
