from dataclasses import fields, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from interp_scorer.data.flags import Flag
from interp_scorer.data.items import Item, KeyPoint
from interp_scorer.data.rescoring import RescoringResult, TranscriptEdit
from interp_scorer.data.responses import Response
from interp_scorer.data.scores import AlternativeReading, MachineScore
from interp_scorer.data.transcription import SignalQuality, SpeechTiming, Transcription
from interp_scorer.io.audio import read_audio
from interp_scorer.storage import serializers
from tests.fakes import FakeRecognizer, create_fake_scorer
from tests.helpers import SAMPLE_AUDIO
from tests.unit.export.aligned_run import ALIGNMENT

numbers = st.floats(-100, 100)
texts = st.text(max_size=10)
text_tuples = st.lists(texts, max_size=3).map(tuple)


@given(
    st.builds(
        MachineScore,
        raw_score=st.none() | numbers,
        indicators=st.dictionaries(st.sampled_from(["content", "fluency", "diversity"]), numbers),
        flags=st.lists(st.sampled_from(Flag), max_size=3).map(tuple),
        transcript=texts,
        note=texts,
        timing=st.none()
        | st.builds(SpeechTiming, phonation_seconds=numbers, pause_seconds=numbers),
        signal_quality=st.none() | st.builds(SignalQuality, *[numbers] * 4, st.just([1, 2])),
        error_probability=st.none() | numbers,
        confidence_features=st.dictionaries(st.sampled_from(["centrality", "other"]), numbers),
        error_logits=st.dictionaries(texts, numbers, max_size=2),
        alternative_readings=st.sampled_from(
            [(), (AlternativeReading(1.5, (TranscriptEdit(2, 3, "b", "c", 0.25, False),)),)]
        ),
    )
)
def test_score_round_trips(score):
    assert serializers.deserialize_score(serializers.serialize_score(score)) == score


@given(
    st.builds(
        Item,
        texts,
        texts,
        text_tuples,
        st.lists(st.builds(KeyPoint, text_tuples, texts), max_size=3).map(tuple),
        texts,
        numbers,
    )
)
def test_item_round_trips(item):
    assert serializers.deserialize_item_row(serializers.serialize_item_row(item)) == item


@pytest.mark.parametrize("alignment", [None, ALIGNMENT])
def test_explanation_round_trips(items, alignment):
    response = Response("1", items["Q2"], transcript="Um, apple output fell by 50% this year.")
    explanation = create_fake_scorer().score_response(response)[0].explanation
    explanation = replace(explanation, alignment=alignment)
    text = serializers.serialize_explanation(explanation)
    assert serializers.deserialize_explanation(text) == explanation


@pytest.mark.parametrize("field", [field.name for field in fields(Transcription)])
def test_transcription_round_trips(field):
    original = replace(
        FakeRecognizer().transcribe_audio(read_audio(SAMPLE_AUDIO / "003_Q1.mp3")),
        flags=(Flag.NOISY,),
        log_probability=-0.5,
        rescoring=RescoringResult("a b", (TranscriptEdit(2, 3, "b", "c", 0.25, False),)),
        prompt_text="请开始",
        excluded_spans=[(0, 5)],
        channel_index=1,
    )
    restored = serializers.deserialize_transcription(serializers.serialize_transcription(original))
    expected, actual = getattr(original, field), getattr(restored, field)
    if field == "fluency_features":
        np.testing.assert_equal(vars(actual), vars(expected))
    else:
        assert actual == expected
