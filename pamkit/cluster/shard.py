"""One worker's part of a chain: some documents of every round, and a copy of the word counts."""

import queue
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from pamkit.arrays import Floats, Ints
from pamkit.compiler.dag import Dag
from pamkit.compiler.lower import lower
from pamkit.engine import words
from pamkit.engine.openings import OpenEdges
from pamkit.engine.sampler import Sampler
from pamkit.engine.schedule import schedule_of
from pamkit.engine.state import State
from pamkit.engine.tally import Terms
from pamkit.engine.words import Entries
from pamkit.kernel.records import Tokens

POLL_SECONDS = 0.5
"""How often a wait for another machine stops to look for signs that it is lost."""

Priors = tuple[Floats, Floats, Floats]
"""alpha, beta and shares."""


class ShardLostError(RuntimeError):
    """This shard, or another that it waits for, no longer has its documents."""


class Shard:
    """A Dask actor. It is born empty, so that one which Dask remakes cannot pass for the old."""

    def __init__(self) -> None:
        self._inbox: queue.SimpleQueue[tuple[int, bytes] | None] = queue.SimpleQueue()
        self._early: list[tuple[int, bytes]] = []
        self._clock = 0  # rounds done
        self._sampler: Sampler | None = None
        self._tokens: Tokens | None = None

    @property
    def sampler(self) -> Sampler:
        if self._sampler is None:
            raise ShardLostError
        return self._sampler

    def settle(
        self,
        documents: tuple[Ints, Ints, Ints],
        round_start: Ints,
        frequency: Ints,
        peers: list[Any],
        threads: int,
    ) -> None:
        """Take the words, offsets and keys of the documents, in the order of their turns."""
        word_ids, offsets, keys = map(np.array, documents)  # what Dask delivers is read-only
        self._tokens = Tokens(word_ids, offsets, keys, np.zeros((0, 1), np.int32))
        self._schedule = schedule_of(np.diff(offsets), np.arange(len(keys)), np.array(round_start))
        self._frequency, self._peers, self._threads = frequency, peers, threads

    def load(
        self,
        dag: Dag,
        sparse: bool,
        paths: Ints,
        counts: Entries,
        seeds: Entries,
        edges: OpenEdges,
        priors: Priors,
    ) -> None:
        """Take the graph, the documents' paths, and the counts of the whole corpus."""
        if self._tokens is None:
            raise ShardLostError
        layout = lower(dag, sparse)
        state = State(
            spec=None,
            dag=dag,
            layout=layout,
            alpha=priors[0],
            beta=priors[1],
            shares=priors[2],
            seeds=seeds,
            counts=words.empty_counts(layout.net, self._frequency, seeds),
            tokens=self._tokens._replace(paths=np.array(paths)),
            open_edges=replace(edges.of_documents(slice(None)), start=np.array(edges.start)),
            serial=np.zeros(0, np.int64),
        )
        words.import_counts(layout.net, state.counts, counts)
        state.publish()
        self._sampler = Sampler(state, self._schedule, self._threads)
        self._sampler.run(0, 0, 0)

    def run(self, first: int, last: int, key: int, shortcut: bool, priors: Priors | None) -> int:
        """Sample some rounds in step with the other shards, and return the bytes sent to them."""
        sampler, peers, sent = self.sampler, self._peers, 0
        if priors is not None:
            sampler.state.alpha, sampler.state.beta, sampler.state.shares = priors
            sampler.state.publish()
        for round_ in range(first, last):
            changes = sampler.propose(round_, key, shortcut)
            letter = changes.tobytes()
            deliveries = [peer.deliver(self._clock, letter) for peer in peers]
            sampler.commit(changes)
            for _ in deliveries:
                sampler.commit(np.frombuffer(bytearray(self._receive(deliveries)), np.int64))
            self._clock, sent = self._clock + 1, sent + changes.nbytes * len(deliveries)
        return sent

    def _receive(self, deliveries: list[Any]) -> bytes:
        """Wait for one shard's changes of this round. A quicker one may have sent the next's."""
        while all(clock != self._clock for clock, _ in self._early):
            for delivery in deliveries:
                if delivery.done():
                    delivery.result()  # raises if it failed
            with suppress(queue.Empty):
                if (letter := self._inbox.get(timeout=POLL_SECONDS)) is None:
                    raise ShardLostError
                self._early.append(letter)
        return self._early.pop([clock for clock, _ in self._early].index(self._clock))[1]

    # Dask runs coroutines on the worker's event loop, so these two get through during `run`.

    async def deliver(self, clock: int, changes: bytes) -> None:
        self._inbox.put((clock, changes))

    async def abandon(self) -> None:
        self._inbox.put(None)
        self._peers, self._sampler = [], None

    def paths(self) -> Ints:
        return self.sampler.state.tokens.paths

    def counts(self) -> Entries:
        return words.export_counts(self.sampler.state.layout.net, self.sampler.state.counts)

    def document_terms(self) -> Terms:
        return self.sampler.document_terms()

    def arc_tokens(self) -> Ints:
        return self.sampler.arc_tokens()
