"""Changing one document's counts, and keeping `weight` and `reach` in step with them."""

from typing import Any

import numpy as np

from pamkit.arrays import Floats, Ints
from pamkit.kernel.jit import inlined
from pamkit.kernel.lanes import blocks, larger, load, span, splat, store, total
from pamkit.kernel.pointers import choose
from pamkit.kernel.records import ROOT, Document, Shape, Sweep, Workspace

ZERO, ONE = np.float32(0), np.float32(1)


@inlined
def is_flat(shape: Shape) -> bool:
    """With only the root to weigh them, `reach` is the weights, and `weight` is left alone."""
    return shape.depth == 1 and shape.spread == 0


@inlined
def weight_of(shape: Shape, doc: Document, arc: Any) -> Any:
    return doc.reach[arc.column] if is_flat(shape) else doc.weight[arc.row_slot]


@inlined
def set_reach(shape: Shape, sweep: Sweep, doc: Document, column: int, reach: Any) -> None:
    doc.reach[column] = reach
    if shape.sparse:
        chance = larger(reach, ZERO) * doc.inverse[column]
        doc.cursor.smoothing += (chance - doc.chance[column]) * sweep.counts.prior[column]
        doc.chance[column] = chance


@inlined
def _settle(weight: Any, change: Any, floor: Any, removing: bool) -> Any:
    """Return `weight + change`; as `alpha + 1 - 1` is not alpha in float32, end on the floor."""
    weight += change
    if removing:
        return choose(weight + change * np.float32(1e-3) < floor, floor, weight)
    return weight


@inlined
def _shift_weight(
    shape: Shape, sweep: Sweep, doc: Document, arc: Any, change: Any, removing: bool
) -> None:
    """Change `weight[arc.node, arc.column]`, and that term of `reach`."""
    node, column, row_slot, column_slot = arc.node, arc.column, arc.row_slot, arc.column_slot
    weight = _settle(doc.weight[row_slot], change, arc.floor, removing)
    doc.weight[row_slot] = doc.weight[column_slot] = weight
    set_reach(shape, sweep, doc, column, doc.reach[column] + doc.coefficient[node] * change)


@inlined
def shift_edge(
    shape: Shape,
    sweep: Sweep,
    work: Workspace,
    doc: Document,
    index: int,
    change: Any,
    removing: bool,
    spread: bool,
    node_total: Floats,
) -> None:
    """Add `change` to the edge of arc `index`, and to its node's entry of `node_total`.

    The coefficients are left stale.
    """
    net = sweep.net
    if is_flat(shape):
        arc = net.arcs[index]
        weight = _settle(doc.reach[arc.column], change, arc.floor, removing)
        set_reach(shape, sweep, doc, arc.column, weight)
        return
    if not removing:
        entry = doc.cursor.journal_next
        doc.journal[entry], doc.cursor.journal_next = index, entry + (entry < work.journal_size)
    if not spread:
        node_total[net.arcs[index].node] += change
        _shift_weight(shape, sweep, doc, net.arcs[index], change, removing)
        return
    edge = net.outlets[index]
    slot = edge.edge_slot
    doc.weight[slot] = _settle(doc.weight[slot], change, edge.edge_floor, removing)
    for sibling in span(edge.first, edge.last):
        arc, outlet = net.arcs[sibling], net.outlets[sibling]
        node_total[arc.node] += change * outlet.visit
        _shift_weight(shape, sweep, doc, arc, change * outlet.share, removing)


@inlined
def shift_path(
    shape: Shape, sweep: Sweep, work: Workspace, doc: Document, path: Ints, removing: bool
) -> None:
    """Put one token on a path, or take it off."""
    change = -ONE if removing else ONE
    arc = 0
    for hop in range(shape.depth):
        arc = path[hop] if hop < shape.stored else sweep.net.arcs[arc].above
        shift_edge(shape, sweep, work, doc, arc, change, removing, hop < shape.spread, doc.visits)


@inlined
def shift_topic(shape: Shape, sweep: Sweep, doc: Document, topic: int, change: int) -> None:
    """Change a topic's number of tokens."""
    size = doc.topic_total[topic] + change
    doc.topic_total[topic] = size
    doc.inverse[topic] = ONE / (np.float32(np.int32(size)) + sweep.counts.prior_total[topic])
    if shape.sparse:
        set_reach(shape, sweep, doc, topic, doc.reach[topic])


@inlined
def set_coefficient(shape: Shape, sweep: Sweep, doc: Document, node: int, coefficient: Any) -> None:
    """Change a node's coefficient, and mend `reach` with one scaled row."""
    net = sweep.net
    change = splat(coefficient - doc.coefficient[node])
    doc.coefficient[node] = coefficient
    smoothing = splat(0)
    for slot in blocks(net.rows[node].start, net.rows[node].stop):
        column = net.block_target[slot >> 4]
        reach = load(doc.reach, column) + change * load(doc.weight, slot)
        store(doc.reach, column, reach)
        if shape.sparse:
            chance = larger(reach, splat(0)) * load(doc.inverse, column)
            smoothing += (chance - load(doc.chance, column)) * load(sweep.counts.prior, column)
            store(doc.chance, column, chance)
    if shape.sparse:
        doc.cursor.smoothing += total(smoothing)


@inlined
def rebuild(shape: Shape, sweep: Sweep, doc: Document) -> None:
    """Drop every term of `reach` but the root's. Refreshing the coefficients adds the rest."""
    if is_flat(shape):
        return
    for block in blocks(0, sweep.net.width + sweep.net.nodes):
        store(doc.reach, block, splat(0))
        if shape.sparse:
            store(doc.chance, block, splat(0))
    for block in blocks(0, sweep.net.nodes):
        store(doc.coefficient, block, splat(0))
    doc.cursor.smoothing = 0.0
    set_coefficient(shape, sweep, doc, ROOT, ONE)
