"""Forced alignment: the start and end time of each word of a transcript."""

import difflib
import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from interp_scorer.asr.decoder import EncoderOutput
from interp_scorer.asr.segmentation import FramedAudio, split_into_chunks
from interp_scorer.asr.speakers import select_distinct_channels
from interp_scorer.asr.vad import find_runs
from interp_scorer.asr.whisper import Whisper
from interp_scorer.data.arrays import BoolArray
from interp_scorer.data.transcription import FRAMES_PER_SECOND, Transcription
from interp_scorer.io.audio import Audio


def align_words(
    audio: Audio, transcription: Transcription, words: Sequence[str], whisper: Whisper
) -> Iterator[tuple[str, float, float]]:
    """Yield each of `words` with its start and end, in seconds from the start of `audio`.

    `transcription` gives the channel and the excluded spans. `words` may differ from its text.
    """
    answer = _extract_answer(audio, transcription)
    chunks = split_into_chunks(answer)
    encoder_outputs = [whisper.encode_audio(chunk.samples) for chunk in chunks]
    word_groups = _assign_words_to_chunks(words, encoder_outputs, whisper)
    for chunk, output, chunk_words in zip(chunks, encoder_outputs, word_groups, strict=True):
        if not chunk_words:
            continue
        boundaries = whisper.find_word_boundaries(output, chunk_words)
        boundaries = _constrain_boundaries(boundaries, len(chunk.frame_indices))
        speech_mask = answer.vad.speech_mask[chunk.frame_indices]
        source_indices = answer.source_indices[chunk.frame_indices]
        for word, (start, end) in zip(chunk_words, itertools.pairwise(boundaries), strict=False):
            # Whisper attaches a pause to an adjacent word, so only the longest speech run counts.
            word_indices = source_indices[start:end][_find_longest_run(speech_mask[start:end])]
            first, last = word_indices[[0, -1]].tolist()
            yield word, first / FRAMES_PER_SECOND, (last + 1) / FRAMES_PER_SECOND


def _extract_answer(audio: Audio, transcription: Transcription) -> FramedAudio:
    framed_audio = select_distinct_channels(audio)[transcription.channel_index].framed_audio
    excluded_mask = np.zeros(len(framed_audio.frames), bool)
    for start, end in transcription.excluded_spans:
        excluded_mask[start:end] = True
    return framed_audio.drop_frames(excluded_mask)


def _assign_words_to_chunks(
    words: Sequence[str], encoder_outputs: Sequence[EncoderOutput], whisper: Whisper
) -> list[Sequence[str]]:
    """Split `words` by aligning them to each chunk's hypothesis, which they need not equal."""
    if len(encoder_outputs) <= 1:
        return [words] * len(encoder_outputs)
    hypotheses = [whisper.decode_text(output).text.split() for output in encoder_outputs]
    matcher = difflib.SequenceMatcher(
        a=_normalize_words(itertools.chain(*hypotheses)), b=_normalize_words(words), autojunk=False
    )
    anchors = [(hypothesis_end, end) for _, _, hypothesis_end, _, end in matcher.get_opcodes()]
    hypothesis_offsets, word_offsets = np.array([(0, 0), *anchors]).T
    chunk_ends = np.interp(np.cumsum(list(map(len, hypotheses))), hypothesis_offsets, word_offsets)
    boundaries = [0, *chunk_ends[:-1].round().astype(int), len(words)]
    return [words[start:end] for start, end in itertools.pairwise(boundaries)]


def _normalize_words(words: Iterable[str]) -> list[str]:
    return [word.lower().strip(".,!?") for word in words]


def _constrain_boundaries(boundaries: Sequence[int], frame_count: int) -> list[int]:
    """Make `boundaries` strictly increasing and at most `frame_count`, or return [] if none fit."""
    word_count = len(boundaries) - 1
    if frame_count < word_count:
        return []
    min_boundaries = np.arange(len(boundaries))
    slack = np.maximum.accumulate(boundaries - min_boundaries).clip(max=frame_count - word_count)
    return (slack + min_boundaries).tolist()


def _find_longest_run(mask: BoolArray) -> slice:
    """Return the longest run of true values, or all of `mask` if it has none."""
    return slice(*max(find_runs(mask), key=lambda run: run[1] - run[0], default=(0, len(mask))))
