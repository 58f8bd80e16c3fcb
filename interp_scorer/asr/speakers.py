"""Separate the speakers in a recording, by channel or by distance from the microphone."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from interp_scorer.asr.segmentation import FramedAudio
from interp_scorer.asr.vad import VadResult, convert_db_to_amplitude
from interp_scorer.data.transcription import FRAMES_PER_SECOND
from interp_scorer.io.audio import Audio

# Channel selection
SUFFICIENT_SNR_DB = 30.0  # above this, the louder channel is the better
MIN_CHANNEL_SPEECH_FRAMES = FRAMES_PER_SECOND // 2
MAX_ENVELOPE_CORRELATION = 0.8  # above this, two channels carry the same signal
MAX_DISTINCT_CHANNELS = 3

# Near-field and far-field speech
NEAR_FIELD_RANGE_DB = 16.0  # below the peak
AUDIBLE_RANGE_DB = 55.0  # below the peak
NEAR_FIELD_PADDING_FRAMES = 40  # on each side of a near-field frame
MIN_FAR_FIELD_SPEECH_FRAMES = FRAMES_PER_SECOND
MIN_FAR_FIELD_SNR_DB = 10.0


class Channel(NamedTuple):
    audio: Audio
    framed_audio: FramedAudio


def select_distinct_channels(audio: Audio) -> list[Channel]:
    """Return the clearest channel, then any with a different signal that may be speech."""
    channels = [
        Channel(channel_audio, FramedAudio.from_samples(channel_audio.samples))
        for channel_audio in (audio, *audio.other_channels)
    ]
    channels.sort(key=_get_clarity_key, reverse=True)  # stable, and the loudest channel is first
    selected = channels[:1]
    for channel in channels[1:]:
        vad = channel.framed_audio.vad
        if vad.speech_mask.sum() > MIN_CHANNEL_SPEECH_FRAMES and not any(
            _is_same_signal(vad, other.framed_audio.vad) for other in selected
        ):
            selected.append(channel)
    return selected[:MAX_DISTINCT_CHANNELS]


def split_near_and_far_field(audio: FramedAudio) -> tuple[FramedAudio, FramedAudio] | None:
    """Return the loud frames and the remaining ones, or None unless those may contain speech."""
    vad = audio.vad
    if not vad.has_speech:
        return None
    near_mask = ndimage.binary_dilation(
        vad.level_db > vad.peak_db - NEAR_FIELD_RANGE_DB, iterations=NEAR_FIELD_PADDING_FRAMES
    )
    inaudible_mask = vad.level_db < vad.peak_db - AUDIBLE_RANGE_DB
    far_vad = audio.drop_frames(near_mask | inaudible_mask).vad
    if (
        far_vad.speech_mask.sum() < MIN_FAR_FIELD_SPEECH_FRAMES
        or far_vad.snr_db < MIN_FAR_FIELD_SNR_DB
    ):
        return None
    return audio.drop_frames(~near_mask), audio.drop_frames(near_mask)


def _get_clarity_key(channel: Channel) -> tuple[bool, float]:
    vad = channel.framed_audio.vad
    return vad.has_speech, min(vad.snr_db, SUFFICIENT_SNR_DB)


def _is_same_signal(first: VadResult, second: VadResult) -> bool:
    envelopes = convert_db_to_amplitude(first.level_db), convert_db_to_amplitude(second.level_db)
    return bool(np.corrcoef(*envelopes)[0, 1] > MAX_ENVELOPE_CORRELATION)
