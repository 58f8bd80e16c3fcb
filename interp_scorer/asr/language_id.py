"""Language identification within a chunk: find the phrases that may be Mandarin.

Overlapping windows are screened first. Only if one of them is below the threshold is every phrase
scored, and the phrases are then labeled by Viterbi decoding.
"""

import itertools

import numpy as np
from scipy import ndimage

from interp_scorer.asr.decoder import EncoderOutput
from interp_scorer.asr.segmentation import AudioChunk
from interp_scorer.asr.vad import VadResult, find_runs
from interp_scorer.asr.whisper import Whisper
from interp_scorer.data.arrays import BoolArray, Float64Array
from interp_scorer.data.transcription import FRAMES_PER_SECOND, FrameSpan

# The decision threshold, in log-odds of English against Mandarin. Mandarin is about -6, and a very
# strong accent about 0. Mandarin scores higher next to clear English, so the threshold is relative
# to the speaker's English.
MIN_THRESHOLD_LOG_ODDS = -2.8
MAX_THRESHOLD_LOG_ODDS = 1.0
SPEAKER_MARGIN_LOG_ODDS = 6.0

# Screening
WINDOW_FRAMES = 150
HOP_FRAMES = 100
MIN_WINDOW_SPEECH_FRACTION = 0.3
SCREENING_MARGIN_LOG_ODDS = 0.7  # below the threshold

# Phrases
MAX_PHRASE_FRAMES = 200
MIN_SPLIT_FRAMES = 50  # on each side of a split in a longer phrase
LEVEL_SMOOTHING_FRAMES = 8
PHRASE_PADDING_FRAMES = 10
MAX_PHRASE_LOG_ODDS = 4  # from the threshold, in either direction

# The cost of a language switch in log-odds times seconds, interpolated by the pause before it.
SWITCH_PAUSE_FRAMES = [0, 25, 60]
SWITCH_COSTS = [4.0, 1.5, 0.5]


def find_mandarin_spans(
    chunk: AudioChunk, vad: VadResult, encoder_output: EncoderOutput, whisper: Whisper
) -> list[FrameSpan]:
    """Return the spans of `chunk` that may be Mandarin, each from mid-pause to mid-pause.

    `vad` is that of the audio that `chunk` was split from. The spans are relative to `chunk`.
    """
    frame_indices, frame_count = chunk.frame_indices, len(chunk.frame_indices)
    speech_mask = vad.speech_mask[frame_indices]
    if not (windows := _select_speech_windows(speech_mask)):
        return []
    window_log_odds = np.array(whisper.compute_english_log_odds(encoder_output, windows))
    threshold = _compute_threshold(window_log_odds)
    if window_log_odds.min() > threshold - SCREENING_MARGIN_LOG_ODDS:
        return []

    level_db = ndimage.uniform_filter1d(vad.level_db[frame_indices], LEVEL_SMOOTHING_FRAMES)
    phrases = [phrase for run in find_runs(speech_mask) for phrase in _split_phrase(run, level_db)]
    padded_phrases = [
        (max(start - PHRASE_PADDING_FRAMES, 0), min(end + PHRASE_PADDING_FRAMES, frame_count))
        for start, end in phrases
    ]
    log_odds = np.array(
        [whisper.compute_english_log_odds(encoder_output, [span])[0] for span in padded_phrases]
    )
    phrase_seconds = np.diff(phrases)[:, 0] / FRAMES_PER_SECOND
    gains = (threshold - log_odds).clip(-MAX_PHRASE_LOG_ODDS, MAX_PHRASE_LOG_ODDS) * phrase_seconds

    pauses = [(start, end) for (_, start), (end, _) in itertools.pairwise(phrases)]
    # Chunking shortens long pauses, so their lengths are measured in the original frames.
    pause_frames = [frame_indices[end] - frame_indices[start - 1] for start, end in pauses]
    switch_costs = np.interp(pause_frames, SWITCH_PAUSE_FRAMES, SWITCH_COSTS)
    mandarin_mask = _run_viterbi(gains, switch_costs)
    boundaries = [0, *((start + end) // 2 for start, end in pauses), frame_count]
    return [(boundaries[start], boundaries[end]) for start, end in find_runs(mandarin_mask)]


def _select_speech_windows(speech_mask: BoolArray) -> list[FrameSpan]:
    last_start = max(len(speech_mask) - WINDOW_FRAMES, 0)
    return [
        (start, min(start + WINDOW_FRAMES, len(speech_mask)))
        for start in [*range(0, last_start, HOP_FRAMES), last_start]
        if speech_mask[start : start + WINDOW_FRAMES].mean() > MIN_WINDOW_SPEECH_FRACTION
    ]


def _compute_threshold(window_log_odds: Float64Array) -> float:
    """The speaker's English is the median of the English windows, or else the best window."""
    english_mask = window_log_odds >= min(window_log_odds.max(), 0)
    threshold = np.median(window_log_odds[english_mask]) - SPEAKER_MARGIN_LOG_ODDS
    return float(np.clip(threshold, MIN_THRESHOLD_LOG_ODDS, MAX_THRESHOLD_LOG_ODDS))


def _split_phrase(span: FrameSpan, level_db: Float64Array) -> list[FrameSpan]:
    """Split a long `span` at its quietest frames: a speaker may switch language without a pause."""
    start, end = span
    if end - start <= MAX_PHRASE_FRAMES:
        return [span]
    earliest, latest = start + MIN_SPLIT_FRAMES, end - MIN_SPLIT_FRAMES
    boundary = earliest + int(level_db[earliest:latest].argmin())
    return _split_phrase((start, boundary), level_db) + _split_phrase((boundary, end), level_db)


def _run_viterbi(gains: Float64Array, switch_costs: Float64Array) -> BoolArray:
    """Return the mask of Mandarin phrases that maximizes their `gains` minus the `switch_costs`."""
    # The score and labels of the best path that ends in each language.
    english, mandarin = (0.0, [False]), (gains[0], [True])
    for gain, cost in zip(gains[1:], switch_costs, strict=True):
        english_score, english_labels = max(english, (mandarin[0] - cost, mandarin[1]))
        mandarin_score, mandarin_labels = max(mandarin, (english[0] - cost, english[1]))
        english = english_score, [*english_labels, False]
        mandarin = mandarin_score + gain, [*mandarin_labels, True]
    _, labels = max(english, mandarin)
    return np.array(labels)
