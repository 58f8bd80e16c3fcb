"""Transcribe a directory with faster-whisper or transformers, using every core.

`speed.benchmark` times this module as a subprocess.
"""

import json
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from interp_scorer.io.audio import SAMPLE_RATE, Samples, read_audio

MODES = ("default", "greedy", "batched", "transformers")  # all but the last are faster-whisper
DEFAULT_BEAM_SIZE = 5  # faster-whisper's

Transcriber = Callable[[Samples], str]


def main(
    mode: str, model_directory: str, audio_directory: str, output_path: str, core_count: str
) -> None:
    """Write a JSON object that maps each file name to its transcript."""
    paths = sorted(Path(audio_directory).iterdir())
    worker_count = min(int(core_count), len(paths))
    thread_count = int(core_count) // worker_count
    if mode == "transformers":
        transcribe_samples = _load_transformers(model_directory, thread_count)
    else:
        transcribe_samples = _load_faster_whisper(mode, model_directory, worker_count, thread_count)
    with ThreadPoolExecutor(worker_count) as pool:
        # faster-whisper's audio decoder does not work with PyAV 19.
        texts = pool.map(lambda path: transcribe_samples(read_audio(path).samples), paths)
        transcripts = {path.name: text for path, text in zip(paths, texts, strict=True)}
    Path(output_path).write_text(json.dumps(transcripts), encoding="utf-8")


def _load_faster_whisper(
    mode: str, model_directory: str, worker_count: int, thread_count: int
) -> Transcriber:
    from faster_whisper import BatchedInferencePipeline, WhisperModel

    model = WhisperModel(
        model_directory,
        "cpu",
        compute_type="int8",
        cpu_threads=thread_count,
        num_workers=worker_count,
    )
    beam_size = 1 if mode == "greedy" else DEFAULT_BEAM_SIZE

    def transcribe_samples(samples: Samples) -> str:
        pipeline = BatchedInferencePipeline(model) if mode == "batched" else model
        # Setting `language` skips language identification, which interp-score does run.
        segments, _ = pipeline.transcribe(samples, language="en", beam_size=beam_size)
        return " ".join(segment.text for segment in segments)

    return transcribe_samples


def _load_transformers(model_directory: str, thread_count: int) -> Transcriber:
    import torch
    from transformers import WhisperForConditionalGeneration, WhisperProcessor

    model = WhisperForConditionalGeneration.from_pretrained(model_directory)
    processor = WhisperProcessor.from_pretrained(model_directory)

    def transcribe_samples(samples: Samples) -> str:
        torch.set_num_threads(thread_count)
        features = processor(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt").input_features
        token_ids = model.generate(features, language="en")[0]
        return str(processor.decode(token_ids, skip_special_tokens=True))

    return transcribe_samples


if __name__ == "__main__":
    main(*sys.argv[1:])
