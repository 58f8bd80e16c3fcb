"""Change a run's database, as an earlier release or a failing disk would."""

from interp_scorer.storage.store import open_store


def update_run(run_directory, statement):
    """Execute `statement`, and keep the checksums and the backup valid."""
    with open_store(run_directory) as store, store.database.open_transaction():
        store.database.write_rows(statement, [()])


def replace_bytes(path, old, new):
    contents = path.read_bytes()
    assert old in contents
    path.write_bytes(contents.replace(old, new))
