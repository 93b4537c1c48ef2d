"""A chain's state as users see it: only the nodes in use, under their lasting ids."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pamkit.arrays import Bools, Floats, Ints
from pamkit.compiler.choices import starts_of
from pamkit.compiler.dag import Dag, topic_ids_of
from pamkit.engine import words
from pamkit.engine.inference import Averager, Plan, each_batch
from pamkit.engine.priors import mean_shares
from pamkit.engine.process import LevelProcess, Tree
from pamkit.engine.proportions import Proportions
from pamkit.engine.state import Memory, Renumbering, State, carried
from pamkit.engine.tally import Tally
from pamkit.model.frozen import Frozen, tree_proportions
from pamkit.model.parts import Parameters, branch_nodes
from pamkit.model.topics import Lexicon, Topic


def numbered(
    state: State, processes: Sequence[LevelProcess], tally: Tally, issued: Ints
) -> tuple[Ints, Ints]:
    """Return the serials with unused nodes retired and new ones numbered, and `issued` after that.

    `issued` counts the numbers that each level has given out.
    """
    serial, issued, has_tokens = state.serial.copy(), issued.copy(), tally.node_tokens(state) > 0
    for process in processes:
        in_use = process.in_use(state, has_tokens)
        for level in process.levels:
            nodes = state.dag.nodes_of(level)
            used, own = in_use[nodes].copy(), serial[nodes]
            used[0] |= not used.any()  # a level is never empty
            own[~used] = -1
            new = np.flatnonzero(used & (own < 0))
            own[new] = issued[level] + np.arange(len(new))
            issued[level] += len(new)
    return serial, issued


@dataclass(frozen=True)
class View:
    state: State
    processes: Sequence[LevelProcess]

    @cached_property
    def _learned(self) -> Bools:
        """(nodes,) whether a process learns each one's level."""
        learned = np.zeros(len(self.state.dag.levels), bool)
        learned[[level for process in self.processes for level in process.levels]] = True
        return learned[self.state.dag.level]

    @cached_property
    def nodes(self) -> Ints:
        """The state's nodes that are shown, in order."""
        serial = self.state.serial
        shown = np.flatnonzero(~self._learned | (serial >= 0))
        return shown[np.lexsort((serial[shown], self.state.dag.level[shown]))]

    @cached_property
    def _names(self) -> tuple[str, ...]:
        names, serial, learned = self.state.dag.names, self.state.serial, self._learned
        return tuple(
            str(serial[node]) if learned[node] else names[node] for node in self.nodes.tolist()
        )

    @cached_property
    def node_index(self) -> Ints:
        """Where each of the state's nodes is shown, or -1; and a last -1."""
        return carried(np.arange(len(self.nodes)), self.nodes, np.full(len(self._learned) + 1, -1))

    @cached_property
    def topic_index(self) -> Ints:
        """Where each of the state's topics is shown, or -1."""
        dag = self.state.dag
        owner = self.node_index[dag.topic_node]
        rank = np.arange(len(owner)) - starts_of(dag.topics)[dag.topic_node]
        return np.where(owner >= 0, starts_of(dag.topics[self.nodes])[owner] + rank, -1)

    @cached_property
    def shown_topics(self) -> Ints:
        """The state's topics that are shown, in order."""
        return np.argsort(self.topic_index)[np.count_nonzero(self.topic_index < 0) :]

    @cached_property
    def _tree(self) -> Tree | None:
        return next(
            (tree for p in self.processes if (tree := p.tree(self.state)) is not None), None
        )

    def lexicon(self, vocabulary: Sequence[str]) -> Lexicon:
        state, index = self.state, self.topic_index
        counts, seeds = words.export_counts(state.layout.net, state.counts), state.seeds
        if self.processes:
            counts, seeds = counts.renumbered(index), seeds.renumbered(index)
        return Lexicon(
            vocabulary, counts, seeds, carried(state.beta, index, np.empty(index.max() + 1))
        )

    def topics(self, vocabulary: Sequence[str]) -> list[Topic]:
        dag, lexicon = self.state.dag, self.lexicon(vocabulary)
        topics: list[Topic] = []
        for node, name in zip(self.nodes.tolist(), self._names, strict=True):
            level = dag.levels[dag.level[node]]
            for id in topic_ids_of(f"{level}/{name}", dag.topics[node]):
                topics.append(Topic(id, level, len(topics), lexicon, f"{level}/{name}"))
        return topics

    def token_topics(self) -> Ints:
        """Return each token's shown topic, in the state's order."""
        return self.topic_index[self.state.layout.arcs.column[self.state.tokens.paths[:, 0]]]

    def token_nodes(self, level: int) -> Ints:
        """Return the position in a level of the highest node there on each token's path, or -1."""
        state, dag = self.state, self.state.dag
        if level == 0:
            return np.zeros(len(state.tokens.paths), np.int64)
        position = self.node_index - np.searchsorted(dag.level[self.nodes], level)
        position[:-1][dag.level != level] = -1
        for below in range(level + 1, len(dag.levels)) if self._tree else ():
            assert self._tree is not None
            nodes = dag.nodes_of(below)
            position[nodes] = position[self._tree.parent[nodes]]
        child = state.choices.child[state.layout.arcs.dimension]
        child[0] = -1
        of_arc, found = np.maximum(position[child], -1), np.full(len(state.tokens.paths), -1)
        for arcs in state.token_arcs():
            found = np.where(of_arc[arcs] >= 0, of_arc[arcs], found)
        return found

    @cached_property
    def _shown(self) -> tuple[Dag, Renumbering]:
        state = self.state
        if not self.processes:
            return state.dag, Renumbering(self.nodes, self.topic_index, np.arange(len(state.alpha)))
        sizes = np.bincount(state.dag.level[self.nodes])
        learned = {level: int(sizes[level]) for p in self.processes for level in p.levels}
        dag, index = state.rearranged(state.serial >= 0, learned)
        return replace(dag, names=self._names), index

    def parameters(self, lexicon: Lexicon, tally: Tally, arc_tokens: Ints) -> Parameters:
        state, (dag, index) = self.state, self._shown
        size = len(dag.parent) + len(dag.topic_node) + len(dag.names)
        alpha = state.alpha.copy()
        for process in self.processes:
            process.mean_alpha(state, alpha)
        alpha = carried(alpha, index.dimension, np.zeros(size))
        tokens = carried(tally.dimension_tokens, index.dimension, np.zeros(size, np.int64))
        if self._tree:
            dag, alpha, tokens = self._as_tree(dag, self._tree, lexicon.sizes)
        memory = Memory(
            {name: values.copy() for name, values in state.memory.shared.items()},
            {name: values[self.nodes] for name, values in state.memory.nodes.items()},
        )
        outlets = arc_tokens[state.layout.arcs.path >= 0]
        return Parameters(
            dag, alpha, lexicon.beta, tokens, outlets, lexicon.counts, lexicon.seeds, memory
        )

    def _as_tree(self, flat: Dag, tree: Tree, sizes: Floats) -> tuple[Dag, Floats, Ints]:
        parent = self.node_index[tree.parent[self.nodes]]
        child = 1 + np.argsort(parent[1:], kind="stable")
        dag = replace(flat, parent=parent[child], child=child)
        through, inner = tree_proportions(dag, sizes[None]).nodes[0], ~dag.is_leaf
        no_gates = np.zeros(len(parent))
        alpha = [tree.edge_alpha[self.nodes[child]], tree.exit_alpha[self.nodes] * inner, no_gates]
        tokens = np.concatenate([through[child], sizes * inner, no_gates]).astype(np.int64)
        return dag, np.concatenate(alpha), tokens

    def proportions(
        self, fitted: Parameters, samples: int, key: int, threads: int
    ) -> tuple[Floats, Floats]:
        """Return the documents' topics and branches, averaged over further samples of their paths.

        Topics that are not shown have only a little prior mass, which goes to the rest.
        """
        dag, empty = fitted.dag, self.state.lengths == 0
        count, branches = len(empty), branch_nodes(dag)
        shown = self.shown_topics
        topics = np.empty((count, len(shown)), np.float32)
        through = np.empty((count, len(branches)), np.float32)

        def receive(rows: slice, batch: Proportions) -> None:
            own, nodes = batch.topics[:, shown], batch.nodes[:, self.nodes]
            if self.processes:
                own += 1e-30
                own /= own.sum(axis=1, keepdims=True)
            topics[rows] = own
            through[rows] = (tree_proportions(dag, own).nodes if self._tree else nodes)[:, branches]

        state = self.state
        if dag.level_prior:
            shares = mean_shares(dag, state.layout.arcs, fitted.outlet_tokens)
            state = state.with_priors(state.alpha, shares)
        each_batch(state, Averager(state, Plan(0, 0, samples), key), receive, threads)
        if self.processes and empty.any() and not dag.observed.any():
            prior = Frozen(fitted, self.state.vocabulary_size, []).prior
            topics[empty], through[empty] = prior.topics, prior.nodes[:, branches]
        return topics, through
