"""Inject one fault, recover as the messages say, and compare with an undisturbed reference."""

import shutil
import signal
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.robustness.faults.attempt import Attempt, get_workspace, run_attempt
from benchmarks.robustness.faults.injection import Disk, Fault
from benchmarks.robustness.faults.remedies import Remedy, find_remedy
from benchmarks.robustness.faults.scenarios import EXAM_DIRECTORY, MODEL_DIRECTORY, Scenario
from benchmarks.robustness.faults.state import OutputState, iter_file_names, read_state
from interp_scorer.io.edited_files import BACKUP_INFIX
from interp_scorer.storage.lease import LEASE_FILE

MAX_REPEAT_COUNT = 3
MARK_TABLES = ("scores.csv", "candidates.csv", "examiner_marks.csv")


@dataclass(frozen=True)
class Reference:
    """An undisturbed run of `scenario`."""

    scenario: Scenario
    initial: OutputState
    final: OutputState
    write_count: int
    write_indices: dict[str, list[int]]  # the points at which each stored file exists


@dataclass(frozen=True)
class Trial:
    scenario: str
    fault: Fault
    injection: str  # empty if the command ended before the fault was due
    remedies: list[str]  # those that a message named
    violations: list[str]
    outputs: list[str]  # of each attempt, if there are violations


def run_reference(scenario: Scenario, disk: Disk) -> Reference:
    workspace = _reset_workspace(scenario, disk)
    initial, indices, write_indices = read_state(scenario.output_directory), [], defaultdict(list)

    def record_write(index: int) -> None:
        indices.append(index)
        for name in iter_file_names(workspace):
            if not name.startswith(EXAM_DIRECTORY) and ".part" not in name:
                write_indices[name].append(index)

    attempt = run_attempt(disk, scenario.arguments, scenario.changes, on_write=record_write)
    if not attempt.succeeded:
        raise RuntimeError(f"'{scenario.name}' failed without a fault:\n{attempt.output}")
    final = read_state(scenario.output_directory)
    return Reference(scenario, initial, final, len(indices), write_indices)


def run_trial(reference: Reference, fault: Fault, disk: Disk) -> Trial:
    scenario = reference.scenario
    workspace = _reset_workspace(scenario, disk)
    first = run_attempt(disk, scenario.arguments, scenario.changes, fault, use_exec=fault.use_exec)
    after_fault = read_state(scenario.output_directory)
    violations = list(_check_marks(reference, after_fault, first))
    if first.succeeded and not scenario.changes:
        violations += _check_exported_marks(reference, fault, after_fault)
    attempts, remedies = _recover_from_fault(scenario, fault, disk, first, violations)
    final = read_state(scenario.output_directory)
    violations += _check_files_complete(reference, fault, after_fault, final)
    violations += _check_final_state(reference, fault, final)
    violations += (f"staging file left: {path.name}" for path in workspace.rglob("*.part"))
    if any("Traceback" in attempt.output for attempt in attempts):
        violations.append("traceback")
    outputs = [attempt.output for attempt in attempts if violations]
    return Trial(scenario.name, fault, first.injection, remedies, violations, outputs)


def _reset_workspace(scenario: Scenario, disk: Disk) -> Path:
    disk.free_space()
    shutil.rmtree(get_workspace(disk))
    return Path(shutil.copytree(scenario.initial_directory, get_workspace(disk)))


def _recover_from_fault(
    scenario: Scenario, fault: Fault, disk: Disk, first: Attempt, violations: list[str]
) -> tuple[list[Attempt], list[str]]:
    """Repeat the command until it succeeds, following each message. Appends to `violations`."""
    attempts, remedies = [first], []
    for _ in range(MAX_REPEAT_COUNT):
        attempt = attempts[-1]
        if not attempt.succeeded and attempt.exit_code != -signal.SIGKILL:
            if not (remedy := find_remedy(attempt.output)):
                violations.append(f"exit code {attempt.exit_code}, and no remedy in the message")
                break
            remedies.append(remedy.name.lower())
            if remedy == Remedy.NONE_NEEDED:
                break
            _apply_remedy(remedy, scenario, disk)
        else:
            disk.free_space()
            if attempt.succeeded and not fault.file_name and not scenario.changes:
                break
        attempts.append(
            run_attempt(disk, scenario.arguments, scenario.changes, use_exec=fault.use_exec)
        )
        if attempts[-1].succeeded:
            break
    else:
        violations.append("the remedy does not work")
    return attempts, remedies


def _apply_remedy(remedy: Remedy, scenario: Scenario, disk: Disk) -> None:
    match remedy:
        case Remedy.RECOVER:
            run_attempt(disk, ["recover", str(scenario.output_directory)])
        case Remedy.FREE_SPACE:
            disk.free_space()
        case Remedy.RESTORE_MODEL:
            source = scenario.initial_directory / MODEL_DIRECTORY
            shutil.copytree(source, get_workspace(disk) / MODEL_DIRECTORY, dirs_exist_ok=True)
        case Remedy.DELETE_LEASE:
            (scenario.output_directory / LEASE_FILE).unlink()
        case Remedy.RENAME_QUEUE:
            (scenario.output_directory / "queue.csv").rename(disk.directory / "queue.csv")
        case Remedy.USE_NEW_DIRECTORY:
            shutil.rmtree(scenario.output_directory)


def _check_marks(reference: Reference, state: OutputState, attempt: Attempt) -> Iterator[str]:
    """Check the state that the fault left, before a repeated command can hide a loss."""
    for name, acknowledged_count in (
        ("machine_marks", attempt.new_score_count),
        ("examiner_changes", attempt.new_change_count),
    ):
        initial, actual, expected = (
            getattr(each, name) for each in (reference.initial, state, reference.final)
        )
        if initial - actual or len(actual - initial) < acknowledged_count:
            yield f"mark lost: {name}"
        if actual - expected:
            yield f"mark changed: {name}"
    if state.model_checksum not in (None, reference.final.model_checksum):
        yield "mark changed: a different model is accepted"


def _check_exported_marks(reference: Reference, fault: Fault, state: OutputState) -> Iterator[str]:
    """A command that exits with 0 must have exported the reference's marks."""
    for name in MARK_TABLES:
        is_equal = state.tables.get(name) == reference.final.tables.get(name)
        if not is_equal and name != Path(fault.file_name).name:
            yield f"mark changed: {name}"


def _check_files_complete(
    reference: Reference, fault: Fault, after_fault: OutputState, final: OutputState
) -> Iterator[str]:
    """Every visible file, except a corrupted one, must be a complete version."""
    complete_checksums = {
        *reference.initial.file_checksums.values(),
        *reference.final.file_checksums.values(),
        *after_fault.exported_checksums,
        *final.exported_checksums,
    }
    for name, checksum in after_fault.file_checksums.items():
        is_corrupted = name.partition(".")[0] == Path(fault.file_name).name.partition(".")[0]
        if checksum not in complete_checksums and not is_corrupted:
            yield f"cut file: {name}"


def _check_final_state(reference: Reference, fault: Fault, state: OutputState) -> Iterator[str]:
    expected = reference.final
    for name in ("machine_marks", "examiner_changes", "model_checksum"):
        if getattr(state, name) != getattr(expected, name):
            yield f"result differs: {name}"
    for name, checksum in expected.file_checksums.items():
        if BACKUP_INFIX in name:
            is_equal = fault.file_name or checksum in state.file_checksums.values()
        elif name == "changes.csv" and reference.scenario.changes:
            is_equal = name in state.tables  # its totals depend on when the app exported
        elif name in expected.tables:
            is_equal = state.tables.get(name) == expected.tables[name]
        else:  # a workbook or a report, which has timestamps, or a model's file
            actual = state.file_checksums.get(name)
            is_stale = actual == reference.initial.file_checksums.get(name)
            is_equal = actual == checksum or (actual in state.exported_checksums and not is_stale)
        if not is_equal:
            yield f"result differs: {name}"
