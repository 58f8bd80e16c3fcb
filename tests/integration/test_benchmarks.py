"""Each benchmark, run on toy data."""

import json
import re
import sys

import pandas as pd
import pytest
import soundfile

from benchmarks.accuracy.agreement import gug, mqm, spoken_call
from benchmarks.accuracy.learning_curve.run import measure_learning_curve
from benchmarks.accuracy.real_speech import fluency
from benchmarks.accuracy.real_speech import measure as real_speech
from benchmarks.accuracy.transcription import run as transcription
from benchmarks.performance.cluster import cost
from benchmarks.performance.growth import run as growth
from benchmarks.performance.large_run import run as large_run
from benchmarks.performance.speed import benchmark, transcripts
from benchmarks.results import RESULTS_DIRECTORY_VARIABLE
from benchmarks.robustness.exam_day import equipment, non_answers
from corpora.practice import load_strict_marks
from interp_scorer.inference.registry import DEFAULT_ENCODER
from interp_scorer.io.audio import SAMPLE_RATE
from tests.corpus_fixtures import (
    write_mqm_corpus,
    write_speechocean_corpus,
    write_spoken_call_corpus,
)
from tests.helpers import DATA_DIRECTORY, generate_noise, run_command
from tests.model_cache import load_whisper


@pytest.fixture
def run_benchmark(tmp_path, monkeypatch):
    """A function that runs a script, and returns its output and its results file's metrics."""
    results_directory = tmp_path / "benchmark_results"
    monkeypatch.setenv(RESULTS_DIRECTORY_VARIABLE, str(results_directory))

    def run_script(module, *arguments):
        if hasattr(module, "Whisper"):
            monkeypatch.setattr(module, "Whisper", load_whisper)
        result = run_command(module.main, *arguments)
        assert result.exit_code == 0, result.output
        [results_path] = results_directory.iterdir()
        return result.output, json.loads(results_path.read_bytes())["metrics"]

    return run_script


@pytest.fixture
def mqm_directory(short_answers, practice, tmp_path):
    """One in eight sources is in the dev split, so the largest training set repeats its own."""
    directory = write_mqm_corpus(tmp_path / "mqm", short_answers, practice.items)
    path = directory / "wmt20_news.tsv.xz"
    rows = pd.read_csv(path, sep="\t")
    copies = [rows.assign(seg=rows["seg"] + f"-{index}") for index in range(10)]
    pd.concat(copies).to_csv(path, sep="\t", index=False)
    return directory


@pytest.fixture
def spoken_call_directory(tmp_path):
    return write_spoken_call_corpus(tmp_path / "spoken_call")


@pytest.fixture
def speechocean_directory(tmp_path):
    return write_speechocean_corpus(tmp_path / "speechocean")


@pytest.fixture
def mandarin_directory(tmp_path):
    """A manifest of one Mandarin clip."""
    directory = tmp_path / "mandarin"
    directory.mkdir()
    manifest = f"path\ttext\n{DATA_DIRECTORY / 'mandarin.mp3'}\t新图书馆\n"
    (directory / "manifest.tsv").write_text(manifest, encoding="utf-8")
    return directory


def test_mqm_reports_published_metrics_and_trained_model(
    run_benchmark, mqm_directory, checkpoint_directory
):
    output, metrics = run_benchmark(
        mqm, mqm_directory, "--systems", 4, "--work", checkpoint_directory
    )
    assert re.search(r"COMET-22 +1\.000 .* 1\.000", output)
    assert re.search(r"ours, after train +0\.[89]", output)
    assert metrics["correlations"]["COMET-22"]["within-item r"]["value"] == pytest.approx(1)


def test_spoken_call_reports_baselines(run_benchmark, spoken_call_directory, checkpoint_directory):
    output, metrics = run_benchmark(
        spoken_call, spoken_call_directory, "--work", checkpoint_directory
    )
    assert re.search(r"chrF +1\.0.*\nBERTScore-style +1\.0.*\nraw_score +1\.0", output)
    assert metrics["roc_auc"]["meaning"]["raw_score"] == 1


def test_gug_excludes_misspelled_sentences(run_benchmark, checkpoint_directory, tmp_path):
    ratings = {
        "He likes his new job.": 4,
        "He like job new his.": 2,
        "He is like job.": 2.5,
        "He lieks it.": 1,
    }
    table = pd.DataFrame(ratings.items(), columns=["Sentence", "Average"]).assign(Dataset="dev")
    table.to_csv(tmp_path / "gug.tsv", sep="\t")
    (tmp_path / "words").write_text("he like likes his new job is it")
    output, metrics = run_benchmark(
        gug, tmp_path / "gug.tsv", tmp_path / "words", "--work", checkpoint_directory
    )
    assert "3 of 4" in output
    assert "grammar: r = 0.9" in output
    assert metrics["r"]["grammar"] > 0.9


def test_training_on_strict_marks_raises_qwk(practice, short_answers, checkpoint_directory):
    rows = load_strict_marks("dev").merge(short_answers[["item", "candidate"]])
    curve = measure_learning_curve(practice.items, rows, rows, [50], 3, checkpoint_directory)
    assert curve.loc[50, "QWK"] > curve.loc[0, "QWK"]


def test_real_speech_is_scored_through_command_line(run_benchmark, speechocean_directory, tmp_path):
    output, metrics = run_benchmark(real_speech, speechocean_directory, "--work", tmp_path / "work")
    assert "2 clips, exit status 0" in output
    assert "r = 1.000" in output
    assert metrics["clip_count"] == 2


def test_fluency_is_measured_by_group_and_on_concatenations(
    run_benchmark, speechocean_directory, tmp_path
):
    output, metrics = run_benchmark(fluency, speechocean_directory, "--work", tmp_path / "work")
    assert re.search(r"sex f +2 +1\.0", output)
    assert output.count("1 concatenations of clips") == len(metrics["concatenations"]) == 2


def test_transcription_reports_errors_fillers_and_word_starts(run_benchmark, tmp_path):
    output, metrics = run_benchmark(transcription, "--sentences", 1, "--work", tmp_path)
    assert "word starts" in output
    assert sum(metrics["grammar_errors"]["rescored"].values()) > 0
    assert metrics["fillers"]["filler_count"] > 0


def test_speed_on_recordings_compares_with_faster_whisper(run_benchmark, speechocean_directory):
    output, metrics = run_benchmark(
        benchmark, speechocean_directory, "--limit", 1, "--against", "default"
    )
    assert len(re.findall(r" 0\.0 +0 +[\d.]+ *$", output, re.MULTILINE)) == 2
    assert list(metrics["systems"]) == ["interp-score", "default"]


def test_speed_on_transcripts_compares_with_bertscore(run_benchmark):
    output, metrics = run_benchmark(transcripts, "--responses", 3, "--encoder", DEFAULT_ENCODER)
    assert output.count("per second") == len(metrics["responses_per_second"]) == 2


def test_growth_reports_each_nonzero_size(run_benchmark):
    output, metrics = run_benchmark(growth, "--recordings", 2, "--transcripts", 0)
    assert re.fullmatch(r"2 recordings: \d+ s, [\d.]+ GB; \d+ s to run again .*\n", output)
    assert [exam["response_count"] for exam in metrics["exams"]] == [2]


def test_large_run_times_each_request(run_benchmark, tmp_path):
    output, metrics = run_benchmark(
        large_run, "--responses", 150, "--candidates", 1, "--work", tmp_path
    )
    assert output.count("the slowest of") == len(metrics["app"]["max_request_seconds"]) == 18


def test_cluster_cost_reports_scheduler_cpu_time(run_benchmark):
    output, metrics = run_benchmark(cost, "--responses", 20)
    assert "scheduler: " in output
    assert metrics["cpu_ms_per_response"]["scheduler"] > 0


def test_non_answers_get_lowest_level_and_are_queued(run_benchmark, mandarin_directory, tmp_path):
    soundfile.write(tmp_path / "noise.ogg", generate_noise(2), SAMPLE_RATE)
    output, metrics = run_benchmark(non_answers, mandarin_directory, tmp_path, "--work", tmp_path)
    assert output.count("0 above D, 0 not queued") == 3
    assert set(metrics) == {"Mandarin", "noise", "silence"}


def test_scores_are_invariant_to_inverted_channel_and_batch(
    speechocean_directory, mandarin_directory, executor, tmp_path
):
    variants = ["inverted right channel"]
    metrics = equipment.measure_invariance(
        speechocean_directory, mandarin_directory, 1, tmp_path / "work", variants, executor
    )
    counts = metrics["variants"]["inverted right channel"]
    assert (counts["answers"], counts["changed"]) == (2, 0)
    assert metrics["rescored"]["changed_count"] == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs dnotify")
def test_faults_in_settle_lose_no_mark(run_benchmark):
    from benchmarks.robustness.faults import run as faults  # imports fcntl

    options = ["--points", 1, "--files", 1, "--recordings", 0, "--no-exec"]
    output, metrics = run_benchmark(faults, "--scenario", "settle", *options)
    assert "0 failed" in output
    assert metrics["fault_count"] >= 3
    assert metrics["remedy_counts"]["free_space"] == 1
