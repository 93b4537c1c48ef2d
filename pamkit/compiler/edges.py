"""Running each connection's pattern, and checking what comes back."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from pamkit import registry
from pamkit.arrays import Ints
from pamkit.compiler.nodes import Nodes
from pamkit.errors import did_you_mean
from pamkit.hooks import Pattern
from pamkit.spec import Connection, Spec, limits
from pamkit.spec.mistakes import KeyPath, SpecKeyError, calling, shown
from pamkit.spec.patterns import as_edge

_BATCH = 50_000  # pairs taken from a pattern at a time, so that an endless one is stopped


@dataclass(frozen=True)
class Edges:
    """All edges, ordered by parent and then child, each with the place that made it."""

    connections: tuple[Connection, ...]
    parent: Ints  # (edges,)
    child: Ints  # (edges,)
    connection: Ints  # (edges,)
    position: Ints  # (edges,) among its connection's edges

    def path(self, edge: int) -> KeyPath:
        """Return where the spec makes an edge."""
        index = int(self.connection[edge])
        return _edge_path(self.connections[index], index, int(self.position[edge]))


def connect(spec: Spec, nodes: Nodes) -> Edges:
    """Return the edges of all the spec's connections."""
    connections = spec.all_connections
    blocks: list[Ints] = [np.empty((0, 2), dtype=np.int64)]
    total = 0
    for index, connection in enumerate(connections):
        blocks.append(_Expansion(connection, index, nodes, total).run())
        total += len(blocks[-1])
    counts = np.array([len(block) for block in blocks[1:]], dtype=np.int64)
    parent, child = np.concatenate(blocks).T
    order = np.argsort(parent * len(nodes.names) + child, kind="stable")
    maker = np.repeat(np.arange(len(counts)), counts)[order]
    position = order - (np.cumsum(counts) - counts)[maker]
    return Edges(connections, parent[order], child[order], maker, position)


def _edge_path(connection: Connection, index: int, position: int) -> KeyPath:
    if connection.pattern.type == "explicit":
        return ("connections", index, "pattern", "edges", position)
    return ("connections", index)


class _Expansion:
    """One connection's edges, as (edges, 2) indices among all nodes."""

    def __init__(self, connection: Connection, index: int, nodes: Nodes, earlier: int) -> None:
        self.connection = connection
        self.index = index
        self.nodes = nodes
        self.earlier = earlier  # edges of the connections before it
        self.levels = connection.parent, connection.child
        self.spans = [nodes.spans[level] for level in self.levels]
        self.path = ("connections", index)

    def run(self) -> Ints:
        choice = self.connection.pattern
        parents, children = map(len, self.spans)
        if choice.type == "full":
            self._check_count(parents * children)
        with calling(f'pattern "{choice.type}"', (*self.path, "pattern")):
            made = registry.find(Pattern, choice.type).function(parents, children, choice.options)
            pairs = self._collect(made)
        if not len(pairs):
            raise SpecKeyError((*self.path, "pattern"), f'pattern "{choice.type}" gives no edges.')
        outside = (pairs < 0) | (pairs >= (parents, children))
        if outside.any():
            position, end = np.argwhere(outside)[0].tolist()
            raise self._no_such_node(position, end, int(pairs[position, end]))
        return np.asarray(pairs + np.array([span.start for span in self.spans]))

    def _check_count(self, count: int) -> None:
        limits.check_limit(self.earlier + count, limits.EDGES, "edges", self.path)

    def _collect(self, made: Iterable[Any]) -> Ints:
        if isinstance(made, np.ndarray) and made.dtype.kind in "iu" and made.shape[1:] == (2,):
            self._check_count(len(made))
            return made.astype(np.int64)
        if not isinstance(made, Iterable):
            raise ValueError(f"it must return (parent, child) pairs, not {shown(made)}.")
        batches: list[Ints] = [np.empty((0, 2), dtype=np.int64)]
        remaining, count = iter(made), 0
        while batch := list(islice(remaining, _BATCH)):
            self._check_count(count + len(batch))
            batches.append(self._indices(batch, count))
            count += len(batch)
        return np.concatenate(batches)

    def _indices(self, batch: list[Any], first: int) -> Ints:
        """Turn pairs of indices or names into indices, without a loop where all are indices."""
        if all(type(pair) in (tuple, list) and len(pair) == 2 for pair in batch):
            ends = [end for pair in batch for end in pair]
            if set(map(type, ends)) == {int} and (array := np.array(ends)).dtype.kind == "i":
                return array.reshape(-1, 2)
        lookups: list[dict[int | str, int]] = [
            {key: k for k, node in enumerate(span) for key in (k, self.nodes.names[node])}
            for span in self.spans
        ]
        indices = []
        for position, pair in enumerate(batch, start=first):
            for end, node in enumerate(as_edge(pair)):
                if node not in lookups[end]:
                    raise self._no_such_node(position, end, node)
                indices.append(lookups[end][node])
        return np.array(indices).reshape(-1, 2)

    def _no_such_node(self, position: int, end: int, node: int | str) -> SpecKeyError:
        span = self.spans[end]
        names = self.nodes.names[span.start : span.stop]
        if isinstance(node, str):
            hint = did_you_mean(node, names)
        elif str(node) in names:
            hint = " Put a name in quotes: a number is an index."
        else:
            hint = f" Its indices run from 0 to {len(span) - 1}."
        return SpecKeyError(
            _edge_path(self.connection, self.index, position),
            f'pattern "{self.connection.pattern.type}" has an edge {("from", "to")[end]} '
            f'{shown(node)}, which is not a node of level "{self.levels[end]}".{hint}',
        )
