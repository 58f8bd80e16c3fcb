"""Compute every index that depends on one essay alone, and load the word norms that some need."""

from pathlib import Path

from interp_scorer.errors import InputError
from interp_scorer.essay.papers.caching import cache_with_lock
from interp_scorer.essay.papers.cohmetrix import cohesion, syntax, words
from interp_scorer.essay.papers.cohmetrix.document import Document, Indices
from interp_scorer.essay.papers.cohmetrix.words import WordNorms
from interp_scorer.essay.papers.glove import WordVectors
from interp_scorer.io.tables import read_table

# For each index that averages human ratings, the headers of its column in published norms.
NORM_COLUMNS = {
    "WRDAOAc": ("aoa", "age of acquisition", "Rating.Mean"),
    "WRDFAMc": ("familiarity", "fam"),
    "WRDCNCc": ("concreteness", "Conc.M", "cnc"),
    "WRDIMGc": ("imageability", "imag", "img"),
    "WRDMEAc": ("meaningfulness", "meanc"),
}


def compute_indices(document: Document, glove: WordVectors, norms: WordNorms) -> Indices:
    """Return every group but easability. Stored models depend on the order of the indices."""
    indices = (
        words.compute_descriptive_indices(document)
        | cohesion.compute_referential_cohesion(document)
        | cohesion.compute_semantic_overlap(document, glove)
        | words.compute_lexical_diversity(document)
        | cohesion.compute_connective_incidence(document)
        | cohesion.compute_situation_model(document, glove)
        | syntax.compute_syntactic_complexity(document)
        | syntax.compute_pattern_density(document)
        | words.compute_word_information(document, norms)
    )
    indices |= words.compute_readability(indices)
    return {label: float(value) for label, value in indices.items()}


@cache_with_lock
def load_norms(*paths: str) -> WordNorms:
    """Read tables that have a `word` column, and ratings under any header in `NORM_COLUMNS`.

    A rating that is not a number, such as NA, is skipped.
    """
    norms: dict[str, dict[str, float]] = {}
    for path in map(Path, paths):
        rows = read_table(path, {"word": (), **NORM_COLUMNS}, ["word"], keep_others=True)
        labels = [label for label in NORM_COLUMNS if label in rows[0].cells]
        if not labels:
            expected_headers = ", ".join(headers[0] for headers in NORM_COLUMNS.values())
            raise InputError(t"{path.name}: the header row needs one of: {expected_headers}")
        for label in labels:
            rated_rows = (row for row in rows if row[label].replace(".", "", 1).isdecimal())
            norms[label] = {row["word"].lower(): float(row[label]) for row in rated_rows}
    return norms
