import threading

import pytest

from interp_scorer.errors import InputError
from interp_scorer.office.download_progress import measure_download_megabytes
from interp_scorer.office.jobs import Job, JobRunner
from interp_scorer.office.worker import JobResult, Progress


def test_one_job_runs_for_each_exam_and_one_long_job_in_all():
    runner, may_finish = JobRunner(allow_subprocess=False), threading.Event()

    def start_job(exam_id, is_long):
        runner.start_job(
            Job(exam_id, "score", {}, is_long), lambda _: may_finish.wait() and JobResult()
        )

    start_job("a", is_long=True)
    with pytest.raises(InputError, match="This exam"):
        start_job("a", is_long=False)
    with pytest.raises(InputError, match="Another exam"):
        start_job("b", is_long=True)
    start_job("b", is_long=False)
    may_finish.set()
    runner.wait_for_jobs()
    assert not runner.list_running_jobs()


def test_unexpected_error_ends_the_job_with_a_problem():
    runner, job = JobRunner(), Job("a", "export", {}, is_long=False)
    runner.start_job(job, lambda _: 1 / 0)
    runner.wait_for_jobs()
    assert "ZeroDivisionError" in job.result.problems[0]


def test_estimate_starts_again_with_each_stage():
    job = Job("a", "score", {}, is_long=True)
    for count in range(4):
        job.handle_event(Progress("finding", count, 10))
    assert job.estimate_remaining_seconds() > 0
    job.handle_event(Progress("scoring", 5, 10))
    assert job.estimate_remaining_seconds() is None


def test_download_size_counts_partial_files(tmp_path):
    directory = tmp_path / "models--a--b" / "blobs"
    directory.mkdir(parents=True)
    (directory / "0.incomplete").write_bytes(bytes(2_000_000))
    assert measure_download_megabytes(tmp_path, ["a/b", "c/d"]) == 2
