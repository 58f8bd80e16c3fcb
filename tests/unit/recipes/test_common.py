from interp_scorer.data.scores import INDICATOR_NAMES
from interp_scorer.indicators.features import ResponseFeatures
from interp_scorer.scoring.prediction import predict_scores
from interp_scorer.scoring.serialization import DEFAULT_MODEL_DIRECTORY, load_model
from recipes.common import map_cached, predict_score_table
from tests.fake_features import FACTORY_REFERENCE, extract_fake_features


def test_map_cached_computes_only_new_keys(tmp_path):
    path = tmp_path / "checkpoint.sqlite"
    assert map_cached(path, str.upper, {"a": "one"}) == ["ONE"]
    assert map_cached(path, str.title, {"b": "two", "a": "one"}) == ["Two", "ONE"]


def test_score_table_has_every_indicator_and_scores_empty_response_zero():
    model, features = load_model(DEFAULT_MODEL_DIRECTORY), extract_fake_features(FACTORY_REFERENCE)
    table = predict_score_table(model, [features, ResponseFeatures([])])
    assert list(table) == ["raw_score", *INDICATOR_NAMES, "score"]
    assert list(table["raw_score"]) == [predict_scores(model, features).raw_score, 0]
    assert table["fluency"].isna().all()
