import numpy as np
import pytest

from interp_scorer.asr.beeps import find_beeps
from interp_scorer.asr.segmentation import FramedAudio
from tests.helpers import generate_beep, generate_silence


@pytest.mark.parametrize("frequency_hz", [447, 807, 2507])
@pytest.mark.parametrize("apply_waveform", [np.asarray, np.sign], ids=["sine", "square"])
def test_beep_is_detected_and_speech_is_not(read_samples, frequency_hz, apply_waveform):
    beep = apply_waveform(generate_beep(frequency_hz))
    samples = np.r_[generate_silence(1), beep, read_samples("002_Q1")]
    beep_mask = find_beeps(FramedAudio.from_samples(samples).frames)
    assert beep_mask[100:137].all()
    assert not beep_mask[150:].any()
