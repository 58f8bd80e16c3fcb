from interp_scorer.data.items import Item, KeyPoint
from interp_scorer.text.monotonic_alignment import segment_in_order
from interp_scorer.text.normalization import normalize_text

# Each sentence is long enough to be a segment.
SENTENCES = [
    " ".join(f"{topic}{index}" for index in range(30)) + "." for topic in ("farm", "port", "rail")
]
KEY_POINTS = (KeyPoint(("farm1",)), KeyPoint(("rail1",)))
PASSAGE = Item("1", "农业港口铁路", (" ".join(SENTENCES),), KEY_POINTS)


def test_short_item_is_one_segment():
    item, tokens = Item("1", "", (SENTENCES[0],)), normalize_text("farm1")
    assert segment_in_order(item, tokens) == [(item, [0])]


def test_source_and_key_points_are_split_with_reference():
    segments = [segment for segment, _ in segment_in_order(PASSAGE, [])]
    assert [segment.source for segment in segments] == ["农业", "港口", "铁路"]
    assert [segment.key_points for segment in segments] == [KEY_POINTS[:1], (), KEY_POINTS[1:]]


def test_omitted_segment_is_aligned_with_no_tokens():
    first, last = normalize_text(SENTENCES[0]), normalize_text(SENTENCES[2])
    token_indices = [indices for _, indices in segment_in_order(PASSAGE, first + last)]
    assert token_indices == [list(range(30)), [], list(range(30, 60))]
