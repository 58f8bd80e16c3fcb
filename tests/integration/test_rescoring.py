"""Item-aware recognition with the default Whisper model, and the recipes that fit it."""

import json
from dataclasses import replace

import pandas as pd
import pytest

from interp_scorer.asr import acceptor
from interp_scorer.asr.rescoring import Rescorer
from interp_scorer.data.items import Item
from interp_scorer.data.responses import Response
from interp_scorer.scoring import confidence
from recipes.acceptor import run as acceptor_recipe
from recipes.acceptor.examples import collect_examples
from recipes.review_queue import run as review_queue
from recipes.spoken_answers import SpokenAnswer
from tests.fake_features import PASSAGE_ITEM, PASSAGE_SENTENCES
from tests.helpers import DATA_DIRECTORY, SAMPLE_AUDIO

SPOKEN_TEXT = "The new library will open in September, and it can hold 2,000 readers at a time."


@pytest.fixture(scope="module")
def rescore_with_reference(whisper, read_samples):
    encoder_output = whisper.encode_audio(read_samples("001_Q1"))
    first_pass_text = whisper.decode_text(encoder_output).text

    def rescore_with_reference(old, new):
        """Rescore a first pass that has `new` for `old`, and also the reverse."""
        assert old in first_pass_text
        changed_text = first_pass_text.replace(old, new)
        rescorer = Rescorer(whisper)
        return first_pass_text, [
            rescorer.rescore_text(text, encoder_output, Item("Q1", "", (reference,))).text
            for text, reference in [
                (changed_text, first_pass_text),
                (first_pass_text, changed_text),
            ]
        ]

    return rescore_with_reference


@pytest.mark.parametrize(
    ("spoken", "other"),
    [("library", "liberty"), ("readers", "tourists"), ("September", "December")],
)
def test_audio_decides_whether_first_pass_or_item_is_right(rescore_with_reference, spoken, other):
    spoken_text, results = rescore_with_reference(spoken, other)
    assert results == [spoken_text, spoken_text]


def test_homophone_of_item_word_earns_its_mark(scorer):
    item = Item("1", "上个月面粉价格上涨了。", ("The price of flour rose last month.",))
    answer = SpokenAnswer("a", "1", item, DATA_DIRECTORY / "said-flour.mp3", "")
    score, _ = scorer.score_response(answer.spoken_response)
    assert "flower" in score.rescoring.first_pass_text
    assert (score.transcript, score.flags) == (item.references[0], ())
    assert score.raw_score > 1.9


def test_recipes_fit_the_shipped_feature_names(whisper, scorer, tmp_path):
    item = Item("Q1", "", (SPOKEN_TEXT.replace("readers", "leaders").replace("hold", "old"),))
    answer = SpokenAnswer("a", "1", item, SAMPLE_AUDIO / "001_Q1.mp3", SPOKEN_TEXT)
    decoys = pd.DataFrame(collect_examples(answer, whisper))
    assert not decoys["was_spoken"][decoys["gained_stems"] == "leader"].any()
    examples = pd.concat([decoys, decoys.assign(clip_id="b", was_spoken=True)], ignore_index=True)
    expected = json.loads(acceptor.COEFFICIENTS_FILE.read_bytes())
    assert list(acceptor_recipe.fit_coefficients(examples)) == list(expected)

    responses = [answer.spoken_response, replace(answer.typed_response, transcript="It is big.")]
    examples = review_queue.label_responses(scorer, responses, [0, 0], tmp_path / "scores.sqlite")
    assert list(examples[confidence.LARGE_ERROR]) == [True, False]
    passage = Response("1", PASSAGE_ITEM, transcript=PASSAGE_SENTENCES[0])
    passages = review_queue.label_responses(scorer, [passage], [0], tmp_path / "scores.sqlite")
    examples = pd.concat([examples, passages], ignore_index=True)
    for name, coefficients in json.loads(confidence.COEFFICIENTS_FILE.read_bytes()).items():
        assert list(review_queue.fit_coefficients(examples)[name]) == list(coefficients)
