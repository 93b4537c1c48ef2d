"""Restoring coefficient[u] = reach[u] / (concentration[u] + visits[u]) after counts change.

A change runs on through a node's descendants, tier by tier, and stops where it has died out.
"""

from pamkit.kernel.jit import inlined
from pamkit.kernel.lanes import blocks, exceeding, larger, load, lowest_bit, magnitude, span, splat
from pamkit.kernel.pointers import moved
from pamkit.kernel.records import ROOT, Document, Shape, Sweep, Workspace
from pamkit.kernel.weights import ZERO, set_coefficient

STALE = 1e-6
"""The relative error in a coefficient that is worth mending."""


@inlined
def _refresh_node(shape: Shape, sweep: Sweep, doc: Document, node: int) -> None:
    reach = larger(doc.reach[sweep.net.width + node], ZERO)
    set_coefficient(shape, sweep, doc, node, reach / (doc.concentration[node] + doc.visits[node]))


@inlined
def refresh(shape: Shape, sweep: Sweep, work: Workspace, live: int) -> None:
    """Find and mend the stale coefficients of the documents at `work.places`."""
    net = sweep.net
    for tier in range(1, shape.depth):
        queued = 0
        for member in span(0, live):
            place = work.places[member]
            doc = moved(work.first, place)
            for block in blocks(net.tier_start[tier], net.tier_start[tier + 1]):
                reach = larger(load(doc.reach, net.width + block), splat(0))
                mass = load(doc.concentration, block) + load(doc.visits, block)
                error = magnitude(reach - load(doc.coefficient, block) * mass)
                stale = exceeding(error, reach * splat(STALE))
                task = work.tasks[queued]
                task.document, task.node, task.lanes = place, block, stale
                queued += stale != 0

        done = 0
        while done < queued:
            task = work.tasks[done]
            node = task.node + lowest_bit(task.lanes)
            task.lanes = remaining = task.lanes & (task.lanes - 1)
            done += remaining == 0
            _refresh_node(shape, sweep, moved(work.first, task.document), node)


@inlined
def refresh_paths(shape: Shape, sweep: Sweep, work: Workspace, live: int) -> None:
    """Refresh after the token in hand of each document was put on its path or taken off.

    With one tier below the root, that can have changed only the node on the path.
    """
    if shape.depth != 2 or shape.stored != 1 or shape.spread > 1:
        refresh(shape, sweep, work, live)
        return
    queued = 0
    for member in span(0, live):
        place = work.places[member]
        node = sweep.net.arcs[sweep.tokens.paths[moved(work.first, place).cursor.position]].node
        work.tasks[queued].document, work.tasks[queued].node = place, node
        queued += node > ROOT + 1
    for entry in span(0, queued):
        task = work.tasks[entry]
        _refresh_node(shape, sweep, moved(work.first, task.document), task.node)
