"""Recognize responses whose candidate or item ID has changed between two plans."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from interp_scorer.data.items import normalize_id
from interp_scorer.data.ratings import HumanRating
from interp_scorer.data.responses import ResponseKey
from interp_scorer.io.checksums import hash_values
from interp_scorer.storage.records import ResponseRecord

# Two candidates may type the same words, so one match is no evidence that an ID has changed.
MIN_MATCHING_TRANSCRIPTS = 2

type RecordPair = tuple[ResponseRecord, ResponseRecord]  # old and new

_BLANK_CHECKSUMS = ("", hash_values(""))  # of a missing response and of an empty transcript


def find_renamed_records(
    old_records: Sequence[ResponseRecord], new_records: Sequence[ResponseRecord]
) -> list[RecordPair]:
    """Pair each old record whose IDs changed with the only new record that has its contents."""
    old_index, new_index = (
        {(record.key, record.response_hash): record for record in records if record.response_hash}
        for records in (old_records, new_records)
    )
    removed = [record for key, record in old_index.items() if key not in new_index]
    added = [record for key, record in new_index.items() if key not in old_index]
    if not removed or not added:
        return []
    pairs = [
        *_pair_unique(removed, added, _get_identity),
        *_pair_unique(removed, added, _get_identity_without_item_id),
        *_pair_renamed_candidates(list(old_index.values()), list(new_index.values())),
    ]
    return list(_iter_first_pairs(pairs))


def find_outdated_rating_keys(
    ratings: Sequence[HumanRating],
    pairs: Sequence[RecordPair],
    old_records: Sequence[ResponseRecord],
    new_records: Sequence[ResponseRecord],
) -> dict[int, ResponseKey]:
    """Return, by sequence number, the new key of each outdated rating of a renamed response.

    Such a rating keeps its response queued, so it must follow it.
    """
    key_counts = Counter(record.key for record in old_records)
    new_keys = {old.key: new.key for old, new in pairs if key_counts[old.key] == 1}
    versions = {record.version for record in (*old_records, *new_records) if record.key in new_keys}
    return {
        rating.sequence_number: new_keys[rating.key]
        for rating in ratings
        if rating.key in new_keys and rating.version not in versions
    }


def _get_identity(record: ResponseRecord) -> Hashable:
    """Two candidates may type the same words, so a transcript is identified by its IDs too."""
    if record.file:
        return record.response_hash
    return record.response_hash, normalize_id(record.key.candidate), normalize_id(record.key.item)


def _get_identity_without_item_id(record: ResponseRecord) -> Hashable:
    return record.response_hash, normalize_id(record.key.candidate), record.item_hash


def _get_identity_without_candidate(record: ResponseRecord) -> Hashable:
    return record.response_hash, normalize_id(record.key.item)


def _pair_renamed_candidates(
    old_records: Sequence[ResponseRecord], new_records: Sequence[ResponseRecord]
) -> list[RecordPair]:
    """Pair the records of each ID that is gone with those of a new ID that has all the same."""
    old_groups, new_groups = (
        _group_values(records, lambda record: record.key.candidate)
        for records in (old_records, new_records)
    )
    group_pairs = _pair_unique(
        (group for key, group in old_groups.items() if key not in new_groups),
        (group for key, group in new_groups.items() if key not in old_groups),
        lambda group: frozenset(map(_get_identity_without_candidate, group)),
    )
    pairs = [
        pair
        for old_group, new_group in group_pairs
        if any(map(_has_contents, old_group))
        for pair in _pair_unique(old_group, new_group, _get_identity_without_candidate)
    ]
    matches = [record for record, _ in pairs if _has_contents(record)]
    is_certain = len(matches) >= MIN_MATCHING_TRANSCRIPTS or any(record.file for record in matches)
    return pairs if is_certain else []


def _has_contents(record: ResponseRecord) -> bool:
    return record.checksum not in _BLANK_CHECKSUMS


def _iter_first_pairs(pairs: Iterable[RecordPair]) -> Iterable[RecordPair]:
    """Skip each pair with a record that an earlier pair has."""
    paired_records: set[ResponseRecord] = set()
    for pair in pairs:
        if paired_records.isdisjoint(pair):
            paired_records.update(pair)
            yield pair


def _pair_unique[T](
    old_values: Iterable[T], new_values: Iterable[T], get_key: Callable[[T], Hashable]
) -> list[tuple[T, T]]:
    """Pair the values whose key occurs exactly once on each side."""
    new_groups = _group_values(new_values, get_key)
    return [
        (old_group[0], new_groups[key][0])
        for key, old_group in _group_values(old_values, get_key).items()
        if len(old_group) == len(new_groups.get(key, ())) == 1
    ]


def _group_values[T](
    values: Iterable[T], get_key: Callable[[T], Hashable]
) -> dict[Hashable, list[T]]:
    groups = defaultdict(list)
    for value in values:
        groups[get_key(value)].append(value)
    return dict(groups)
