import numpy as np
import pytest

from interp_scorer.asr.segmentation import FramedAudio
from interp_scorer.asr.speakers import select_distinct_channels, split_near_and_far_field
from interp_scorer.io.audio import Audio
from tests.helpers import generate_noise


@pytest.mark.parametrize("interference", ["noise", "inverted", "noisy copy"])
def test_channel_with_clearest_speech_is_selected_even_if_quieter(read_samples, interference):
    answer = 0.3 * read_samples("001_Q1")
    noise = generate_noise(10, 0.08)[: len(answer)]
    variants = {"noise": noise, "inverted": -answer, "noisy copy": 2 * answer + noise / 2}
    audio = Audio(variants[interference], other_channels=(Audio(answer),))
    [channel] = select_distinct_channels(audio)
    assert np.array_equal(abs(channel.audio.samples), abs(answer))


def test_quiet_speaker_is_assigned_to_far_field(read_samples):
    answer = read_samples("001_Q2")
    answer_audio = FramedAudio.from_samples(answer)
    assert split_near_and_far_field(answer_audio) is None
    audio = FramedAudio.from_samples(np.r_[answer, 0.06 * read_samples("001_Q1")])
    near_field, far_field = split_near_and_far_field(audio)
    assert near_field.speech_indices[-1] < len(answer_audio.frames) < far_field.speech_indices[0]
