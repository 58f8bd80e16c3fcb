"""A hand-built `MeaningAlignment`, and a way to store it in a run."""

from dataclasses import replace

from interp_scorer.data.meaning import Addition, AlignedUnit, MarkEstimates, MeaningAlignment
from interp_scorer.storage.records import ScoredResponse
from interp_scorer.storage.store import open_store

ALIGNMENT = MeaningAlignment(
    units=[
        AlignedUnit("In <b>spring", 0.25, [0.9, 0.1, 0, 0, 0, 0], [0, 1], "[b]in april"),
        AlignedUnit("rain was scarce", 0.25, [0, 0, 0.2, 0.8, 0, 0], [2], "unrelated"),
        AlignedUnit("prices fell", 0.5, [0.3, 0, 0, 0, 0, 0.7], [3, 5], "prices ... rose"),
    ],
    additions=[Addition(0.5, [6, 7], "farmers protested"), Addition(0.49, [8], "improbable")],
    estimates=MarkEstimates(0.1, 0.2, 0.3, 0.4),
    reference_index=1,
    is_passage=True,
)


def add_alignment(run_directory):
    """Add `ALIGNMENT` to the explanation of the run's first response."""
    with open_store(run_directory) as store:
        record = store.get_records()[0]
        explanation = replace(store.get_explanation(record), alignment=ALIGNMENT)
        score = replace(store.get_score(record), explanation=explanation)
        store.add_scores([ScoredResponse(record, score)])
