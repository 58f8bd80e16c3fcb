from dataclasses import replace

import pytest

import interp_scorer
from interp_scorer import ModelError
from interp_scorer.data.flags import Flag
from interp_scorer.data.rescoring import RescoringResult, TranscriptEdit
from interp_scorer.data.responses import Recording, Response
from interp_scorer.data.transcription import Transcription
from interp_scorer.execution.local import LocalExecutor
from interp_scorer.indicators.base import IndicatorOutput
from tests.fakes import FakeRecognizer, create_fake_scorer
from tests.helpers import (
    CORRECT_ANSWER,
    SAMPLE_AUDIO,
    SAMPLE_ITEMS,
    read_csv,
    run_cli,
    write_responses,
)


class TypeTokenRatio:
    name = "diversity"

    def predict(self, features):
        words = [token.text for token in features.tokens]
        return IndicatorOutput(len(set(words)) / max(len(words), 1))


@pytest.fixture(scope="module")
def scorer():
    return create_fake_scorer(recognizer=FakeRecognizer())


@pytest.fixture
def recorded_response(items):
    return Response("002", items["Q2"], Recording(SAMPLE_AUDIO / "002_Q2.mp3", "002_Q2.mp3"))


def test_sound_alike_is_flagged_but_earns_nothing_without_rescoring(scorer, recorded_response):
    score, transcription = scorer.score_response(recorded_response)
    assert (score.flags, score.note) == ((Flag.MISHEARD,), "'fifty' may be 'fifteen'")
    rescored, _ = scorer.score_response(recorded_response, replace(transcription, is_rescored=True))
    assert (rescored.raw_score, rescored.flags) == (score.raw_score, ())


def score_with_edit(scorer, response, text, original, replacement, probability, is_applied):
    start = text.index(original)
    edit = TranscriptEdit(
        start, start + len(original), original, replacement, probability, is_applied
    )
    rescoring = RescoringResult(text, (edit,))
    transcription = Transcription(rescoring.text, rescoring.text, rescoring=rescoring)
    return scorer.score_response(response, transcription)[0]


@pytest.mark.parametrize(
    ("recognized", "edit", "expected_note", "expected_risk"),
    [
        ("50", ("50", "15", 0.3, False), "'50' may be '15'", 0.3),
        ("15", ("15", "50", 0.2, False), "'15' may be '50'", 0.2),
        ("50", ("50", "15", 0.45, True), "'15' may be '50'", 0.55),
        ("50", ("50", "15", 0.9, True), "", 0),
        ("15", ("because", "since", 0.3, False), "", 0),
    ],
)
def test_unsettled_edit_is_flagged_only_if_level_depends_on_it(
    scorer, recorded_response, recognized, edit, expected_note, expected_risk
):
    text = f"This year the apple harvest fell by {recognized}% because of the dry weather."
    score = score_with_edit(scorer, recorded_response, text, *edit)
    plain, _ = scorer.score_response(
        recorded_response, Transcription(score.transcript, score.transcript, is_rescored=True)
    )
    assert (score.note, Flag.MISHEARD in score.flags) == (expected_note, bool(expected_note))
    assert score.raw_score == plain.raw_score
    expected_probability = 1 - (1 - plain.error_probability) * (1 - expected_risk)
    assert score.error_probability == pytest.approx(expected_probability, abs=0.002)


def test_corrected_transcript_is_scored_with_the_recordings_timing(scorer, recorded_response):
    original, transcription = scorer.score_response(recorded_response)
    text = transcription.text.replace("fifty", "fifteen")
    corrected, _ = scorer.score_response(
        recorded_response, transcription, corrected_transcript=text
    )
    assert corrected.raw_score > original.raw_score
    assert corrected.timing.phonation_seconds == original.timing.phonation_seconds


@pytest.mark.parametrize(("waived", "expected"), [(False, 0), (True, None)])
def test_silence_has_the_lowest_fluency_unless_waived(scorer, recorded_response, waived, expected):
    score, _ = scorer.score_response(recorded_response, Transcription("", ""), waive_fluency=waived)
    assert (score.raw_score, score.flags) == (0, (Flag.NO_SPEECH,))
    assert score.indicators.get("fluency") == expected


def test_unreadable_recording_is_a_failure_not_an_exception(scorer, items, tmp_path):
    response = Response("1", items["Q1"], Recording(tmp_path / "missing.wav", "missing.wav"))
    score, transcription = scorer.score_response(response)
    assert (score.raw_score, score.flags, transcription) == (None, (Flag.UNREADABLE,), None)


def test_added_indicator_is_stored_and_exported_without_changing_the_mark(scorer, items, tmp_path):
    extended = replace(scorer, indicators=[*scorer.indicators, TypeTokenRatio()])
    table = write_responses(tmp_path, [(1, "Q1", CORRECT_ANSWER), (2, "Q1", "")])
    executor = LocalExecutor(scorer_loader=lambda *_: extended)
    run = interp_scorer.score(table, SAMPLE_ITEMS, tmp_path / "out", executor=executor)
    assert list(read_csv(run.folder / "scores.csv")["diversity"]) == ["2.0", "0.0"]
    assert list(interp_scorer.tables(run.folder).measures["diversity"]) == [2, 0]
    assert "diversity" in run_cli("inspect", run.folder, "1").output
    expected, _ = scorer.score_response(Response("1", items["Q1"], transcript=CORRECT_ANSWER))
    assert run.scores["raw_score"][0] == expected.raw_score


def test_model_that_fuses_an_unregistered_indicator_is_rejected(scorer):
    names = (*scorer.model.fused_indicator_names, "diversity")
    with pytest.raises(ModelError, match="lacks: diversity"):
        replace(scorer, model=replace(scorer.model, fused_indicator_names=names))


@pytest.mark.parametrize(("repeat_count", "is_flagged"), [(10, False), (60, True)])
def test_lost_marks_on_an_overlong_passage_are_flagged(scorer, items, repeat_count, is_flagged):
    item = replace(items["Q1"], references=(" ".join(items["Q1"].references[:1] * repeat_count),))
    score, _ = scorer.score_response(Response("001", item, transcript="The library is new."))
    assert (Flag.UNCERTAIN_MARK in score.flags) == is_flagged
