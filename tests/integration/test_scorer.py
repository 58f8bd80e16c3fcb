"""The default model's scores and flags on items that it was not trained on."""

from dataclasses import replace
from pathlib import Path

import pytest

from interp_scorer.data.flags import Flag
from interp_scorer.data.items import Item
from interp_scorer.data.responses import Recording, Response
from interp_scorer.data.rubric import DEFAULT_RUBRIC
from interp_scorer.data.transcription import SignalQuality, Transcription
from interp_scorer.io.audio import Audio
from interp_scorer.scoring.prediction import predict_scores
from tests.fake_features import PASSAGE_ITEM, PASSAGE_SENTENCES

APPLE_ANSWER = "Because of the drought, apple output fell by 15% this year."  # to the sample's Q2
HIRING_ANSWER = "The factory will hire 15 engineers next year."
HIRING_ITEM = Item("1", "工厂明年将招聘十五名工程师。", (HIRING_ANSWER,))


@pytest.fixture
def score_transcript(scorer, items):
    """A function that returns the `Prediction` for a transcript, by default of item Q2."""

    def score_transcript(transcript, item=items["Q2"], fluency_features=None):
        features, _ = scorer.extract_training_features(Response("1", item, transcript=transcript))
        return predict_scores(scorer.model, replace(features, fluency_features=fluency_features))

    return score_transcript


@pytest.fixture
def score_recognized_text(scorer):
    """A function that returns the `MachineScore` of a recording that was recognized as `text`."""

    def score_recognized_text(text, is_typed=False):
        recording = Recording(Path("a.wav"), "a.wav")  # never opened, as a transcription is passed
        response = Response("1", HIRING_ITEM, recording, text if is_typed else None)
        transcription = Transcription(
            text, text, signal_quality=SignalQuality(-9, 40, 0, 3, []), log_probability=-0.3
        )
        return scorer.score_response(response, transcription)[0]

    return score_recognized_text


@pytest.fixture
def measure_fluency(recognizer, read_samples):
    def measure_fluency(recording_name, transcript):
        audio = Audio(read_samples(recording_name))
        return recognizer.transcribe_audio(audio, transcript).fluency_features

    return measure_fluency


@pytest.mark.parametrize("has_key_points", [True, False], ids=["keywords", "no keywords"])
@pytest.mark.parametrize(
    ("transcript", "expected_levels"),
    [
        (APPLE_ANSWER, "A"),
        (
            "There was so little rain that growers picked fifteen per cent fewer apples this year.",
            "A",
        ),
        ("because weather is dry this year apple output is drop fifteen percent", "A"),
        ("Because of the drought, apple output fell by 50% this year.", "BC"),
        ("Because of the drought, apple output fell by 15 or 50% this year.", "BC"),
        ("Because of the drought, apple output fell to 15% this year.", "BC"),
        ("Because of the drought, apple output rose by 15% this year.", "BC"),
        (f"Okay, number two. {APPLE_ANSWER} That's all, thank you.", "A"),
        ("dry weather drought this year apple harvest apple output fall drop 15 percent", "BC"),
        ("drought apple year percent", "CD"),
        ("I think doing exercise every morning is very important for our health.", "D"),
        ("thank you", "D"),
    ],
)
def test_level_depends_on_meaning(
    score_transcript, items, transcript, expected_levels, has_key_points
):
    item = items["Q2"] if has_key_points else replace(items["Q2"], key_points=())
    raw_score = score_transcript(transcript, item).raw_score
    assert DEFAULT_RUBRIC.get_level(raw_score) in expected_levels


@pytest.mark.parametrize(
    "transcript",
    [
        "because of the drought apple output fell by fifteen percent this year",
        "Because of, um, the, the drought, apple output fell by 50, no, sorry, 15% this year.",
        "Well, because of the drought, you know, apple output fell by 50%, fell by 15% this year.",
        f"{APPLE_ANSWER} {APPLE_ANSWER}",
    ],
)
def test_disfluencies_and_formatting_do_not_change_scores(score_transcript, transcript):
    actual, expected = score_transcript(transcript), score_transcript(APPLE_ANSWER)
    assert (actual.raw_score, actual.indicators) == (expected.raw_score, expected.indicators)


def test_grammar_and_keywords_respond_to_different_errors(score_transcript):
    correct = score_transcript(APPLE_ANSWER).indicators

    def compute_deductions(transcript):
        indicators = score_transcript(transcript).indicators
        return {name: correct[name] - indicators[name] for name in correct}

    ungrammatical = compute_deductions("Because of drought, this year apple output is fall 15%.")
    incomplete = compute_deductions("Apple output fell this year.")
    assert ungrammatical["grammar"] > max(0.3, ungrammatical["keywords"])
    assert incomplete["keywords"] > max(0.3, incomplete["grammar"])


def test_disfluent_speech_lowers_fluency_more_than_raw_score(score_transcript, measure_fluency):
    fluent, disfluent = (
        score_transcript(APPLE_ANSWER, fluency_features=measure_fluency(name, transcript))
        for name, transcript in [
            ("001_Q2", APPLE_ANSWER),
            ("003_Q2", "The weather is dry, the apples, is not good."),
        ]
    )
    assert fluent.indicators["fluency"] > disfluent.indicators["fluency"]
    assert 0 < fluent.raw_score - disfluent.raw_score < 0.25
    assert "fluency" not in score_transcript(APPLE_ANSWER).indicators


def test_encoder_states_of_other_recognizer_are_ignored(score_transcript, measure_fluency):
    features = measure_fluency("001_Q2", APPLE_ANSWER)
    features = replace(
        features, recognizer_name="openai/whisper-tiny", encoder_mean=features.encoder_mean[:384]
    )
    assert score_transcript(APPLE_ANSWER, fluency_features=features).indicators["fluency"] > 1.2


def test_every_segment_of_passage_affects_score(score_transcript):
    reference = PASSAGE_ITEM.references[0]
    complete, wrong_ending, truncated = (
        score_transcript(transcript, PASSAGE_ITEM).raw_score
        for transcript in (
            reference,
            reference.replace("12 billion", "12 million"),
            " ".join(PASSAGE_SENTENCES[:2]),
        )
    )
    assert DEFAULT_RUBRIC.get_level(complete) == "A"
    assert wrong_ending < complete - 0.1
    assert DEFAULT_RUBRIC.get_level(truncated) in "BC"


def test_passage_is_marked_in_any_order_and_errors_are_not_averaged(score_transcript):
    def compute_mark(sentences):
        return 50 * score_transcript(" ".join(sentences), PASSAGE_ITEM).raw_score

    first, second, *others = PASSAGE_SENTENCES
    assert compute_mark(PASSAGE_SENTENCES[::-1]) >= 90
    assert compute_mark([first, second.replace("cleaner", "dirtier"), *others]) <= 85


@pytest.mark.parametrize(
    ("transcript", "is_level_a"),
    [
        ("The factory will hire 50 engineers next year. Sorry, I mean 15.", True),
        (f"{HIRING_ANSWER} Sorry, I mean 50.", False),
        (f"{HIRING_ANSWER[:-1]} if the bank lends it money for a new building.", False),
    ],
)
def test_corrections_and_inventions_decide_level(score_transcript, transcript, is_level_a):
    raw_score = score_transcript(transcript, HIRING_ITEM).raw_score
    assert (DEFAULT_RUBRIC.get_level(raw_score) == "A") == is_level_a


def test_short_verbatim_reference_gets_full_marks(score_transcript):
    item = Item("1", "四十三。", ("forty three", "size forty three"))
    prediction = score_transcript("Forty-three.", item)
    assert DEFAULT_RUBRIC.round_score(prediction.raw_score) == 2
    assert (prediction.indicators["keywords"], prediction.indicators["content"]) == (2, 2)
    assert prediction.indicators["grammar"] > 1.95


def test_exam_instructions_are_flagged_but_not_scored(score_recognized_text):
    machine_score = score_recognized_text(
        f"Question 3. Please interpret the sentence after the beep. {HIRING_ANSWER} Time's up."
    )
    assert machine_score.raw_score == score_recognized_text(HIRING_ANSWER).raw_score
    assert machine_score.flags == (Flag.EXTRA_SPEECH,)
