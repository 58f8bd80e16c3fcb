"""`evaluate_scores` on synthetic scores and marks: metrics, notices and the verdict."""

import numpy as np
import pandas as pd
import pytest

from interp_scorer.data.rubric import DEFAULT_RUBRIC, Rubric
from interp_scorer.data.scores import INDICATOR_NAMES
from interp_scorer.errors import InputError
from interp_scorer.evaluation.study import evaluate_scores
from interp_scorer.evaluation.training_overlap import compute_training_hashes
from interp_scorer.io.marked_table import read_marked_table

RUN_ONLY_COLUMNS = ["source", "raw_score", "is_queued", "transcript"]


@pytest.fixture(scope="module")
def responses():
    """150 candidates' responses to 4 items, each with a machine score and two close marks."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        [(f"{seat:03}", f"Q{item}", f"第{item}题") for seat in range(150) for item in range(4)],
        columns=["candidate", "item", "source"],
    )
    true_scores = rng.uniform(0, 2, len(table))

    def add_noise(std):
        return (true_scores + rng.normal(0, std, len(table))).clip(0, 2)

    return table.assign(
        raw_score=add_noise(0.15),
        is_queued=rng.random(len(table)) < 0.15,
        transcript=[f"this is the answer that has the number {index}" for index in table.index],
        sex=np.where(table["candidate"].astype(int) % 2, "f", "m"),
        mark_1=np.round(2 * add_noise(0.2)) / 2,
        mark_2=np.round(2 * add_noise(0.2)) / 2,
    )


@pytest.fixture
def evaluate_marks(responses, tmp_path):
    """A function that evaluates the scores of all `responses` against a table of marks."""

    def evaluate_marks(marks, rubric=DEFAULT_RUBRIC, training_hashes=frozenset(), groups=None):
        raw_scores = DEFAULT_RUBRIC.convert_scores(responses["raw_score"], rubric)
        run = responses[["candidate", "item", "source", "transcript"]].assign(
            form="",
            file="",
            status=np.where(responses["is_queued"], "review", "scored"),
            score=list(map(rubric.round_score, raw_scores)),
            level=list(map(rubric.get_level, raw_scores)),
            **dict.fromkeys(["raw_score", *INDICATOR_NAMES], raw_scores),
        )
        marks.drop(columns=RUN_ONLY_COLUMNS).to_csv(tmp_path / "marks.csv", index=False)
        marked_table = read_marked_table(tmp_path / "marks.csv", rubric)
        return evaluate_scores(run, marked_table, rubric, training_hashes, groups)

    return evaluate_marks


def list_invalidating_kinds(evaluation):
    return [notice.kind for notice in evaluation.notices if notice.invalidates]


def hash_responses(table):
    columns = table["source"], table["candidate"], table["transcript"]
    return frozenset().union(*map(compute_training_hashes, *columns, strict=True))


def test_high_agreement_passes(evaluate_marks, responses):
    evaluation = evaluate_marks(responses.assign(grammar=responses["mark_1"]))
    assert (evaluation.verdict, evaluation.notices) == ("pass", [])
    expected_r = responses["mark_1"].corr(responses["mark_2"])
    assert evaluation.examiners["r"].value == pytest.approx(expected_r)
    correlation = evaluation.overall["r"]
    assert correlation.low < correlation.value < correlation.high
    assert np.sum(evaluation.confusion) == evaluation.overall.responses == 600
    assert list(evaluation.items) == ["Q0", "Q1", "Q2", "Q3"]
    assert (list(evaluation.groups), list(evaluation.indicators)) == (["sex"], ["grammar"])


def test_bias_against_group_fails(evaluate_marks, responses):
    bonus = np.where(responses["sex"] == "f", 0.5, 0)
    raised_marks = {name: (responses[name] + bonus).clip(0, 2) for name in ("mark_1", "mark_2")}
    evaluation = evaluate_marks(responses.assign(**raised_marks))
    assert evaluation.verdict == "fail"
    assert "sex = f" in evaluation.reason
    assert evaluation.groups["sex"]["f"]["dsm"].value < -0.1


def test_chance_differences_and_columns_of_marks_fail_no_group(evaluate_marks, responses):
    mean_marks = (responses["mark_1"] + responses["mark_2"]) / 2
    rooms = responses["candidate"].astype(int) % 15
    evaluation = evaluate_marks(responses.assign(平均分=mean_marks, room=rooms))
    assert (evaluation.verdict, list(evaluation.groups)) == ("pass", ["sex", "room"])


@pytest.mark.parametrize("seed", range(3))
def test_random_sample_is_valid(evaluate_marks, responses, seed):
    candidate_ids = responses["candidate"].drop_duplicates().sample(30, random_state=seed)
    candidate_sample = responses[responses["candidate"].isin(candidate_ids)]
    assert not list_invalidating_kinds(evaluate_marks(candidate_sample))
    assert not list_invalidating_kinds(evaluate_marks(responses.sample(120, random_state=seed)))


@pytest.mark.parametrize("condition", ["is_queued", "raw_score < 0.8"])
def test_biased_sample_is_inconclusive(evaluate_marks, responses, condition):
    evaluation = evaluate_marks(responses.query(condition))
    assert evaluation.verdict == "inconclusive"
    assert list_invalidating_kinds(evaluation) == ["not_random"]


def test_few_unmarked_responses_do_not_count_as_biased_sample(evaluate_marks, responses):
    marks = responses.drop(responses.query("is_queued").index[:20])
    assert not list_invalidating_kinds(evaluate_marks(marks))


def test_non_blind_marking_is_detected_unless_declared_blind(evaluate_marks, responses):
    scores = np.floor(responses["raw_score"] * 4 + 0.5) / 4
    for columns in ({"machine": scores}, {"mark": scores}, {"blind": "否"}):
        assert list_invalidating_kinds(evaluate_marks(responses.assign(**columns))) == ["not_blind"]
    evaluation = evaluate_marks(responses.assign(machine=scores, blind="yes"))
    assert not list_invalidating_kinds(evaluation)


def test_training_responses_are_excluded_even_under_other_ids(evaluate_marks, responses):
    training_set = responses[::3]
    hashes = hash_responses(training_set.assign(candidate="x" + training_set["candidate"]))
    evaluation = evaluate_marks(responses, training_hashes=hashes)
    assert (evaluation.overall.responses, list_invalidating_kinds(evaluation)) == (400, [])
    evaluation = evaluate_marks(training_set, training_hashes=hashes)
    assert list_invalidating_kinds(evaluation) == ["trained_on"]


def test_training_set_with_different_transcripts_is_detected_by_ids(evaluate_marks, responses):
    hashes = hash_responses(responses.assign(transcript="um " + responses["transcript"]))
    evaluation = evaluate_marks(responses, training_hashes=hashes)
    assert list_invalidating_kinds(evaluation) == ["same_candidates"]


def test_ids_without_leading_zeros_and_another_scale_are_supported(evaluate_marks, responses):
    marks = responses.assign(
        candidate=responses["candidate"].astype(int), mark=responses["mark_1"] * 50
    )
    evaluation = evaluate_marks(marks.drop(columns=["mark_1", "mark_2"]), Rubric.parse("0-100"))
    assert (evaluation.overall.responses, evaluation.examiners) == (600, None)
    assert evaluation.overall["qwk"].value > 0.85


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_constant_marks_or_single_response_are_inconclusive(evaluate_marks, responses):
    schools = ["group of one", *["other"] * 599]
    evaluation = evaluate_marks(responses.assign(mark_1=1, mark_2=1, school=schools))
    assert evaluation.overall["r"].value is None
    assert evaluation.verdict == "inconclusive"
    assert evaluate_marks(responses[:1]).verdict == "inconclusive"


def test_unknown_items_or_group_column_are_rejected(evaluate_marks, responses):
    with pytest.raises(InputError, match="No mark belongs"):
        evaluate_marks(responses.assign(item="Z9"))
    with pytest.raises(InputError, match="no group column age"):
        evaluate_marks(responses, groups=["age"])


def create_noisy_marks(responses, first_std, second_std):
    rng, scores = np.random.default_rng(1), responses["raw_score"]
    marks = {
        name: (4 * (scores + rng.normal(0, std, len(scores))).clip(0, 2)).round() / 4
        for name, std in {"mark_1": first_std, "mark_2": second_std}.items()
    }
    return responses.assign(**marks).drop(columns="sex")


def test_thresholds_apply_to_one_examiner_and_the_mean_is_reported(evaluate_marks, responses):
    marks = create_noisy_marks(responses, 0.66, 0.66)
    marks = marks.assign(mark=(marks["mark_1"] + marks["mark_2"]) / 2)
    evaluation = evaluate_marks(marks[marks.columns[::-1]])  # mark_2 precedes mark_1
    scores = evaluation.pairs["score"]
    correlation = evaluation.checks[0].estimate.value
    assert correlation == evaluation.first_examiner["r"].value
    assert correlation == pytest.approx(scores.corr(marks["mark_1"]))
    assert evaluation.overall["r"].value == pytest.approx(scores.corr(marks["mark"]))
    assert correlation < 0.7 < evaluation.overall["qwk"].value
    assert evaluation.verdict == "fail"


def test_check_that_depends_on_the_examiner_gets_a_notice(evaluate_marks, responses):
    evaluation = evaluate_marks(create_noisy_marks(responses, 0.3, 0.9))
    [notice] = evaluation.notices
    assert (evaluation.verdict, notice.kind) == ("pass", "examiner_order")
    assert "Correlation (r) would be 0.5" in notice.text


def test_marks_that_sum_two_examiners_are_compared_on_one_scale(evaluate_marks, responses):
    marks = responses.assign(mark=responses["mark_1"] + responses["mark_2"])
    evaluation = evaluate_marks(marks.drop(columns="sex"), Rubric.parse("0-4"))
    assert evaluation.verdict == "pass"


def test_first_examiner_who_copied_the_machine_is_detected(evaluate_marks, responses):
    marks = responses.assign(mark_1=np.floor(responses["raw_score"] * 4 + 0.5) / 4)
    assert list_invalidating_kinds(evaluate_marks(marks.drop(columns="sex"))) == ["not_blind"]
