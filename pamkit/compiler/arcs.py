"""The graph that the kernel walks: urns, copied where the way to them matters, and arcs."""

from dataclasses import dataclass

import numpy as np

from pamkit.arrays import Ints
from pamkit.compiler.choices import Choices, starts_of
from pamkit.compiler.dag import Dag
from pamkit.kernel.lanes import padded


@dataclass(frozen=True)
class Arcs:
    """Arcs ordered by dimension, after the one that leads nowhere."""

    width: int  # topics, padded; the kernel's node u is column `width + u`
    tier_start: Ints  # (depth + 1,) of the kernel's nodes, each tier padded
    node_urn: Ints  # (nodes,) -1 for padding
    node: Ints  # (arcs,)
    column: Ints  # (arcs,)
    dimension: Ints  # (arcs,) -1 for the first
    path: Ints  # (arcs,) the root-to-leaf path that an outlet belongs to, else -1

    @classmethod
    def of(cls, dag: Dag, choices: Choices) -> "Arcs":
        width = padded(len(dag.topic_node))
        build = _plain if dag.level_prior is None or dag.is_leaf[0] else _unrolled
        tiers, table = build(dag, choices, width)
        tier_start = _tier_start(tiers)
        node_urn = np.full(tier_start[-1], -1)
        for start, urns in zip(tier_start, tiers, strict=False):
            node_urn[start : start + len(urns)] = urns
        table = np.column_stack([[1, width, -1, -1], table])
        return cls(
            width, tier_start, node_urn, *table.take(table[2].argsort(kind="stable"), axis=1)
        )


def _tier_start(tiers: list[Ints]) -> Ints:
    return starts_of(padded(np.array([len(urns) for urns in tiers])))


def _plain(dag: Dag, choices: Choices, width: int) -> tuple[list[Ints], Ints]:
    """One node for each urn, and one arc for each dimension."""
    node_of = np.zeros(choices.urns, np.int64)
    for start, urns in zip(_tier_start(choices.tiers), choices.tiers, strict=False):
        node_of[urns] = start + np.arange(len(urns))
    dimension = choices.by_urn
    topic = choices.topic[dimension]
    column = np.where(topic >= 0, topic, width + node_of[choices.next_urn[dimension]])
    node = node_of[choices.urn[dimension]]
    return choices.tiers, np.stack([node, column, dimension, np.full(len(node), -1)])


def _unrolled(dag: Dag, choices: Choices, width: int) -> tuple[list[Ints], Ints]:
    """One node for each walk to an urn, since a level distribution belongs to a whole path.

    An edge into a leaf has an outlet to the leaf's topic and to that of each emitting node above.
    """
    own_topic = np.where(dag.topics > 0, starts_of(dag.topics)[:-1], -1)
    urns: Ints = np.zeros(1, np.int64)
    emitters = own_topic[urns, None]  # (copies, depth so far)
    tiers: list[Ints] = []
    tables: list[Ints] = []
    start = paths = 0
    while len(urns):
        tiers.append(urns)
        dimension = choices.of_urns(urns)
        copy = np.repeat(np.arange(len(urns)), choices.degree[urns])
        ends = choices.topic[dimension] >= 0

        outlets = np.column_stack([emitters[copy[ends]], choices.topic[dimension[ends]]])
        path, place = np.nonzero(outlets >= 0)
        last_hop = [start + copy[ends][path], outlets[path, place], dimension[ends][path]]
        tables.append(np.stack([*last_hop, paths + path]))
        paths += len(outlets)

        next_start = start + padded(len(urns))
        urns = choices.next_urn[dimension[~ends]]
        inner_hop = [start + copy[~ends], width + next_start + np.arange(len(urns))]
        tables.append(np.stack([*inner_hop, dimension[~ends], np.full(len(urns), -1)]))
        emitters = np.column_stack([emitters[copy[~ends]], own_topic[urns]])
        start = next_start
    return tiers, np.hstack(tables)
