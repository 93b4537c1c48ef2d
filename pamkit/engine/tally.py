"""The state's counts, boiled down to how often each value occurs."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pamkit.arrays import Floats, Ints
from pamkit.compiler.choices import ranges
from pamkit.engine import words
from pamkit.engine.priors import log_rising
from pamkit.engine.state import State
from pamkit.kernel.tally import Cells, Histogram, count_arcs, tally_documents, tally_words


class Terms(NamedTuple):
    """`cell` had so many `tokens`, never zero, so many `times`. Ordered by cell and tokens."""

    cell: Ints
    tokens: Ints
    times: Ints

    def where(self, chosen: np.ndarray) -> "Terms":
        return Terms(self.cell[chosen], self.tokens[chosen], self.times[chosen])


def merged(parts: Iterable[Terms]) -> Terms:
    """Add up terms, in any order, to the same result."""
    cell, tokens, times = map(np.concatenate, zip(*parts, strict=True))
    keys = cell * (tokens.max(initial=0) + 1) + tokens
    order = np.argsort(keys, kind="stable")
    first = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return Terms(cell[order[first]], tokens[order[first]], np.add.reduceat(times[order], first))


def _histogram(indices: int, tokens: int, listed: int) -> Histogram:
    bound = max(2, min(max(64, 100_000 // indices), tokens + 1, 4_000_000 // indices))
    room = np.empty((tokens // bound + listed + 1, 2), np.int64)
    return Histogram(np.zeros((indices, bound), np.int32), bound, room, np.zeros(1, np.int64))


def _terms(histogram: Histogram) -> Terms:
    cells = np.flatnonzero(histogram.table != 0)
    small = Terms(*np.divmod(cells, histogram.bound), histogram.table.ravel()[cells].astype("i8"))
    index, count = histogram.listed[: histogram.size[0]].T
    return merged([small, Terms(index, count, np.ones_like(index))]) if len(index) else small


def document_terms(state: State, first: int, last: int) -> Terms:
    """Tally a range of documents; see `kernel.tally.tally_documents` for the indices."""
    layout, choices, tokens = state.layout, state.choices, state.tokens
    dimensions, arcs = len(choices.urn), len(layout.arcs.node)
    size = dimensions + choices.urns
    grouped = np.zeros(size, bool)
    grouped[dimensions + choices.urn[state.open_edges.restricted]] = True
    urn = dimensions + choices.urn
    cells = Cells(
        layout.arcs.dimension, urn, grouped, size, np.zeros(size, "i4"), np.empty(size + 1, "i4")
    )
    ends = cells._replace(counts=np.zeros(arcs, np.int32), seen=np.empty(arcs + 1, np.int32))
    steps = int(tokens.offsets[last] - tokens.offsets[first]) * layout.net.shape.depth
    histogram = _histogram(size, 2 * steps, min(steps, (last - first) * int(grouped.sum())))
    openings = state.open_edges.record(layout)
    tally_documents(layout.net, tokens, openings, cells, ends, histogram, first, last)
    return _terms(histogram)


def word_terms(state: State) -> Terms:
    """Tally the words of each topic."""
    net = state.layout.net
    histogram = _histogram(net.width, int(state.counts.totals.sum()), 0)
    tally_words(state.counts, net.shape.sparse, net.width, histogram)
    return _terms(histogram)


def arc_tokens(state: State) -> Ints:
    """Return how many tokens end in each arc."""
    totals = np.zeros(len(state.layout.arcs.node), np.int64)
    count_arcs(state.tokens.paths, totals)
    return totals


@dataclass(frozen=True)
class Tally:
    """Over the documents: the tokens on each dimension, and the tokens through each urn."""

    dimensions: Terms
    urns: Terms
    # The restricted dimensions that were open in the documents of each term of `urns`:
    open_term: Ints
    open_dimension: Ints
    dimension_tokens: Ints  # (dimensions,)

    @classmethod
    def of(cls, state: State, terms: Terms) -> "Tally":
        choices, edges = state.choices, state.open_edges
        dimensions = len(choices.urn)
        group, cell = np.divmod(terms.cell, dimensions + choices.urns)
        is_urn = cell >= dimensions
        on_edges, group = terms.where(~is_urn), group[is_urn]
        urns = Terms(cell[is_urn] - dimensions, terms.tokens[is_urn], terms.times[is_urn])
        term: Ints = np.zeros(0, np.int64)
        dimension = term
        if edges.group is not None:
            keys = np.repeat(np.arange(len(edges.start) - 1), np.diff(edges.start)) * choices.urns
            keys += choices.urn[edges.dimensions]
            order = np.argsort(keys, kind="stable")
            wanted = group * choices.urns + urns.cell
            start = np.searchsorted(keys[order], wanted)
            sizes = np.searchsorted(keys[order], wanted, side="right") - start
            term = np.repeat(np.arange(len(wanted)), sizes)
            dimension = edges.dimensions[order[ranges(start, sizes)]]
        totals = np.bincount(on_edges.cell, on_edges.tokens * on_edges.times, dimensions)
        return cls(on_edges, urns, term, dimension, totals.astype(np.int64))

    def concentration(self, state: State, alpha: Floats) -> Floats:
        """Return, for each term of `urns`, the sum of the alphas that were open."""
        choices = state.choices
        always = np.where(state.open_edges.restricted, 0, alpha)
        shared = np.bincount(choices.urn + 1, always, choices.urns + 1)[1:]
        own = np.bincount(self.open_term, alpha[self.open_dimension], len(self.urns.cell))
        return np.asarray(shared[self.urns.cell] + own)

    def node_tokens(self, state: State) -> Ints:
        """Return how many tokens pass through each node."""
        child, size = state.choices.child, len(state.dag.names)
        through = np.bincount(child + 1, self.dimension_tokens, size + 1)[1:].astype(np.int64)
        through[0] = state.tokens.offsets[-1]
        return through


@dataclass(frozen=True)
class WordTally:
    """The topics' word counts. A seed word's term is taken out again, and added with its weight."""

    terms: Terms
    extra: Floats  # what is added to beta in each term
    totals: Ints  # (topics,)

    @classmethod
    def of(cls, state: State, terms: Terms) -> "WordTally":
        seeds, net = state.seeds, state.layout.net
        totals = state.counts.totals[: len(state.beta)].copy()
        if not len(seeds.word):
            return cls(terms, np.zeros(len(terms.cell)), totals)
        counts = words.counts_at(net, state.counts, seeds.word, seeds.topic)
        parts = [terms, *(Terms(seeds.topic, counts, np.full(len(counts), s)) for s in (-1, 1))]
        extra = np.concatenate([np.zeros(len(terms.cell) + len(counts)), seeds.value], dtype=float)
        return cls(Terms(*map(np.concatenate, zip(*parts, strict=True))), extra, totals)


def log_words(state: State, tally: WordTally | None = None) -> float:
    """Return log p(the words | their topics, beta)."""
    tally = tally or WordTally.of(state, word_terms(state))
    terms = tally.terms
    taken = terms.times * log_rising(state.beta[terms.cell] + tally.extra, terms.tokens)
    mass = words.prior_totals(state.beta, state.seeds, state.vocabulary_size)
    return float(taken.sum() - log_rising(mass, tally.totals).sum())
