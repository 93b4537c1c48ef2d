"""Documents' proportions, averaged over samples that the kernel draws with the topics frozen."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pamkit.engine import documents
from pamkit.engine.process import LevelProcess
from pamkit.engine.proportions import Plumbing, Proportions
from pamkit.engine.sampler import Sampler
from pamkit.engine.schedule import one_round
from pamkit.engine.state import State
from pamkit.engine.threads import together
from pamkit.kernel.records import NOWHERE

BATCH_TOKENS = 30_000
"""Few enough that a batch stays in the cache for all its sweeps."""


@dataclass(frozen=True)
class Plan:
    """How long to sample. Restarts help, as one chain seldom leaves the branch that it begins in."""

    restarts: int  # 0 to go on from the paths that the tokens have
    burn_in: int
    samples: int  # sweeps that are averaged, after each restart's burn-in


def each_batch(
    state: State,
    infer: Callable[[State], Proportions],
    receive: Callable[[slice, Proportions], None],
    threads: int,
) -> None:
    """Pass `infer` the state with a batch of its documents at a time, and `receive` the results."""

    offsets = state.tokens.offsets
    size = min(BATCH_TOKENS, max(2000, (offsets[-1] + len(offsets)) // threads + 1))
    size = min(size, max(1, offsets[-1] // len(offsets)) * (1 + 2_000_000 // len(state.dag.names)))
    spans, stop = list(documents.batches(offsets, size))[::-1], threading.Event()

    def work(_: int) -> None:
        try:
            while not stop.is_set():
                try:
                    first, last = spans.pop()
                except IndexError:
                    return
                rows, tokens = slice(first, last), documents.part(state.tokens, first, last)
                batch = replace(
                    state, tokens=tokens, open_edges=state.open_edges.of_documents(rows)
                )
                receive(rows, infer(batch))
        except BaseException:
            stop.set()
            raise

    together(work, max(1, min(threads, len(spans))))


class Averager:
    """Samples a batch on the kernel. One may serve several threads."""

    def __init__(
        self,
        state: State,
        plan: Plan,
        key: int,
        plumbing: Plumbing | None = None,
        processes: Sequence[LevelProcess] = (),
    ) -> None:
        self._plan, self._key, self._processes = plan, key, processes
        self._plumbing = plumbing or Plumbing(state)
        self._local = threading.local()

    def __call__(self, batch: State) -> Proportions:
        plan, paths, schedule = self._plan, batch.tokens.paths, one_round(batch.lengths)
        if not hasattr(self._local, "sampler"):
            self._local.sampler = Sampler(batch, schedule)
        sampler = self._local.sampler
        sampler.state, sampler.schedule = batch, schedule

        samples, key = [], self._key
        for _ in range(max(1, plan.restarts)):
            if plan.restarts:
                paths[:] = NOWHERE
            for sweep in range(plan.burn_in + plan.samples):
                key += 2
                for process in self._processes:
                    process.reopen(batch, key + 1, sweep == 0)
                sampler.run_frozen(
                    key, shortcut=not batch.layout.net.shape.spread or sweep % 2 == 0
                )
                if sweep >= plan.burn_in:
                    samples.append(paths.copy())
        return self._plumbing.of_samples(batch, np.stack(samples or [paths]))
