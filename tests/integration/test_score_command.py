import shutil
import socket
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import soundfile

import interp_scorer
from interp_scorer import InputError
from tests.helpers import (
    CORRECT_ANSWER,
    DATA_DIRECTORY,
    SAMPLE_AUDIO,
    SAMPLE_ITEMS,
    read_csv,
    run_cli,
    write_responses,
)

FAILING_RUN_SCRIPT = """
import os, resource, signal, sys
import interp_scorer

def fail_after_two(completed_count, total_count):
    if completed_count == 2 and sys.argv[3] == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    if completed_count == 2:
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

interp_scorer.score(sys.argv[1], out=sys.argv[2], on_progress=fail_after_two)
"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory, scorer):
    """The demo's run directory and output, with the models cached and the network blocked."""
    directory, connections = tmp_path_factory.mktemp("demo"), []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket, "getaddrinfo", lambda *address, **_: connections.append(address))
        patch.setattr(socket.socket, "connect", lambda _, address: connections.append(address))
        result = run_cli("demo", "--out", directory)
    assert (result.exit_code, connections) == (0, [])
    return directory, result.output


def test_demo_covers_all_four_levels_offline(demo):
    directory, output = demo
    scores, candidates = read_csv(directory / "scores.csv"), read_csv(directory / "candidates.csv")
    header = b"\xef\xbb\xbfcandidate,item,file,status"
    assert (directory / "scores.csv").read_bytes().startswith(header)
    assert set(scores["status"]) == {"scored"}  # 002 clearly says "fifty" for "fifteen"
    assert set(scores["level"]) == set("ABCD")
    assert (scores["fluency"] != "").all()
    assert list(candidates["candidate"] + candidates["level"]) == ["001A", "002B", "003C", "004D"]
    assert "12 responses from 4 candidate(s)" in output


def test_each_bad_recording_gets_a_row_and_affects_no_other(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    audio = tmp_path / "考场" / "audio"
    audio.mkdir(parents=True)
    shutil.copy(SAMPLE_ITEMS, audio.parent)
    shutil.copy(SAMPLE_AUDIO / "002_Q1.mp3", audio)
    shutil.copy(DATA_DIRECTORY / "mandarin.mp3", audio / "mandarin_Q1.mp3")
    soundfile.write(audio / "silent_Q1.wav", np.zeros(32_000), 16_000)
    (audio / "broken_Q1.wav").write_text("not audio")
    (audio / "instructions.mp3").touch()
    result = run_cli("check", audio)
    assert (result.exit_code, result.output.count("Problem:")) == (1, 3)

    assert run_cli(audio).exit_code == 1
    scores = read_csv("results/scores.csv").set_index("file")
    rows = scores[["status", "score", "flags"]].apply(tuple, axis=1)
    assert rows.drop("002_Q1.mp3").to_dict() == {
        "broken_Q1.wav": ("failed", "", "unreadable"),
        "instructions.mp3": ("failed", "", "unmatched_file"),
        "mandarin_Q1.mp3": ("review", "0.0", "not_english"),
        "silent_Q1.wav": ("review", "0.0", "no_signal;no_speech"),
    }
    row_in_demo = read_csv(demo[0] / "scores.csv").set_index("file").loc["002_Q1.mp3"]
    assert scores.loc["002_Q1.mp3"].equals(row_in_demo)
    assert list(read_csv("results/candidates.csv")["status"]) == ["provisional"] * 4


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")
@pytest.mark.parametrize(("failure", "message"), [("kill", ""), ("full disk", "make room")])
def test_killed_run_or_full_disk_loses_no_score(executor, tmp_path, failure, message):
    table = write_responses(tmp_path, [(n, "Q1", CORRECT_ANSWER[: 20 + 10 * n]) for n in range(5)])
    shutil.copyfile(SAMPLE_ITEMS, tmp_path / "items.csv")
    out, reports = tmp_path / "out", []
    command = [sys.executable, "-c", FAILING_RUN_SCRIPT, table, out, failure]
    process = subprocess.run(command, capture_output=True, text=True)
    assert (bool(process.returncode), message in process.stderr) == (True, True)
    with pytest.raises(InputError, match="unfinished"):
        interp_scorer.tables(out)
    with pytest.raises(InputError, match="unfinished"):
        interp_scorer.finalise(out)
    resumed = interp_scorer.score(
        table, out=out, executor=executor, on_progress=lambda *report: reports.append(report)
    )
    assert reports[-1] == (3, 3)
    uninterrupted = interp_scorer.score(table, out=tmp_path / "other", executor=executor)
    pd.testing.assert_frame_equal(resumed.scores, uninterrupted.scores)
