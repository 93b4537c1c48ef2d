"""Which key each node and edge reads. The most specific wins; one that none reads is refused."""

import numpy as np

from pamkit.arrays import Bools, Floats, Ints
from pamkit.compiler.edges import Edges
from pamkit.compiler.nodes import Nodes
from pamkit.spec import Gate, Spec, limits
from pamkit.spec.mistakes import KeyPath, SpecKeyError
from pamkit.spec.parts import SEED_WEIGHT, NodeKeys

_CHILDLESS = "a node without children always has exactly one topic"


class Keys:
    """The keys of a spec's levels and listed nodes, spread over all nodes."""

    def __init__(self, spec: Spec, nodes: Nodes) -> None:
        self.spec = spec
        self.nodes = nodes
        self.overriding = {
            index: node
            for level in spec.levels
            for index, node in zip(nodes.spans[level.name], level.nodes or (), strict=False)
            if len(node.model_fields_set) > 1
        }
        # A setter is a level or a listed node. Levels are numbered first, and then all nodes.
        self.setters: dict[int, NodeKeys] = dict(enumerate(spec.levels))
        self.setters |= {len(spec.levels) + k: node for k, node in self.overriding.items()}

    def read(self, key: str, readers: Bools, why_unread: str) -> Floats:
        """Return each reader's value of a key, and NaN for the rest and where it is not set."""
        values, setter = self._lookup(key)
        self._refuse_unread(key, setter[readers], why_unread)
        return np.where(readers, values, np.nan)

    def exits_and_gates(self, inner: Bools) -> tuple[Ints, Floats]:
        """Return each node's number of exits, and its gate's (stop, go) or zeros."""
        why = f"it applies to no node with children, and {_CHILDLESS}"
        exits = np.nan_to_num(self.read("exits", inner, why)).astype(np.int64)
        gated = self.read("gate", inner, "it applies to no node with children") == 1
        setters = self._lookup("gate")[1]
        for node in np.flatnonzero(gated & (exits != 1))[:1]:
            message = f'a gate needs "exits: 1", but {self.nodes.id(node)} has {exits[node]}.'
            raise SpecKeyError((*self._path(setters[node]), "gate"), message)
        gates = np.zeros((len(inner), 2))
        for setter in np.unique(setters[gated]).tolist():
            if gate := self.setters[setter].gate:
                gates[gated & (setters == setter)] = gate.stop, gate.go
        return exits, gates

    def emitters(self, inner: Bools) -> Bools:
        """Return which nodes with children have a topic under the level distribution."""
        emits, setter = self._lookup("emits")
        if self.spec.level_distribution:
            self._refuse_unread("emits", setter[inner | (emits == 1)], _CHILDLESS)
            if not (inner & (emits == 1)).any():
                message = 'nothing reads "level_distribution": no inner node has "emits: true".'
                raise SpecKeyError(("level_distribution",), message)
        return np.asarray(inner & (emits == 1))

    def alphas(self, edges: Edges, has_exits: Bools) -> tuple[Floats, Floats]:
        """Return the alpha of each edge and of each node's exits.

        An edge reads its parent, its connection, then its parent's level. An exit reads
        `exit_alpha`, then `alpha`, each on its node and then on its level.
        """
        why = "it applies to no exit (a gate has priors of its own)"
        exit_alpha = self.read("exit_alpha", has_exits, why)
        exit_reads = has_exits & np.isnan(exit_alpha)
        values, setter = self._lookup("alpha")

        learned = np.array([level.process is not None for level in self.spec.levels])
        free = ~learned[self.nodes.level][edges.child]
        given = np.array([connection.alpha or np.nan for connection in edges.connections])
        on_node = setter >= len(self.spec.levels)
        by_connection = ~np.isnan(given)[edges.connection] & ~on_node[edges.parent]
        used = np.bincount(edges.connection[by_connection], minlength=len(given)) > 0
        for index in np.flatnonzero(~np.isnan(given) & ~used)[:1].tolist():
            message = 'nothing reads "alpha": every parent has an alpha of its own.'
            raise SpecKeyError(("connections", index, "alpha"), message)

        edge_reads = np.bincount(edges.parent[free & ~by_connection], minlength=len(values)) > 0
        why = "it is for the edges and exits that leave a node, and none takes it from here"
        if learned.any():
            why += " (a process owns the edges into its level)"
        self._refuse_unread("alpha", setter[exit_reads | edge_reads], why)
        alpha = np.where(by_connection, given[edges.connection], values[edges.parent])
        return np.where(free, alpha, np.nan), np.where(exit_reads, values, exit_alpha)

    def seeds(self, has_topic: Bools) -> dict[int, dict[str, float]]:
        """Return the weight of each seed word, by node."""
        words = {index: node.seeds for index, node in self.overriding.items() if node.seeds}
        for node in words:
            if not has_topic[node]:
                key = "emits: true" if self.spec.level_distribution else "exits: 1"
                message = f'nothing reads "seeds": {self.nodes.id(node)} has no topic. Add "{key}".'
                raise SpecKeyError((*self.nodes.path(node), "seeds"), message)
        seeded = np.isin(np.arange(len(has_topic)), list(words))
        weights = self.read("seed_weight", seeded, 'it applies to no node with "seeds"')
        weights = np.nan_to_num(weights, nan=SEED_WEIGHT)
        return {node: dict.fromkeys(words[node], float(weights[node])) for node in words}

    def _path(self, setter: int) -> KeyPath:
        node = setter - len(self.spec.levels)
        return self.nodes.path(node) if node >= 0 else ("levels", int(setter))

    def _lookup(self, key: str) -> tuple[Floats, Ints]:
        """Return each node's value of a key as a number, and the setter that it comes from."""
        levels = len(self.spec.levels)
        values = np.full(levels + len(self.nodes.names), np.nan)
        for setter, keys in self.setters.items():
            if (value := getattr(keys, key)) is not None:
                if key == "exits":
                    limits.check_limit(value, limits.TOPICS, "topics", (*self._path(setter), key))
                values[setter] = 1 if isinstance(value, Gate) else value
        setters = np.where(np.isnan(values[levels:]), self.nodes.level, range(levels, len(values)))
        return values[setters], setters

    def _refuse_unread(self, key: str, used: Ints, why: str) -> None:
        read = set(used.tolist())
        for setter, keys in self.setters.items():
            value = getattr(keys, key)
            harmless = key == "exits" and value == 0
            if value is not None and setter not in read and not harmless:
                kind = "level" if setter < len(self.spec.levels) else "node"
                message = f'nothing reads "{key}" on {kind} "{keys.name}": {why}.'
                raise SpecKeyError((*self._path(setter), key), message)
