import pytest

from interp_scorer.data.items import Item, ItemSheet
from interp_scorer.data.session import Candidate
from interp_scorer.io.pattern_proposals import propose_patterns

NAMES = {"007": "张三", "008": "欧阳小四", "012": "王五", "020": "赵六"}


def create_items(item_ids):
    return ItemSheet(Item(item_id, item_id, ("Hello.",)) for item_id in item_ids)


def format_names(template, item_ids):
    return {
        template.format(id=candidate_id, name=name, item=item_id)
        for candidate_id, name in NAMES.items()
        for item_id in item_ids
    }


@pytest.mark.parametrize(
    ("template", "item_ids", "expected"),
    [
        ("{id}_{item}.wav", ["Q1", "Q2"], None),
        ("room1/{id}.wav", ["Q1", "Q2"], None),
        ("room1/{id}.wav", list("12345678"), "{candidate}"),
        ("{id}{name}.mp3", ["Q1", "Q2"], "{candidate}{name}"),
        ("{name}{id}.mp3", ["Q1", "Q2"], "{name}{candidate}"),
        ("{id} {name}.wav", ["Q1", "Q2"], "{candidate} {name}"),
        ("{id}/recording.wav", ["Q1", "Q2"], "{candidate}/*"),
        ("{item}-{id}-20270104-1030.wav", ["Q1", "Q2"], "{item}-{candidate}-*"),
        ("{id}_{name}_T{item}.wav", ["1", "2"], "{candidate}_{name}_T{item}"),
        ("{id}{name}/第{item}题.wav", ["1", "2"], "{candidate}{name}/{name}{item}{name}"),
    ],
)
def test_best_pattern_matches_every_file(template, item_ids, expected):
    names = format_names(template, item_ids)
    best = propose_patterns(names, create_items(item_ids))[0]
    assert best == (expected, len(names), len(NAMES), "{item}" not in template)


def test_roster_shows_which_number_is_the_id():
    names = ["31_007.wav", "32_008.wav"]
    roster = [Candidate("7"), Candidate("8")]
    assert propose_patterns(names, create_items(["Q1", "Q2"]), roster)[0].pattern == "*_{candidate}"


def test_clips_of_unknown_items_get_no_proposal():
    assert not propose_patterns(format_names("{id}_{item}.wav", ["T1", "T2"]), create_items("AB"))
