import pytest

from interp_scorer.data.items import Item
from interp_scorer.text.normalization import join_tokens, normalize_response, normalize_text

REPLY = 'I asked if the shop opens on Monday, and she said, "No, on Tuesday."'


def normalize_transcript(transcript, reference):
    return join_tokens(normalize_response(transcript, Item("1", "", (reference,))))


@pytest.mark.parametrize(
    ("transcript", "reference"),
    [
        (REPLY, REPLY),
        ("I asked if it opens on Monday. She replied, no, on Tuesday.", REPLY),
        ("i asked if it opens on monday she answered no tuesday", REPLY),
        ("Does it leave at 5? No, 6.", "Is the departure at 5 today? No, it is at 6."),
        ("He wanted 40 boxes. Sorry, 30 boxes, I told him.", 'He asked for 40. "Sorry, only 30."'),
    ],
)
def test_editing_phrase_of_reference_is_not_correction(transcript, reference):
    assert normalize_transcript(transcript, reference) == join_tokens(normalize_text(transcript))


def test_second_editing_phrase_is_correction():
    transcript = "I asked about Monday. She replied, no, on Tuesday. Sorry, I mean on Friday."
    expected = "i asked about monday she replied no on friday"
    assert normalize_transcript(transcript, REPLY) == expected
