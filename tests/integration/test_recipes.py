"""Each recipe, and the default model's benchmarks, run on toy data."""

from dataclasses import replace

import pandas as pd
import pytest

from benchmarks.accuracy.default_model.measure import measure_agreement
from benchmarks.accuracy.default_model.passages import measure_passages
from benchmarks.accuracy.default_model.probes import run_checks
from corpora.practice import load_learner_sentences, load_probes
from corpora.speechocean762 import read_clips
from corpora.tables import write_corpus
from corpora.tagged import PASSAGE_EXAM, load_tagged_exam
from corpora.treebanks import read_normalized_sentences
from interp_scorer.scoring.serialization import load_model, save_model
from recipes.augmentation import run as augmentation
from recipes.augmentation.pairing import pair_with_references, split_by_group
from recipes.augmentation.paper import FULL, PaperConfig, PaperModels
from recipes.common import extract_transcript_features, predict_score_table
from recipes.default_model.build import build_model
from recipes.default_model.fine_tune import fine_tune_model
from recipes.default_model.fuse import fuse_model
from tests.corpus_fixtures import write_speechocean_corpus
from tests.fake_features import PASSAGE_ITEM, PASSAGE_SENTENCES
from tests.helpers import run_command

TREEBANK = """\
1\tThe\tthe\tDET\tDT\t_\t2\tdet\t_\t_
2\tdogs\tdog\tNOUN\tNNS\t_\t3\tnsubj\t_\t_
3\tbark\tbark\tVERB\tVBP\t_\t0\troot\t_\t_

"""


@pytest.fixture(scope="module")
def short_probes():
    """The probes of the six shortest dev items that have a number, shortest first."""
    probes = load_probes("dev")
    probes = probes[probes["item"].isin(probes.query("probe == 'wrong_figure'")["item"])]
    lengths = probes["transcript"].str.len().groupby(probes["item"]).mean()
    return probes.set_index("item").loc[lengths.nsmallest(6).index].reset_index()


def test_built_model_scores_transcripts_and_speech(
    practice, scorer, recognizer, executor, checkpoint_directory, tmp_path, capsys
):
    answers = practice.answers.query("kind in ['good', 'weak']").groupby(["item", "kind"]).head(1)
    exam = replace(practice, answers=answers.groupby("split").head(4))
    treebank_path, model_directory = tmp_path / "train.conllu", tmp_path / "model"
    treebank_path.write_text(TREEBANK)
    model = build_model(
        exam,
        read_clips(write_speechocean_corpus(tmp_path), "train"),
        load_learner_sentences()[:2],
        read_normalized_sentences(treebank_path),
        recognizer,
        checkpoint_directory,
    )
    examples = exam.split("dev").assign(item_variant=lambda rows: rows["item"].map(exam.items))
    features = extract_transcript_features(
        examples["item_variant"], examples["transcript"], checkpoint_directory
    )
    tuned_model = fine_tune_model(model, examples, features)
    assert tuned_model.ensembles["grammar"] is model.ensembles["grammar"]
    errors = [
        (predict_score_table(candidate, features)["content"] - examples["content"].to_numpy())
        .abs()
        .mean()
        for candidate in (model, tuned_model)
    ]
    assert errors[1] < errors[0]
    examples[["mark", "keywords", "content"]] /= 2
    passages = pd.DataFrame({"transcript": [" ".join(PASSAGE_SENTENCES), PASSAGE_SENTENCES[0]]})
    passages = passages.assign(
        item_variant=[PASSAGE_ITEM] * 2, mark=[1, 0.2], keywords=[1, 0.2], content=[1, 0.2]
    )
    model = replace(model, cross_encoder_weights=scorer.model.cross_encoder_weights)
    model = fuse_model(
        model, pd.concat([examples, passages], ignore_index=True), checkpoint_directory
    )
    save_model(model, model_directory)
    assert load_model(model_directory).passage_fusion
    assert len(load_model(model_directory).ensembles["content"].members) > 1

    metrics = measure_agreement(
        exam, "dev", model_directory, checkpoint_directory, include_spoken=True, executor=executor
    )
    assert "Spoken against transcript scores: r = " in capsys.readouterr().out
    assert sum(metrics["spoken_statuses"].values()) == metrics["answer_count"] == 4


def test_off_topic_probe_gets_lowest_level(practice, short_probes, scorer, checkpoint_directory):
    probes = short_probes[short_probes["item"] == short_probes["item"][0]]
    counts = run_checks(
        practice.items, probes, scorer.model, scorer.recognizer, checkpoint_directory
    )
    assert counts["off_topic"] == {"passed_count": 1, "item_count": 1}


def test_passage_errors_cost_more_than_reordering(scorer, checkpoint_directory):
    exam = load_tagged_exam(PASSAGE_EXAM)
    answers = exam.split("dev").query("kind in ['base', 'reordered', 'invented']")
    shortest_item_id = answers["transcript"].str.len().groupby(answers["item"]).sum().idxmin()
    answers = answers[answers["item"] == shortest_item_id].reset_index(drop=True)
    costs = measure_passages(exam.items, answers, scorer.model, checkpoint_directory)["costs"]
    assert costs["score"]["invented"] > max(costs["score"]["reordered"], 5)


def test_augmentation_study_writes_every_table(
    short_answers, practice, checkpoint_directory, tmp_path
):
    answers = short_answers[short_answers["candidate"] <= "08"]
    items = [practice.items[item_id] for item_id in answers["item"].unique()]
    items = [replace(item, references=item.references[:2]) for item in items]
    write_corpus(items, {"marks": answers}, tmp_path)
    options = ["--size", 8, "--epochs", 1, "--frozen", "--work", checkpoint_directory]
    result = run_command(augmentation.main, tmp_path / "marks.csv", "--out", tmp_path, *options)
    assert result.exit_code == 0, result.output
    tables = {number: pd.read_csv(tmp_path / f"table_{number}.csv") for number in (2, 5, 6, 7, 8)}
    assert list(tables[2].iloc[-1, 1:]) == [40, 10, 80]
    assert (tables[6]["model"].nunique(), tables[6]["unseen"].nunique()) == (6, 3)
    assert tables[8].iloc[:, 2:].sum(axis=1).tolist() == pytest.approx([1] * 5, abs=0.01)
    assert (tmp_path / "tsne.png").stat().st_size > 1000


def test_fine_tuning_leaves_frozen_bert_unchanged(short_answers, practice):
    answers = short_answers[:8]
    responses = answers.assign(
        item_record=answers["item"].map(practice.items),
        response=answers.index.astype(str),
        speed_rank=float("nan"),
        **dict.fromkeys(["normalized_mark", "keywords", "content", "grammar"], answers["mark"] / 2),
    )
    train, test = split_by_group(pair_with_references(responses, False), "candidate", seed=0)
    models = PaperModels(PaperConfig(hidden_size=8, epochs=1))
    expected = models.embed_text("tea", is_pooled=True).embeddings
    assert models.fit_predict(train, test, [FULL]).scores[FULL].between(0, 1).all()
    assert (models.embed_text("tea", is_pooled=True).embeddings == expected).all()
