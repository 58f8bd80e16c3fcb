from interp_scorer.data.items import Item, ItemSheet
from interp_scorer.data.responses import Response
from interp_scorer.data.session import Candidate, ExamSession, match_candidate_ids

ITEMS = {item_id: Item(item_id, "你好", ("Hello",)) for item_id in "abcde"}


def create_session(item_ids_by_candidate, roster=()):
    responses = [
        Response(candidate_id, ITEMS[item_id], transcript="Hello")
        for candidate_id, item_ids in item_ids_by_candidate.items()
        for item_id in item_ids
    ]
    return ExamSession(ItemSheet(ITEMS.values()), responses, {}, roster)


def test_item_bank_has_no_missing_responses():
    session = create_session({"1": "a", "2": "b", "3": "c"})
    assert session.missing_responses == []
    assert [item.id for item in session.unanswered_items] == ["d", "e"]


def test_form_is_not_item_bank_if_one_candidate_answered_every_item():
    assert len(create_session({"1": "abcde", "2": "a", "3": "a"}).missing_responses) == 8


def test_roster_mismatches_are_reported():
    roster = [
        Candidate("1"),
        Candidate("2", absent=True),
        Candidate("3", absent=True),
        Candidate("4"),
    ]
    session = create_session({"001": "a", "002": "a", "9": "a"}, roster)
    assert list(session.describe_problems()) == [
        "candidate 002 is marked absent, but has responses",
        "candidate 9 is not on the roster",
        "candidate 4 has no response at all, and is not marked absent",
    ]
    assert session.missing_responses == [Response("4", ITEMS["a"])]


def test_roster_id_is_respelled_only_if_match_is_unique():
    roster = match_candidate_ids([Candidate("7"), Candidate("8")], {"007", "08", "008"})
    assert [candidate.id for candidate in roster] == ["007", "8"]
