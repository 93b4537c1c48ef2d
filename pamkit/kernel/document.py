"""Taking a document in hand, and putting it down."""

from typing import Any

import numpy as np

from pamkit.kernel.jit import inlined
from pamkit.kernel.lanes import LANES, blocks, load, real, span, splat, store, total
from pamkit.kernel.pointers import prefetch
from pamkit.kernel.random import mix
from pamkit.kernel.records import Document, Shape, Sweep, Workspace
from pamkit.kernel.weights import shift_edge


@inlined
def copy(target: Any, source: Any, size: int) -> None:
    for block in blocks(0, size):
        store(target, block, load(source, block))


@inlined
def _load_prior(shape: Shape, sweep: Sweep, doc: Document) -> None:
    """Become a document without tokens. `doc.weight` already holds the prior."""
    net, counts = sweep.net, sweep.counts
    smoothing = splat(0)
    for block in blocks(0, net.width):
        sizes, reach = load(counts.totals, block), load(net.reach, block)
        inverse = splat(1) / (real(sizes) + load(counts.prior_total, block))
        store(doc.topic_total, block, sizes)
        store(doc.inverse, block, inverse)
        store(doc.reach, block, reach)
        if shape.sparse:
            store(doc.chance, block, reach * inverse)
            smoothing += reach * inverse * load(counts.prior, block)
    doc.cursor.smoothing = total(smoothing)
    for block in blocks(0, net.nodes):
        store(doc.reach, net.width + block, load(net.reach, net.width + block))
        store(doc.coefficient, block, load(net.coefficient, block))
        store(doc.concentration, block, load(net.concentration, block))
        store(doc.visits, block, splat(0))


@inlined
def _add_tokens(shape: Shape, sweep: Sweep, work: Workspace, doc: Document) -> None:
    """Count the tokens on each arc, and then shift each edge once."""
    for stored_hop in range(shape.stored):
        distinct = 0
        for token in span(doc.cursor.position, doc.cursor.end):
            arc = sweep.tokens.paths[token * shape.stored + stored_hop]
            if work.arc_counts[arc] == 0:
                work.arcs_seen[distinct], distinct = arc, distinct + 1
            work.arc_counts[arc] += 1
        last_hop = shape.depth if stored_hop == shape.stored - 1 else stored_hop + 1
        for entry in span(0, distinct):
            arc = work.arcs_seen[entry]
            count, work.arc_counts[arc] = np.float32(work.arc_counts[arc]), 0
            for hop in range(stored_hop, last_hop):
                spread = hop < shape.spread
                shift_edge(shape, sweep, work, doc, arc, count, False, spread, doc.visits)
                arc = sweep.net.arcs[arc].above


@inlined
def take_up(
    shape: Shape, sweep: Sweep, work: Workspace, doc: Document, turn: int, key: int
) -> None:
    """Load the document whose turn it is. The coefficients are left stale."""
    tokens, openings, cursor = sweep.tokens, sweep.openings, doc.cursor
    document = sweep.schedule.turns[turn].document
    cursor.turn, cursor.log_next = turn, sweep.schedule.turns[turn].log_start
    cursor.position, cursor.end = sweep.schedule.turns[turn].start, sweep.schedule.turns[turn].stop
    cursor.word, cursor.steps, cursor.journal_next = -1, 0, 0
    doc.stream[0] = mix(key, tokens.keys[document])
    _load_prior(shape, sweep, doc)

    group = openings.group[document * openings.stride]
    for opening in span(openings.start[group], openings.start[group + 1]):
        arc, spread = openings.arcs[opening], shape.spread > 0
        alpha = sweep.net.outlets[arc].edge_floor
        shift_edge(shape, sweep, work, doc, arc, alpha, False, spread, doc.concentration)
    _add_tokens(shape, sweep, work, doc)


@inlined
def send_for(shape: Shape, sweep: Sweep, turn: int) -> None:
    """Start fetching a document whose turn is near, since it lies far from the last."""
    tokens, coming = sweep.tokens, sweep.schedule.turns[turn]
    prefetch(tokens.keys, coming.document)
    for token in range(0, 6 * LANES, LANES):
        prefetch(tokens.words, coming.start + token)
        prefetch(tokens.paths, coming.start * shape.stored + token)


@inlined
def put_down(shape: Shape, sweep: Sweep, work: Workspace, doc: Document) -> None:
    """Close the document's log, and return `doc.weight` to the prior, bit for bit.

    Unless its journal is full, only what the document touched is restored.
    """
    net = sweep.net
    turn = sweep.schedule.turns[doc.cursor.turn]
    turn.changes = doc.cursor.log_next - turn.log_start
    if doc.cursor.journal_next == work.journal_size:
        copy(doc.weight, net.weight, net.slots)
        return
    for entry in span(0, doc.cursor.journal_next):
        first = doc.journal[entry]
        last = first + 1
        if shape.spread:
            edge = net.outlets[first]
            first, last = edge.first, edge.last
            doc.weight[edge.edge_slot] = net.weight[edge.edge_slot]
        for index in range(first, last):
            arc = net.arcs[index]
            doc.weight[arc.row_slot] = doc.weight[arc.column_slot] = net.weight[arc.row_slot]
