"""How often each key point is missed or wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from interp_scorer.data.explanation import Verdict
from interp_scorer.data.items import Item
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.key_point_verdicts import count_verdicts
from interp_scorer.storage.reader import RunReader


@dataclass(frozen=True)
class KeyPointStatistics:
    item: Item
    source: str
    wordings: str  # joined by |
    verdict_counts: Counter[str]

    @property
    def error_count(self) -> int:
        return self.verdict_counts[Verdict.MISSING] + self.verdict_counts[Verdict.WRONG]

    @property
    def error_rate(self) -> float:
        return self.error_count / self.verdict_counts.total()

    @property
    def smoothed_error_rate(self) -> float:
        """Counts one more correct response, so that a point seen only once does not rank first."""
        return self.error_count / (self.verdict_counts.total() + 1)


class KeyPointCounter:
    """Counts the verdicts of one snapshot. After a change it reads only the changed rows."""

    def __init__(self, snapshot: RunSnapshot) -> None:
        self._snapshot = snapshot
        self._fingerprints = [""] * len(snapshot.final_scores)
        self._counts: dict[tuple[Item, str, str], Counter[str]] = defaultdict(Counter)

    def rank_key_points(self, reader: RunReader) -> list[KeyPointStatistics]:
        """Return the key points that have errors, the highest rate first."""
        fingerprints = [score.current_record.fingerprint for score in self._snapshot.final_scores]
        if fingerprints != self._fingerprints:
            pairs = enumerate(zip(self._fingerprints, fingerprints, strict=True))
            rows = [row for row, (old, new) in pairs if old != new]
            removed = self._count_rows(reader, rows, self._fingerprints)
            added = self._count_rows(reader, rows, fingerprints)
            for key in removed | added:
                self._counts[key] += added[key]
                self._counts[key] -= removed[key]
            self._fingerprints = fingerprints
        points = (KeyPointStatistics(*key, counts) for key, counts in self._counts.items())
        missed_points = (point for point in points if point.error_count)
        return sorted(missed_points, key=lambda point: -point.smoothed_error_rate)

    def _count_rows(
        self, reader: RunReader, rows: Iterable[int], fingerprints: Sequence[str]
    ) -> dict[tuple[Item, str, str], Counter[str]]:
        fingerprints_by_item = defaultdict(list)
        for row in rows:
            if fingerprints[row] and (key := self._snapshot.final_scores[row].record.key).item:
                fingerprints_by_item[key.form, key.item].append(fingerprints[row])
        counts: dict[tuple[Item, str, str], Counter[str]] = defaultdict(Counter)
        for item_key, values in fingerprints_by_item.items():
            for key_point, verdict_counts in count_verdicts(reader.database, values).items():
                counts[self._snapshot.items[item_key], *key_point] = verdict_counts
        return counts
