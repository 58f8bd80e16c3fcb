import pytest

from interp_scorer.data.items import Item
from interp_scorer.text.normalization import join_tokens, normalize_response


@pytest.mark.parametrize(
    ("transcript", "expected"),
    [
        ("Um, the, the sub subsidy doesn't, uh, rise.", "the subsidy does not rise"),
        ("we leave on monday no friday", "we leave on friday"),
        ("our import, I mean export, grew", "our export grew"),
        ("Prices rose. Prices rose.", "prices rose"),
        ("We are sorry for the delay.", "we are sorry for the delay"),
        ("there is no time and no money", "there is no time and no money"),
        ("in 2020 no one came", "in 2020 no one came"),
        ("please wait for the bus", "please wait for the bus"),
        ("the 火箭 café", "the cafe"),
        ("there's no um no evidence", "there is no evidence"),
        ("there is, uh, no, uh, evidence", "there is no evidence"),
        ("We have to say no to drugs", "we have to say no to drugs"),
        ("In 2020, no two cities were alike", "in 2020 no 2 cities were alike"),
        ("After the fire, firefighters left", "after the fire firefighters left"),
        ("hire 500 workers, sorry, 600", "hire 600 workers"),
        ("Hire workers. Sorry, my English is poor", "hire workers my english is poor"),
        ("Please sit down, wait, and listen", "please sit down wait and listen"),
        ("Well, prices, you know, rose", "prices rose"),
        ("let you know, do you know him", "let you know do you know him"),
        ("we meet at 8 am, sorry, 9 am", "we meet at 9 am"),
        ("five months, I mean five years ago", "5 years ago"),
        ("developing, sorry, developed countries", "developed countries"),
        ("pay by the end of july by the end of june", "pay by the end of june"),
        ("they sent green no grey ones", "they sent grey ones"),
        ("a win-win deal at -5°C", "a win win deal at minus 5 degrees celsius"),
    ],
)
def test_disfluencies_are_removed_and_fluent_speech_is_unchanged(transcript, expected):
    assert join_tokens(normalize_response(transcript, Item("1", "", (expected,)))) == expected


@pytest.mark.parametrize(
    "transcript",
    ["maybe 50 days maybe 15 days", "in the north and in the south", "good food good wine"],
)
def test_list_or_hedge_is_not_treated_as_self_repair(transcript):
    item = Item("1", "", ("15 days of wine in the south",))
    assert join_tokens(normalize_response(transcript, item)) == transcript
