from interp_scorer.data.items import Item
from interp_scorer.text.normalization import normalize_text
from interp_scorer.text.passages import segment_by_alignment
from tests.fake_cross_encoder import create_fake_aligner

# Each sentence is long enough to be a segment.
SENTENCES = [
    " ".join(f"{topic}{index}" for index in range(30)) + "." for topic in ("farm", "port", "rail")
]
PASSAGE = Item("1", "农业港口铁路", (" ".join(SENTENCES),))


def segment_text(text, item=PASSAGE):
    tokens = normalize_text(text)
    alignment = create_fake_aligner().align_response(item, tokens)
    return segment_by_alignment(item, alignment, len(tokens))


def test_segments_get_their_tokens_in_any_order():
    segments = segment_text(f"{SENTENCES[2]} {SENTENCES[0]}")
    assert [segment.references for segment, _ in segments] == [(text,) for text in SENTENCES]
    assert [indices for _, indices in segments] == [list(range(30, 60)), [], list(range(30))]


def test_unaligned_tokens_join_neighboring_segment():
    segments = segment_text(f"good morning everybody {SENTENCES[1]} thank you all")
    assert [indices for _, indices in segments] == [[], list(range(36)), []]


def test_short_item_is_one_segment():
    item = Item("1", "", (SENTENCES[0],))
    assert segment_text("something else", item) == [(item, [0, 1])]
