"""A response as a Praat TextGrid, on the timeline of its original file."""

from collections.abc import Sequence
from pathlib import Path

from praatio import textgrid

from interp_scorer.data.transcription import FrameSpan, Transcription, convert_span_to_seconds
from interp_scorer.io.checksums import hash_values
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.records import ResponseRecord

Interval = tuple[float, float, str]  # start and end in seconds, and label


def compute_textgrid_fingerprints(snapshot: RunSnapshot) -> list[str]:
    """Return, for each row, a hash of the audio and the transcript that its TextGrid shows."""
    fingerprints = []
    for final_score in snapshot.final_scores:
        record, transcript = final_score.record, final_score.current_score.transcript
        audio = record.checksum, record.start, record.end, record.channel
        fingerprints.append(hash_values(record.key, audio, transcript))
    return fingerprints


def write_textgrid(
    path: Path,
    record: ResponseRecord,
    duration_seconds: float,
    transcription: Transcription,
    words: Sequence[Interval],
) -> None:
    offset = record.start or 0.0
    end = round(offset + duration_seconds, 4)

    def label_spans(spans: Sequence[FrameSpan], label: str) -> list[Interval]:
        return [(*convert_span_to_seconds(span, offset), label) for span in spans]

    pauses = [(start, stop, "pause") for start, stop, _ in transcription.iter_pauses(offset)]
    tiers = {
        "item": [(offset, end, record.key.item)],
        "words": words,
        "speech": [*label_spans(transcription.speech_spans, "speech"), *pauses],
        "left out": label_spans(transcription.excluded_spans, "left out"),
    }
    grid = textgrid.Textgrid(0, end)
    for name, intervals in tiers.items():
        grid.addTier(textgrid.IntervalTier(name, intervals, 0, end))
    grid.save(str(path), "long_textgrid", includeBlankSpaces=True)
