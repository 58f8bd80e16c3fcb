"""Run a scenario's command once, with or without a fault."""

import random
import re
import signal
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.robustness.faults.examiner import Change, Examiner
from benchmarks.robustness.faults.injection import Disk, Fault, FaultKind, corrupt_file
from benchmarks.robustness.faults.process import ChildProcess
from benchmarks.robustness.faults.state import iter_file_names

WORKSPACE_DIRECTORY = "workspace"  # on the disk
STOP_DELAY_SECONDS = 0.2  # between the last page and stopping the app


@dataclass(frozen=True)
class Attempt:
    output: str  # with the text of the app's error pages
    new_score_count: int = 0  # the machine's marks that it acknowledged
    new_change_count: int = 0  # examiners' marks and transcripts that it acknowledged
    is_complete: bool = True  # False if the app did not save every change
    exit_code: int = 0
    injection: str = ""  # a description of the fault, if the command reached it

    @property
    def succeeded(self) -> bool:
        return self.is_complete and not self.exit_code


def get_workspace(disk: Disk) -> Path:
    return disk.directory / WORKSPACE_DIRECTORY


def run_attempt(
    disk: Disk,
    arguments: Sequence[str],
    changes: Sequence[Change] = (),
    fault: Fault | None = None,
    *,
    use_exec: bool = False,
    on_write: Callable[[int], None] | None = None,
) -> Attempt:
    """Without `fault`, call `on_write` with the index of each write point."""
    workspace = get_workspace(disk)

    def should_inject(index: int) -> bool:
        if on_write:
            on_write(index)
        if not fault:
            return not on_write
        is_due = index >= fault.write_index
        return is_due and (not fault.file_name or fault.file_name in iter_file_names(workspace))

    child, injection = ChildProcess(arguments, workspace, use_exec), ""
    with ThreadPoolExecutor(1) as pool:
        interaction = pool.submit(_interact_with_child, child, changes, disk)
        try:
            if child.stop_at_writes(should_inject) and fault:
                injection = _inject_fault(fault, child, disk)
        finally:
            child.send_signal(signal.SIGCONT)
    return replace(interaction.result(), exit_code=child.wait_for_exit(), injection=injection)


def _inject_fault(fault: Fault, child: ChildProcess, disk: Disk) -> str:
    rng, description = random.Random(fault.seed), str(fault.kind)
    if fault.file_name:
        description = corrupt_file(get_workspace(disk) / fault.file_name, rng)
    if fault.kind == FaultKind.FULL_DISK:
        disk.exhaust_space(child.process_id, rng)
    if fault.kind in (FaultKind.KILL, FaultKind.CORRUPTION_AND_KILL):
        child.send_signal(signal.SIGKILL)
    return description


def _interact_with_child(child: ChildProcess, changes: Sequence[Change], disk: Disk) -> Attempt:
    """Read the output to its end. If it has the app's URL, save `changes` and stop the app."""
    lines, saved_count, is_complete = [], 0, not changes
    for line in child.output:
        lines.append(line)
        if line.startswith("Open http://127.0.0.1:"):
            examiner = Examiner(line.split()[1])
            try:
                is_complete = examiner.save_changes(
                    changes, lambda: disk.free_space(child.process_id)
                )
            finally:
                time.sleep(STOP_DELAY_SECONDS)
                child.send_signal(signal.SIGTERM)
            saved_count = examiner.saved_count
            lines += (f"{page}\n" for page in examiner.error_pages)
    output = "".join(lines)
    score_count = max(map(int, re.findall(r"Scoring.*?\| (\d+)/", output)), default=0)
    saved_count += sum(map(int, re.findall(r"Entered (\d+) new mark", output)))
    return Attempt(output, score_count, saved_count, is_complete)
