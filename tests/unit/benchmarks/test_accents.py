import pandas as pd

from benchmarks.accuracy.accents.practice import summarize_agreement
from benchmarks.accuracy.accents.read_aloud import measure_word_credit
from benchmarks.accuracy.accents.runner import AnswerRunner
from corpora.read_aloud import ITEMS_DIRECTORY, ItemType, create_item
from corpora.speechocean762 import read_adult_clips
from recipes.spoken_answers import iter_read_aloud_answers
from tests.corpus_fixtures import write_speechocean_corpus
from tests.fakes import create_fake_executor


def test_read_aloud_answers_are_scored_in_order(tmp_path):
    clips = read_adult_clips(write_speechocean_corpus(tmp_path / "corpus"), "test")
    answers = list(iter_read_aloud_answers(clips))
    scores = AnswerRunner(tmp_path, create_fake_executor).score_answers("prompt", answers)
    assert list(scores["item"]) == [f"{clip_id}-prompt" for clip_id in clips["utt"]]
    assert clips["intelligible"].all()
    assert measure_word_credit(clips, ["", ""])["intelligible"] == 0
    assert measure_word_credit(clips, list(scores["transcript"]))["intelligible"] > 0.7


def test_written_items_parse_and_decoys_replace_one_word():
    for path in ITEMS_DIRECTORY.glob("*.tsv"):
        for row in pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False).to_dict("records"):
            row["text"] = f"XX {row['decoy_word'].upper()}"
            assert create_item(row, ItemType.PARAPHRASE).key_points
            decoy = create_item(row, ItemType.SIMILAR_DECOY)
            assert decoy.references == (f"XX {row['similar_word'].upper()}",)


def test_queue_recall_counts_large_errors_and_wrong_claims():
    rows = pd.DataFrame({"mark": [2, 1, 1, 0], "kind": ["good", "reversed", "reversed", "weak"]})
    scores = pd.DataFrame({"score": [2, 2, 1.5, 0], "level": list("AAAD")})
    scores = scores.assign(raw_score=scores["score"], is_queued=[False, True, False, False])
    metrics = summarize_agreement(rows, scores)
    assert metrics["same_level"] == metrics["large_errors_queued"] == 0.5
    assert metrics["wrong_claims_below_a_or_queued"] == 0.5
