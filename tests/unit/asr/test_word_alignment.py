import itertools

import numpy as np

from interp_scorer.asr.word_alignment import align_words
from interp_scorer.data.transcription import Transcription
from interp_scorer.io.audio import Audio
from tests.unit.asr.fake_whisper import FakeWhisper, create_result


def test_words_are_not_aligned_to_excluded_spans(read_samples):
    transcription = Transcription("", "", excluded_spans=[(0, 200)])
    audio = Audio(read_samples("001_Q1"))
    [(_, start, end)] = align_words(audio, transcription, ["library"], FakeWhisper())
    assert 2.0 <= start < end


def test_words_that_differ_from_hypothesis_are_aligned_in_order_across_chunks(read_samples):
    audio = Audio(np.tile(read_samples("001_Q1"), 6))
    whisper = FakeWhisper(create_result("It opens in May."), create_result("It holds readers."))
    words = "it opens in early May it holds readers".split()
    aligned = list(align_words(audio, Transcription("", ""), words, whisper))
    assert [word for word, _, _ in aligned] == words
    assert all(start < end for _, start, end in aligned)
    assert all(end <= start for (_, _, end), (_, start, _) in itertools.pairwise(aligned))
