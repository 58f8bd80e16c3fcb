"""The SQL schema, as one script for each format. A new database runs every script."""

import sqlite3

from interp_scorer.storage.table_checksums import initialize_checksums

MIGRATIONS = [
    """
    CREATE TABLE run (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE signatures (id TEXT PRIMARY KEY, settings TEXT NOT NULL);
    CREATE TABLE items (
        form TEXT NOT NULL, item TEXT NOT NULL, source TEXT NOT NULL, "references" TEXT NOT NULL,
        key_points TEXT NOT NULL, weight REAL NOT NULL, PRIMARY KEY (form, item)
    );
    CREATE TABLE responses (
        candidate TEXT NOT NULL, form TEXT NOT NULL, item TEXT NOT NULL, file TEXT NOT NULL,
        start REAL, "end" REAL, channel INTEGER, duplicate INTEGER NOT NULL,
        fingerprint TEXT NOT NULL
    );
    CREATE TABLE outcomes (
        fingerprint TEXT PRIMARY KEY, signature TEXT NOT NULL, finished TEXT NOT NULL,
        candidate TEXT NOT NULL, form TEXT NOT NULL, item TEXT NOT NULL,
        raw_score REAL, keywords REAL, content REAL, grammar REAL, fluency REAL,
        flags TEXT NOT NULL, transcript TEXT NOT NULL, note TEXT NOT NULL, timing TEXT NOT NULL
    );
    """,
    """
    ALTER TABLE responses ADD flags TEXT NOT NULL DEFAULT '';
    UPDATE responses SET flags = 'duplicate' WHERE duplicate;
    ALTER TABLE responses DROP duplicate;
    ALTER TABLE responses ADD checksum TEXT NOT NULL DEFAULT '';
    ALTER TABLE responses ADD answer TEXT NOT NULL DEFAULT '';
    ALTER TABLE responses ADD sheet TEXT NOT NULL DEFAULT '';
    ALTER TABLE responses ADD marking TEXT NOT NULL DEFAULT '';
    ALTER TABLE outcomes ADD doubt REAL;
    ALTER TABLE outcomes ADD signs TEXT NOT NULL DEFAULT '{}';
    ALTER TABLE outcomes ADD sound TEXT NOT NULL DEFAULT 'null';
    CREATE TABLE hearings (
        answer TEXT NOT NULL, whisper TEXT NOT NULL, heard TEXT NOT NULL, voice BLOB NOT NULL,
        PRIMARY KEY (answer, whisper)
    );
    CREATE TABLE roster (
        candidate TEXT NOT NULL, name TEXT NOT NULL, form TEXT NOT NULL, absent INTEGER NOT NULL,
        fluency_waived INTEGER NOT NULL
    );
    CREATE TABLE reviews (
        time TEXT NOT NULL, candidate TEXT NOT NULL, form TEXT NOT NULL, item TEXT NOT NULL,
        version TEXT NOT NULL, mark REAL NOT NULL, rubric TEXT NOT NULL, examiner TEXT NOT NULL,
        reason TEXT NOT NULL, machine_score REAL, blind INTEGER, sample TEXT NOT NULL
    );
    CREATE TABLE corrections (
        time TEXT NOT NULL, candidate TEXT NOT NULL, form TEXT NOT NULL, item TEXT NOT NULL,
        answer TEXT NOT NULL, transcript TEXT NOT NULL, examiner TEXT NOT NULL,
        machine_score REAL NOT NULL, last_review INTEGER NOT NULL
    );
    CREATE TABLE explanations (fingerprint TEXT PRIMARY KEY, evidence TEXT NOT NULL);
    CREATE TABLE history (
        time TEXT NOT NULL, candidate TEXT NOT NULL, form TEXT NOT NULL, item TEXT NOT NULL,
        score REAL, level TEXT NOT NULL, answer TEXT NOT NULL, sheet TEXT NOT NULL,
        marking TEXT NOT NULL, review TEXT NOT NULL
    );
    CREATE TABLE exports (checksum TEXT PRIMARY KEY);
    """,
    """
    ALTER TABLE outcomes ADD rescoring TEXT NOT NULL DEFAULT 'null';
    ALTER TABLE outcomes ADD large_error REAL;
    ALTER TABLE hearings RENAME TO format_2_hearings;
    CREATE TABLE hearings (
        answer TEXT NOT NULL, whisper TEXT NOT NULL, heard TEXT NOT NULL, voice BLOB NOT NULL,
        context TEXT NOT NULL, PRIMARY KEY (answer, whisper, context)
    );
    INSERT INTO hearings SELECT *, '' FROM format_2_hearings ORDER BY rowid;
    DROP TABLE format_2_hearings;
    """,
    # Format 4 also adds the JSON keys `mapping` to a signature and `alignment` to an explanation.
    """
    ALTER TABLE outcomes ADD logits TEXT NOT NULL DEFAULT '{}';
    ALTER TABLE outcomes ADD readings TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE history ADD relabeled INTEGER NOT NULL DEFAULT 0;
    """,
    """
    CREATE TABLE checksums (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
    INSERT INTO checksums VALUES ('revision', 0);
    """,
    """
    ALTER TABLE items ADD section TEXT NOT NULL DEFAULT '';
    ALTER TABLE items ADD examiner_only INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE responses ADD cut_doubts TEXT NOT NULL DEFAULT '';
    CREATE TABLE cuts (
        time TEXT NOT NULL, checksum TEXT NOT NULL, channel INTEGER, items TEXT NOT NULL,
        spans TEXT NOT NULL
    );
    CREATE TABLE cut_moves (
        time TEXT NOT NULL, candidate TEXT NOT NULL, form TEXT NOT NULL, item TEXT NOT NULL,
        source TEXT NOT NULL, checksum TEXT NOT NULL, earlier_start REAL, earlier_end REAL,
        start REAL NOT NULL, "end" REAL NOT NULL, examiner TEXT NOT NULL, plan INTEGER NOT NULL
    );
    ALTER TABLE outcomes ADD note_codes TEXT NOT NULL DEFAULT '';
    ALTER TABLE reviews ADD role TEXT NOT NULL DEFAULT '';
    ALTER TABLE reviews ADD reason_printed INTEGER NOT NULL DEFAULT 1;
    CREATE TABLE dismissals (
        time TEXT NOT NULL, file TEXT NOT NULL, checksum TEXT NOT NULL, examiner TEXT NOT NULL,
        reason TEXT NOT NULL, withdrawn INTEGER NOT NULL
    );
    CREATE INDEX reviews_by_candidate ON reviews (candidate);
    """,
]
FORMAT_VERSION = len(MIGRATIONS)
FIRST_CHECKSUM_VERSION = 5
MIN_READABLE_VERSION = 4  # later formats only add tables, and columns with defaults


def get_format_version(connection: sqlite3.Connection) -> int:
    return connection.execute("PRAGMA user_version").fetchone()[0]


def migrate_schema(connection: sqlite3.Connection) -> None:
    """Upgrade the database to `FORMAT_VERSION` in one transaction."""
    if scripts := MIGRATIONS[get_format_version(connection) :]:
        with connection:
            connection.executescript(
                f"BEGIN IMMEDIATE; {''.join(scripts)} PRAGMA user_version = {FORMAT_VERSION};"
            )
            initialize_checksums(connection)
