import numpy as np

from interp_scorer.asr.segmentation import MAX_CHUNK_FRAMES, FramedAudio, split_into_chunks
from interp_scorer.asr.vad import SAMPLES_PER_FRAME
from tests.helpers import generate_silence


def test_long_recording_is_split_at_pauses_without_losing_audible_frames(read_samples):
    audio = FramedAudio.from_samples(np.tile(read_samples("001_Q1"), 14))
    chunks = [chunk.samples for chunk in split_into_chunks(audio)]
    assert len(chunks) > 2
    assert max(map(len, chunks)) <= MAX_CHUNK_FRAMES * SAMPLES_PER_FRAME
    assert sum(map(len, chunks)) >= audio.vad.audible_mask.sum() * SAMPLES_PER_FRAME
    assert all(np.abs(samples[-SAMPLES_PER_FRAME:]).max() < 0.02 for samples in chunks)


def test_drop_frames_preserves_source_indices():
    audio = FramedAudio.from_samples(generate_silence(0.045))
    audio = audio.drop_frames(np.array([True, False, False, False]))
    assert audio.drop_frames(np.array([False, True, False])).source_indices.tolist() == [1, 3]
