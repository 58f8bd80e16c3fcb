import pytest

from interp_scorer.inference.alignment_heads import select_alignment_heads


def test_heads_within_the_decoder_are_unchanged():
    assert select_alignment_heads([[1, 1], [0, 0]], 2, 2) == [[1, 1], [0, 0]]


@pytest.mark.parametrize("listed_heads", [[], [[0, 0], [2, 0]], [[1, 2]], [[-1, 0]]])
def test_other_heads_are_replaced_by_the_upper_half(listed_heads):
    assert select_alignment_heads(listed_heads, 2, 2) == [[1, 0], [1, 1]]
