"""The Whisper recognizer: isolate the candidate's answer in a recording, and transcribe it.

For each distinct channel, it drops beeps, separates near-field from far-field speech, drops the
spans that are Mandarin, decodes what remains, and rescores it with the item.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from interp_scorer.asr.beeps import find_beeps
from interp_scorer.asr.chunk_decoding import Segment, decode_chunk, is_hallucination
from interp_scorer.asr.decoder import EncoderOutput
from interp_scorer.asr.language_id import find_mandarin_spans
from interp_scorer.asr.rescoring import Rescorer, merge_results
from interp_scorer.asr.segmentation import AudioChunk, FramedAudio, split_into_chunks
from interp_scorer.asr.signal_quality import (
    has_no_signal,
    is_cut_off,
    may_be_incomplete,
    measure_signal_quality,
)
from interp_scorer.asr.speaker_network import load_speaker_network
from interp_scorer.asr.speakers import Channel, select_distinct_channels, split_near_and_far_field
from interp_scorer.asr.timing import measure_timing
from interp_scorer.asr.vad import SAMPLES_PER_FRAME, find_runs
from interp_scorer.asr.whisper import Whisper
from interp_scorer.data.arrays import BoolArray
from interp_scorer.data.flags import Flag
from interp_scorer.data.items import Item
from interp_scorer.data.rescoring import RescoringResult
from interp_scorer.data.transcription import (
    FRAMES_PER_SECOND,
    FluencyFeatures,
    FrameSpan,
    Transcription,
)
from interp_scorer.io.audio import Audio

# The exam's prompt is Mandarin that precedes the answer. These count speech frames.
MIN_PROMPT_FRAMES = FRAMES_PER_SECOND
MIN_ANSWER_FRAMES = FRAMES_PER_SECOND  # less may be a misclassified word of the prompt
PAUSE_AFTER_PROMPT_FRAMES = 30
MAX_EARLY_ANSWER_FRAMES = 15  # before the end of that pause

# Speech that may not belong to the answer
MIN_EXTRA_SPEECH_FRAMES = 50  # on each side of a beep
MIN_FAR_FIELD_WORDS = 3


class _EncodedChunk(NamedTuple):
    chunk: AudioChunk
    encoder_output: EncoderOutput


class _DecodedSpan(NamedTuple):
    """A span that may be Mandarin, decoded in isolation."""

    frame_mask: BoolArray  # over the `FramedAudio` that contains it
    segment: Segment


class _Answer(NamedTuple):
    transcription: Transcription
    audio: FramedAudio  # the frames that `transcription` covers


class WhisperRecognizer:
    """A thread-safe `SpeechRecognizer` for English answers that may contain Mandarin."""

    def __init__(self, whisper: Whisper, rescorer: Rescorer | None = None) -> None:
        load_speaker_network()  # Damaged weights raise here, before any response is scored.
        self.whisper = whisper
        self._rescorer = rescorer or Rescorer(whisper)

    def transcribe_audio(
        self, audio: Audio, transcript: str = "", item: Item | None = None
    ) -> Transcription:
        """Return the transcription of the clearest channel of `audio` that contains English.

        A non-empty `transcript` is used as the text, and only timing and signal quality are
        measured. Otherwise the English is rescored with `item`, if there is one.
        """
        channels = select_distinct_channels(audio)
        results = [self._transcribe_channel(channel, transcript, item) for channel in channels]
        best_index = next((index for index, result in enumerate(results) if result.english_text), 0)
        transcription = replace(
            results[best_index], channel_index=best_index, is_rescored=item is not None
        )
        if sum(bool(result.text) for result in results) > 1:
            transcription = transcription.add_flags(Flag.SECOND_VOICE)
        if not transcription.fluency_features and all(
            has_no_signal(channel.framed_audio.vad) for channel in channels
        ):
            transcription = transcription.add_flags(Flag.NO_SIGNAL)
        if audio.is_damaged:
            transcription = transcription.add_flags(Flag.DAMAGED_FILE)
        return transcription

    def _transcribe_channel(
        self, channel: Channel, transcript: str, item: Item | None
    ) -> Transcription:
        beep_mask = find_beeps(channel.framed_audio.frames)
        audio = channel.framed_audio.drop_frames(beep_mask)
        separated = None if transcript else self._transcribe_near_and_far_field(audio, item)
        transcription, answer = separated or self._transcribe_without_mandarin(
            audio, item, transcript
        )
        if transcription.english_text and not transcript:
            if _has_speech_around_beep(answer, beep_mask):
                transcription = transcription.add_flags(Flag.EXTRA_SPEECH)
            if is_cut_off(channel.audio, answer):
                transcription = transcription.add_flags(Flag.CUT_OFF)

        signal_quality = measure_signal_quality(answer) if transcription.english_text else None
        if signal_quality and signal_quality.has_second_voice:
            transcription = transcription.add_flags(Flag.SECOND_VOICE)
        if signal_quality and may_be_incomplete(channel.audio, channel.framed_audio, beep_mask):
            signal_quality = replace(signal_quality, may_be_incomplete=True)
        excluded_mask = np.ones(len(channel.framed_audio.frames), bool)
        excluded_mask[answer.source_indices] = False
        return replace(
            transcription,
            signal_quality=signal_quality,
            speech_spans=_find_speech_spans(answer),
            excluded_spans=find_runs(excluded_mask),
        )

    def _transcribe_near_and_far_field(
        self, audio: FramedAudio, item: Item | None
    ) -> _Answer | None:
        """Return None unless there are words far below the peak level.

        They are a neighbor's if the near field has English too, and otherwise a quiet candidate's.
        """
        if not (fields := split_near_and_far_field(audio)):
            return None
        near_field, far_field = fields
        far = self._transcribe_without_mandarin(far_field, item)
        far_text = far.transcription.english_text
        if len(far_text.split()) < MIN_FAR_FIELD_WORDS or is_hallucination(far_text):
            return None
        near = self._transcribe_without_mandarin(near_field, item)
        if near.transcription.english_text:
            return _Answer(near.transcription.add_flags(Flag.SECOND_VOICE), near.audio)
        return _Answer(far.transcription.add_flags(Flag.FAINT_SPEECH), far.audio)

    def _transcribe_without_mandarin(
        self, audio: FramedAudio, item: Item | None, transcript: str = ""
    ) -> _Answer:
        """Drop the Mandarin spans and transcribe the rest. If no answer remains, drop nothing."""
        chunks = self._encode_chunks(audio)
        spans = list(self._decode_possible_mandarin(audio, chunks))
        mandarin_spans = [span for span in spans if span.segment.flag == Flag.NOT_ENGLISH]
        answer, answer_chunks = audio, chunks
        if mandarin_spans:
            answer = audio.drop_frames(np.any([span.frame_mask for span in mandarin_spans], axis=0))
            answer_chunks = self._encode_chunks(answer)

        transcription = self._transcribe_chunks(answer, answer_chunks, item, transcript)
        has_uncertain_language = any(span.segment.is_possible_mandarin for span in spans)
        if not transcript and transcription.english_text and has_uncertain_language:
            transcription = transcription.add_flags(Flag.UNCLEAR_SPEECH)
        if not mandarin_spans:
            return _Answer(transcription, audio)

        if not transcription.english_text or not transcription.fluency_features:
            if transcript:
                return _Answer(self._transcribe_chunks(audio, chunks, item, transcript), audio)
            # A strong accent can be classified as Mandarin. No word is scored, but it is timed.
            text = f"{_join_span_texts(mandarin_spans)} {transcription.text}".strip()
            features = self._measure_fluency(audio, text, chunks)
            return _Answer(Transcription(text, "", (Flag.NOT_ENGLISH,), features), audio)

        prompt_spans = [span for span in mandarin_spans if _is_prompt(span, audio, answer)]
        answer_spans = mandarin_spans[len(prompt_spans) :]
        if answer_spans and not transcript:
            text = f"{transcription.text} ({_join_span_texts(answer_spans)})"
            transcription = replace(transcription, text=text).add_flags(Flag.MIXED_LANGUAGE)
        return _Answer(replace(transcription, prompt_text=_join_span_texts(prompt_spans)), answer)

    def _encode_chunks(self, audio: FramedAudio) -> list[_EncodedChunk]:
        return [
            _EncodedChunk(chunk, self.whisper.encode_audio(chunk.samples))
            for chunk in split_into_chunks(audio)
        ]

    def _decode_possible_mandarin(
        self, audio: FramedAudio, chunks: Sequence[_EncodedChunk]
    ) -> Iterator[_DecodedSpan]:
        for chunk, chunk_output in chunks:
            for start, end in find_mandarin_spans(chunk, audio.vad, chunk_output, self.whisper):
                samples = chunk.samples[start * SAMPLES_PER_FRAME : end * SAMPLES_PER_FRAME]
                is_whole_chunk = end - start == len(chunk.frame_indices)
                span_output = chunk_output if is_whole_chunk else self.whisper.encode_audio(samples)
                frame_mask = np.zeros(len(audio.frames), bool)
                frame_mask[chunk.frame_indices[start] : chunk.frame_indices[end - 1] + 1] = True
                yield _DecodedSpan(frame_mask, decode_chunk(samples, span_output, self.whisper))

    def _transcribe_chunks(
        self,
        audio: FramedAudio,
        chunks: Sequence[_EncodedChunk],
        item: Item | None,
        transcript: str,
    ) -> Transcription:
        if transcript:
            flags = () if chunks else (Flag.NO_SPEECH,)
            features = self._measure_fluency(audio, transcript, chunks)
            return Transcription(transcript, transcript, flags, features)

        decoded = [self._decode_and_rescore(chunk, item) for chunk in chunks]
        segments = [segment for segment, _ in decoded]
        speech_segments = [segment for segment in segments if segment.flag != Flag.NO_SPEECH]
        english_segments = [
            segment for segment in speech_segments if segment.flag != Flag.NOT_ENGLISH
        ]
        # Mumbled speech can be classified as noise. No word is scored, but it is timed.
        timed_segments = (
            english_segments
            or speech_segments
            or [segment for segment in segments if not is_hallucination(segment.text)]
        )
        timed_text = _join_segment_texts(timed_segments)
        return Transcription(
            text=_join_segment_texts(speech_segments),
            english_text=_join_segment_texts(english_segments),
            flags=_merge_flags(segments),
            fluency_features=self._measure_fluency(audio, timed_text, timed_segments),
            log_probability=min(
                (segment.result.log_probability for segment in english_segments), default=0.0
            ),
            rescoring=merge_results([result for _, result in decoded if result]),
        )

    def _decode_and_rescore(
        self, chunk: _EncodedChunk, item: Item | None
    ) -> tuple[Segment, RescoringResult | None]:
        """Return the segment with its final text, and a rescoring result if it is English."""
        segment = decode_chunk(chunk.chunk.samples, chunk.encoder_output, self.whisper)
        if item is None or segment.flag in (Flag.NO_SPEECH, Flag.NOT_ENGLISH):
            return segment, None
        rescoring = self._rescorer.rescore_text(segment.text, segment.encoder_output, item)
        return replace(segment, result=replace(segment.result, text=rescoring.text)), rescoring

    def _measure_fluency(
        self, audio: FramedAudio, text: str, chunks: Sequence[_EncodedChunk | Segment]
    ) -> FluencyFeatures | None:
        timing = measure_timing(audio.vad.speech_mask, text)
        if timing is None or not chunks:
            return None
        encoder_states = np.concatenate([chunk.encoder_output.audio_states for chunk in chunks])
        return FluencyFeatures(timing, encoder_states.mean(axis=0), self.whisper.name)


def _is_prompt(span: _DecodedSpan, audio: FramedAudio, answer: FramedAudio) -> bool:
    """`answer` is `audio` without its Mandarin spans."""
    span_indices = audio.source_indices[span.frame_mask & audio.vad.speech_mask]
    answer_indices = answer.speech_indices
    if (
        not span.segment.is_certain_mandarin
        or len(span_indices) < MIN_PROMPT_FRAMES
        or len(answer_indices) < MIN_ANSWER_FRAMES
    ):
        return False
    pause_end = span_indices[-1] + PAUSE_AFTER_PROMPT_FRAMES
    return bool((answer_indices < pause_end).sum() < MAX_EARLY_ANSWER_FRAMES)


def _has_speech_around_beep(answer: FramedAudio, beep_mask: BoolArray) -> bool:
    frames_before = np.searchsorted(answer.speech_indices, np.flatnonzero(beep_mask))
    frames_after = len(answer.speech_indices) - frames_before
    return bool((np.minimum(frames_before, frames_after) > MIN_EXTRA_SPEECH_FRAMES).any())


def _find_speech_spans(audio: FramedAudio) -> list[FrameSpan]:
    """Return the runs of speech, in frames of the original recording."""
    source_indices = audio.source_indices.tolist()
    return [
        (source_indices[start], source_indices[end - 1] + 1)
        for start, end in find_runs(audio.vad.speech_mask)
    ]


def _merge_flags(segments: Sequence[Segment]) -> tuple[Flag, ...]:
    segment_flags = {segment.flag for segment in segments}
    speech_flags = segment_flags - {Flag.NO_SPEECH}
    if not speech_flags:
        return (Flag.NO_SPEECH,)
    flags = {flag for flag in speech_flags if flag}
    if Flag.NO_SPEECH in segment_flags:  # a chunk dropped as noise may have contained words
        flags.add(Flag.UNCLEAR_SPEECH)
    if Flag.NOT_ENGLISH in speech_flags and len(speech_flags) > 1:
        flags.remove(Flag.NOT_ENGLISH)
        flags.add(Flag.MIXED_LANGUAGE)
    return tuple(sorted(flags))


def _join_segment_texts(segments: Sequence[Segment]) -> str:
    return " ".join(segment.text for segment in segments)


def _join_span_texts(spans: Sequence[_DecodedSpan]) -> str:
    return _join_segment_texts([span.segment for span in spans])
