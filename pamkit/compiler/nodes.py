"""Which nodes each level has: counted, listed, observed, or learned so far."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pamkit.arrays import Ints
from pamkit.errors import did_you_mean
from pamkit.spec import Level, Spec, limits
from pamkit.spec.mistakes import KeyPath, SpecKeyError, shown


@dataclass(frozen=True)
class Nodes:
    """All nodes, numbered level by level."""

    levels: tuple[Level, ...]
    names: tuple[str, ...]  # (nodes,)
    level: Ints  # (nodes,)
    spans: dict[str, range]  # the nodes of each level, by its name

    def id(self, node: int) -> str:
        """Return a node's id, for a message."""
        return f"{self.levels[self.level[node]].name}/{self.names[node]}"

    def path(self, node: int) -> KeyPath:
        """Return where the spec lists a node, or else where it has the node's level."""
        index = int(self.level[node])
        level = self.levels[index]
        if level.nodes:
            return ("levels", index, "nodes", int(node) - self.spans[level.name].start)
        return ("levels", index)


def list_nodes(spec: Spec, labels: Sequence[str] | None, sizes: Mapping[str, int]) -> Nodes:
    """Name every node. Those that the spec only counts are named by their index."""
    names: list[str] = []
    spans = {}
    for index, level in enumerate(spec.levels):
        path = ("levels", index)
        listed = [node.name for node in level.nodes or ()]
        if level.observed and labels is not None:
            _check_labels(level, listed, labels, path)
            listed = listed or list(labels)
        size = len(listed) or (sizes.get(level.name, 1) if level.process else level.size or 1)
        key = "size" if level.size else "observed" if level.observed else "name"
        limits.check_limit(len(names) + size, limits.NODES, "nodes", (*path, key))
        spans[level.name] = range(len(names), len(names) + size)
        names += listed or map(str, range(size))
    level_of = np.repeat(np.arange(len(spans)), [len(span) for span in spans.values()])
    return Nodes(spec.levels, tuple(names), level_of, spans)


def _check_labels(level: Level, listed: list[str], labels: Sequence[str], path: KeyPath) -> None:
    if len(labels) == 0:
        message = f'level "{level.name}" is observed, but the corpus has no labels.'
        raise SpecKeyError((*path, "observed"), f"{message} Say which column holds them.")
    known = set(listed or labels)
    for label in labels:
        if label not in known:
            message = f'the corpus\'s label {shown(label)} is not a node of level "{level.name}".'
            hint = did_you_mean(label, listed) or ' Add it to "nodes".'
            raise SpecKeyError((*path, "nodes"), message + hint)
