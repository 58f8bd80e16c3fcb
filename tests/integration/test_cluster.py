"""A real Dask scheduler and a worker process, with mutual TLS on the loopback interface."""

import os
import pickle
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import dask
import pandas as pd
import pytest

import interp_scorer
from benchmarks.performance.cluster.loopback import connect_client, start_loopback_cluster
from interp_scorer import InputError
from interp_scorer.execution.cluster import submit_tasks
from tests.fakes import create_fake_executor
from tests.helpers import CORRECT_ANSWER, SAMPLE_ITEMS, read_csv, write_mixed_exam, write_responses


@pytest.fixture(scope="module")
def cluster():
    """The cluster directory, a client and the scheduler process, which the last test kills."""
    with (
        start_loopback_cluster(1) as (directory, [scheduler, _]),
        connect_client(directory) as client,
    ):
        client.wait_for_workers(1, timeout=60)
        yield directory, client, scheduler


def test_http_servers_listen_on_loopback_and_have_no_routes(cluster):
    _, client, _ = cluster
    servers = [
        client.run_on_scheduler(
            lambda dask_scheduler: (
                dask_scheduler.http_server.address,
                dask_scheduler.http_server.port,
            )
        ),
        *client.run(
            lambda dask_worker: (dask_worker.http_server.address, dask_worker.http_server.port)
        ).values(),
    ]
    assert [host for host, _ in servers] == ["127.0.0.1"] * 2
    for _, port in servers:
        with pytest.raises(HTTPError, match="404"):
            build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/health")


def test_worker_that_dies_is_restarted_and_its_tasks_are_rescheduled(cluster, tmp_path):
    _, client, _ = cluster
    marker_path = tmp_path / "died"

    def exit_once(_, pickled_task):
        if not marker_path.exists():
            marker_path.touch()
            os._exit(1)
        return pickle.loads(pickled_task)

    results = [future.result() for _, future in submit_tasks(client, exit_once, "", iter(range(9)))]
    assert sorted(results) == list(range(9))


def test_cluster_matches_local_scores_after_losing_the_client(cluster, executor, tmp_path):
    directory, client, scheduler = cluster
    client.close()
    table = write_mixed_exam(tmp_path)
    with table.open("a") as file:
        file.write("x,Q1,,absent.wav,,\nx,Q2,,long.wma,90,99\n")

    def score_into(name, **options):
        return interp_scorer.score(table, SAMPLE_ITEMS, tmp_path / name, **options)

    def interrupt_client(completed_count, _):
        if completed_count == 1:
            raise KeyboardInterrupt

    def kill_scheduler(completed_count, _):
        if completed_count == 1:
            scheduler.kill()

    local_run = score_into("local", executor=executor)
    with pytest.raises(KeyboardInterrupt):
        score_into("cluster", cluster=directory, on_progress=interrupt_client)
    config = dask.config.collect([str(directory)], env={})
    with dask.config.set(dask.config.merge(dask.config.config, config)):
        run = score_into("cluster", cluster=config["scheduler-address"])
    pd.testing.assert_frame_equal(run.scores, local_run.scores)
    assert read_csv(run.folder / "queue.csv").equals(read_csv(local_run.folder / "queue.csv"))

    # The table has recordings, so the worker reuses the models that it has loaded.
    with pytest.raises(InputError, match="Lost the Dask scheduler"):
        score_into("lost", cluster=directory, on_progress=kill_scheduler)
    totals = []
    score_into("lost", executor=create_fake_executor(), on_progress=lambda _, n: totals.append(n))
    assert 0 < totals[0] < len(run.scores)


def test_invalid_scheduler_address_is_rejected(tmp_path):
    table = write_responses(tmp_path, [(1, "Q1", CORRECT_ANSWER)])
    with pytest.raises(InputError, match="Cannot reach"):
        interp_scorer.score(table, SAMPLE_ITEMS, tmp_path / "out", cluster="x://")
