import random

from interp_scorer.text.windows import BLOCK_WORDS, MARGIN_WORDS, MAX_BLOCK_COUNT, plan_windows
from tests.fake_text_model import create_fake_encoder


def create_units(count):
    generator = random.Random(0)
    return [["".join(generator.sample("abcdefghijklmnop", 2))] * 10 for _ in range(count)]


def test_short_comparison_is_one_window():
    [window] = plan_windows(["tea", "rose"], [["tea"], ["fell"]], create_fake_encoder())
    assert window == ([0, 1], [0, 1])


def test_long_reversed_response_is_covered_by_bounded_windows():
    units = create_units(60)
    response = [word for unit in reversed(units) for word in unit]

    windows = plan_windows(response, units, create_fake_encoder())

    assert [index for window in windows for index in window.unit_indices] == list(range(60))
    assert {i for window in windows for i in window.word_indices} == set(range(len(response)))
    for unit_indices, word_indices in windows:
        assert len(word_indices) <= MAX_BLOCK_COUNT * (BLOCK_WORDS + 2 * MARGIN_WORDS)
        assert {units[i][0] for i in unit_indices} <= {response[i] for i in word_indices}
