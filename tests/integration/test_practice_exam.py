"""The practice exam's marks and splits, and their use in training the default model."""

from corpora.practice import MARKS, load_probes, load_strict_marks
from corpora.tables import write_corpus
from interp_scorer.evaluation.training_overlap import compute_training_hashes
from interp_scorer.io.item_sheet import read_item_sheet
from interp_scorer.scoring.serialization import DEFAULT_MODEL_DIRECTORY, load_model
from recipes.default_model.examples import build_training_examples


def test_every_answer_has_marks_within_scale(practice):
    double_marked = practice.split("train", "dev", "test", "second")
    assert double_marked["mark_2"].isin([0, 0.5, 1, 1.5, 2]).all()
    assert practice.answers[list(MARKS)].map(lambda mark: 0 <= mark <= 2).all(axis=None)
    assert [len(load_strict_marks(split)) for split in ("dev", "test")] == [1024, 960]


def test_each_item_belongs_to_one_split(practice):
    splits_by_item = practice.answers.groupby("item")["split"]
    assert set(splits_by_item.nunique()) == {1}
    expected_counts = {"drills": 240, "train": 192, "dev": 64, "test": 64, "second": 32}
    assert splits_by_item.first().value_counts().to_dict() == expected_counts
    assert len({item.source for item in practice.items.values()}) == len(practice.items)
    assert set(load_probes("train")["item"]) <= set(practice.split("train", "drills")["item"])
    for split in ("dev", "test"):
        assert set(load_probes(split)["item"]) == set(practice.split(split)["item"])


def test_default_model_was_trained_only_on_training_items(practice):
    training_hashes = load_model(DEFAULT_MODEL_DIRECTORY).training_hashes
    trained_item_ids = {
        item_id
        for item_id, item in practice.items.items()
        if compute_training_hashes(item.source, "", "").item in training_hashes
    }
    assert trained_item_ids == set(practice.split("train", "drills")["item"])


def test_exported_item_sheet_round_trips(practice, tmp_path):
    items = list(practice.items.values())
    write_corpus(items, {}, tmp_path)
    assert list(read_item_sheet(tmp_path / "items.csv")) == items


def test_synthetic_examples_use_only_training_items(practice):
    answers = practice.split("train")
    examples = build_training_examples(practice, answers)
    training_texts = {
        *answers["transcript"],
        *(text for item_id in answers["item"] for text in practice.items[item_id].references),
    }
    assert set(examples["item"]) == set(answers["item"])
    assert set(examples.loc[examples["kind"] == "rule_off_topic", "transcript"]) <= training_texts
