"""`textgrids`: forced alignment of a run's transcripts, exported for Praat."""

import logging
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import pandas as pd

from interp_scorer.api.arguments import AnyPath, to_optional_path
from interp_scorer.asr.whisper import Whisper
from interp_scorer.asr.word_alignment import align_words
from interp_scorer.data.transcription import Transcription
from interp_scorer.errors import InputError, RecordingError
from interp_scorer.export.textgrids import Interval, compute_textgrid_fingerprints, write_textgrid
from interp_scorer.export.tidy import ID_COLUMNS
from interp_scorer.inference.registry import strip_revision
from interp_scorer.io.audio import SAMPLE_RATE
from interp_scorer.io.csv_writer import encode_csv
from interp_scorer.io.files import FileNameAllocator
from interp_scorer.io.output_batch import OutputBatch, open_output_batch
from interp_scorer.messages import Message
from interp_scorer.parallel import ProgressCallback, count_available_cores, map_unordered
from interp_scorer.review.details import read_scored_audio
from interp_scorer.review.snapshot import RunSnapshot
from interp_scorer.storage.reader import open_reader

logger = logging.getLogger(__name__)

WORD_TIME_COLUMNS = [*ID_COLUMNS, "position", "word", "start", "end"]

type Alignment = tuple[float, list[Interval]]  # the duration in seconds, and the words


def textgrids(
    run: AnyPath,
    out: AnyPath | None = None,
    *,
    candidate: str | None = None,
    item: str | None = None,
    audio: AnyPath | None = None,
    on_progress: ProgressCallback | None = None,
) -> pd.DataFrame:
    """Align each transcript with its recording, and return the time of every word.

    An earlier file in `out` is renamed if it was edited, and moved to `outdated` if it is not
    replaced and no longer matches the run.

    Args:
        run: The run directory.
        out: Where to write that table and a TextGrid for each response, if anywhere.
        candidate: Only this candidate's responses.
        item: Only the responses to this item.
        audio: The directory of the recordings or the responses table, if it has moved.
        on_progress: Called with the number of responses completed and the total.

    Raises:
        InputError: If no response can be aligned, or `out` cannot be written.
    """
    with open_reader(Path(run)) as reader:
        snapshot = RunSnapshot(reader, to_optional_path(audio))
        recognizer_name = snapshot.signature.recognizer_name
        records = {
            index: snapshot.final_scores[index].record
            for index in snapshot.select_rows(candidate, item)
        }
        transcriptions = {
            index: transcription
            for index, record in records.items()
            if (transcription := reader.get_transcription(record, snapshot.signature))
        }
    if not transcriptions:
        raise InputError(t"None of these responses has a recording that this release has heard")
    whisper = Whisper(strip_revision(recognizer_name))

    def align_response(row_index: int) -> Alignment:
        return _align_response(snapshot, row_index, transcriptions[row_index], whisper)

    return export_alignments(
        snapshot, transcriptions, align_response, Path(run), to_optional_path(out), on_progress
    )


def export_alignments(
    snapshot: RunSnapshot,
    transcriptions: Mapping[int, Transcription],
    align_response: Callable[[int], Alignment],
    run_directory: Path,
    output_directory: Path | None,
    on_progress: ProgressCallback | None = None,
) -> pd.DataFrame:
    """Return the word times of the row indices in `transcriptions`, and write the files, if any."""
    fingerprints = compute_textgrid_fingerprints(snapshot)
    records = [final_score.record for final_score in snapshot.final_scores]
    # Every row is named, so that a name does not depend on which rows are selected.
    allocator = FileNameAllocator()
    names = [f"{allocator.allocate_name(*record.key)}.TextGrid" for record in records]
    output: AbstractContextManager[OutputBatch | None] = nullcontext()
    if output_directory:
        output = open_output_batch(
            output_directory, "textgrids", run_directory, set(fingerprints), ".TextGrid"
        )
    with output as batch:
        words_by_row = {}
        for index, (duration, words) in _iter_alignments(
            snapshot, transcriptions, align_response, on_progress
        ):
            words_by_row[index] = words
            if batch:
                with batch.stage_file(names[index], fingerprints[index]) as path:
                    write_textgrid(path, records[index], duration, transcriptions[index], words)
        rows = [
            (index + 1, *records[index].key, position, word, start, end)
            for index in sorted(words_by_row)
            for position, (start, end, word) in enumerate(words_by_row[index], 1)
        ]
        table = pd.DataFrame(rows, columns=WORD_TIME_COLUMNS)
        if batch:
            with batch.stage_file("word_times.csv") as path:
                path.write_bytes(encode_csv(table))
    return table


def _iter_alignments(
    snapshot: RunSnapshot,
    row_indices: Collection[int],
    align_response: Callable[[int], Alignment],
    on_progress: ProgressCallback | None,
) -> Iterator[tuple[int, Alignment]]:
    """Yield each row whose recording can be read. Raises `InputError` if there is none."""

    def try_alignment(row_index: int) -> Alignment | RecordingError:
        try:
            return align_response(row_index)
        except RecordingError as error:
            return error

    problems = []
    results = map_unordered(try_alignment, row_indices, count_available_cores())
    for count, (index, result) in enumerate(results, 1):
        if isinstance(result, RecordingError):
            path = snapshot.get_audio_path(snapshot.final_scores[index].record)
            problems.append(Message(t"{path}: {result}"))
        else:
            yield index, result
        if on_progress:
            on_progress(count, len(row_indices))
    if len(problems) == len(row_indices):
        raise InputError(*problems, t"If the recordings have moved, give their folder with `audio`")
    for problem in problems:
        logger.warning(Message(t"Left out {problem}"))


def _align_response(
    snapshot: RunSnapshot, row_index: int, transcription: Transcription, whisper: Whisper
) -> Alignment:
    """Return the response's duration in seconds, and its words on the file's timeline."""
    final_score = snapshot.final_scores[row_index]
    corrected, offset = final_score.corrected_score, final_score.record.start or 0
    text = corrected.transcript if corrected else transcription.english_text
    audio = read_scored_audio(snapshot, final_score.record)
    words = [
        (round(offset + start, 4), round(offset + end, 4), word)
        for word, start, end in align_words(audio, transcription, text.split(), whisper)
    ]
    return len(audio.samples) / SAMPLE_RATE, words
