"""Edges that only some documents may use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pamkit.arrays import Bools, Ints
from pamkit.compiler.choices import Choices, starts_of
from pamkit.compiler.dag import Dag
from pamkit.compiler.lower import Layout
from pamkit.errors import CorpusError, did_you_mean
from pamkit.kernel.records import Openings


@dataclass(frozen=True)
class OpenEdges:
    """A `restricted` dimension is open only in the documents whose group lists it."""

    restricted: Bools  # (dimensions,)
    group: Ints | None  # (documents,), or None if all are in group 0
    start: Ints  # (groups + 1,)
    dimensions: Ints

    @classmethod
    def everywhere(cls, choices: Choices) -> "OpenEdges":
        """No restriction."""
        return cls(np.zeros(len(choices.urn), bool), None, np.zeros(2, "i8"), np.zeros(0, "i8"))

    @classmethod
    def by_label(cls, dag: Dag, choices: Choices, nodes: Ints) -> "OpenEdges":
        """Open to each document the one node of the observed level that it names, or with -1 all.

        An edge from which a document could reach no topic is closed to it too.
        """
        observed = dag.nodes_of(int(np.argmax(dag.observed)))
        direct = (choices.child >= observed.start) & (choices.child < observed.stop)
        restricted = _may_end_nowhere(choices, direct, observed.stop - observed.start)
        candidates = np.flatnonzero(restricted)
        urn, following = choices.urn[candidates], choices.next_urn[candidates]
        indirect = restricted.sum() > direct.sum()
        lists = [candidates]
        for node in range(observed.start, observed.stop):
            closed = direct[candidates] & (choices.child[candidates] != node)
            for _ in choices.tiers if indirect else ():
                dead = np.bincount(urn[closed], minlength=choices.urns) == choices.degree
                closed |= (following >= 0) & dead[following]
            lists.append(candidates[~closed])
        group = np.where(nodes < 0, 0, nodes - observed.start + 1).astype(np.int32)
        return cls(
            restricted, group, starts_of(np.array([*map(len, lists)])), np.concatenate(lists)
        )

    def of_documents(self, documents: slice | Ints) -> "OpenEdges":
        return self if self.group is None else replace(self, group=self.group[documents].copy())

    def record(self, layout: Layout) -> Openings:
        group = np.zeros(1, np.int32) if self.group is None else self.group
        arcs = layout.first_arc[self.dimensions]
        return Openings(group, int(self.group is not None), self.start, arcs)


def _may_end_nowhere(choices: Choices, direct: Bools, labels: int) -> Bools:
    """Add the dimensions into urns that have no way on for some label."""
    restricted = direct.copy()
    for _ in choices.tiers:
        closable = np.bincount(choices.urn[restricted], minlength=choices.urns) == choices.degree
        closable &= np.bincount(choices.urn[direct], minlength=choices.urns) < labels
        restricted |= (choices.urn >= 0) & (choices.next_urn >= 0) & closable[choices.next_urn]
    return restricted


def label_nodes(dag: Dag, labels: Sequence[str | None] | None, documents: int) -> Ints:
    """Return each document's node of the observed level, or -1."""
    level = int(np.argmax(dag.observed))
    nodes = dag.nodes_of(level)
    index: dict[str | None, int] = {None: -1}
    index |= {dag.names[node]: node for node in range(nodes.start, nodes.stop)}
    for label in set(labels or ()) - set(index):
        hint = did_you_mean(str(label), dag.names[nodes])
        raise CorpusError(f'the label "{label}" is no node of level "{dag.levels[level]}".{hint}')
    return np.array([index[label] for label in labels or [None] * documents], np.int32)
