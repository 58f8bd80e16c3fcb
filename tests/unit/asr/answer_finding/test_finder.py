from functools import cache

import numpy as np
import pytest
import soundfile

from interp_scorer.asr.answer_finding import phrases
from interp_scorer.asr.answer_finding.draft_recognizer import Draft
from interp_scorer.asr.answer_finding.finder import AligningAnswerFinder
from interp_scorer.data.cuts import Cut, CutDoubt
from interp_scorer.errors import RecordingError
from interp_scorer.io.audio import SAMPLE_RATE, read_audio
from tests.helpers import SAMPLE_ITEMS
from tests.unit.asr.answer_finding.fake_exam import ENGLISH, ITEMS

BEEP = 0.2 * np.sin(2 * np.pi * 1000 * np.arange(SAMPLE_RATE // 3) / SAMPLE_RATE)


class WordlessRecognizer:
    def transcribe_draft(self, samples):
        return Draft("", ENGLISH)


@cache
def read_answer(number):
    return read_audio(SAMPLE_ITEMS.parent / "audio" / f"001_Q{number}.mp3").samples


def write_recording(path, seconds, *channels):
    """Each of `channels` maps a start in seconds to samples."""
    mix = np.random.default_rng(0).normal(0, 0.001, (round(seconds * SAMPLE_RATE), len(channels)))
    for index, clips in enumerate(channels):
        for start, samples in clips.items():
            offset = round(start * SAMPLE_RATE)
            mix[offset : offset + len(samples), index] += samples
    soundfile.write(path, mix, SAMPLE_RATE)
    return path


def find_answers(path, item_count, **options):
    return AligningAnswerFinder(WordlessRecognizer).find_answers(
        path, ITEMS[:item_count], **options
    )


def assert_covers(cut, start, samples):
    assert cut.start == pytest.approx(start, abs=0.5)
    assert cut.end == pytest.approx(start + len(samples) / SAMPLE_RATE, abs=0.8)


def test_beeps_on_another_channel_place_an_answer_that_crosses_a_block(tmp_path):
    start = phrases.BLOCK_SECONDS - 3
    answers = {start - 30: read_answer(1), start: read_answer(2)}
    beeps = dict.fromkeys([start - 32, start - 17, start - 2], BEEP)
    cuts = find_answers(write_recording(tmp_path / "exam.wav", start + 12, beeps, answers), 3)
    assert_covers(cuts[0], start - 30, read_answer(1))
    assert cuts[1].doubt == CutDoubt.SKIPPED
    assert start - 17 < cuts[1].start < cuts[1].end < start - 2
    assert_covers(cuts[2], start, read_answer(2))


def test_channel_excludes_the_other_channels(tmp_path):
    path = write_recording(tmp_path / "exam.wav", 22, {1: read_answer(1)}, {12: read_answer(2)})
    [cut] = find_answers(path, 1, channel=2)
    assert_covers(cut, 12, read_answer(2))


def test_given_span_without_an_end_reaches_the_end_of_the_file(tmp_path):
    path = write_recording(tmp_path / "exam.wav", 22, {1: read_answer(1), 12: read_answer(2)})
    cuts = find_answers(path, 2, given_spans={ITEMS[1]: (11.0, None)})
    assert_covers(cuts[0], 1, read_answer(1))
    assert cuts[1] == Cut(11, 22)


@pytest.mark.parametrize("seconds", [0.004, 0.1, 5, phrases.BLOCK_SECONDS, 60.001])
def test_recording_without_speech_loads_no_model(tmp_path, seconds):
    finder = AligningAnswerFinder(lambda: pytest.fail("the recognizer was loaded"))
    cuts = finder.find_answers(write_recording(tmp_path / "exam.wav", seconds, {}), ITEMS)
    assert [cut.doubt for cut in cuts] == [CutDoubt.NOT_FOUND] * len(ITEMS)
    assert all(0 <= cut.start < cut.end <= seconds for cut in cuts)


def test_unreadable_file_raises(tmp_path):
    (tmp_path / "exam.wav").write_bytes(b"not audio")
    with pytest.raises(RecordingError, match="cannot be read"):
        find_answers(tmp_path / "exam.wav", 2)


def test_recording_over_the_limit_raises(tmp_path):
    sample_rate = 100
    samples = np.zeros((phrases.MAX_RECORDING_SECONDS + 60) * sample_rate, np.int16)
    soundfile.write(tmp_path / "exam.wav", samples, sample_rate)
    with pytest.raises(RecordingError, match="240 minutes") as error:
        find_answers(tmp_path / "exam.wav", 2)
    assert error.value.flag == "too_long"


def test_cut_is_wider_in_loud_noise(tmp_path):
    answer = read_answer(1)
    [clean], [noisy] = (
        find_answers(write_recording(tmp_path / f"{gain}.wav", 16, {4: gain * answer}), 1)
        for gain in (1, 0.002 / answer.std())
    )
    assert noisy.start < clean.start - 0.3
