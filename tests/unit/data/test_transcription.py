from interp_scorer.data.flags import Flag
from interp_scorer.data.transcription import Transcription


def test_pause_duration_omits_excluded_spans():
    transcription = Transcription(
        "", "", speech_spans=[(0, 100), (300, 400), (450, 500)], excluded_spans=[(150, 200)]
    )
    assert list(transcription.iter_pauses(10)) == [(11, 13, 1.5), (14, 14.5, 0.5)]


def test_added_flags_are_sorted_and_unique():
    transcription = Transcription("", "", (Flag.NOISY,)).add_flags(Flag.NOISY, Flag.CLIPPED)
    assert transcription.flags == (Flag.CLIPPED, Flag.NOISY)
