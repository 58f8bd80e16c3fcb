import pytest
from hypothesis import given
from hypothesis import strategies as st

from interp_scorer.data.items import Item, KeyPoint
from interp_scorer.text.normalization import join_tokens, normalize_response, normalize_text
from interp_scorer.text.restatement import restate_response


def create_item(reference, keywords=""):
    key_points = [KeyPoint(tuple(text.split("|"))) for text in keywords.split("; ") if text]
    return Item("1", "", tuple(reference.split(" // ")), tuple(key_points))


def restate_transcript(transcript, item):
    return join_tokens(restate_response(normalize_response(transcript, item), item))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("at 7:40", "at twenty to eight"),
        ("at 12:55", "at five minutes to one"),
        ("at 6:05", "at five past six"),
        ("-15°C", "fifteen degrees below zero"),
        ("minus 3 degrees", "three below freezing"),
        ("20°C", "68°F"),
        ("80 yuan", "eighty kuai"),
        ("¥2 billion", "two billion renminbi"),
        ("5 kg of rice", "ten jin of rice"),
        ("500 grams", "one jin"),
        ("5 kg of rice", "10 jin, that is, 5 kilos, of rice"),
        ("100 hectares", "1,500 mu"),
        ("2 square kilometres", "200 hectares"),
        ("5 km", "ten li"),
        ("100 km", "62 miles"),
        ("120 km/h", "75 mph"),
        ("3 to 4 kg", "6 to 8 jin"),
        ("1.5 litres", "1,500 ml"),
        ("25 mm", "2.5 cm"),
        ("80 minutes", "one hour and twenty minutes"),
        ("20% off", "80% of the usual price"),
        ("in Guangzhou", "in Canton"),
        ("Peking's parks", "Beijing's parks"),
        ("in Hong Kong", "in Hongkong"),
        ("the Yangtze", "the Changjiang"),
        ("Dr Liu Meiling spoke", "Dr Meiling Liu spoke"),
        ("Dr Liu Meiling spoke", "Dr Liu Mei Ling spoke"),
        ("ask Mr Li", "ask Mr Lee"),
        ("ask Mr Wang", "ask Mr Wong"),
        ("subzero 8 degrees", "8 degrees under zero"),
        ("ask Stephen", "ask Steven"),
    ],
)
def test_equivalent_forms_are_restated_in_both_directions(first, second):
    for transcript, reference in [(first, second), (second, first)]:
        expected = join_tokens(normalize_text(reference))
        assert restate_transcript(transcript, create_item(reference)) == expected


@pytest.mark.parametrize(
    ("transcript", "reference"),
    [
        ("twenty past eight", "7:40"),
        ("five to ten years", "9:55"),
        ("five to ten people", "9:55"),
        ("9:55", "from 5 to 10"),
        ("8 to 10", "9:52"),
        ("so on we go", "ask Mr Soon"),
        ("15 degrees", "-15°C"),
        ("5 jin", "5 kg"),
        ("80 dollars", "80 yuan"),
        ("50 hours", "two days"),
        ("20% more expensive", "20% off"),
        ("in Shanxi", "in Shaanxi"),
        ("ask Mr Zheng", "ask Mr Zhang"),
        ("I ran", "to Iran"),
        ("the top 5", "the 5th"),
    ],
)
def test_different_meaning_is_not_restated(transcript, reference):
    expected = join_tokens(normalize_text(transcript))
    assert restate_transcript(transcript, create_item(reference)) == expected


@pytest.mark.parametrize(
    ("transcript", "reference", "keywords", "expected"),
    [
        ("we need a gross", "we need 144", "144|a gross", "we need 144"),
        ("prices did not drop", "prices fell", "fall|drop", "prices did not fell"),
        ("go 30 minutes early", "go at 8:30", "at 8:30|half an hour early", "go at 8:30"),
        ("my younger brother", "my elder brother", "elder brother|brother", "my younger brother"),
        (
            "a server upgrade",
            "upgrade servers",
            "upgrade servers|server upgrade",
            "a server upgrade",
        ),
        (
            "take the elevator",
            "take the lift // use an elevator",
            "lift|elevator",
            "take the elevator",
        ),
        (
            "he got 6 jin at market",
            "he got 3 kg at market // 6 jin of fresh beef was his share",
            "3 kg|6 jin",
            "he got 3 kilograms at market",
        ),
        ("the show is over", "sales exceed targets", "exceed|over", "the show is over"),
    ],
)
def test_listed_wording_is_restated_where_safe(transcript, reference, keywords, expected):
    assert restate_transcript(transcript, create_item(reference, keywords)) == expected


def test_share_of_price_with_discount_figure_is_restated_as_its_own_discount():
    assert restate_transcript("at 20% of the price", create_item("20% off")) == "at 80 percent off"


ITEM = create_item(
    "Mr Liu Wei sold 3 kg in Xi'an at 9:50 for 20% off. // At -8°C he sold six jin of beef.",
    "3 kg|six jin; sold|traded; at 9:50|late",
)
WORDS = "3|six|ten|8|20%|80%|kg|jin|to|or|off|of the price|below zero|minus|degrees|a|half|hour|"
WORDS += "Wei|Liu|Xian|traded|late|beef|9.50|discount of|and"


@given(st.lists(st.sampled_from(WORDS.split("|")), max_size=12).map(" ".join))
def test_restatement_is_idempotent(transcript):
    restated = restate_response(normalize_response(transcript, ITEM), ITEM)
    assert restate_response(restated, ITEM) == restated
