"""Corpora drawn from a model, together with the truth behind them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice, product
from typing import Any

import numpy as np

from pamkit.arrays import Floats, Ints
from pamkit.compiler.choices import starts_of
from pamkit.corpus import MAX_DOCUMENT_TOKENS, Corpus
from pamkit.engine import documents as batching
from pamkit.engine import priors, tally, words
from pamkit.engine.process import LevelProcess, processes_of
from pamkit.engine.sampler import Sampler
from pamkit.engine.schedule import one_round
from pamkit.engine.state import State
from pamkit.engine.streams import generator_of, key_of
from pamkit.engine.threads import whole_number
from pamkit.errors import PamkitError
from pamkit.kernel.records import NOWHERE
from pamkit.model import Model
from pamkit.model.hierarchy import level_index
from pamkit.model.parts import Documents, Run
from pamkit.sampling.setup import MAX_TOKENS, blank_state, check_memory
from pamkit.sampling.trace import trace_row
from pamkit.sampling.view import View, numbered
from pamkit.spec import Spec, SpecLike, resolve

LABELS = 5
"""How many labels an observed level gets if the spec lists none."""

_SYLLABLES = ["".join(pair) for pair in product("bdgklmnprstvz", "aiou")]


class Truth(Model):
    """The model that a sampler would report if it had found every token's true path.

    `topic_word` holds the distributions that the words were drawn from.
    """

    _view: View

    def token_topics(self) -> Ints:
        """Return each token's index into `topics`, in the corpus's reading order."""
        return self._view.token_topics()

    def token_nodes(self, level: str) -> Ints:
        """Return the position within a level of the node on each token's path, or -1."""
        return self._view.token_nodes(level_index(self.levels, level))


def _made_up_words(spec: Spec, size: int) -> list[str]:
    """Return the spec's seed words, then pronounceable words that survive any tokeniser."""
    nodes = [node for level in spec.levels for node in level.nodes or ()]
    seeds = dict.fromkeys(seed for node in nodes for seed in node.seeds or ())
    syllables = max(3, int(np.ceil(np.log(size + len(seeds)) / np.log(len(_SYLLABLES)))))
    spelled = ("".join(parts)[::-1] for parts in product(_SYLLABLES, repeat=syllables))
    return [*seeds, *islice((word for word in spelled if word not in seeds), size)][:size]


def _observed_labels(spec: Spec, count: int, rng: np.random.Generator) -> list[str | None] | None:
    for level in spec.levels:
        if level.observed:
            names = [node.name for node in level.nodes or ()] or [
                f"label{k}" for k in range(LABELS)
            ]
            return [names[k % len(names)] for k in rng.permutation(count)]
    return None


def draw_paths(
    spec: Spec, blank: Corpus, processes: Sequence[LevelProcess], rng: np.random.Generator
) -> State:
    """Return a state in which the tokens of `blank` have paths drawn from the prior.

    A first sweep that sees no words places a document's tokens one after another, each given
    those before it, which is its Polya urn.
    """
    state = blank_state(spec, blank, processes)
    for process in processes:
        process.imagine(state, rng)
    if state.dag.level_prior:
        state.shares = priors.drawn_shares(
            state.dag, state.layout.arcs, np.zeros(len(state.shares), "i8"), rng
        )
    state.publish()
    no_seeds = state.seeds.renumbered(np.full(len(state.beta), -1))
    counts = words.empty_counts(state.layout.net, np.zeros(1, np.int64), no_seeds)
    words.load_prior(state.layout.net, counts, np.ones(len(state.beta)), no_seeds)
    for first, last in batching.batches(state.tokens.offsets):
        tokens, edges = batching.part(state.tokens, first, last), state.open_edges
        batch = replace(
            state, tokens=tokens, counts=counts, open_edges=edges.of_documents(slice(first, last))
        )
        sampler = Sampler(batch, one_round(batch.lengths))
        while (tokens.paths[:, 0] == NOWHERE).any():
            sampler.run_frozen(int(rng.integers(1 << 62)), shortcut=False)
        state.tokens.paths[state.tokens.offsets[first] : state.tokens.offsets[last]] = tokens.paths
    return state


def draw_words(state: State, rng: np.random.Generator) -> Floats:
    """Draw the topics from their priors, then each token's word; return the topics."""
    size, count = state.vocabulary_size, len(state.tokens.paths)
    check_memory(32 * size * len(state.beta))
    prior = np.repeat(state.beta[:, None], size, axis=1)
    prior[state.seeds.topic, state.seeds.word] += state.seeds.value
    topic_word = np.exp(priors.log_dirichlet(prior, rng))
    running = np.cumsum(topic_word, axis=1)
    running = (running / running[:, -1:] + np.arange(len(prior))[:, None]).ravel()
    for start in range(0, count, batching.BATCH_TOKENS):
        topics = state.arc_topics[state.tokens.paths[start : start + batching.BATCH_TOKENS, 0]]
        cells = np.searchsorted(running, topics + rng.random(len(topics)), side="right")
        state.tokens.words[start : start + len(topics)] = np.minimum(
            cells - topics * size, size - 1
        )
    return topic_word


def shown(state: State, processes: Sequence[LevelProcess]) -> tuple[View, tally.Tally]:
    """Number the nodes in use of a state that no chain owns."""
    counted = tally.Tally.of(state, Sampler(state, one_round(state.lengths[:1])).document_terms())
    state.serial, _ = numbered(state, processes, counted, np.zeros(len(state.dag.levels), np.int64))
    return View(state, processes), counted


def _lengths(documents: int, length: Any) -> Ints:
    documents = whole_number(documents, "documents", 1)
    if np.ndim(length) == 0:
        lengths = np.broadcast_to(min(whole_number(length, "length", 1), MAX_TOKENS), documents)
    else:
        lengths = np.array([whole_number(each, "a length", 0) for each in length])
    if len(lengths) != documents:
        raise PamkitError(f"there are {len(lengths):,} lengths for {documents:,} documents")
    if documents > MAX_TOKENS or lengths.max() > MAX_DOCUMENT_TOKENS or lengths.sum() > MAX_TOKENS:
        raise PamkitError(
            f"the limits are {MAX_DOCUMENT_TOKENS:,} tokens in a document and {MAX_TOKENS:,} in all"
        )
    check_memory(16 * int(lengths.sum()) + 200 * documents)
    return lengths


def simulate(
    spec: SpecLike,
    documents: int = 500,
    length: int | Sequence[int] = 100,
    vocabulary: int | Sequence[str] = 2000,
    seed: int = 0,
) -> tuple[Corpus, Truth]:
    """Draw a corpus from a spec's priors, and return it with the truth.

    `length` is one number or one for each document; `vocabulary` a number of made-up words, or
    the words. A document's label is its node of an observed level, or else its largest node on
    the level below the root.
    """
    spec, lengths = resolve(spec), _lengths(documents, length)
    rng, processes = generator_of(whole_number(seed, "seed", 0), "simulate"), processes_of(spec)
    if not isinstance(vocabulary, Iterable):
        check_memory(100 * whole_number(vocabulary, "vocabulary", 1))
        vocabulary = _made_up_words(spec, vocabulary)
    offsets, labels = starts_of(lengths), _observed_labels(spec, documents, rng)
    blank = Corpus.from_arrays(np.zeros(offsets[-1], np.int32), offsets, vocabulary, labels)
    state = draw_paths(spec, blank, processes, rng)
    topic_word = draw_words(state, rng)
    state.recount()

    view, counted = shown(state, processes)
    arc_tokens = tally.arc_tokens(state)
    parameters = view.parameters(view.lexicon(blank.vocabulary), counted, arc_tokens)
    word_tally = tally.WordTally.of(state, tally.word_terms(state))
    row = {"sweep": 0} | trace_row(state, processes, counted, word_tally, arc_tokens)
    trace = {name: np.array([value]) for name, value in row.items()}
    shares = view.proportions(parameters, 0, key_of(seed), 1)
    training = Documents(blank.ids, labels, state.lengths, *shares)
    run = Run(spec.to_dict(), spec.preset_name, 0, seed, "random", "", trace)
    truth = Truth(parameters, blank.vocabulary, blank.preprocessing, training, run)
    if labels is None:
        ids = [node.id for node in truth.nodes(truth.levels[1])]
        labels = [ids[node] for node in truth.doc_nodes(truth.levels[1]).argmax(axis=1)]
    corpus = Corpus.from_arrays(
        state.tokens.words[: offsets[-1]], offsets, blank.vocabulary, labels
    )
    truth.documents = replace(training, labels=corpus.labels)
    truth.run = replace(run, corpus=corpus.fingerprint)
    truth.topic_word, truth._view = topic_word[view.shown_topics], view
    return corpus, truth
