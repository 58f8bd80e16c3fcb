import pytest
from hypothesis import given
from hypothesis import strategies as st

from interp_scorer.data.items import Item
from interp_scorer.text.normalization import (
    is_mostly_foreign,
    join_tokens,
    normalize_response,
    split_verbatim_words,
)
from interp_scorer.text.numerals import CARDINALS, SCALES

ITEM = Item("1", "", ("Sorry, no one came.",))
NUMERIC_WORDS = [
    *CARDINALS,
    *SCALES,
    *"a and half point oh no sorry , 0 1.5 7th 9:30 % to in / third ٣ ²".split(),
]


@given(st.one_of(st.text(), st.lists(st.sampled_from(NUMERIC_WORDS)).map(" ".join)))
def test_any_text_normalizes_to_non_empty_ascii_tokens(text):
    tokens = normalize_response(text, ITEM)
    assert all(token.text.strip() and token.text.isascii() for token in tokens)


def test_verbatim_words_include_fillers_and_repetitions():
    assert split_verbatim_words("Um, the, the five cars.") == ["um", "the", "the", "5", "cars"]


def test_mandarin_is_mostly_foreign_but_english_with_one_mandarin_word_is_not():
    assert is_mostly_foreign("这家工厂明年将招聘500名工人")
    assert not is_mostly_foreign("the 工厂 will hire workers")


@pytest.mark.parametrize(
    ("transcript", "reference", "expected"),
    [
        ("five mm thick", "5 millimetres thick", "5 millimeters thick"),
        ("a 9mm gap", "a narrow gap", "a 9 millimeters gap"),
        ("hire 500 mm workers", "hire 500 workers", "hire 500 workers"),
        ("It is, mm, 5 mm.", "5 mm", "it is 5 millimeters"),
        ("Go to the E.R. now.", "Go to hospital.", "go to the emergency room now"),
        ("go to the er now", "Go to the ER now.", "go to the emergency room now"),
        ("go to the er hotel", "Go to the ER.", "go to the hotel"),
        ("Go to the, er.", "Go to the ER.", "go to the"),
    ],
)
def test_filler_is_kept_only_as_unit_or_word(transcript, reference, expected):
    assert join_tokens(normalize_response(transcript, Item("1", "", (reference,)))) == expected
