"""A model's nodes and edges as the user thinks of them, in flat arrays."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np

from pamkit.arrays import Bools, Floats, Ints


def topic_ids_of(node: str, count: int) -> list[str]:
    """Return the ids of a node's topics: its own, with `#1`, `#2`, ... if it has several."""
    return [node] if count == 1 else [f"{node}#{k + 1}" for k in range(count)]


@dataclass(frozen=True)
class Dag:
    """A checked spec with its patterns expanded. Node 0 is the root.

    Nodes are ordered by level, and edges by parent and then child. An edge may join any two
    levels, or stay within one. A prior that the spec leaves open is NaN.
    """

    levels: tuple[str, ...]
    learn_alpha: Bools  # (levels,) of the edges and exits that leave the level
    learn_beta: Bools  # (levels,)
    observed: Bools  # (levels,) whether the nodes' names are the corpus's labels

    names: tuple[str, ...]  # (nodes,) "3" or "health", without the level
    level: Ints  # (nodes,)
    topics: Ints  # (nodes,) how many it owns: its exits, or 1 if it emits or is childless
    beta: Floats  # (nodes,)
    exit_alpha: Floats  # (nodes,)
    gate: Floats  # (nodes, 2) stop and go; zeros where there is no gate

    parent: Ints  # (edges,)
    child: Ints  # (edges,)
    alpha: Floats  # (edges,)

    level_prior: float | None = None  # of the level distribution, if the spec has one
    seeds: dict[int, dict[str, float]] = field(default_factory=dict)  # node -> word -> weight

    @cached_property
    def ids(self) -> tuple[str, ...]:
        """Each node's id, such as `super/3`."""
        return tuple(f"{self.levels[k]}/{n}" for k, n in zip(self.level, self.names, strict=True))

    @cached_property
    def topic_node(self) -> Ints:
        """Each topic's node. Topics are ordered by level, then node."""
        return np.repeat(np.arange(len(self.names)), self.topics)

    @cached_property
    def topic_ids(self) -> tuple[str, ...]:
        """Each topic's id."""
        return tuple(chain.from_iterable(map(topic_ids_of, self.ids, self.topics.tolist())))

    @cached_property
    def is_leaf(self) -> Bools:
        """Whether each node is childless."""
        return np.asarray(np.bincount(self.parent, minlength=len(self.names)) == 0)

    def nodes_of(self, level: int) -> slice:
        """Return the range of one level's nodes."""
        return slice(*np.searchsorted(self.level, [level, level + 1]).tolist())
