"""One chain on one fold, and running many of them on threads or on a Dask cluster."""

import threading
import time
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from multiprocessing.pool import ThreadPool
from typing import Any

from pamkit.comparison.folds import Fold
from pamkit.comparison.provenance import package_digest
from pamkit.errors import PamkitError, require
from pamkit.evaluation import Context, diagnose
from pamkit.evaluation.scoring import Chosen, score
from pamkit.sampling import Chain


@dataclass(frozen=True)
class Outcome:
    """A chain's scores after some number of sweeps, or why there are none."""

    scores: dict[str, float] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    seconds: float = 0.0  # of processor time, for the start and the sweeps
    error: str | None = None


Outcomes = dict[str, Outcome]  # by key


@dataclass(frozen=True)
class Job:
    """All that a worker needs, besides the fold."""

    spec: dict[str, Any]
    fold: int
    seed: int
    start: str
    metrics: list[Chosen]
    code: str  # the digest of the pamkit that asked
    keys: dict[int, str] = field(default_factory=dict)  # of the result at each number of sweeps

    def failed(self, error: BaseException) -> Outcomes:
        """Return the same error for every key."""
        cause = str(error) if isinstance(error, PamkitError) else f"{type(error).__name__}: {error}"
        return dict.fromkeys(self.keys.values(), Outcome(error=cause))


def run(job: Job, fold: Fold, stop: threading.Event | None = None) -> Outcomes:
    """Run a chain and score it at each stop. A fault is returned, with the scores before it."""
    outcomes: Outcomes = {}
    try:
        if package_digest("pamkit") != job.code:
            raise PamkitError("the worker has another version of pamkit than the client")
        origin = time.thread_time()
        chain = Chain(job.spec, fold.training, job.seed, threads=1, start=job.start)
        for sweeps, key in sorted(job.keys.items()):
            while chain.sweeps < sweeps:
                if stop and stop.is_set():
                    return outcomes
                chain.sweep()
            seconds, model = time.thread_time() - origin, chain.model()
            context = Context(model, job.seed, 1, fold.held_out, fold.training)
            outcomes[key] = Outcome(score(context, job.metrics), diagnose(model), seconds)
            origin = time.thread_time() - seconds
    except Exception as error:
        return job.failed(error) | outcomes
    return outcomes


def on_threads(
    jobs: Sequence[Job], folds: Sequence[Fold], threads: int
) -> Generator[Outcomes, None, None]:
    """Yield outcomes as they come. Closing the iterator stops the chains, and waits for none.

    The kernel releases the GIL. Unlike processes, threads need no `__main__` guard and see the
    plugins that a notebook registered.
    """
    stop = threading.Event()
    with ThreadPool(threads) as pool:
        try:
            yield from pool.imap_unordered(lambda job: run(job, folds[job.fold], stop), jobs)
        finally:
            stop.set()


def on_cluster(
    jobs: Sequence[Job], folds: Sequence[Fold], client: Any
) -> Generator[Outcomes, None, None]:
    """Yield outcomes as they come from Dask workers. Each fold is sent to each worker once."""
    distributed = require("distributed", "Comparing on a cluster")
    sent = client.scatter(list(folds), broadcast=True, hash=False)
    pending = {client.submit(run, job, sent[job.fold], pure=False): job for job in jobs}
    try:
        for future in distributed.as_completed(pending, loop=client.loop):
            try:
                yield future.result()
            except Exception as error:  # such as a job that killed its workers
                yield pending[future].failed(error)
    finally:
        client.cancel([*pending, *sent])
