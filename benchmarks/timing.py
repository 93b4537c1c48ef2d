"""Clocks and tables."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

import pamkit

BLOCK = 10
"""Sweeps in one timed block, which holds one update of the priors."""


def timed(function, *arguments, **options):
    """Return the seconds that a call takes, and its result."""
    began = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - began, result


def command(*arguments):
    """Return the seconds that a pamkit command takes."""
    line = [sys.executable, "-m", "pamkit", *map(str, arguments)]
    return timed(subprocess.run, line, check=True, capture_output=True)[0]


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def ours(spec, corpus, **options):
    """Return a function that runs a block of our sampler, and gives its seconds and topics."""
    chain = pamkit.Chain(spec, corpus, **options)
    return lambda: (timed(chain.sweep, BLOCK)[0], len(chain.topics))


@contextmanager
def peer(corpus, library, name, options, python=sys.executable):
    """Yield such a function for a peer."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "documents.json")
        path.write_text(json.dumps([words for words in corpus if words]))
        line = [
            python,
            Path(__file__).with_name("peer.py"),
            path,
            library,
            name,
            json.dumps(options),
        ]
        with subprocess.Popen(
            line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as process:

            def block():
                print(file=process.stdin, flush=True)
                seconds, topics = process.stdout.readline().split()
                return float(seconds), int(topics)

            if process.stdout.readline().strip() != "ready":
                raise RuntimeError(f"{library} did not start; see benchmarks/requirements.txt")
            yield block


def in_turn(spec, corpus, peers, blocks):
    """Run ours and the peers block by block; return (blocks, runners) seconds, and topics."""
    with ExitStack() as stack:
        runners = [
            ours(spec, corpus),
            *(stack.enter_context(peer(corpus, *each)) for each in peers),
        ]
        results = np.array([[run() for run in runners] for _ in range(blocks)])
    return results[:, :, 0], results[-1, :, 1].astype(int)


def per_token(seconds, corpus):
    """Return the median of some blocks, in nanoseconds for each token and sweep."""
    return f"{np.median(seconds) / BLOCK / len(corpus.words) * 1e9:,.0f}"
