"""`tables`: a run's measures as tidy tables."""

from pathlib import Path

from interp_scorer.api.arguments import AnyPath
from interp_scorer.export.tidy import Tables, build_tidy_tables
from interp_scorer.io.csv_writer import encode_csv
from interp_scorer.io.output_batch import open_output_batch
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.reader import open_reader


def tables(
    run: AnyPath,
    out: AnyPath | None = None,
    *,
    candidate: str | None = None,
    item: str | None = None,
) -> Tables:
    """Return every measure, word, pause, key point, meaning unit and transcript edit of a run.

    `run` is its directory. `candidate` and `item` restrict the rows. If `out` is set, each table
    is also written there as CSV, after a file that was edited is renamed. Raises `InputError`.
    """
    with open_reader(Path(run)) as reader:
        snapshot = RunSnapshot(reader)
        tidy_tables = build_tidy_tables(snapshot, reader, snapshot.select_rows(candidate, item))
    if out:
        with open_output_batch(Path(out), "tables", Path(run)) as batch:
            for name, table in vars(tidy_tables).items():
                with batch.stage_file(f"{name}.csv") as path:
                    path.write_bytes(encode_csv(table))
    return tidy_tables
