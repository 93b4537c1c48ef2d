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
def draw_topic(shape: Shape, sweep: Sweep, work: Workspace, doc: Document, hiding: bool) -> None:
    """Draw the topic, with every path to it summed out, and start the draft path there."""
    word, old, hidden = doc.cursor.word, doc.cursor.old_topic, ZERO
    row = row_of(shape, sweep, doc, word)
    if hiding:
        hidden = hide_path(shape, sweep, doc, sweep.net.arcs[_path(shape, sweep, doc)[0]])
    sums, rest, count = weigh(shape, sweep, doc, row, old, work.running, True, word)
    topic = pick_topic(shape, sweep, doc, row, work.running, sums, rest)
    own = hidden * doc.inverse[old] * (np.float32(count) + row.beta[old])
    if hiding and stays_after_all(doc, own, total(sums) + rest):
        topic = FAILED
    doc.draft[0] = NOWHERE if topic == FAILED else sweep.net.entry[topic]


@inlined
def _draw_fork(
    net: Network, doc: Document, running: Floats, hop: int, by_slot: Floats, by_target: Floats
) -> None:
    """Settle the fork in the draft, in proportion to by_slot[s] * by_target[target of s]."""
    fork = net.forks[~doc.draft[hop]]
    start, sums = fork.start, splat(0)
    size = fork.stop - start
    for block in blocks(0, size):
        slot = start + block
        sums += load(by_slot, slot) * load(by_target, net.block_target[slot >> 4])
        store(running, block, sums)
    index = pick(running, size, sums, uniform(doc.stream))
    if index == FAILED:
        doc.draft[0] = doc.draft[hop] = NOWHERE
    else:
        doc.draft[hop] = net.slot_arc[start + index]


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
    for task in span(0, _queue_forks(work, live, hop, net.parent_forks)):
        doc = moved(work.first, work.tasks[task].document)
        _draw_fork(net, doc, work.running, hop, doc.weight, doc.coefficient)
    if hop == 0 and shape.spread > 0:
        for task in span(0, _queue_forks(work, live, hop, 2**31)):
            doc = moved(work.first, work.tasks[task].document)
            _draw_fork(net, doc, work.running, hop, net.weight, doc.weight)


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
        draw_topic(shape, sweep, work, moved(work.first, work.places[member]), hiding)
    if shape.depth > 1 or shape.spread > 0:
        for hop in range(shape.stored):
            draw_hop(shape, sweep.net, work, live, hop)
    for member in span(0, live):
        add_token(shape, sweep, work, moved(work.first, work.places[member]), hiding)
    if hiding or shape.depth == 2:  # otherwise the next step's search finds what is stale
        refresh_paths(shape, sweep, work, live)
