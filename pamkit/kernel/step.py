"""The Gibbs step: one token of each document in hand gets a new topic and a new path.

One token's step is a long chain of dependent operations. The documents go through it together,
phase by phase, so that the processor always has independent work. A document's result does not
depend on its companions.
"""

from typing import Any

import numpy as np

from pamkit.arrays import Floats, Ints
from pamkit.kernel.coefficients import refresh, refresh_paths
from pamkit.kernel.jit import inlined
from pamkit.kernel.lanes import blocks, load, span, splat, store, total
from pamkit.kernel.pointers import moved, tail
from pamkit.kernel.random import FAILED, pick, uniform
from pamkit.kernel.records import NOWHERE, Document, Network, Shape, Sweep, Workspace
from pamkit.kernel.staying import hide_path, reveal_path, stays_after_all
from pamkit.kernel.topics import add_to_row, pick_topic, remove_from_row, row_of, weigh
from pamkit.kernel.weights import ZERO, rebuild, shift_path, shift_topic


@inlined
def _path(shape: Shape, sweep: Sweep, doc: Document) -> Ints:
    path: Ints = tail(sweep.tokens.paths, doc.cursor.position * shape.stored)
    return path


@inlined
def remove_token(shape: Shape, sweep: Sweep, work: Workspace, doc: Document) -> None:
    """Take the token in hand out of every count."""
    path = _path(shape, sweep, doc)
    topic = doc.cursor.old_topic = sweep.net.arcs[path[0]].column
    remove_from_row(shape, sweep, doc, sweep.tokens.words[doc.cursor.position], topic)
    shift_topic(shape, sweep, doc, topic, -sweep.own)
    shift_path(shape, sweep, work, doc, path, True)


@inlined
def weigh_topics(shape: Shape, sweep: Sweep, doc: Document, hiding: bool) -> None:
    """Weigh the topics for the token's word, with every path to each summed out."""
    cursor, hidden = doc.cursor, ZERO
    old, row = cursor.old_topic, row_of(shape, sweep, doc, cursor.word)
    if hiding:
        hidden = hide_path(shape, sweep, doc, sweep.net.arcs[_path(shape, sweep, doc)[0]])
    sums, rest, count = weigh(shape, sweep, doc, row, old, True, cursor.word)
    store(doc.sums, 0, sums)
    cursor.rest = rest
    cursor.hidden_weight = hidden * doc.inverse[old] * (np.float32(count) + row.beta[old])


@inlined
def draw_topic(shape: Shape, sweep: Sweep, doc: Document, hiding: bool) -> None:
    """Draw the topic, and start the draft path there."""
    cursor, sums = doc.cursor, load(doc.sums, 0)
    row = row_of(shape, sweep, doc, cursor.word)
    topic = pick_topic(shape, sweep, doc, row, sums, cursor.rest)
    if hiding and stays_after_all(doc, cursor.hidden_weight, total(sums) + cursor.rest):
        topic = FAILED
    doc.draft[0] = NOWHERE if topic == FAILED else sweep.net.entry[topic]


@inlined
def _weigh_fork(net: Network, doc: Document, hop: int, by_slot: Floats, by_target: Floats) -> None:
    """Give each slot s of the draft's fork the weight by_slot[s] * by_target[target of s]."""
    fork, sums = net.forks[~doc.draft[hop]], splat(0)
    for slot in blocks(fork.start, fork.stop):
        sums += load(by_slot, slot) * load(by_target, net.block_target[slot >> 4])
        store(doc.running, slot - fork.start, sums)
    store(doc.sums, 0, sums)


@inlined
def _draw_forks(net: Network, work: Workspace, queued: int, hop: int) -> None:
    """Settle the weighed forks of the queued documents."""
    for task in span(0, queued):
        doc = moved(work.first, work.tasks[task].document)
        fork = net.forks[~doc.draft[hop]]
        index = pick(doc.running, fork.stop - fork.start, load(doc.sums, 0), uniform(doc.stream))
        if index == FAILED:
            doc.draft[0] = doc.draft[hop] = NOWHERE
        else:
            doc.draft[hop] = net.slot_arc[fork.start + index]


@inlined
def _queue_forks(work: Workspace, live: int, hop: int, limit: Any) -> int:
    """List the documents whose draft has, at this hop, a fork numbered below `limit`."""
    queued = 0
    for member in span(0, live):
        place = work.places[member]
        work.tasks[queued].document = place
        queued += int(np.uint32(~moved(work.first, place).draft[hop]) < np.uint32(limit))
    return queued


@inlined
def draw_hop(shape: Shape, net: Network, work: Workspace, live: int, hop: int) -> None:
    """Walk one step toward the root: draw parent u in proportion to coefficient[u] * weight[u, c].

    If several of u's edges have an outlet to c, draw one by (alpha_e + n_e) * share.
    """
    if hop > 0:
        for member in span(0, live):
            doc = moved(work.first, work.places[member])
            doc.draft[hop] = net.arcs[doc.draft[hop - 1]].above
    queued = _queue_forks(work, live, hop, net.parent_forks)
    for task in span(0, queued):
        doc = moved(work.first, work.tasks[task].document)
        _weigh_fork(net, doc, hop, doc.weight, doc.coefficient)
    _draw_forks(net, work, queued, hop)
    if hop == 0 and shape.spread > 0:
        queued = _queue_forks(work, live, hop, 2**31)
        for task in span(0, queued):
            doc = moved(work.first, work.tasks[task].document)
            _weigh_fork(net, doc, hop, net.weight, doc.weight)
        _draw_forks(net, work, queued, hop)


@inlined
def add_token(shape: Shape, sweep: Sweep, work: Workspace, doc: Document, hiding: bool) -> None:
    """Put the token on the draft path, or without one back on its own, and log the move."""
    cursor, path = doc.cursor, _path(shape, sweep, doc)
    if hiding:
        reveal_path(shape, sweep, doc, sweep.net.arcs[path[0]])
    if doc.draft[0] != NOWHERE:
        for hop in range(shape.stored):
            path[hop] = doc.draft[hop]
    topic, old_topic = sweep.net.arcs[path[0]].column, cursor.old_topic
    shift_path(shape, sweep, work, doc, path, False)
    shift_topic(shape, sweep, doc, topic, sweep.own)
    add_to_row(shape, sweep, doc, topic)

    change = sweep.schedule.log[cursor.log_next]
    cursor.log_next += topic != old_topic
    change.word, change.old, change.new = cursor.word, old_topic, topic


@inlined
def step(shape: Shape, sweep: Sweep, work: Workspace, live: int, hiding: bool) -> None:
    """Resample the token in hand of each of `live` documents; `hiding` follows the shortcut."""
    for member in span(0, live):
        remove_token(shape, sweep, work, moved(work.first, work.places[member]))
    if sweep.net.fragile[0]:
        for member in span(0, live):
            rebuild(shape, sweep, moved(work.first, work.places[member]))
        refresh(shape, sweep, work, live)
    refresh_paths(shape, sweep, work, live)
    for member in span(0, live):
        weigh_topics(shape, sweep, moved(work.first, work.places[member]), hiding)
    for member in span(0, live):
        draw_topic(shape, sweep, moved(work.first, work.places[member]), hiding)
    if shape.depth > 1 or shape.spread > 0:
        for hop in range(shape.stored):
            draw_hop(shape, sweep.net, work, live, hop)
    for member in span(0, live):
        add_token(shape, sweep, work, moved(work.first, work.places[member]), hiding)
    if hiding or shape.depth == 2:  # otherwise the next step's search finds what is stale
        refresh_paths(shape, sweep, work, live)
