import numpy as np
import pandas as pd
import soundfile

from interp_scorer.io.audio import SAMPLE_RATE
from recipes.concatenation import Concatenation, sample_concatenations
from tests.helpers import generate_silence


def test_each_concatenation_has_distinct_clips_of_one_speaker():
    clips = pd.DataFrame({"utt": list("abcdef"), "speaker": list("111223")})
    concatenations = sample_concatenations(clips, is_trimmed=False, seed=0)
    speakers = ["".join(concatenation.clips["speaker"]) for concatenation in concatenations]
    assert speakers == ["11", "111", "22"]
    assert all(concatenation.clips["utt"].is_unique for concatenation in concatenations)


def test_trimming_removes_silence_and_changes_name(read_samples, tmp_path):
    path = tmp_path / "padded.wav"
    soundfile.write(path, np.r_[generate_silence(2), read_samples("001_Q1")], SAMPLE_RATE)
    clips = pd.DataFrame({"utt": ["a", "b"], "path": path})
    untrimmed, trimmed = Concatenation(clips), Concatenation(clips, is_trimmed=True)
    removed_count = len(untrimmed.read_audio().samples) - len(trimmed.read_audio().samples)
    assert 4 < removed_count / SAMPLE_RATE < 8
    assert trimmed.name != untrimmed.name
