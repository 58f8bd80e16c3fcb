"""Open versions of the Coh-Metrix indices. `coverage.tsv` says how each one differs."""
