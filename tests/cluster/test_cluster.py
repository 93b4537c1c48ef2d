"""Chains on a real Dask cluster, on loopback."""

import gc
import os
import signal
import time

import numpy as np
import pytest

import pamkit
from graphs import random_spec
from pamkit.errors import WorkerLostError

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.xdist_group("cluster")

LABELLED = {
    "levels": [
        {"name": "root", "size": 1},
        {"name": "label", "observed": True, "exits": 1},
        {"name": "sub", "nodes": ["x", "y", {"name": "z", "seeds": ["apple"]}]},
    ]
}


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with distributed.Client(n_workers=2, threads_per_worker=2, **options) as connected:
        yield connected


def assert_same(first, second):
    np.testing.assert_array_equal(first.topic_word, second.topic_word)
    np.testing.assert_array_equal(first.doc_topic, second.doc_topic)
    np.testing.assert_equal(first.trace, second.trace)


@pytest.mark.parametrize(
    "spec",
    [
        "hpam2",
        "hpam1",
        pamkit.preset("lda", topics=300),
        LABELLED,
        random_spec(3),
        "hdp",
        "np_pam",
        "ibp",
    ],
)
def test_a_cluster_gives_the_local_bits(spec, client):
    corpus, _ = pamkit.simulate(spec, 150, (np.arange(150) % 60).tolist(), 200)
    local = pamkit.fit(spec, corpus, 32, threads=1, rounds=2)
    assert_same(pamkit.fit(spec, corpus, 32, rounds=2, client=client), local)


def test_more_workers_than_documents(client):
    corpus = [["a", "b", "a"]]
    assert_same(pamkit.fit("pam", corpus, 5, client=client), pamkit.fit("pam", corpus, 5))


def test_workers_are_left_empty(client):
    pamkit.fit("lda", pamkit.simulate("lda", 20, 10, 50)[0], 2, client=client)
    deadline = time.monotonic() + 30
    while any(client.run(lambda dask_worker: len(dask_worker.state.actors)).values()):
        assert time.monotonic() < deadline
        gc.collect()
        client.run(gc.collect)


@pytest.mark.parametrize("name", ["hlda", "hpy"])
def test_a_process_that_cannot_be_sharded_says_so(name, client):
    with pytest.raises(pamkit.PamkitError, match="cannot be sharded"):
        pamkit.fit(name, [["a", "b"]], client=client)


def kill_a_worker(client):
    client.wait_for_workers(2)
    os.kill(min(client.run(os.getpid).values()), getattr(signal, "SIGKILL", signal.SIGTERM))


def test_a_chain_reports_a_lost_worker(client):
    client.wait_for_workers(2)
    chain = pamkit.Chain("lda", pamkit.simulate("lda", 50, 10, 50)[0], client=client)
    kill_a_worker(client)
    with pytest.raises(WorkerLostError):
        chain.sweep(5)


def test_a_fit_outlives_a_worker(client, monkeypatch):
    corpus, _ = pamkit.simulate("hpam2", 100, 20, 100)
    local, sweep, killed = pamkit.fit("hpam2", corpus, 12, rounds=2), pamkit.Chain.sweep, []

    def sweep_and_kill_once(chain):
        if chain.sweeps == 6 and not killed:
            killed.append(kill_a_worker(client))
        sweep(chain)

    client.wait_for_workers(2)
    monkeypatch.setattr(pamkit.Chain, "sweep", sweep_and_kill_once)
    assert_same(pamkit.fit("hpam2", corpus, 12, rounds=2, client=client), local)
    assert killed
