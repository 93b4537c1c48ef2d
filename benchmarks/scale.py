"""Simulated corpora of many millions of tokens: memory, growth, and a local Dask cluster."""

import multiprocessing
import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from timing import heading, row, timed

import pamkit

LENGTH, VOCABULARY, SWEEPS = 100, 50_000, 3
"""The sweeps are a chain's first, which are its slowest."""


def _simulate(tokens, supers, subs):
    spec = pamkit.preset("hpam2", super_topics=supers, sub_topics=subs, alpha=0.05, beta=0.01)
    return pamkit.simulate(spec, tokens // LENGTH, LENGTH, VOCABULARY)[0]


def _write(tokens, path):
    np.save(path, _simulate(tokens, 30, 100).words)


def _peak():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def _fit(path):
    spec = pamkit.preset("hpam2", super_topics=30, sub_topics=100)
    pamkit.fit(spec, pamkit.simulate(spec, 50)[0], 1)  # load the compiled code
    idle, words = _peak(), np.load(path)
    vocabulary = [f"w{word}" for word in range(VOCABULARY)]
    corpus = pamkit.Corpus.from_arrays(words, np.arange(0, len(words) + 1, LENGTH), vocabulary)
    start, chain = timed(pamkit.Chain, spec, corpus, threads=2)
    sweeps = [timed(chain.sweep)[0] for _ in range(SWEEPS)]
    finish = timed(lambda: chain.model().save(path.with_suffix(".pamkit")))[0]
    return start, np.median(sweeps), finish, _peak(), idle


def _in_a_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def memory(corpus, arguments):
    """hPAM2 at 30 x 100 on 10 and 100 million simulated tokens, two threads, on Linux."""
    heading(
        "tokens",
        "start, s",
        "sweep, ns a token",
        "average and save, s",
        "peak, GB",
        "bytes a token above idle",
    )
    with tempfile.TemporaryDirectory() as folder:
        for tokens in (10**7, 10**8):
            path = Path(folder, "words.npy")
            _in_a_fresh_process(_write, tokens, path)
            start, sweep, finish, peak, idle = _in_a_fresh_process(_fit, path)
            times = f"{start:.1f}", f"{sweep / tokens * 1e9:.0f}", f"{finish:.1f}"
            row(f"{tokens:,}", *times, f"{peak / 1e9:.2f}", f"{(peak - idle) / tokens:.1f}")


def cluster(corpus, arguments):
    """Two one-thread Dask workers against one thread: hPAM2, 10 x 20, 20 million tokens."""
    from distributed import Client

    large, seconds = _simulate(20_000_000, 10, 20), []
    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        chains = [pamkit.Chain("hpam2", large, client=each) for each in (None, client)]
        for _ in range(min(4, arguments.blocks)):
            before = chains[1]._sampler.bytes_sent
            seconds.append([timed(chain.sweep, 10)[0] / 10 for chain in chains])
        sent = (chains[1]._sampler.bytes_sent - before) / 10
        same = (chains[0].token_topics() == chains[1].token_topics()).all()
    one, two = np.array(seconds).T
    heading("one thread, s a sweep", "two workers", "ratio", "MB sent a sweep", "same bits")
    row(
        f"{np.median(one):.2f}",
        f"{np.median(two):.2f}",
        f"{np.median(one / two):.2f}x",
        f"{sent / 1e6:.0f}",
        same,
    )
