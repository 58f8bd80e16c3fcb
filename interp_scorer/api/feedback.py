"""`feedback`: a printable feedback sheet for each candidate."""

import itertools
from pathlib import Path

from interp_scorer.api.arguments import AnyPath
from interp_scorer.api.language import resolve_language
from interp_scorer.export.feedback import (
    compute_feedback_fingerprints,
    iter_candidate_feedback,
    render_feedback,
)
from interp_scorer.io.checksums import hash_values
from interp_scorer.io.files import FileNameAllocator
from interp_scorer.io.output_batch import open_output_batch
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.reader import open_reader

MAX_CANDIDATES_PER_FILE = 500  # a browser can still print this many


def feedback(
    run: AnyPath,
    out: AnyPath | None = None,
    *,
    candidate: str | None = None,
    language: str | None = None,
    together: bool = False,
) -> list[Path]:
    """Write an HTML feedback sheet for each candidate, and return the files.

    An earlier sheet is renamed if it was edited, and moved to `outdated` if it is not replaced
    and no longer matches the run.

    Args:
        run: The run directory.
        out: The output directory. By default, `feedback` in the run directory.
        candidate: Only this candidate.
        language: "en" or "zh". By default, the run's.
        together: Whether to put many sheets in each file, for printing.

    Raises:
        InputError: If the run cannot be read, or `out` cannot be written.
    """
    output_directory = Path(out or Path(run, "feedback"))
    with open_reader(Path(run)) as reader:
        language = resolve_language(language, reader.get_metadata().options.language)
        snapshot = RunSnapshot(reader)
        candidate_ids = snapshot.scores["candidate"].iloc[snapshot.select_rows(candidate)].unique()
        records = iter_candidate_feedback(snapshot, reader, list(candidate_ids))
        fingerprints = compute_feedback_fingerprints(snapshot)
        run_fingerprint = hash_values(fingerprints)  # any change may move a batch's boundaries
        current_fingerprints = {run_fingerprint, *fingerprints.values()}
        sheet_names, allocator, paths = _allocate_sheet_names(snapshot), FileNameAllocator(), []
        sheets_per_file = MAX_CANDIDATES_PER_FILE if together else 1
        with open_output_batch(
            output_directory, "feedback", Path(run), current_fingerprints, ".html"
        ) as batch:
            for sheets in itertools.batched(records, sheets_per_file, strict=False):
                first, last = sheets[0].total_row, sheets[-1].total_row
                if together:
                    name = allocator.allocate_name(first["candidate"], "to", last["candidate"])
                else:
                    name = sheet_names[first["candidate"], first["form"]]
                fingerprint = run_fingerprint if together else fingerprints[first["candidate"]]
                with batch.stage_file(f"{name}.html", fingerprint) as path:
                    path.write_text(render_feedback(snapshot, sheets, language), encoding="utf-8")
                paths.append(output_directory / path.name)
    return paths


def _allocate_sheet_names(snapshot: RunSnapshot) -> dict[tuple[str, str], str]:
    """Name the whole run's sheets, so that a name does not depend on `candidate`."""
    allocator, totals = FileNameAllocator(), snapshot.candidates
    keys = zip(totals["candidate"], totals["form"], strict=True)
    return {key: allocator.allocate_name(*key) for key in keys}
