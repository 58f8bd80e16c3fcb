import numpy as np

from interp_scorer.asr.language_id import find_mandarin_spans
from interp_scorer.asr.segmentation import AudioChunk
from interp_scorer.asr.vad import VadResult
from tests.helpers import generate_silence
from tests.unit.asr.fake_whisper import FakeWhisper


def find_spans_in_three_phrases(whisper):
    """The phrases are at frames 0-180, 240-420 and 480-660."""
    speech_mask = np.repeat([True, False, True, False, True], [180, 60, 180, 60, 180])
    vad = VadResult(speech_mask, speech_mask, np.zeros(660), peak_db=0.0)
    chunk = AudioChunk(generate_silence(6.6), np.arange(660))
    return find_mandarin_spans(chunk, vad, whisper.encode_audio(chunk.samples), whisper)


def test_mandarin_span_extends_to_midpoints_of_adjacent_pauses():
    assert find_spans_in_three_phrases(FakeWhisper(mandarin_frames=range(240, 420))) == [(210, 450)]


def test_uniformly_strong_accent_has_no_mandarin_spans():
    assert find_spans_in_three_phrases(FakeWhisper(log_odds=-1.0)) == []
