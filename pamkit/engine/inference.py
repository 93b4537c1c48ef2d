"""Documents' proportions, averaged over samples that the kernel draws with the topics frozen."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pamkit.compiler.lower import Layout
from pamkit.engine import documents
from pamkit.engine.process import LevelProcess
from pamkit.engine.proportions import Plumbing, Proportions
from pamkit.engine.sampler import Sampler, takes_shortcut
from pamkit.engine.schedule import one_round
from pamkit.engine.state import State
from pamkit.engine.threads import together
from pamkit.kernel.records import NOWHERE, Schedule

BATCH_TOKENS = 30_000
"""Few enough that a batch stays in the cache for all its sweeps."""


@dataclass(frozen=True)
class Plan:
    """How long to sample. Restarts help, as a chain seldom leaves the branch that it is in."""

    restarts: int  # 0 to go on from the paths that the tokens have
    burn_in: int
    samples: int  # sweeps that are averaged, after each restart's burn-in
    warm_up: Sequence[Layout] = ()  # the priors of the first sweeps after a restart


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

    def _sampler(self, batch: State, layout: Layout, schedule: Schedule) -> Sampler:
        """Return this thread's sampler for some priors, which keeps its scratch memory."""
        state, samplers = replace(batch, layout=layout), vars(self._local)
        if (name := str(id(layout))) not in samplers:
            samplers[name] = Sampler(state, schedule)
        sampler: Sampler = samplers[name]
        sampler.state, sampler.schedule = state, schedule
        return sampler

    def __call__(self, batch: State) -> Proportions:
        plan, paths, schedule = self._plan, batch.tokens.paths, one_round(batch.lengths)
        samples, key = [], self._key
        for _ in range(max(1, plan.restarts)):
            if plan.restarts:
                paths[:] = NOWHERE
            for sweep in range(plan.burn_in + plan.samples):
                key += 2
                for process in self._processes:
                    process.reopen(batch, key + 1, sweep == 0)
                warming = sweep < min(plan.burn_in, len(plan.warm_up))
                layout = plan.warm_up[sweep] if warming else batch.layout
                self._sampler(batch, layout, schedule).run_frozen(
                    key, takes_shortcut(layout, sweep)
                )
                if sweep >= plan.burn_in:
                    samples.append(paths.copy())
        return self._plumbing.of_samples(batch, np.stack(samples or [paths]))
