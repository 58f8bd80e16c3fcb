import pytest

from interp_scorer.asr.answer_finding.text_match import ItemMatcher
from interp_scorer.data.items import Item
from tests.unit.asr.answer_finding.fake_exam import ITEMS, UNRELATED_ENGLISH


@pytest.mark.parametrize(
    ("text", "use_sources"),
    [("costumers can re-quest full refunding", False), ("七天內申请全额", True)],
)
def test_misheard_text_matches_only_its_item(text, use_sources):
    log_ratios = ItemMatcher(ITEMS, use_sources).compute_log_ratios(text)
    assert (log_ratios > 2).tolist() == [False, False, True, False, False]


def test_unrelated_text_matches_no_item():
    assert ItemMatcher(ITEMS).compute_log_ratios(UNRELATED_ENGLISH).max() < 0


def test_phrase_of_an_item_is_no_instruction():
    text = "He gave the wrong signal"
    assert ItemMatcher(ITEMS).count_instruction_phrases(text) == 1
    assert ItemMatcher([Item("Q", "信号", ("No signal",))]).count_instruction_phrases(text) == 0
