"""What every page needs to know about an exam's run, without loading its scores."""

from dataclasses import dataclass, field
from pathlib import Path

from interp_scorer.errors import InputError
from interp_scorer.storage.layout import is_run_directory
from interp_scorer.storage.reader import open_reader
from interp_scorer.storage.records import RunMetadata, RunOptions, RunSignature


@dataclass(frozen=True)
class RunState:
    """The default is the state of an exam that has not been scored."""

    metadata: RunMetadata = field(default_factory=lambda: RunMetadata(None, RunOptions(), 0, ""))
    signature: RunSignature | None = None  # None until scoring has started
    is_finished: bool = False
    model_source: Path | None = None
    problems: tuple[str, ...] = ()  # why the run cannot be read

    @property
    def is_finalized(self) -> bool:
        return bool(self.metadata.finalized_at)


def read_run_state(run_directory: Path, previous: RunState) -> RunState:
    """`previous` saves a query over every response, since a finished plan stays finished."""
    if not is_run_directory(run_directory):
        return RunState()
    try:
        with open_reader(run_directory) as reader:
            if not reader.has_signature():
                return RunState()
            metadata = reader.get_metadata()
            is_same_plan = metadata.plan_number == previous.metadata.plan_number
            is_finished = (is_same_plan and previous.is_finished) or reader.is_finished()
            return RunState(
                metadata, reader.get_signature(), is_finished, reader.get_model_source()
            )
    except InputError as error:
        return RunState(problems=error.problems)
