"""Everything that a chain carries from one sweep to the next."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from pamkit.arrays import Array, Bools, Floats, Ints
from pamkit.compiler.choices import Choices, ranges, starts_of
from pamkit.compiler.dag import Dag
from pamkit.compiler.expand import expand
from pamkit.compiler.lower import Layout, lower
from pamkit.engine import documents, priors, words
from pamkit.engine.openings import OpenEdges
from pamkit.engine.words import Entries
from pamkit.kernel.counts import count_tokens
from pamkit.kernel.lanes import padded
from pamkit.kernel.records import NOWHERE, Tokens, WordCounts
from pamkit.spec import Spec


@dataclass
class Memory:
    """The named arrays of level processes. They are saved and restored with the chain."""

    shared: dict[str, Array] = field(default_factory=dict)
    nodes: dict[str, Array] = field(default_factory=dict)  # (nodes, ...); they follow `resize`
    tokens: dict[str, Array] = field(default_factory=dict)  # (tokens, ...); no model keeps them


@dataclass(frozen=True)
class Renumbering:
    """Where each node, topic and dimension of one DAG is in another, or -1."""

    node: Ints
    topic: Ints
    dimension: Ints

    @classmethod
    def of(cls, old: Dag, new: Dag, node: Ints) -> "Renumbering":
        owner = node[old.topic_node]
        rank = ranges(np.zeros_like(old.topics), old.topics)
        topic = np.where(owner >= 0, starts_of(new.topics)[owner] + rank, -1)
        parent, child, size = node[old.parent], node[old.child], len(new.names)
        keys = new.parent.astype(np.int64) * size + new.child
        edge = np.minimum(np.searchsorted(keys, parent * size + child), len(keys) - 1)
        kept = (new.parent[edge] == parent) & (new.child[edge] == child)
        exits = np.where(topic >= 0, len(keys) + topic, -1)
        gates = np.where(node >= 0, len(keys) + len(new.topic_node) + node, -1)
        return cls(node, topic, np.concatenate([np.where(kept, edge, -1), exits, gates]))


def carried(values: Array, index: Ints, target: Array) -> Array:
    """Write `values[i]` to `target[index[i]]` wherever the index is not -1."""
    target[index[index >= 0]] = values[index >= 0]
    return target


@dataclass
class State:
    """A graph, its priors, and documents whose tokens have paths in it.

    A level that a process learns has more nodes here than are in use; the rest are room to grow.
    `alpha` has one entry for each dimension of `choices`; the first are the edges of `dag`, in
    order. After changing `alpha`, `beta`, `shares` or `open_edges`, call `publish`.
    """

    spec: Spec | None  # None for a frozen model, whose levels cannot be resized
    dag: Dag
    layout: Layout
    alpha: Floats  # (dimensions,)
    beta: Floats  # (topics,)
    shares: Floats  # (arcs,) 1, or an outlet's part of its level distribution
    seeds: Entries
    counts: WordCounts
    tokens: Tokens
    open_edges: OpenEdges
    serial: Ints  # (nodes,) the number in a learned node's id; -1 until it is in use
    memory: Memory = field(default_factory=Memory)
    version: int = 0

    @property
    def choices(self) -> Choices:
        return self.layout.choices

    @property
    def vocabulary_size(self) -> int:
        return len(self.counts.prior_row)

    @property
    def lengths(self) -> Ints:
        """Each document's number of tokens."""
        return np.diff(self.tokens.offsets)

    @property
    def word_counts(self) -> Ints:
        """The counts themselves, (words, topics padded). A model with a process has them dense."""
        return words.dense_table(self.layout.net, self.counts)

    def publish(self) -> None:
        """Hand the priors to the kernel."""
        self.layout.load(self.alpha, self.shares, self.open_edges.restricted)
        words.load_prior(self.layout.net, self.counts, self.beta, self.seeds)
        self.version += 1

    def with_priors(self, alpha: Floats, shares: Floats) -> "State":
        """Return a state that has other priors on its edges, but the same counts and tokens."""
        layout = lower(self.dag, self.layout.net.shape.sparse)
        layout.load(alpha, shares, self.open_edges.restricted)
        return replace(self, layout=layout, alpha=alpha, shares=shares)

    def edges_into(self, level: int) -> Ints:
        """Return the edges into a fully connected level, as a parents x nodes matrix."""
        nodes = self.dag.nodes_of(level)
        edges = np.flatnonzero((self.dag.child >= nodes.start) & (self.dag.child < nodes.stop))
        return edges.reshape(-1, nodes.stop - nodes.start)

    def arcs_of(self, edges: Ints) -> Ints:
        """Return what `tokens.paths` holds for a token on each of some edges."""
        return self.layout.first_arc[edges]

    @property
    def arc_topics(self) -> Ints:
        """The topic of a token whose path begins, in `tokens.paths`, with each arc."""
        return self.layout.arcs.column

    def open_only(self, restricted: Ints, sizes: Ints, edges: Ints) -> None:
        """Close the `restricted` edges, but for the next `sizes[d]` of `edges` in document d."""
        mask = np.zeros(len(self.alpha), bool)
        mask[restricted] = True
        group = np.arange(len(sizes), dtype=np.int32)
        self.open_edges = OpenEdges(mask, group, starts_of(sizes), edges)

    def recount(self) -> None:
        """Rebuild the word counts from the tokens' paths."""
        net, size = self.layout.net, len(self.tokens.paths)
        frequency = documents.frequencies(self.tokens.words[:size], self.vocabulary_size)
        self.counts = words.empty_counts(net, frequency, self.seeds)
        for start in range(0, size, documents.BATCH_TOKENS):
            stop = min(size, start + documents.BATCH_TOKENS)
            count_tokens(net, self.counts, self.tokens, start, stop)
        self.publish()

    def make_room(self, level: int, needed: int, keep: Bools) -> None:
        """Resize a learned level if it has fewer than `needed` nodes, or far more."""
        size = np.count_nonzero(self.dag.level == level)
        if not needed <= size <= needed + 32 + needed // 16:
            self.resize(level, padded(needed + 2 + needed // 32), keep)

    def token_arcs(self) -> list[Ints]:
        """Return each token's arc at each hop from its topic up; `NOWHERE` beyond the root."""
        net, hops = self.layout.net, list(self.tokens.paths.T)
        while len(hops) < net.shape.depth:
            hops.append(net.arcs["above"][hops[-1]])
        return hops

    def rearranged(self, keep: Bools, sizes: Mapping[int, int]) -> tuple[Dag, Renumbering]:
        """Return the DAG in which some levels have new sizes, with their kept nodes first."""
        assert self.spec is not None
        old = self.dag
        named = {name: int((old.level == k).sum()) for k, name in enumerate(old.levels)}
        named |= {old.levels[level]: size for level, size in sizes.items()}
        labels = old.names[old.nodes_of(int(np.argmax(old.observed)))]
        new = expand(self.spec, labels, named)
        node = np.full(len(old.names), -1)
        for level in range(len(old.levels)):
            kept = np.flatnonzero((old.level == level) & (keep | (level not in sizes)))
            if level in sizes:
                kept = kept[np.argsort(self.serial[kept].astype(np.uint64), kind="stable")]
            node[kept] = new.nodes_of(level).start + np.arange(len(kept))
        return new, Renumbering.of(old, new, node)

    def resize(self, level: int, size: int, keep: Bools) -> None:
        """Give a learned level `size` nodes, at least two: those marked in `keep`, then new ones.

        Those that go must have no tokens. New edges have the spec's or the default alphas.
        """
        old_layout, old_edges = self.layout, self.open_edges
        dag, index = self.rearranged(keep | (self.serial >= 0), {level: size})
        layout = lower(dag)
        self.alpha = carried(self.alpha, index.dimension, priors.first_alpha(dag, layout.choices))
        level_beta = carried(
            self.beta, self.dag.level[self.dag.topic_node], np.zeros(len(dag.levels))
        )
        self.beta = carried(self.beta, index.topic, level_beta[dag.level[dag.topic_node]])
        self.shares = np.ones(len(layout.arcs.node))
        self.seeds = self.seeds.renumbered(index.topic)
        self.serial = carried(self.serial, index.node, np.full(len(dag.names), -1))
        for name, values in self.memory.nodes.items():
            blank = np.zeros((len(dag.names), *values.shape[1:]), values.dtype)
            self.memory.nodes[name] = carried(values, index.node, blank)

        if dag.observed.any():
            assert old_edges.group is not None
            first = dag.nodes_of(int(np.argmax(dag.observed))).start
            nodes = np.where(old_edges.group > 0, old_edges.group + first - 1, -1)
            self.open_edges = OpenEdges.by_label(dag, layout.choices, nodes)
        else:
            closable = self.dag.level[self.choices.child[old_edges.restricted]]
            restricted = (layout.choices.child >= 0) & np.isin(
                dag.level[layout.choices.child], closable
            )
            dimensions = index.dimension[old_edges.dimensions]
            self.open_edges = replace(old_edges, restricted=restricted, dimensions=dimensions)

        new_arc = layout.first_arc[index.dimension[old_layout.arcs.dimension]]
        new_arc[NOWHERE] = NOWHERE
        self.tokens = self.tokens._replace(paths=new_arc[self.tokens.paths])
        self.dag, self.layout = dag, layout
        self.recount()
