"""A sampler whose rounds run on Dask workers.

Each worker samples its share of a round and sends the moves, eight bytes each, straight to the
others. All then hold the counts that one machine would, so the bits are the same.
"""

import weakref
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from pamkit.arrays import Ints
from pamkit.cluster.shard import POLL_SECONDS, Priors, Shard, ShardLostError
from pamkit.compiler.choices import ranges, starts_of
from pamkit.engine import documents, tally, words
from pamkit.engine.sampler import Sampler
from pamkit.engine.state import State
from pamkit.engine.tally import Terms
from pamkit.errors import PamkitError, WorkerLostError
from pamkit.kernel.records import AHEAD, Schedule

PATIENCE_SECONDS = 30
"""How long to wait for a cluster's first worker."""


def _release(client: Any, shards: list[Any]) -> None:
    """Wake the shards that wait for a message, and have them let go of each other."""
    for shard in shards if client.status == "running" else ():
        with suppress(RuntimeError):
            shard.abandon()


class ClusterSampler(Sampler):
    call_seconds = 0.7  # each call goes by way of the scheduler, which takes milliseconds

    def __init__(self, state: State, schedule: Schedule, client: Any) -> None:
        super().__init__(state, schedule)
        self.bytes_sent = 0
        self._client = client
        self._loaded: tuple[object, object] = (None, None)
        self._paths_behind = self._counts_behind = False
        try:
            client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError:
            raise PamkitError(f"the cluster has had no workers for {PATIENCE_SECONDS} s") from None
        threads = dict(sorted(client.nthreads().items())[: len(schedule.turns)])
        self._addresses = set(threads)
        made = [client.submit(Shard, actor=True, workers=[at], pure=False) for at in threads]
        self._shards = [future.result() for future in made]
        self._release = weakref.finalize(self, _release, client, self._shards)
        self._release.atexit = False

        # Turns are dealt to the workers' threads in rotation, which shares every round evenly.
        owners = np.concatenate(
            [
                [k for k, n in enumerate(threads.values()) if n > turn]
                for turn in range(max(threads.values()))
            ]
        )
        owner = np.resize(owners, len(schedule.turns))
        self._turns = [np.flatnonzero(owner == shard) for shard in range(len(threads))]
        frequency = documents.frequencies(state.tokens.words[:-AHEAD], state.vocabulary_size)
        for shard, turns, count in zip(self._shards, self._turns, threads.values(), strict=True):
            chosen = schedule.turns["document"][turns]
            word_ids = np.append(
                state.tokens.words[self._tokens_of(turns)], np.zeros(AHEAD, np.int32)
            )
            own = word_ids, starts_of(state.lengths[chosen]), state.tokens.keys[chosen]
            peers = [other for other in self._shards if other is not shard]
            round_start = np.searchsorted(turns, schedule.round_start)
            self._wait([shard.settle(own, round_start, frequency, peers, count)])

    def _tokens_of(self, turns: Ints) -> Ints:
        chosen = self.schedule.turns[turns]
        return ranges(chosen["start"].astype(np.int64), chosen["stop"] - chosen["start"])

    def _all(self, method: str, *arguments: Any) -> list[Any]:
        return self._wait([self._method(shard, method)(*arguments) for shard in self._shards])

    def _method(self, shard: Any, name: str) -> Any:
        try:
            return getattr(shard, name)
        except RuntimeError as error:  # Dask knows that the actor's worker is gone
            raise self._lost() from error

    def _wait(self, calls: Sequence[Any]) -> list[Any]:
        results: dict[int, Any] = {}
        while len(results) < len(calls):
            for index, call in enumerate(calls):
                try:
                    if index not in results:
                        results[index] = call.result(timeout=POLL_SECONDS)
                except TimeoutError:
                    if not self._addresses <= set(self._client.nthreads()):
                        raise self._lost() from None
                except (ShardLostError, OSError) as error:
                    raise self._lost() from error
                except Exception:
                    self._release()
                    raise
        return [results[index] for index in range(len(calls))]

    def _lost(self) -> WorkerLostError:
        self._release()
        return WorkerLostError("a worker was lost. The chain can go on from its last checkpoint.")

    def _priors(self) -> Priors:
        return self.state.alpha, self.state.beta, self.state.shares

    def _send(self) -> None:
        """Send the whole state, if more than its priors has changed here since the last time."""
        state, net = self.state, self.state.layout.net
        if self._loaded[0] is state.counts and self._loaded[1] is state.open_edges:
            return
        counts, calls = words.export_counts(net, state.counts), []
        for shard, turns in zip(self._shards, self._turns, strict=True):
            edges = state.open_edges.of_documents(self.schedule.turns["document"][turns])
            paths, load = state.tokens.paths[self._tokens_of(turns)], self._method(shard, "load")
            calls.append(
                load(state.dag, net.shape.sparse, paths, counts, state.seeds, edges, self._priors())
            )
        self._wait(calls)
        self._loaded, self._version = (state.counts, state.open_edges), state.version

    def run(self, first: int, last: int, key: int, shortcut: bool = True) -> None:
        self._send()
        priors = self._priors() if self._version != self.state.version else None
        self._version = self.state.version
        self._paths_behind = self._counts_behind = self._paths_behind or last > first
        self.bytes_sent += sum(self._all("run", first, last, key, shortcut, priors))

    def _gather_counts(self) -> None:
        if self._counts_behind:
            [entries] = self._wait([self._method(self._shards[0], "counts")()])
            words.import_counts(self.state.layout.net, self.state.counts, entries)
            self._counts_behind = False

    def gather(self) -> None:
        self._gather_counts()
        if self._paths_behind:
            for turns, paths in zip(self._turns, self._all("paths"), strict=True):
                self.state.tokens.paths[self._tokens_of(turns)] = paths
            self._paths_behind = False

    def document_terms(self) -> Terms:
        if self._paths_behind:
            return tally.merged(self._all("document_terms"))
        return super().document_terms()

    def word_terms(self) -> Terms:
        self._gather_counts()
        return super().word_terms()

    def arc_tokens(self) -> Ints:
        return (
            np.sum(self._all("arc_tokens"), axis=0) if self._paths_behind else super().arc_tokens()
        )
