"""A peer's sampler in a process of its own, so that it may come from another environment.

Usage: python peer.py DOCUMENTS.json LIBRARY CLASS OPTIONS_AS_JSON. For each line on standard
input it runs ten sweeps on one thread, and prints the seconds and its number of topics.
"""

import json
import sys
import time
from pathlib import Path

BLOCK = 10


def run_tomotopy(documents, name, options):
    import tomotopy

    model = getattr(tomotopy, name)(seed=0, **options)
    for words in documents:
        model.add_doc(words)
    model.optim_interval = BLOCK
    model.train(0, workers=1)
    print("ready", flush=True)
    for _ in sys.stdin:
        began = time.perf_counter()
        model.train(BLOCK, workers=1)
        print(time.perf_counter() - began, getattr(model, "live_k", model.k), flush=True)


def run_topica(documents, name, options):
    """It trains in one call, so the pauses are taken inside its progress callback."""
    import topica

    began = None

    def pause(sweep, total, scores):
        nonlocal began
        print("ready" if began is None else f"{time.perf_counter() - began} 0", flush=True)
        if not sys.stdin.readline():
            raise KeyboardInterrupt
        began = time.perf_counter()

    model = getattr(topica, name)(**options, optimize_interval=BLOCK, burn_in=0)
    try:
        model.fit(
            documents, iters=10**6, progress=pause, progress_interval=BLOCK, keep_theta_draws=False
        )
    except KeyboardInterrupt:
        return


if __name__ == "__main__":
    path, library, name, options = sys.argv[1:]
    run = {"tomotopy": run_tomotopy, "topica": run_topica}[library]
    run(json.loads(Path(path).read_text()), name, json.loads(options))
