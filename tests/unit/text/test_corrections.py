import pytest
from hypothesis import given
from hypothesis import strategies as st

from interp_scorer.data.items import Item
from interp_scorer.text.normalization import join_tokens, normalize_response, normalize_text

FERRY = "The ferry to Dalian will leave on Monday and carry 400 passengers."
SALES = "Last year sales of tea rose by 12 percent."
WATER = "The water is safe for swimmers."
PASSAGE = (
    "Our firm opened in 1995 with 30 workers. It now exports bicycles to Kenya. "
    "Profits fell by 8 percent last year. We are sorry for the delay in reporting them."
)


def normalize_transcript(transcript, reference):
    return join_tokens(normalize_response(transcript, Item("1", "", (reference,))))


@pytest.mark.parametrize(
    ("reference", "correct", "wrong", "template"),
    [
        (FERRY, "Monday", "Friday", "Sorry, I mean {}."),
        (FERRY, "Monday", "Friday", "No, on {}."),
        (FERRY, "Monday", "Friday", "I meant to say {}."),
        (FERRY, "Monday", "Friday", "Actually, it will leave on {}."),
        (FERRY, "400", "4,000", "Sorry, {} passengers."),
        (FERRY, "400", "40", "Correction, it should be {}."),
        (FERRY, "400", "40", "Um, make that {}."),
        (FERRY, "Dalian", "Qingdao", "Excuse me, to {}."),
        (FERRY, "ferry", "train", "Sorry, I mean the {}."),
        (FERRY, "passengers", "cars", "I mean 400 {}."),
        (SALES, "rose", "fell", "No, sorry, they {}."),
        (SALES, "12", "20", "Sorry, {}."),
        (SALES, "tea", "coffee", "Sorry, sales of {}."),
        (SALES, "year", "month", "I'm sorry, last {}."),
        (WATER, "safe", "unsafe", "I mean it is {}."),
        (PASSAGE, "1995", "1985", "Sorry, it opened in {}."),
        (PASSAGE, "30", "13", "I mean {} workers."),
        (PASSAGE, "Kenya", "Ghana", "Or rather, {}."),
    ],
)
def test_correction_applies_in_both_directions(reference, correct, wrong, template):
    wrong_text = reference.replace(correct, wrong)
    for first, last, repair in [(reference, wrong_text, wrong), (wrong_text, reference, correct)]:
        transcript = f"{first} {template.format(repair)}"
        assert normalize_transcript(transcript, reference) == join_tokens(normalize_text(last))


@pytest.mark.parametrize(
    ("reference", "suffix", "old", "new"),
    [
        (SALES, "They did not rise.", "rose", "did not rise"),
        (SALES, "They didn't increase.", "rose", "did not increase"),
        (SALES, "They did not rise, they fell.", "rose", "fell"),
        (SALES, "Sorry, they fell by 20 percent.", "rose by 12", "fell by 20"),
        (SALES, "Actually, that's not true.", "Last", "It is not true that last"),
        (WATER, "It is not safe.", "is", "is not"),
        (WATER, "No, it isn't.", "is", "is not"),
        (FERRY, "No, it won't leave on Monday.", "will", "will not"),
        (FERRY, "Sorry, not Monday, Friday.", "Monday", "Friday"),
        (FERRY, "Not Monday but Friday.", "Monday", "Friday"),
        (FERRY, "I mean Friday, not Monday.", "Monday", "Friday"),
        (PASSAGE, "Profits did not fall.", "fell", "did not fall"),
    ],
)
def test_retraction_changes_earlier_claim(reference, suffix, old, new):
    expected = join_tokens(normalize_text(reference.replace(old, new)))
    assert normalize_transcript(f"{reference} {suffix}", reference) == expected


@pytest.mark.parametrize(
    ("transcript", "reference"),
    [
        ("The water is not safe for swimmers. Sorry, I mean it is safe.", WATER),
        (f"{WATER} Sorry, it is not safe.", "The water is not safe for swimmers."),
        (PASSAGE.replace("30 workers.", "13 workers. Sorry, I mean 30."), PASSAGE),
        (
            "it leaves on friday with a full load sorry i mean monday tickets are on sale",
            "It leaves on Monday with a full load. Tickets are on sale.",
        ),
        ("It comes from South Africa, no, South America.", "It comes from South America."),
        ("change pounds sorry dollars into yuan", "Change dollars into yuan."),
        ("It holds 200, no, 2,000 readers.", "It holds 2,000 readers."),
        ("Mr. Li left it to his son, sorry, daughter.", "Mr. Li left it to his daughter."),
    ],
)
def test_corrected_transcript_equals_reference(transcript, reference):
    assert normalize_transcript(transcript, reference) == join_tokens(normalize_text(reference))


@pytest.mark.parametrize(
    "transcript",
    [
        "Sales rose in May. No new shops opened in June.",
        "Exports rose by 5 percent. Actually, imports rose by 9 percent.",
        "Prices rose in the cities. They did not rise in the villages.",
        "We hoped it would rain. It did not rain.",
        "Some students passed. Some did not pass.",
        "I want a refund, he does not want a refund.",
        "The coach said sorry to the referee.",
        "We open on Monday. We are sorry about Friday.",
        "It costs 5 yuan. Wait 10 minutes.",
        "You said the shop is open. It is not open.",
        "On Monday the museum is open. On Tuesday, it is not open.",
        "Teachers give care. Software is a tool. Software can not give care.",
        "People want success. It needs work. They do not want work.",
        "Many believe that a high salary makes people happy. It does not make people happy.",
        "Some say the wall is visible from space. That is not true.",
        "Many parents hit their children. This is wrong.",
        "After the price correction, 5 shops closed.",
    ],
)
@pytest.mark.parametrize("is_reference", [True, False])
def test_fluent_speech_is_unchanged(transcript, is_reference):
    reference = transcript if is_reference else "An unrelated text."
    assert normalize_transcript(transcript, reference) == join_tokens(normalize_text(transcript))


@pytest.mark.parametrize(
    "comment",
    [
        "Sorry, I forgot the rest.",
        "Sorry, next question.",
        "Sorry, one moment.",
        "Sorry, too fast.",
    ],
)
def test_comment_does_not_change_answer(comment):
    expected = join_tokens(normalize_text(SALES))
    assert normalize_transcript(f"{SALES} {comment}", SALES).startswith(expected)


@pytest.mark.parametrize(
    ("first", "second", "reference"),
    [
        ("People think prices rose.", "Actually, they fell.", "Prices rose, supposedly."),
        ("Costs did not rise.", "Rather, they fell.", "Instead of rising, costs dropped."),
        ("Is the water safe?", "No, it is not.", "Is the water safe? Far from it."),
    ],
)
def test_contrast_does_not_change_earlier_sentence(first, second, reference):
    expected = join_tokens(normalize_text(first))
    assert normalize_transcript(f"{first} {second}", reference).startswith(expected)


def test_denial_replaces_form_of_have():
    transcript = "The town had a school. It did not have a school."
    assert normalize_transcript(transcript, SALES) == "the town did not have a school"


def test_loop_of_editing_phrases_leaves_answer_unchanged():
    expected = join_tokens(normalize_text(SALES))
    assert normalize_transcript(f"{SALES} {'sorry ' * 500}", SALES).startswith(expected)


WORDS = "sorry|i mean|no|not|but|it|is|did|that is wrong|.|,|rose|fell|12|May|tea|the|one".split(
    "|"
)


@given(st.lists(st.sampled_from(WORDS), max_size=20).map(" ".join))
def test_any_sequence_of_editing_phrases_gives_only_words(transcript):
    assert {",", "."}.isdisjoint(normalize_transcript(transcript, SALES).split())
