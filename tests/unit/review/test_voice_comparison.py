import pytest

from interp_scorer.data.flags import Flag
from interp_scorer.data.responses import ResponseKey
from interp_scorer.data.transcription import SignalQuality
from interp_scorer.review.voice_comparison import DIFFERENT_VOICE_NOTE, find_different_voices
from interp_scorer.storage.records import ResponseRecord

EMBEDDINGS = {"a": [127, 0, 0], "b": [0, 127, 0], "c": [0, 0, 127], "-": ()}


def create_cohort(candidate, voices):
    """`voices` has a key of `EMBEDDINGS` per response. Item IDs are their indices."""
    return [
        (
            ResponseRecord(ResponseKey(candidate, "", str(index)), fingerprint=""),
            SignalQuality(-20, 40, 0, 5, [], speaker_embedding=EMBEDDINGS[voice]),
        )
        for index, voice in enumerate(voices)
    ]


@pytest.mark.parametrize(
    ("voices", "expected_indices"),
    [
        ("", []),
        ("---", []),
        ("a", []),
        ("ab", []),
        ("ab-", []),
        ("aaa", []),
        ("baa", [0]),
        ("a-ab", [3]),
        ("ababa", [1, 3]),
        ("aacab", [2, 4]),
    ],
)
def test_only_minority_voices_are_flagged(voices, expected_indices):
    flags = find_different_voices(create_cohort("001", voices))
    assert [int(flag.record.key.item) for flag in flags] == expected_indices


def test_candidates_are_compared_separately():
    cohort = create_cohort("002", "bbbbb") + create_cohort("001", "aba") + create_cohort("003", "c")
    cohort.sort(key=lambda pair: pair[0].key.item)
    (flag,) = find_different_voices(cohort)
    assert flag.record.key == ResponseKey("001", "", "1")
    assert (flag.flag, flag.note) == (Flag.SECOND_VOICE, DIFFERENT_VOICE_NOTE)
