"""How much of a document goes to each topic, and through each node."""

from typing import NamedTuple

import numpy as np

from pamkit.arrays import Floats, Ints
from pamkit.compiler.choices import starts_of
from pamkit.engine.state import State
from pamkit.kernel.flow import PIPE, Pipes, pour_samples, pour_weights

THINNING_ARCS, MOST_THINNING = 2500, 4
"""Each sample costs a pass over the arcs, so a graph with many uses every second to fourth."""


class Proportions(NamedTuple):
    topics: Floats  # (documents, topics) rows sum to 1
    nodes: Floats  # (documents, nodes) the share that passes through each


class Plumbing:
    """Turns weights on a state's dimensions into proportions."""

    def __init__(self, state: State) -> None:
        arcs = state.layout.arcs
        order = 1 + np.argsort(arcs.node[1:], kind="stable")
        pipes = np.zeros(len(order), PIPE)
        pipes["source"], pipes["target"] = arcs.width + arcs.node[order], arcs.column[order]
        pipes["dimension"], pipes["share"] = arcs.dimension[order], state.shares[order]
        pipes["child"] = np.maximum(state.choices.child[arcs.dimension[order]], 0)
        start = starts_of(np.unique(pipes["source"], return_counts=True)[1])
        self._pipes = Pipes(pipes, start, len(start) - 1, len(state.layout.net.reach), np.zeros(0))
        self._sizes = len(state.dag.topic_node), len(state.dag.names)

    def _blank(self, rows: int) -> tuple[Pipes, Proportions]:
        pipes = self._pipes._replace(level=np.empty(self._pipes.columns))
        return pipes, Proportions(*(np.zeros((rows, size)) for size in self._sizes))

    def of_weights(self, weights: Floats) -> Proportions:
        """Return the proportions for each row of weights by dimension, which need not be scaled."""
        pipes, result = self._blank(len(weights))
        pour_weights(pipes, np.ascontiguousarray(weights, np.float64), *result)
        return result

    def of_samples(self, state: State, samples: Ints) -> Proportions:
        """Return the posterior mean for the state's documents, given samples of their paths."""
        samples = np.ascontiguousarray(
            samples[:: -min(MOST_THINNING, 1 + len(self._pipes.pipes) // THINNING_ARCS)]
        )
        layout, offsets, alpha = state.layout, state.tokens.offsets, state.alpha
        pipes, result = self._blank(len(offsets) - 1)
        prior, weight = np.where(state.open_edges.restricted, 0, alpha), np.empty(len(alpha))
        openings, dimension = state.open_edges.record(layout), layout.arcs.dimension
        pour_samples(
            layout.net, pipes, dimension, alpha, prior, weight, openings, offsets, samples, *result
        )
        return result
