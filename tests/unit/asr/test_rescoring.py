import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from interp_scorer.asr.acceptor import load_acceptor
from interp_scorer.asr.forced_decoding import compare_transcripts
from interp_scorer.asr.rescoring import Rescorer
from interp_scorer.data.items import Item, KeyPoint
from tests.unit.asr.fake_whisper import FakeTokenTree, FakeWhisper, create_result

MURDER = "He was arrested on a charge of murder."
MOTHER = "He was arrested on a charge of mother."


def rescore_text(text, reference, applies_edits=True, key_points=(), **word_costs):
    whisper = FakeWhisper(create_result(text), word_costs=word_costs)
    item = Item("Q1", "", (reference,), key_points)
    return Rescorer(whisper, applies_edits).rescore_text(text, None, item)


def test_item_word_replaces_misrecognized_word_only_if_audio_supports_it():
    result = rescore_text(MOTHER, MURDER, murder=2)
    assert (result.first_pass_text, result.text) == (MOTHER, MURDER)
    applied = [(edit.original, edit.replacement) for edit in result.edits if edit.is_applied]
    assert applied == [("mother", "murder")]
    assert rescore_text(MOTHER, MURDER, murder=20).edits == ()


def test_edits_are_reported_but_not_applied_without_applies_edits():
    result = rescore_text(MOTHER, MURDER, applies_edits=False, murder=2)
    assert result.text == MOTHER
    assert ("mother", "murder") in [(edit.original, edit.replacement) for edit in result.edits]


def test_several_edits_apply_in_paraphrase_with_other_word_order():
    key_points = (KeyPoint(("suspect",)),)
    text = "On a charge of mother. They hold the sauce pack."
    result = rescore_text(text, MURDER, key_points=key_points, murder=1, suspect=1)
    assert result.text == "On a charge of murder. They hold the suspect."


def test_reference_in_capitals_gives_lower_case_replacement():
    assert rescore_text(MOTHER, MURDER.upper(), murder=2).text == MURDER


@pytest.mark.parametrize(
    ("text", "reference"),
    [
        ("He work in Beijing.", "He works in Beijing."),
        ("They send it yesterday.", "They sent it yesterday."),
        ("My old brother left.", "My older brother left."),
        ("Entry is freely today.", "Entry is free today."),
        ("They want to success now.", "They want to succeed now."),
        ("He no like it.", "He doesn't like it."),
        ("She is teacher here.", "She is a teacher here."),
        ("We arrived on May.", "We arrived in May."),
        ("The prices is high.", "The prices are high."),
        ("Then he left home.", "Then she left home."),
    ],
)
def test_grammar_error_stays_even_if_correction_costs_nothing(text, reference):
    word_costs = dict.fromkeys(reference.lower().strip(".").split(), 0)
    assert rescore_text(text, reference, **word_costs).text == text


@pytest.mark.parametrize(
    ("spoken", "expected"),
    [
        ("50", "15"),
        ("billions", "millions"),
        ("second", "third"),
        ("impossible", "possible"),
        ("july", "june"),
        ("fell", "rose"),
        ("hired", "fired"),
    ],
)
def test_contrastive_word_is_reported_but_not_replaced_against_audio(spoken, expected):
    result = rescore_text(f"{spoken}.", f"{expected}.", **{expected: 0.5})
    assert [(edit.replacement.lower(), edit.is_applied) for edit in result.edits] == [
        (expected, False)
    ]


def test_number_that_matches_item_is_tested_against_its_near_homophone():
    [edit] = rescore_text("15%.", "15%.", **{"50": 0.5}).edits
    assert (edit.replacement, edit.is_applied) == ("50", False)


def test_number_in_other_notation_is_not_part_of_edit():
    word_costs = {"2000": 0, "leaders": 3}
    result = rescore_text("It holds 2,000 readers.", "It holds 2000 leaders.", **word_costs)
    assert [edit.original for edit in result.edits] == ["readers"]


def test_word_that_either_neighbor_can_carry_is_inserted_once():
    result = rescore_text("They hired workers.", "They hired skilled workers.", skilled=0)
    assert result.apply_edits(result.edits).count("skilled") == 1


@pytest.mark.parametrize("separator", [" 罪 ", ". "])
def test_edit_never_spans_chinese_text_or_sentence_end(separator):
    result = rescore_text(f"A charge of more{separator}there.", MURDER, murder=0)
    assert separator in result.apply_edits(result.edits)


def test_acceptor_is_monotonic_in_log_ratio_as_pruning_requires():
    coefficients = load_acceptor().coefficients
    assert coefficients["log_ratio"] + min(coefficients["log_ratio_per_word"], 0) >= 0


def test_alternative_is_not_decoded_further_once_its_bound_is_not_viable():
    tree = FakeTokenTree({0: 0.0, 1: 0.0, 2: -1.0, 3: -9.0})
    evidence = compare_transcripts(
        tree, (1, 1, 0), [(2, 1, 0), (3, 1, 0)], lambda _, evidence: evidence.log_ratio > -5
    )
    assert {index: value.log_ratio for index, value in evidence.items()} == {0: -1}
    assert (3,) not in tree.decoded_prefixes


WORDS = "the a not mother murder charge large 15 50 can can't , . 你好 well-known".split()
texts = st.lists(st.sampled_from(WORDS), max_size=10).map(" ".join)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(texts, texts)
def test_edits_are_ordered_disjoint_and_quote_first_pass(text, reference):
    result = rescore_text(text, reference, **dict.fromkeys(WORDS, 0.5))
    offsets = [offset for edit in result.edits for offset in (edit.start, edit.end)]
    assert offsets == sorted(offsets)
    assert all(text[edit.start : edit.end] == edit.original for edit in result.edits)
