from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile

from interp_scorer.io.audio import SAMPLE_RATE, read_audio
from interp_scorer.io.audio_cursor import CursorCache
from interp_scorer.io.audio_ffmpeg import list_tracks
from tests.unit.io.audio_files import generate_sweep

HISTORY_BYTES = 5 * 4 * SAMPLE_RATE  # 5 s


@pytest.fixture
def path(tmp_path):
    soundfile.write(tmp_path / "a.flac", generate_sweep(20), SAMPLE_RATE)
    return tmp_path / "a.flac"


def test_spans_in_order_share_one_pass_within_memory_limit(path):
    cache = CursorCache(HISTORY_BYTES)
    for start in range(0, 20, 2):
        read_audio(path, start, start + 2, cache=cache)
    [cursor] = cache.get_cursors(path, list_tracks(path))
    assert cursor.pass_count == 1
    assert cursor.history_bytes <= HISTORY_BYTES


@pytest.mark.parametrize("history_bytes", [HISTORY_BYTES, 10 * HISTORY_BYTES])
def test_samples_are_independent_of_order_and_threads(path, history_bytes):
    cache, starts = CursorCache(history_bytes), [16, 2, 10, 0, 12, 12, 4]
    with ThreadPoolExecutor(4) as pool:
        spans = list(
            pool.map(lambda start: read_audio(path, start, start + 2, cache=cache), starts)
        )
    for start, audio in zip(starts, spans, strict=True):
        expected = read_audio(path.read_bytes(), start, start + 2)
        np.testing.assert_array_equal(audio.samples, expected.samples)
    [cursor] = cache.get_cursors(path, list_tracks(path))
    assert history_bytes == HISTORY_BYTES or cursor.pass_count == 1


def test_replaced_file_is_decoded_again(path):
    assert read_audio(path, 1, 2).samples.any()
    soundfile.write(path, np.zeros(3 * SAMPLE_RATE), SAMPLE_RATE)
    assert not read_audio(path, 1, 2).samples.any()
