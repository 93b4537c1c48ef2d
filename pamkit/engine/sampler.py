"""Running the kernel over a state, on the threads of this machine."""

import numpy as np

from pamkit.arrays import Ints
from pamkit.compiler.lower import Layout
from pamkit.engine import documents, tally
from pamkit.engine.state import State
from pamkit.engine.tally import Terms
from pamkit.engine.threads import together
from pamkit.engine.workspace import Scratch, default_lockstep
from pamkit.kernel.counts import close_gaps
from pamkit.kernel.records import CHANGE, TURN, Schedule, Sweep
from pamkit.kernel.rounds import COUNTERS, runner

THREAD_TOKENS = 500
"""A thread needs this many tokens of each round to be worth starting."""


def takes_shortcut(layout: Layout, sweep: int) -> bool:
    """Under a level distribution a token that stays keeps its edge, so one sweep in 3 is full."""
    return not layout.net.shape.spread or sweep % 3 != 2


class Sampler:
    """Sweeps a state's documents in the order of a schedule, and tallies them.

    Between `gather` and the next `run`, `state` is whole. A sampler that keeps the tokens
    elsewhere overrides the public methods.
    """

    call_seconds = 0.1
    """How long one `run` should last. Ctrl-C waits for it."""

    def __init__(
        self, state: State, schedule: Schedule, threads: int = 1, lockstep: int | None = None
    ) -> None:
        self.state, self.schedule, self._lockstep = state, schedule, lockstep
        self.threads = max(1, min(threads, len(schedule.log) // THREAD_TOKENS))
        self._layout: Layout | None = None
        self._version = -1
        self._scratch: list[Scratch] = []
        self._word_cuts = self._cut_words()

    @property
    def rounds(self) -> int:
        return len(self.schedule.round_start) - 1

    def _cut_words(self) -> Ints:
        """Split the vocabulary into a range for each thread, with about equal tokens in each."""
        size, tokens = self.state.vocabulary_size, self.state.tokens
        if self.threads == 1:
            return np.array([0, size])
        running = np.cumsum(documents.frequencies(tokens.words[: len(tokens.paths)], size))
        inner = np.searchsorted(running, running[-1] * np.arange(1, self.threads) / self.threads)
        return np.array([0, *inner, size])

    def _sweep(self, own: bool, shortcut: bool) -> Sweep:
        """Bring the scratch memory up to date with the state, and return the kernel's argument."""
        state, net = self.state, self.state.layout.net
        if self._layout is not state.layout:
            lockstep = self._lockstep or default_lockstep(net)
            self._scratch = [Scratch(net, lockstep) for _ in range(self.threads)]
            self._layout, self._version = state.layout, -1
        if self._version != state.version:
            for scratch in self._scratch:
                scratch.load(net)
            self._version = state.version
        openings = state.open_edges.record(state.layout)
        return Sweep(net, state.counts, state.tokens, openings, self.schedule, int(own), shortcut)

    def _run(
        self, sweep: Sweep, cuts: Ints, first: int, last: int, sampling: bool, key: int
    ) -> None:
        run_rounds = runner(sweep.net.shape)
        counters = np.zeros((last - first) * COUNTERS, np.int64)

        def take_part(thread: int) -> None:
            workspace = self._scratch[thread].workspace
            run_rounds(sweep, workspace, counters, cuts, first, last, sampling, key)

        together(take_part, self.threads if last > first else 1)

    def run(self, first: int, last: int, key: int, shortcut: bool = True) -> None:
        """Sample a range of rounds. With an empty range, only compile."""
        self._run(self._sweep(True, shortcut), self._word_cuts, first, last, True, key)

    def run_frozen(self, key: int, shortcut: bool = True) -> None:
        """Sweep documents that are not among the counts, leaving the topics as they are."""
        self._run(self._sweep(False, shortcut), self._word_cuts[:1], 0, self.rounds, True, key)

    def propose(self, round_: int, key: int, shortcut: bool) -> Ints:
        """Sample one round and return its moves, as CHANGE records in int64, unapplied."""
        self._run(self._sweep(True, shortcut), self._word_cuts[:1], round_, round_ + 1, True, key)
        turns = self.schedule.turns[slice(*self.schedule.round_start[round_ : round_ + 2])]
        log = self.schedule.log.view(np.int64)
        return log[: close_gaps(turns, log)]

    def commit(self, changes: Ints) -> None:
        """Apply moves that this or another sampler proposed."""
        turns = np.zeros(1, TURN)
        turns["changes"] = len(changes)
        schedule = Schedule(turns, np.arange(2), 1, changes.view(CHANGE))
        sweep = self._sweep(True, False)._replace(schedule=schedule)
        self._run(sweep, self._word_cuts, 0, 1, False, 0)

    def gather(self) -> None:
        """Make `state` whole."""

    def document_terms(self) -> Terms:
        offsets = self.state.tokens.offsets
        size = min(4 * documents.BATCH_TOKENS, (offsets[-1] + len(offsets)) // self.threads + 1)
        spans = list(documents.batches(offsets, size)) if size < offsets[-1] else []
        if not spans:
            return tally.document_terms(self.state, 0, len(offsets) - 1)

        def some(thread: int) -> list[Terms]:
            return [
                tally.document_terms(self.state, *each) for each in spans[thread :: self.threads]
            ]

        return tally.merged(terms for part in together(some, self.threads) for terms in part)

    def word_terms(self) -> Terms:
        return tally.word_terms(self.state)

    def arc_tokens(self) -> Ints:
        return tally.arc_tokens(self.state)
