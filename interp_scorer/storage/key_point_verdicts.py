"""Count the stored verdicts on key points, without deserializing each explanation."""

import json
from collections import Counter
from collections.abc import Iterable

from interp_scorer.storage.database import Database

# An element of `points` is an array that starts with the wordings, the source and the verdict.
_QUERY = """
    SELECT json_extract(point.value, '$[1]'), json_extract(point.value, '$[0]'),
        json_extract(point.value, '$[2]'), count(*)
    FROM json_each(?) AS selected
    CROSS JOIN explanations ON explanations.fingerprint = selected.value
    CROSS JOIN json_each(explanations.evidence, '$.points') AS point
    GROUP BY 1, 2, 3 ORDER BY min(point.key)
"""


def count_verdicts(
    database: Database, fingerprints: Iterable[str]
) -> dict[tuple[str, str], Counter[str]]:
    """Return how often each key point, by its source and wordings, has each verdict."""
    counts: dict[tuple[str, str], Counter[str]] = {}
    rows = database.execute(_QUERY, [json.dumps(list(fingerprints))])
    for source, wordings, verdict, count in rows:
        counts.setdefault((source, wordings), Counter())[verdict] = count
    return counts
