"""Inject faults into `train`, `score`, `settle` and the review app, and check the recovery."""

import random
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import click
import pandas as pd

from benchmarks.results import write_results
from benchmarks.robustness.faults.attempt import get_workspace
from benchmarks.robustness.faults.injection import Fault, FaultKind, create_disk
from benchmarks.robustness.faults.memoized import memoize_models
from benchmarks.robustness.faults.scenarios import RECORDING_NAMES, create_scenarios
from benchmarks.robustness.faults.trial import Reference, Trial, run_reference, run_trial
from interp_scorer.storage.layout import BACKUP_FILE, DATABASE_FILE

CORRUPTION_KINDS = (FaultKind.CORRUPTION, FaultKind.CORRUPTION_AND_KILL)
# How often a file gets both kinds. Any other file gets one kind, once.
CORRUPTION_PAIR_COUNTS = {DATABASE_FILE: 2, BACKUP_FILE.name: 1}
EXEC_FAULT_KINDS = {
    "score": FaultKind.KILL,
    "score, late answers": FaultKind.FULL_DISK,
    "settle": FaultKind.FULL_DISK,
    "review": FaultKind.KILL,
}


@click.command()
@click.option("--points", "point_count", default=8, show_default=True, help="For each kind.")
@click.option("--files", "file_count", type=int, help="Files to corrupt. Default: every one.")
@click.option(
    "--recordings",
    "recording_count",
    type=click.IntRange(0, len(RECORDING_NAMES)),
    default=len(RECORDING_NAMES),
    show_default=True,
)
@click.option("--scenario", "names", multiple=True, help="Default: every one.")
@click.option("--exec/--no-exec", "use_exec", default=True, help="Add faults in new interpreters.")
@click.option("--tmpfs", "use_tmpfs", is_flag=True, help="Mount a tmpfs, for a real ENOSPC.")
@click.option("--seed", default=0, show_default=True)
def main(
    point_count: int,
    file_count: int | None,
    recording_count: int,
    names: Sequence[str],
    use_exec: bool,
    use_tmpfs: bool,
    seed: int,
) -> None:
    """Exits with 1 if any check fails. It needs Linux."""
    trials, write_counts = [], {}
    with create_disk(use_tmpfs) as disk, tempfile.TemporaryDirectory() as copies:
        workspace = get_workspace(disk)
        with memoize_models(workspace / "cache"):
            scenarios = list(create_scenarios(workspace, Path(copies), recording_count))
            for scenario in (each for each in scenarios if not names or each.name in names):
                reference = run_reference(scenario, disk)
                write_counts[scenario.name] = reference.write_count
                rng = random.Random(f"{seed} {scenario.name}")
                for fault in plan_faults(reference, point_count, file_count, use_exec, rng):
                    trials.append(trial := run_trial(reference, fault, disk))
                    if trial.violations:
                        click.echo(f"{trial}\n")
    _report_trials(trials, write_counts, "ENOSPC on a tmpfs" if use_tmpfs else "RLIMIT_FSIZE")


def plan_faults(
    reference: Reference,
    point_count: int,
    file_count: int | None,
    use_exec: bool,
    rng: random.Random,
) -> Iterator[Fault]:
    """Kills and full disks are stratified: one in each of `point_count` ranges of write points."""
    for kind in (FaultKind.KILL, FaultKind.FULL_DISK):
        for stratum in range(point_count):
            index = int((stratum + rng.random()) / point_count * reference.write_count)
            yield Fault(kind, index, rng.getrandbits(32))
    file_names = sorted(reference.write_indices)
    for name in rng.sample(file_names, len(file_names))[:file_count]:
        pair_count = CORRUPTION_PAIR_COUNTS.get(Path(name).name, 0)
        for kind in CORRUPTION_KINDS * pair_count or [rng.choice(CORRUPTION_KINDS)]:
            yield Fault(kind, rng.choice(reference.write_indices[name]), rng.getrandbits(32), name)
    if use_exec and (exec_kind := EXEC_FAULT_KINDS.get(reference.scenario.name)):
        index = rng.randrange(reference.write_count // 2)
        yield Fault(exec_kind, index, rng.getrandbits(32), use_exec=True)


def _report_trials(trials: Sequence[Trial], write_counts: dict[str, int], full_disk: str) -> None:
    injected = [trial for trial in trials if trial.injection]
    failed_count = sum(bool(trial.violations) for trial in trials)
    remedy_counts = Counter(remedy for trial in injected for remedy in set(trial.remedies))
    rows = pd.DataFrame(
        {"scenario": trial.scenario, trial.fault.kind.value: 1}
        | {"remedy followed": bool(trial.remedies), "failed": bool(trial.violations)}
        for trial in injected
    )
    table = rows.groupby("scenario", sort=False).sum().astype(int)
    table = table.assign(**{"write points": pd.Series(write_counts)})
    click.echo(f"{table.to_string()}\nRemedies: {dict(remedy_counts)}\nFull disk: {full_disk}")
    click.echo(f"{len(injected)} faults, {failed_count} failed")
    write_results(
        "faults",
        {
            "fault_count": len(injected),
            "failed_count": failed_count,
            "full_disk": full_disk,
            "scenarios": table.to_dict("index"),
            "remedy_counts": remedy_counts,
            "trials": [asdict(trial) for trial in trials],
        },
    )
    if failed_count:
        raise click.exceptions.Exit(1)


if __name__ == "__main__":
    main()
