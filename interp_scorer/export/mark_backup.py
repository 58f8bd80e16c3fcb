"""A copy of `examiner_marks.csv`, made before an export removes any mark from it."""

import io
import logging
from datetime import datetime

import pandas as pd

from interp_scorer.io.checksums import hash_file
from interp_scorer.io.csv_writer import encode_csv
from interp_scorer.messages import Message
from interp_scorer.storage.reader import RunReader

logger = logging.getLogger(__name__)

KEY_COLUMNS = ["candidate", "form", "item"]


def back_up_examiner_marks(new_marks: pd.DataFrame, reader: RunReader) -> tuple[str, bytes] | None:
    """Return the copy's name and contents, or None if `new_marks` covers every exported mark.

    A file that a user edited is ignored, since publishing renames it.
    """
    path = reader.directory / "examiner_marks.csv"
    if not reader.is_export_checksum(checksum := hash_file(path)):
        return None
    contents = path.read_bytes()
    if not (removed_keys := _parse_keys(contents) - _parse_keys(encode_csv(new_marks))):
        return None
    name = f"{path.stem}.saved-{datetime.now():%Y%m%d}-{checksum[:6]}.csv"
    logger.warning(
        Message(
            t"The responses of {len(removed_keys)} examiners' mark(s) were removed, renamed or "
            t"changed, so the earlier {path} is kept as {name}"
        )
    )
    return name, contents


def _parse_keys(contents: bytes) -> set[tuple[str, ...]]:
    table = pd.read_csv(io.BytesIO(contents), usecols=KEY_COLUMNS, dtype=str, na_filter=False)
    return set(table.itertuples(index=False, name=None))
