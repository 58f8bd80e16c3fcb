"""`essay train`, `essay score` and `evaluate`, with the default method."""

import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import interp_scorer
from interp_scorer.evaluation.agreement import compute_pearson
from tests.helpers import read_csv, run_cli

FORMAT_1_DIRECTORY = Path(__file__).parents[1] / "compatibility" / "fixtures" / "essay_format_1"
GARDEN, TRAIN = "A", "B"  # the first letter of the IDs of each prompt's essays

IMPORT_CHECK_SCRIPT = """
import sys
import interp_scorer
import interp_scorer.essay.training
interp_scorer.score_essays(*sys.argv[1:])
assert not {"torch", "transformers", "stanza"} & sys.modules.keys()
"""


def select_prompt(essays, id_prefix):
    return essays[essays["id"].str.startswith(id_prefix)]


@pytest.fixture(scope="module")
def test_split(essays):
    """Every third essay of each prompt, in order of marks."""
    return essays[essays.groupby("prompt")["mark"].rank(method="first") % 3 == 2]


@pytest.fixture(scope="module")
def model_directory(essays, test_split, tmp_path_factory):
    directory = tmp_path_factory.mktemp("作文")
    essays.drop(test_split.index).sort_values("id").to_excel(directory / "marked.xlsx", index=False)
    result = run_cli("essay", "train", directory / "marked.xlsx", "--out", directory / "model")
    assert result.exit_code == 0 and "0-10" in result.output, result.output
    return directory / "model"


@pytest.fixture
def score_table(model_directory, tmp_path):
    """A function that scores a DataFrame into `tmp_path / run_name`, and returns the scores."""

    def write_and_score(table, run_name="out"):
        table_path = tmp_path / "essays.csv"
        table.to_csv(table_path, index=False)
        return interp_scorer.score_essays(table_path, model_directory, tmp_path / run_name).scores

    return write_and_score


def test_new_essays_are_scored_on_the_scale_of_their_prompt(test_split, score_table, tmp_path):
    scores = score_table(test_split.drop(columns="mark")).set_index(test_split.index)
    columns = list(read_csv(tmp_path / "out" / "scores.csv"))
    assert columns[:4] == ["id", "score", "raw_score", "flags"]
    for id_prefix, (minimum, maximum, step) in {GARDEN: (1, 6, 1), TRAIN: (0, 10, 0.5)}.items():
        prompt_scores = select_prompt(scores, id_prefix)["score"]
        assert compute_pearson(prompt_scores, select_prompt(test_split, id_prefix)["mark"]) > 0.8
        assert prompt_scores.isin(np.arange(minimum, maximum + step, step)).all()
    assert not scores["flags"].str.contains("scrambled").any()
    features = pd.read_csv(tmp_path / "out" / "features.csv")
    assert compute_pearson(features["words"], test_split["essay"].str.split().str.len()) > 0.99


def test_score_does_not_depend_on_the_other_essays(test_split, score_table):
    single_score = score_table(test_split[-1:], "single")["raw_score"][0]
    assert single_score == score_table(test_split)["raw_score"].iloc[-1]


def test_shuffling_doubling_and_swapping_prompts_gain_nothing(test_split, score_table):
    best, generator = test_split.nlargest(12, "mark"), random.Random(0)
    original_scores = score_table(best)["raw_score"]

    texts = [" ".join(generator.sample(words, len(words))) for words in best["essay"].str.split()]
    shuffled = score_table(best.assign(essay=texts), "shuffled")
    assert (shuffled["raw_score"] < original_scores).all()
    assert shuffled["flags"].str.contains("scrambled").all()

    doubled = score_table(best.assign(essay=best["essay"] * 2), "doubled")
    assert doubled["raw_score"].equals(original_scores)

    first, second = best["prompt"].unique()
    swapped_prompts = best["prompt"].map({first: second, second: first})
    swapped = score_table(best.assign(prompt=swapped_prompts), "swapped")
    assert swapped["flags"].str.contains("off_topic").all()


def test_long_essay_is_not_truncated(essays, score_table):
    garden = select_prompt(essays, GARDEN).nlargest(9, "mark")
    prefix, prompt = " ".join(garden["essay"][:7]), garden["prompt"].iloc[0]
    texts = [f"{prefix} {suffix}" for suffix in garden["essay"][7:]]
    scores = score_table(pd.DataFrame({"id": [1, 2], "essay": texts, "prompt": prompt}))
    assert len(prefix.split()) > 600 and scores["raw_score"].nunique() == 2
    assert scores["flags"].str.contains("unusual_length").all()


def test_single_word_and_digression_are_flagged(essays, score_table):
    garden = select_prompt(essays, GARDEN).nlargest(1, "mark").iloc[0]
    train = select_prompt(essays, TRAIN).nlargest(1, "mark").iloc[0]
    texts = ["garden", f"{garden['essay']} {train['essay']}"]
    scores = score_table(pd.DataFrame({"id": [1, 2], "essay": texts, "prompt": garden["prompt"]}))
    assert scores["score"][0] == 1 and "unusual_length" in scores["flags"][0]
    assert "off_topic" in scores["flags"][1]


def test_missing_prompt_is_rejected_if_the_model_has_several(test_split, score_table):
    with pytest.raises(interp_scorer.InputError, match="every row needs its prompt"):
        score_table(test_split[:2].assign(prompt=[test_split["prompt"].iloc[0], ""]))


def test_unscorable_essays_are_flagged(essays, model_directory, tmp_path):
    prompt = essays.set_index("id")["prompt"]["A01"]
    rows = [
        ("=1+1", "", prompt),
        ("007", "我喜欢菜园。", prompt.lower()),
        ("3", "word " * 21_000, prompt),
        ("4", "I like gardens.", "Another prompt"),
    ]
    table_path, run_directory = tmp_path / "essays.csv", tmp_path / "out"
    pd.DataFrame(rows, columns=["id", "essay", "prompt"]).to_csv(table_path, index=False)
    arguments = (table_path, "--model", model_directory, "--out", run_directory)
    assert run_cli("essay", "score", *arguments).exit_code == 1
    assert read_csv(run_directory / "scores.csv")[["id", "score", "flags"]].values.tolist() == [
        ["'=1+1", "1.0", "empty"],
        ["007", "1.0", "not_english"],
        ["3", "", "too_long"],
        ["4", "", "unknown_prompt"],
    ]


def test_evaluate_matches_marks_by_id_and_prompt(test_split, score_table, tmp_path):
    garden = select_prompt(test_split, GARDEN).assign(id=range(12))
    train = select_prompt(test_split, TRAIN).assign(id=range(12))
    score_table(garden)
    pd.concat([garden, train]).to_csv(tmp_path / "marks.csv", index=False)
    evaluation = interp_scorer.evaluate(tmp_path / "out", tmp_path / "marks.csv")
    assert list(evaluation.pairs["mark"]) == list(garden["mark"])
    assert "unmatched" in [notice.kind for notice in evaluation.notices]


def test_evaluate_pools_prompts_and_excludes_training_essays(
    essays, test_split, score_table, tmp_path
):
    table = pd.concat([test_split, essays.drop(test_split.index)[:4]])
    scores = score_table(table).set_index("id")["score"]
    table[["id", "mark"]].to_csv(tmp_path / "marks.csv", index=False)
    assert run_cli("evaluate", tmp_path / "out", "--marks", tmp_path / "marks.csv").exit_code == 0
    report = json.loads((tmp_path / "out" / "evaluation.json").read_bytes())
    assert report["overall"]["responses"] == len(test_split)
    assert {"trained_on", "pooled_prompts"} <= {notice["kind"] for notice in report["notices"]}
    garden = select_prompt(test_split, GARDEN)
    [label] = [label for label in report["items"] if label.startswith("1. Should")]
    expected = compute_pearson(scores[garden["id"]], garden["mark"])
    assert report["items"][label]["r"]["value"] == pytest.approx(expected)


def test_existing_run_and_model_are_not_overwritten(
    test_split, model_directory, score_table, tmp_path
):
    score_table(test_split[:2])
    for other_essays in (test_split[2:4], test_split[:1]):
        with pytest.raises(interp_scorer.InputError, match="scores of other essays"):
            score_table(other_essays)
    result = run_cli("essay", "train", tmp_path / "essays.csv", "--out", model_directory)
    assert result.exit_code == 2


def test_default_method_imports_no_deep_learning_library(test_split, model_directory, tmp_path):
    test_split[:1].to_csv(tmp_path / "essays.csv", index=False)
    arguments = (tmp_path / "essays.csv", model_directory, tmp_path / "out")
    subprocess.run([sys.executable, "-c", IMPORT_CHECK_SCRIPT, *arguments], check=True)


def test_format_1_model_and_run_load(tmp_path):
    directory = shutil.copytree(FORMAT_1_DIRECTORY, tmp_path / "stored")
    expected = pd.read_csv(directory / "run" / "scores.csv")
    table_path = directory / "essays.csv"
    evaluation = interp_scorer.evaluate(directory / "run", table_path)
    assert list(evaluation.pairs["score"]) == list(expected["score"])
    run = interp_scorer.score_essays(table_path, directory / "model", tmp_path / "out")
    np.testing.assert_allclose(run.scores["raw_score"], expected["raw_score"], atol=0.05)


def test_format_1_mssf_model_reproduces_its_scores(tmp_path):
    directory = FORMAT_1_DIRECTORY
    run = interp_scorer.score_essays(directory / "essays.csv", directory / "mssf", tmp_path)
    expected = pd.read_csv(directory / "mssf_scores.csv")
    np.testing.assert_allclose(run.scores["raw_score"], expected["raw_score"], atol=0.01)
