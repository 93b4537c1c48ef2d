"""A DAG as nothing but Dirichlet-multinomial choices: an exit is an edge, and a gate a node."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pamkit.arrays import Ints
from pamkit.compiler.dag import Dag


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Concatenate `range(start, start + length)` for each pair."""
    ends = np.cumsum(lengths)
    return np.asarray(
        np.arange(ends[-1] if len(ends) else 0) + np.repeat(starts + lengths - ends, lengths)
    )


def starts_of(lengths: Ints) -> Ints:
    """Return where each of some consecutive runs starts, and then where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


@dataclass(frozen=True)
class Choices:
    """The *urns* that a document has, and their *dimensions*, each of which has one alpha.

    Urn n is the first choice at node n. If that is a gate, urn `nodes + n` is the choice of a
    child. The dimensions are the DAG's edges, then an exit (or a gate's stop) for each topic, then
    a gate's go for each node. Those that the model lacks keep their number and have urn -1.
    """

    urns: int
    node: Ints  # (dimensions,) the DAG's node that the dimension leaves
    urn: Ints  # (dimensions,)
    next_urn: Ints  # (dimensions,) or -1 where it ends the walk
    topic: Ints  # (dimensions,) where it ends the walk, else -1
    child: Ints  # (dimensions,) the DAG's node that an edge enters, else -1

    @classmethod
    def of(cls, dag: Dag) -> "Choices":
        nodes, topics = np.arange(len(dag.names)), np.arange(len(dag.topic_node))
        gated, into_leaf = dag.gate[:, 0] > 0, dag.is_leaf[dag.child]
        has_exits = ~dag.is_leaf & (dag.level_prior is None)
        has_exits[0] |= dag.is_leaf[0]
        no_topics, no_nodes = np.full(len(topics), -1), np.full(len(nodes), -1)
        edge_urn = dag.parent + len(nodes) * gated[dag.parent]
        exit_urn = np.where(has_exits[dag.topic_node], dag.topic_node, -1)
        edge_topic = np.where(into_leaf, starts_of(dag.topics)[dag.child], -1)
        edge_next = np.where(into_leaf, -1, dag.child)
        return cls(
            urns=2 * len(nodes),
            node=np.concatenate([dag.parent, dag.topic_node, nodes]),
            urn=np.concatenate([edge_urn, exit_urn, np.where(gated, nodes, -1)]),
            next_urn=np.concatenate([edge_next, no_topics, len(nodes) + nodes]),
            topic=np.concatenate([edge_topic, topics, no_nodes]),
            child=np.concatenate([dag.child, no_topics, no_nodes]),
        )

    @cached_property
    def degree(self) -> Ints:
        """Each urn's number of dimensions."""
        return np.bincount(self.urn[self.urn >= 0], minlength=self.urns)

    @cached_property
    def by_urn(self) -> Ints:
        """The dimensions that exist, ordered by urn."""
        return np.argsort(self.urn, kind="stable")[np.count_nonzero(self.urn < 0) :]

    @cached_property
    def urn_start(self) -> Ints:
        """Where each urn begins in `by_urn`."""
        return starts_of(self.degree)

    def of_urns(self, urns: Ints) -> Ints:
        """Return the dimensions of some urns, one urn after another."""
        return self.by_urn[ranges(self.urn_start[urns], self.degree[urns])]

    @cached_property
    def tiers(self) -> list[Ints]:
        """The urns, grouped by the length of the longest walk to them."""
        depth = np.full(self.urns, -1)
        frontier, steps = np.zeros(1, np.int64), 0
        while len(frontier):
            depth[frontier] = steps
            following = self.next_urn[self.of_urns(frontier)]
            frontier, steps = np.unique(following[following >= 0]), steps + 1
        return [np.flatnonzero(depth == tier) for tier in range(steps)]
