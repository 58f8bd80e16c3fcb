"""`evaluate`, on a run whose scores are synthetic."""

import json

import numpy as np
import pandas as pd
import pytest

import interp_scorer
from interp_scorer import InputError, Rubric
from interp_scorer.data.flags import Flag
from interp_scorer.data.items import Item
from interp_scorer.data.ratings import HumanRating
from interp_scorer.data.responses import ResponseKey
from interp_scorer.data.scores import MachineScore
from interp_scorer.evaluation.training_overlap import compute_training_hashes
from interp_scorer.storage.records import ResponseRecord, RunOptions, RunSignature, ScoredResponse
from interp_scorer.storage.store import open_store
from tests.helpers import run_cli

ITEMS = [Item(f"Q{n}", f"第{n}题", ("An answer.",)) for n in range(4)]


@pytest.fixture(scope="module")
def table():
    generator = np.random.default_rng(0)
    rows = [(f"{n:03}", item.id, item.source) for n in range(150) for item in ITEMS]
    true_scores = generator.uniform(0, 2, len(rows))

    def add_noise(std):
        return (true_scores + generator.normal(0, std, len(rows))).clip(0, 2)

    return pd.DataFrame(rows, columns=["candidate", "item", "source"]).assign(
        raw=add_noise(0.15),
        queued=generator.random(len(rows)) < 0.15,
        transcript=[f"this is the answer that has the number {n}" for n in range(len(rows))],
        sex=["f" if int(candidate) % 2 else "m" for candidate, *_ in rows],
        mark_1=np.round(2 * add_noise(0.2)) / 2,
        mark_2=np.round(2 * add_noise(0.2)) / 2,
    )


def write_run(directory, table, training_hashes=()):
    scored_responses = [
        ScoredResponse(
            ResponseRecord(ResponseKey(row.candidate, "", row.item), str(row.Index)),
            MachineScore(
                row.raw,
                dict.fromkeys(["keywords", "content", "grammar"], row.raw),
                (Flag.UNCLEAR_SPEECH,) if row.queued else (),
                row.transcript,
            ),
        )
        for row in table.itertuples()
    ]
    with open_store(directory) as store:
        store.replace_plan(
            input_path=directory,
            options=RunOptions(),
            signature=RunSignature("", "", "", "", "", "", Rubric()),
            training_hashes=training_hashes,
            items=ITEMS,
            roster=[],
            records=[scored.record for scored in scored_responses],
        )
        store.add_scores(scored_responses)
    return directory


@pytest.fixture(scope="module")
def run(table, tmp_path_factory):
    return write_run(tmp_path_factory.mktemp("run"), table)


@pytest.fixture
def evaluate(run, tmp_path):
    def evaluate(marks, directory=run, **options):
        marks = marks.drop(columns=["source", "raw", "queued", "transcript"])
        marks.to_csv(tmp_path / "marks.csv", index=False)
        return interp_scorer.evaluate(directory, tmp_path / "marks.csv", tmp_path, **options)

    return evaluate


def list_invalidating_notices(evaluation):
    return [notice.kind for notice in evaluation.notices if notice.invalidates]


def test_good_agreement_passes_and_is_written(evaluate, table, run, tmp_path):
    evaluation = evaluate(table)
    assert (evaluation.verdict, evaluation.notices) == ("pass", [])
    assert evaluation.examiners["r"].value == pytest.approx(table["mark_1"].corr(table["mark_2"]))
    result = run_cli("evaluate", run, "--marks", tmp_path / "marks.csv")
    assert (result.exit_code, "Verdict: pass" in result.output) == (0, True)
    stored = json.loads((run / "evaluation.json").read_bytes())
    pearson = stored["overall"]["r"]
    assert pearson["low"] < pearson["value"] == evaluation.overall["r"].value < pearson["high"]
    assert np.sum(stored["confusion"]) == stored["overall"]["responses"] == 600
    assert (list(stored["items"]), list(stored["groups"])) == (["Q0", "Q1", "Q2", "Q3"], ["sex"])
    assert (run / "evaluation.html").read_text(encoding="utf-8").count("<svg") == 4


def test_training_responses_are_excluded_even_under_other_ids(evaluate, table, tmp_path):
    trained = table[::3]
    hashes = map(
        compute_training_hashes,
        trained["source"],
        "x" + trained["candidate"],
        trained["transcript"],
        strict=True,
    )
    directory = write_run(tmp_path / "run", table, frozenset().union(*hashes))
    evaluation = evaluate(table, directory)
    assert (evaluation.overall.responses, list_invalidating_notices(evaluation)) == (400, [])
    assert list_invalidating_notices(evaluate(trained, directory)) == ["trained_on"]


def test_ids_without_leading_zeros_and_marks_on_another_scale(evaluate, table):
    marks = table.assign(candidate=table["candidate"].astype(int), mark=table["mark_1"] * 50)
    evaluation = evaluate(marks.drop(columns=["mark_1", "mark_2"]), rubric=Rubric.parse("0-100"))
    assert (evaluation.overall.responses, evaluation.examiners) == (600, None)
    assert evaluation.overall["qwk"].value > 0.85


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_constant_marks_a_group_of_one_and_markup(evaluate, table, tmp_path):
    school = ["<script>$x^$学校", *["other"] * 599]
    evaluation = evaluate(table.assign(mark_1=1, mark_2=1, school=school))
    assert evaluation.overall["r"].value is None
    assert evaluation.verdict == "inconclusive"
    page = (tmp_path / "evaluation.html").read_text(encoding="utf-8")
    assert "<script>" not in page
    assert "&lt;script&gt;$x^$学校" in page
    assert evaluate(table[:1]).verdict == "inconclusive"


def test_invalid_inputs_are_named(evaluate, table, tmp_path):
    with pytest.raises(InputError, match="No mark belongs"):
        evaluate(table.assign(item="Z9"))
    with pytest.raises(InputError, match="no group column"):
        evaluate(table, groups=["age"])
    with pytest.raises(InputError, match="not a run folder"):
        evaluate(table, tmp_path / "nowhere")


def mark_random_sample(directory, table, positions, **fields):
    """Add both examiners' blind marks at `positions` of the random order, and return those rows."""
    fields = {"rubric": Rubric(), "blind": True, "sample": "random"} | fields
    with open_store(directory) as store:
        records = store.get_records()
        order = sorted(range(len(records)), key=lambda index: records[index].version)
        indices = [order[position] for position in positions]
        store.review_log.add_ratings(
            HumanRating(records[index].key, records[index].version, mark, examiner=name, **fields)
            for index in indices
            for name, mark in table.loc[index, ["mark_1", "mark_2"]].items()
        )
    return table.loc[indices]


def test_without_a_table_the_blind_random_sample_is_evaluated(table, tmp_path):
    directory = write_run(tmp_path / "run", table)
    mark_random_sample(directory, table, range(300, 310), blind=False)
    mark_random_sample(directory, table, range(310, 320), sample="queue")
    with pytest.raises(InputError, match="no blind marks yet"):
        interp_scorer.evaluate(directory)
    sampled = mark_random_sample(directory, table, range(200))
    mark_random_sample(directory, table, [400, 500])
    evaluation = interp_scorer.evaluate(directory, language="zh")
    assert (evaluation.verdict, evaluation.overall.responses) == ("pass", 200)
    assert [notice.kind for notice in evaluation.notices] == ["sample_gaps"]
    expected = sampled["mark_1"].corr(sampled["mark_2"])
    assert evaluation.examiners["r"].value == pytest.approx(expected)
    assert "prmse" in evaluation.overall.measures
    assert 'lang="zh-CN"' in (directory / "evaluation.html").read_text(encoding="utf-8")


def test_sample_with_many_skipped_responses_is_not_random(table, tmp_path):
    directory = write_run(tmp_path / "run", table)
    mark_random_sample(directory, table, range(0, 80, 2))
    result = run_cli("evaluate", directory)
    assert "Of the first 79 responses in the random sample, 39 have no blind" in result.output
    assert "Verdict: inconclusive" in result.output
