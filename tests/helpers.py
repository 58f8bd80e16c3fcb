"""Paths, sample texts and synthetic audio that tests share."""

import shutil
from pathlib import Path

import av
import numpy as np
import pandas as pd
from click.testing import CliRunner

from interp_scorer.api.init import SAMPLE_EXAM
from interp_scorer.io.audio import SAMPLE_RATE, read_audio

DATA_DIRECTORY = Path(__file__).parent / "data"
SAMPLE_ITEMS = SAMPLE_EXAM / "items.csv"
SAMPLE_AUDIO = SAMPLE_EXAM / "audio"
CORRECT_ANSWER = "The new library opens in September and holds 2000 readers at a time."  # to Q1
SCRIPT_TAG = "<script>document.title='run'</script>"


def run_cli(*arguments):
    from interp_scorer.cli.main import main

    return run_command(main, *arguments)


def run_command(command, *arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def read_csv(path):
    """Read every cell as text."""
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def write_responses(directory, rows):
    """Write rows of candidate, item and transcript, and return the table's path."""
    path = directory / "r.csv"
    pd.DataFrame(rows, columns=["candidate", "item", "transcript"]).to_csv(path, index=False)
    return path


def generate_silence(seconds):
    return np.zeros(int(seconds * SAMPLE_RATE), np.float32)


def generate_noise(seconds, std=0.01):
    return np.random.default_rng(0).normal(0, std, int(seconds * SAMPLE_RATE)).astype(np.float32)


def generate_beep(frequency_hz=1000):
    phase = 2 * np.pi * frequency_hz * np.arange(6000) / SAMPLE_RATE
    return 0.5 * np.sin(phase).astype(np.float32)


def encode_audio(path, samples, container, codec):
    with av.open(str(path), "w", container) as file:
        stream = file.add_stream(codec, SAMPLE_RATE, layout="mono", bit_rate=48_000)
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.rate, frame.pts = SAMPLE_RATE, 0
        file.mux([*stream.encode(frame), *stream.encode(None)])


def write_mixed_exam(directory):
    """Write recordings and transcripts whose IDs and words need escaping, and return the table."""
    for name in ("002_Q2.mp3", "001_Q1.mp3"):
        shutil.copyfile(SAMPLE_AUDIO / name, directory / name)
    answer = read_audio(directory / "001_Q1.mp3").samples
    padded = np.r_[generate_silence(30), answer, generate_silence(15)]
    encode_audio(directory / "long.wma", padded, "asf", "wmav2")
    disfluent_answer = "<r>Um, the the pear, sorry, apple harvest fell by 15% last year</r>"
    rows = [
        ("007", "Q2", "", "002_Q2.mp3", "", ""),
        ("007", "Q1", "", "long.wma", 28, 40),
        (SCRIPT_TAG, "Q2", f"{SCRIPT_TAG} The weather is dry.", "", "", ""),
        (SCRIPT_TAG, "Q1", "", "", "", ""),
        ("=1+1", "Q1", f"=1+1 {CORRECT_ANSWER}", "", "", ""),
        ("=1+1", "Q2", disfluent_answer, "", "", ""),
    ]
    columns = ["candidate", "item", "transcript", "file", "start", "end"]
    pd.DataFrame(rows, columns=columns).to_csv(directory / "r.csv", index=False)
    return directory / "r.csv"
