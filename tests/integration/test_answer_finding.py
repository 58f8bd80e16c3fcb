import numpy as np
import soundfile

from interp_scorer.asr.answer_finding.finder import load_answer_finder
from interp_scorer.data.cuts import CutDoubt
from interp_scorer.io.audio import SAMPLE_RATE, read_audio
from interp_scorer.io.item_sheet import read_item_sheet
from tests.helpers import SAMPLE_ITEMS


def test_words_alone_show_which_item_was_skipped(tmp_path):
    first, last = (
        read_audio(SAMPLE_ITEMS.parent / "audio" / f"001_Q{number}.mp3").samples
        for number in (1, 3)
    )
    pause = np.zeros(3 * SAMPLE_RATE)
    parts = [pause, first, pause, last, pause]
    samples = np.concatenate(parts)
    noise = np.random.default_rng(0).normal(0, 0.002, len(samples))
    soundfile.write(tmp_path / "001.flac", samples + noise, SAMPLE_RATE)
    boundaries = np.cumsum(list(map(len, parts))) / SAMPLE_RATE

    items = list(read_item_sheet(SAMPLE_ITEMS))
    cuts = load_answer_finder("cpu").find_answers(tmp_path / "001.flac", items)
    assert [cut.doubt for cut in cuts] == [None, CutDoubt.SKIPPED, None]
    times = [cuts[0].start, cuts[0].end, cuts[2].start, cuts[2].end]
    np.testing.assert_allclose(times, boundaries[:4], atol=0.8)
    assert cuts[0].end <= cuts[1].start < cuts[1].end <= cuts[2].start
