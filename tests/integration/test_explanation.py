"""The explanations of the default model's scores."""

import pytest

from interp_scorer.data.items import Item
from interp_scorer.data.responses import Response
from interp_scorer.scoring.prediction import predict_scores
from interp_scorer.storage.serializers import deserialize_explanation, serialize_explanation
from tests.fake_features import FACTORY_ITEM


@pytest.fixture(scope="module")
def score_transcript(scorer):
    def score_transcript(transcript, item=FACTORY_ITEM):
        return scorer.score_response(Response("1", item, transcript=transcript))[0]

    return score_transcript


def assert_contributions_sum_to_raw_score(machine_score):
    explanation = machine_score.explanation
    total = explanation.base_value + sum(explanation.contributions.values())
    assert total == pytest.approx(machine_score.raw_score, abs=0.004)


def get_largest_deduction(explanation):
    return min(explanation.contributions, key=explanation.contributions.get)


@pytest.mark.parametrize(
    ("transcript", "expected_verdicts"),
    [
        ("Next year the factory is hiring five hundred workers.", "found found found found"),
        ("The plant will recruit 500 workers next year.", "paraphrased found paraphrased found"),
        ("The factory will hire 5,000 workers.", "found missing found wrong"),
        ("The factory hired 500 workers last year.", "found wrong found found"),
        ("The factory will dismiss 500 workers next year.", "found found wrong found"),
        ("I like swimming.", "missing missing missing missing"),
    ],
)
def test_key_points_get_verdicts_and_contributions_sum_to_raw_score(
    score_transcript, transcript, expected_verdicts
):
    machine_score = score_transcript(transcript)
    key_points = machine_score.explanation.key_points
    assert [key_point.verdict for key_point in key_points] == expected_verdicts.split()
    assert_contributions_sum_to_raw_score(machine_score)


def test_explained_score_equals_prediction_from_features(score_transcript, scorer):
    transcript = "The factory hire 50 worker in next year."
    features, _ = scorer.extract_training_features(
        Response("1", FACTORY_ITEM, transcript=transcript)
    )
    prediction, machine_score = predict_scores(scorer.model, features), score_transcript(transcript)
    assert machine_score.raw_score == prediction.raw_score
    assert machine_score.indicators == prediction.indicators


def test_wrong_number_is_reported_with_expected_number(score_transcript):
    explanation = score_transcript("The factory will hire 5,000 workers next year.").explanation
    [segment] = explanation.segments
    wrong_words = [(word.text, word.key_point_index) for word in explanation.words if word.is_wrong]
    assert (segment.missing_numbers, segment.unexpected_numbers) == (["500"], ["5000"])
    assert wrong_words == [("5000", 3)]
    assert get_largest_deduction(explanation) == "content"
    assert deserialize_explanation(serialize_explanation(explanation)) == explanation


def test_disfluencies_are_listed_without_attention(score_transcript):
    transcript = "Um, the the factory's boss will hire 50, sorry, 500 workers."
    words = score_transcript(transcript).explanation.words
    assert [(word.text, word.action) for word in words if word.action != "kept"] == [
        ("um", "filler"),
        ("the", "removed"),
        ("50", "removed"),
        ("sorry", "removed"),
    ]
    scored_words = [word for word in words if word.action == "kept"]
    assert [word.tag for word in scored_words[:2]] == ["DT", "NN+POS"]
    for name in ("keywords_attention", "content_attention", "grammar_attention"):
        assert sum(getattr(word, name) for word in scored_words) == pytest.approx(1, abs=0.01)


def test_partial_passage_is_explained_by_its_omitted_units(score_transcript, practice):
    long_items = [item for item in practice.items.values() if len(item.references[0]) > 200][:3]
    passage = Item(
        "P",
        "".join(item.source for item in long_items),
        (" ".join(item.references[0] for item in long_items),),
        tuple(key_point for item in long_items for key_point in item.key_points),
    )
    machine_score = score_transcript(long_items[0].references[0], passage)
    first, *_, last = machine_score.explanation.key_points
    units = machine_score.explanation.alignment.units
    assert (units[0].verdict, units[-1].verdict) == ("rendered", "omitted")
    assert get_largest_deduction(machine_score.explanation) == "content"
    assert_contributions_sum_to_raw_score(machine_score)
    assert (first.verdict, last.verdict) == ("found", "missing")
