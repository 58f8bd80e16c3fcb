import pytest

from interp_scorer.data.responses import ResponseKey
from interp_scorer.execution.renames import find_renamed_records
from interp_scorer.io.checksums import hash_values
from interp_scorer.storage.records import ResponseRecord


def create_records(candidate_id, transcripts, item_prefix="Q"):
    """Return a typed response for each of `transcripts`, or a missing response for None."""
    return [
        ResponseRecord(
            ResponseKey(candidate_id, "", f"{item_prefix}{index}"),
            fingerprint=hash_values(candidate_id, item_prefix, index, transcript),
            checksum="" if transcript is None else hash_values(transcript),
            response_hash=hash_values(transcript),
            item_hash=str(index),
        )
        for index, transcript in enumerate(transcripts)
    ]


@pytest.mark.parametrize(("candidate_id", "item_prefix"), [("b", "Q"), ("a", "T")])
def test_every_record_follows_a_renamed_candidate_or_item(candidate_id, item_prefix):
    transcripts = ["One.", "Two.", None, ""]
    old_records = create_records("a", transcripts)
    new_records = create_records(candidate_id, transcripts, item_prefix)
    expected = list(zip(old_records, new_records, strict=True))
    assert find_renamed_records(old_records, new_records) == expected


@pytest.mark.parametrize(
    ("old_transcripts", "new_transcripts", "new_ids"),
    [
        (["One."], ["One."], "b"),
        (["", ""], ["", ""], "b"),
        (["One.", "Two.", "Three."], ["One.", "Two.", "Four."], "b"),
        (["One.", "Two."], ["One.", "Two."], "bc"),
    ],
)
def test_chance_or_ambiguous_match_is_not_a_rename(old_transcripts, new_transcripts, new_ids):
    new_records = [record for name in new_ids for record in create_records(name, new_transcripts)]
    assert find_renamed_records(create_records("a", old_transcripts), new_records) == []
