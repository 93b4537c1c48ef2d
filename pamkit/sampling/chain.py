"""The Markov chain that `fit` runs."""

import time
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from pamkit.arrays import Ints
from pamkit.cluster import ClusterSampler
from pamkit.corpus import Corpus, as_corpus
from pamkit.engine import documents, priors, schedule
from pamkit.engine.process import LevelProcess, Turn, processes_of
from pamkit.engine.sampler import Sampler, takes_shortcut
from pamkit.engine.state import State
from pamkit.engine.streams import generator_of, key_of
from pamkit.engine.tally import Tally, WordTally
from pamkit.engine.threads import thread_count, whole_number
from pamkit.errors import PamkitError
from pamkit.files import PathLike
from pamkit.model import Model, Topic
from pamkit.model.hierarchy import level_index
from pamkit.model.parts import Documents, Run
from pamkit.sampling import checkpoint, learning, signals
from pamkit.sampling.checkpoint import Progress, Settings
from pamkit.sampling.setup import blank_state
from pamkit.sampling.start import STARTS, clusters_for, place_tokens
from pamkit.sampling.trace import trace_row
from pamkit.sampling.view import View, numbered
from pamkit.spec import Spec, SpecLike, resolve

PERIOD = 10
"""Sweeps between updates of the priors, and between rows of the trace."""

SAMPLES = 10
"""Samples over which a model's document proportions are averaged."""


class Chain:
    """A Gibbs sampler's state, which can be advanced, read and saved.

    Args:
        spec: A `Spec`, a preset's name, a spec file or the data of one.
        corpus: A `Corpus`, texts or word lists.
        seed: The same seed gives the same bits, with any `threads` or `client`.
        learn_priors: If False, every prior and concentration stays as it begins.
        rounds: How often in a sweep the topics' counts are brought up to date. With one for each
            document the sampler is exact; by default there are 32.
        start: "clustered", or the uniformly "random" start.
        client: A Dask client, to shard the documents over its workers.
    """

    def __init__(
        self,
        spec: SpecLike,
        corpus: Any,
        seed: int = 0,
        threads: int | None = 1,
        learn_priors: bool = True,
        *,
        rounds: int | None = None,
        start: str = "clustered",
        client: Any = None,
    ) -> None:
        spec, corpus = resolve(spec), as_corpus(corpus)
        settings = settle(corpus, seed, learn_priors, rounds, start)
        processes, clustered = processes_of(spec), start == "clustered"
        _check_shardable(processes, client)
        state = blank_state(spec, corpus, processes, clustered, thread_count(threads))
        clusters = (
            clusters_for(state, generator_of(settings.seed, "clusters")) if clustered else None
        )
        place_tokens(state, clusters, key_of(settings.seed, "start"))
        state.recount()

        progress = Progress(issued=np.zeros(len(spec.levels), np.int64))
        self._adopt(spec, corpus, settings, state, progress, threads)
        rng = generator_of(settings.seed, "start")
        for process in self.processes:
            process.start(state, Turn(rng, False, self._tally()), clusters)
        self._between_sweeps()
        self._prepare(client)

    def _adopt(
        self,
        spec: Spec,
        corpus: Corpus,
        settings: Settings,
        state: State,
        progress: Progress,
        threads: int | None,
    ) -> None:
        self.spec, self.corpus, self.settings, self.state = spec, corpus, settings, state
        self.processes, self._progress = processes_of(spec), progress
        self._own_step = next((process for process in self.processes if process.own_step), None)
        dealt = schedule.deal(state.lengths, settings.rounds, generator_of(settings.seed, "rounds"))
        self._threads = thread_count(threads)
        self._sampler = Sampler(state, dealt, self._threads)
        self._rounds_per_call = 1

    def _prepare(self, client: Any) -> None:
        """Go to the cluster, if any, and compile now, while Ctrl-C is not being put off."""
        if client is not None:
            self._sampler = ClusterSampler(self.state, self._sampler.schedule, client)
        if self._own_step:
            self._own_step.sample(self.state, np.zeros(0, np.int64), 0)
        else:
            self._sampler.run(0, 0, 0)

    @property
    def sweeps(self) -> int:
        """How many sweeps are complete."""
        return self._progress.sweeps

    def sweep(self, count: int = 1) -> None:
        """Resample every token `count` times. Ctrl-C leaves a chain that can go on."""
        progress, rounds = self._progress, self._sampler.rounds
        target = progress.sweeps + whole_number(count, "the number of sweeps", 0)
        while progress.sweeps < target:
            with signals.deferred():
                first, began = progress.round, time.perf_counter()
                last = min(rounds, first + self._rounds_per_call)
                self._sample(first, last)
                pace = (time.perf_counter() - began + 1e-9) / (last - first)
                self._rounds_per_call = max(1, int(self._sampler.call_seconds / pace))
                progress.round = last % rounds
                if last == rounds:
                    progress.sweeps += 1
                    self._between_sweeps()

    def _sample(self, first: int, last: int) -> None:
        key = key_of(self.settings.seed, self.sweeps)
        if self._own_step:
            dealt = self._sampler.schedule
            turns = dealt.turns[dealt.round_start[first] : dealt.round_start[last]]
            self._own_step.sample(self.state, turns["document"].astype(np.int64), key)
        else:
            self._sampler.run(first, last, key, takes_shortcut(self.state.layout, self.sweeps))

    def _tally(self) -> Tally:
        return Tally.of(self.state, self._sampler.document_terms())

    def _arc_tokens(self) -> Ints:
        if self.state.dag.level_prior is None:
            return np.zeros(len(self.state.shares), np.int64)
        return self._sampler.arc_tokens()

    def _between_sweeps(self) -> None:
        """Record, learn the priors, and let the level distributions and the processes move."""
        state, progress, sweeps = self.state, self._progress, self.sweeps
        learn, due = self.settings.learn_priors and sweeps > 0, sweeps % PERIOD == 0
        if not (due or self.processes or state.dag.level_prior):
            return
        if self.processes:
            self._sampler.gather()
        rng, arc_tokens = generator_of(self.settings.seed, sweeps, "update"), self._arc_tokens()
        for process in self.processes:
            if process.move_period and sweeps and sweeps % process.move_period == 0:
                process.move(state, rng)
        if due or self.processes:
            tally = self._tally()
            state.serial, progress.issued = numbered(state, self.processes, tally, progress.issued)
        if due:
            word_tally = WordTally.of(state, self._sampler.word_terms())
            if learn:
                learning.learn_alpha(state, tally, self.processes)
                learning.learn_beta(state, word_tally)
            row = trace_row(state, self.processes, tally, word_tally, arc_tokens)
            progress.trace.append({"sweep": sweeps} | row)
        if state.dag.level_prior:
            state.shares = priors.drawn_shares(state.dag, state.layout.arcs, arc_tokens, rng)
        tallied = state.layout
        for process in self.processes:
            if state.layout is not tallied:
                tally, tallied = self._tally(), state.layout
            process.update(state, Turn(rng, learn, tally))
        state.publish()

    def _view(self) -> View:
        self._sampler.gather()
        state = self.state
        if self.processes and self._progress.round:  # stopped within a sweep
            serial, _ = numbered(state, self.processes, self._tally(), self._progress.issued)
            state = replace(state, serial=serial)
        return View(state, self.processes)

    @property
    def topics(self) -> list[Topic]:
        """The topics in use, as they are now."""
        return self._view().topics(self.corpus.vocabulary)

    @cached_property
    def _reading_order(self) -> Ints:
        return documents.reading_order(self.corpus.words, self.corpus.offsets)

    def token_topics(self) -> Ints:
        """Return each token's index into `topics`, in the corpus's reading order."""
        return self._view().token_topics()[self._reading_order]

    def token_nodes(self, level: str) -> Ints:
        """Return the position within a level of the node on each token's path, or -1."""
        index = level_index(self.state.dag.levels, level)
        return self._view().token_nodes(index)[self._reading_order]

    @property
    def log_likelihood(self) -> float:
        """The joint log-likelihood of words and paths, in the last row of the trace."""
        return self._progress.trace[-1]["log_likelihood"]

    def model(self, samples: int = SAMPLES) -> Model:
        """Return the model as it is now, leaving the chain as it was.

        Document proportions are averaged over `samples` further draws with the topics frozen.
        """
        view, corpus, settings = self._view(), self.corpus, self.settings
        state, tally, arc_tokens = view.state, self._tally(), self._arc_tokens()
        rows = self._progress.trace
        if self.sweeps % PERIOD:
            word_tally = WordTally.of(state, self._sampler.word_terms())
            last = trace_row(state, self.processes, tally, word_tally, arc_tokens)
            rows = [*rows, {"sweep": self.sweeps} | last]
        trace = {name: np.array([row.get(name, np.nan) for row in rows]) for name in rows[-1]}
        parameters = view.parameters(view.lexicon(corpus.vocabulary), tally, arc_tokens)

        key, samples = key_of(settings.seed, "model"), whole_number(samples, "samples", 0)
        shares = view.proportions(parameters, samples, key, self._threads)
        training = Documents(corpus.ids, corpus.labels, state.lengths, *shares)
        spec, preset = self.spec.to_dict(), self.spec.preset_name
        run = Run(
            spec, preset, self.sweeps, settings.seed, settings.start, corpus.fingerprint, trace
        )
        return Model(parameters, corpus.vocabulary, corpus.preprocessing, training, run)

    def save(self, path: PathLike) -> None:
        """Write a checkpoint, atomically. It holds the tokens' paths but not their words."""
        self._sampler.gather()
        checkpoint.write(path, self.spec, self.corpus, self.settings, self.state, self._progress)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle and copy by way of a checkpoint, as scratch memory holds views of one buffer."""
        with TemporaryDirectory() as folder:
            self.save(path := Path(folder, "chain"))
            return _from_bytes, (path.read_bytes(), self.corpus, self._threads)

    @classmethod
    def load(
        cls, path: PathLike, corpus: Any, threads: int | None = 1, client: Any = None
    ) -> "Chain":
        """Go on from a checkpoint of the same corpus, exactly as if the chain had not stopped."""
        chain, corpus = cls.__new__(cls), as_corpus(corpus)
        spec, settings, state, progress = checkpoint.read(path, corpus)
        _check_shardable(processes_of(spec), client)
        chain._adopt(spec, corpus, settings, state, progress, threads)
        chain._prepare(client)
        return chain


def _from_bytes(saved: bytes, corpus: Corpus, threads: int) -> Chain:
    with TemporaryDirectory() as folder:
        (path := Path(folder, "chain")).write_bytes(saved)
        return Chain.load(path, corpus, threads)


def _check_shardable(processes: list[LevelProcess], client: Any) -> None:
    for process in processes if client is not None else ():
        if process.own_step:
            name = process.spec.levels[process.level].name
            raise PamkitError(
                f'the process of level "{name}" cannot be sharded: '
                "it updates one document after another. Fit it without a cluster."
            )


def settle(
    corpus: Corpus, seed: int, learn_priors: bool, rounds: int | None, start: str
) -> Settings:
    """Check the arguments that decide a chain's bits, and fill in the defaults."""
    if start not in STARTS:
        raise PamkitError(f'start must be "clustered" or "random", not {start!r}')
    rounds = schedule.default_rounds(len(corpus.words)) if rounds is None else rounds
    rounds = min(whole_number(rounds, "rounds", 1), len(corpus))
    return Settings(whole_number(seed, "seed", 0), bool(learn_priors), rounds, start)
