import pytest

from interp_scorer.io.audio_clock import DecodedFrame, position_by_timestamps

FRAME_SECONDS = 0.1


def position_frames(offsets):
    """`offsets` has each frame's timestamp minus its sample time."""
    frames = [
        DecodedFrame(FRAME_SECONDS, index * FRAME_SECONDS + offset)
        for index, offset in enumerate(offsets)
    ]
    return list(position_by_timestamps(frames, 0.0, is_clock_lost=False))


@pytest.mark.parametrize(
    "offsets",
    [[0] * 20 + [0.3, 0.2, 0.1] + [0] * 17, [0] * 20 + [9999] + [0] * 19, [0] * 20 + [-2] * 20],
    ids=["jitter", "corrupt_timestamp", "chained_stream"],
)
def test_timestamp_anomaly_without_loss_moves_nothing(offsets):
    blocks = position_frames(offsets)
    assert blocks[-1].end_seconds == pytest.approx(4)
    assert not any(block.is_damaged for block in blocks)


@pytest.mark.parametrize(("offset_per_frame", "is_damaged"), [(0.0001, False), (0.01, True)])
def test_accumulating_offset_is_followed_and_is_damage_only_if_fast(offset_per_frame, is_damaged):
    blocks = position_frames([index * offset_per_frame for index in range(2000)])
    assert blocks[-1].end_seconds == pytest.approx(200 + 2000 * offset_per_frame, abs=0.1)
    assert any(block.is_damaged for block in blocks) == is_damaged


def test_backward_jump_invalidates_later_times():
    blocks = position_frames([0] * 20 + [-1] * 20)
    assert [block.is_damaged for block in blocks] == [False] * 20 + [True] * 20
