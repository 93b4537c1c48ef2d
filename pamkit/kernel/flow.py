"""From weights on a document's edges to the share of it that reaches each node and topic."""

from typing import NamedTuple

import numpy as np

from pamkit.arrays import Array, Floats, Ints
from pamkit.kernel.jit import inlined, kernel
from pamkit.kernel.lanes import span
from pamkit.kernel.pointers import tail, unchecked
from pamkit.kernel.records import Network, Openings

PIPE = np.dtype(
    [("source", "i4"), ("target", "i4"), ("dimension", "i4"), ("child", "i4"), ("share", "f8")],
    align=True,
)
"""An arc between two columns. `child` is where its flow is also reported; 0 for nowhere."""


class Pipes(NamedTuple):
    """The arcs, grouped by source with the root first, and scratch memory."""

    pipes: Array  # PIPE
    source_start: Ints  # (sources + 1,)
    sources: int
    columns: int
    level: Floats  # (columns,) scratch


@inlined
def _pour(
    pipes: Pipes, weight: Floats, amount: float, topics: Floats, topic_count: int, nodes: Floats
) -> None:
    """Split an amount of the document at each urn, in proportion to its dimensions' weights."""
    level = pipes.level
    for column in range(pipes.columns):
        level[column] = 0
    level[pipes.pipes[0].source] = amount
    for source in span(0, pipes.sources):
        first, last = pipes.source_start[source], pipes.source_start[source + 1]
        mass = 0.0
        for index in span(first, last):
            mass += weight[pipes.pipes[index].dimension] * pipes.pipes[index].share
        scale = level[pipes.pipes[first].source] / mass if mass > 0 else 0.0
        for index in span(first, last):
            pipe = pipes.pipes[index]
            flow = scale * weight[pipe.dimension] * pipe.share
            level[pipe.target] += flow
            if pipe.child:
                nodes[pipe.child] += flow
    nodes[0] = 1
    for topic in range(topic_count):
        topics[topic] += level[topic]


@kernel
def pour_weights(pipes: Pipes, weights: Floats, topics: Floats, nodes: Floats) -> None:
    """Fill zeroed rows of `topics` and `nodes`, one for each row of weights by dimension."""
    for row in range(len(weights)):
        shares, reached = unchecked(topics[row]), unchecked(nodes[row])
        _pour(unchecked(pipes), unchecked(weights[row]), 1.0, shares, topics.shape[1], reached)


@kernel
def pour_samples(
    network: Network,
    pipes: Pipes,
    arc_dimension: Ints,
    alpha: Floats,
    prior: Floats,
    weight: Floats,
    openings: Openings,
    offsets: Ints,
    samples: Ints,
    topics: Floats,
    nodes: Floats,
) -> None:
    """Fill zeroed rows with each document's expected proportions, averaged over samples.

    `samples` is (samples, tokens, stored); `prior` is alpha without the restricted dimensions.
    """
    net, dimension = unchecked(network), unchecked(arc_dimension)
    shape, weights = net.shape, unchecked(weight)
    for document in range(len(offsets) - 1):
        shares, reached = unchecked(topics[document]), unchecked(nodes[document])
        group = openings.group[document * openings.stride]
        for sample in span(0, len(samples)):
            for index in range(len(prior)):
                weights[index] = unchecked(prior)[index]
            for opening in span(openings.start[group], openings.start[group + 1]):
                opened = dimension[openings.arcs[opening]]
                weights[opened] = alpha[opened]
            for token in span(offsets[document], offsets[document + 1]):
                path = tail(unchecked(samples[sample]), token * shape.stored)
                arc = 0
                for hop in span(0, shape.depth):
                    arc = path[hop] if hop < shape.stored else net.arcs[arc].above
                    if arc:
                        weights[dimension[arc]] += 1
            _pour(unchecked(pipes), weights, 1 / len(samples), shares, topics.shape[1], reached)
