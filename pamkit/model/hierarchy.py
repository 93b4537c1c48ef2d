"""A fitted graph: its nodes and topics, and how the training tokens flowed through it."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from pamkit.arrays import Floats, Ints
from pamkit.compiler.choices import Choices, starts_of
from pamkit.errors import PamkitError, did_you_mean
from pamkit.model.parts import Parameters
from pamkit.model.topics import Lexicon, Node, Topic

if TYPE_CHECKING:
    import networkx as nx


def level_index(levels: tuple[str, ...], name: str) -> int:
    """Return a level's position, or raise with a suggestion."""
    if name not in levels:
        hint = did_you_mean(str(name), levels) or f" The levels are {', '.join(levels)}."
        raise PamkitError(f'there is no level "{name}".{hint}')
    return levels.index(name)


class Hierarchy:
    def __init__(self, parameters: Parameters, lexicon: Lexicon, names: dict[str, str]) -> None:
        self.parameters, self.lexicon, self.names = parameters, lexicon, names
        self.dag = dag = parameters.dag
        self.edge_tokens = parameters.dimension_tokens[: len(dag.parent)]
        self._first_topic = starts_of(dag.topics)

    @cached_property
    def nodes(self) -> list[Node]:
        dag = self.dag
        return [
            Node(dag.ids[node], dag.levels[level], node, self.lexicon, self)
            for node, level in enumerate(dag.level.tolist())
        ]

    @cached_property
    def topics(self) -> list[Topic]:
        dag = self.dag
        return [
            Topic(dag.topic_ids[k], dag.levels[dag.level[node]], k, self.lexicon, dag.ids[node])
            for k, node in enumerate(dag.topic_node.tolist())
        ]

    @cached_property
    def _by_id(self) -> dict[str, Node]:
        return {node.id: node for node in self.nodes}

    def node(self, id: str) -> Node:
        found = self._by_id.get(id) or next((n for n in self.nodes if n.name == id), None)
        if found is None:
            hint = did_you_mean(str(id), self._by_id) or f' An id looks like "{self.dag.ids[-1]}".'
            raise PamkitError(f'there is no node "{id}".{hint}')
        return found

    def own_topics(self, node: int) -> slice:
        return slice(self._first_topic[node], self._first_topic[node + 1])

    @cached_property
    def share(self) -> Floats:
        """(nodes,) the part of the tokens that pass through each."""
        through = np.bincount(self.dag.child, self.edge_tokens, len(self.dag.names)).astype(float)
        through /= self.lexicon.sizes.sum()
        through[0] = 1
        return through

    @cached_property
    def edge_weight(self) -> Floats:
        """(edges,) the prior chance that a token at the parent goes on to the child."""
        choices, alpha, nodes = Choices.of(self.dag), self.parameters.alpha, len(self.dag.names)
        mass = np.bincount(choices.urn + 1, alpha)[choices.urn + 1]
        chance = alpha / np.maximum(mass, 1e-300)
        going_on = np.where(self.dag.gate[:, 0] > 0, chance[-nodes:], 1)
        return np.asarray(chance[: len(self.dag.parent)] * going_on[self.dag.parent])

    def neighbours(self, node: int, downward: bool) -> list[Node]:
        near, far = (
            (self.dag.parent, self.dag.child) if downward else (self.dag.child, self.dag.parent)
        )
        edges = np.flatnonzero(near == node)
        edges = edges[np.lexsort((-self.edge_weight[edges], -self.edge_tokens[edges]))]
        return [self.nodes[other] for other in far[edges]]

    @cached_property
    def _came_from(self) -> Any:
        """(nodes, nodes) the part of a child's tokens that each of its parents sent."""
        from scipy.sparse import csr_array

        dag, flow = self.dag, self.edge_tokens + 1e-3 * self.edge_weight + 1e-30
        part = flow / np.bincount(dag.child, flow)[dag.child]
        return csr_array((part, (dag.child, dag.parent)), (len(dag.names),) * 2)

    def mixture(self, node: int) -> tuple[Ints, Floats]:
        """Return the topics that stand for a node, and their weights."""
        part = step = (np.arange(len(self.dag.names)) == node).astype(float)
        while not self.dag.topics[node] and (step > 0).any():
            step = self._came_from @ step
            part = part + step
        weights = part[self.dag.topic_node] * (self.lexicon.sizes + 1e-3)
        topics = np.flatnonzero(weights)
        return topics, weights[topics] / weights.sum()

    def graph(self) -> "nx.DiGraph[str]":
        import networkx as nx

        graph: nx.DiGraph[str] = nx.DiGraph()
        for node in self.nodes:
            shares = {"share": node.share, "own_share": node.own_share}
            graph.add_node(node.id, level=node.level, name=node.name, **shares)
        ids, tokens = np.array(self.dag.ids, object), self.lexicon.sizes.sum()
        columns = self.edge_weight, self.parameters.alpha, self.edge_tokens / tokens
        graph.add_edges_from(
            (parent, child, {"weight": weight, "alpha": alpha, "share": share})
            for parent, child, weight, alpha, share in zip(
                ids[self.dag.parent],
                ids[self.dag.child],
                *(c.tolist() for c in columns),
                strict=False,
            )
        )
        return graph
