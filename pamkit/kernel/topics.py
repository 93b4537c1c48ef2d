"""Weighing topics for a word w: topic k weighs reach[k] * (n_kw + beta) / (n_k + V beta).

A word's counts are a dense row, or in a wide model a list of those that are not zero. Then the
n_kw part of the weights is summed over the list, and the sum of the beta part is kept up to date.
"""

from typing import Any, NamedTuple

import numpy as np

from pamkit.arrays import Floats, Ints
from pamkit.kernel.document import copy
from pamkit.kernel.jit import inlined
from pamkit.kernel.lanes import (
    LANES,
    blocks,
    gather,
    larger,
    load,
    lowest_bit,
    matching,
    real,
    splat,
    store,
    total,
)
from pamkit.kernel.pointers import choose, prefetch, tail
from pamkit.kernel.random import FAILED, pick, uniform
from pamkit.kernel.records import Document, Shape, Sweep
from pamkit.kernel.weights import ZERO


class Row(NamedTuple):
    """One word's counts, as a document sees them, and its prior in each topic."""

    counts: Ints
    topics: Ints  # sparse only
    size: int
    beta: Floats
    seeded: bool


@inlined
def row_of(shape: Shape, sweep: Sweep, doc: Document, word: int) -> Row:
    """Return the document's own copy if that is of this word, and else the shared counts."""
    counts, own = sweep.counts, word == doc.cursor.word
    start, size = word * sweep.net.width, sweep.net.width
    if shape.sparse:
        start = counts.rows[word].start
        size = choose(own, np.int64(doc.cursor.row_size), counts.rows[word].stop - start)
    return Row(
        choose(own, doc.row, tail(counts.table, start)),
        choose(own, doc.row_topics, tail(counts.topics, start)),
        size,
        tail(counts.prior, counts.prior_row[word]),
        counts.prior_row[word] != 0,
    )


@inlined
def keep_row(shape: Shape, sweep: Sweep, doc: Document, word: int) -> None:
    """Copy a word's counts, to change them. As tokens are sorted by word, one copy is enough."""
    row = row_of(shape, sweep, doc, word)
    copy(doc.row, row.counts, row.size)
    if shape.sparse:
        copy(doc.row_topics, row.topics, row.size)
    doc.cursor.word, doc.cursor.row_size = word, row.size


@inlined
def _find(topics: Ints, size: int, topic: int) -> int:
    """Return a topic's place in a list, or the list's size."""
    found = size
    for block in blocks(0, size):
        bits = matching(load(topics, block), topic)
        found = choose(bits != 0, block + lowest_bit(bits | 1 << LANES), found)
    return found


@inlined
def count_in(shape: Shape, row: Row, topic: int) -> Any:
    if not shape.sparse:
        return row.counts[topic]
    place = _find(row.topics, row.size, topic)
    return choose(place < row.size, row.counts[place], 0)


@inlined
def shift_row(shape: Shape, sweep: Sweep, doc: Document, topic: int, change: int) -> None:
    """Change one count of the document's own copy."""
    place = topic
    if shape.sparse and change:
        place = _find(doc.row_topics, doc.cursor.row_size, topic)
        if place == doc.cursor.row_size:
            if place % LANES == 0:
                for unused in range(place, place + LANES):
                    doc.row[unused], doc.row_topics[unused] = 0, sweep.net.width
            doc.row_topics[place] = topic
            doc.cursor.row_size += 1
    doc.row[place] += change


@inlined
def _weigh_prior(width: int, doc: Document, beta: Floats, running: Floats) -> Any:
    sums = splat(0)
    for block in blocks(0, width):
        sums += load(doc.chance, block) * load(beta, block)
        store(running, block, sums)
    return sums


@inlined
def weigh(
    shape: Shape, sweep: Sweep, doc: Document, row: Row, running: Floats, keep: bool, coming: int
) -> tuple[Any, Any]:
    """Return the weights summed lane by lane, and for a list the beta part that they leave out.

    If `keep`, the running sums are written for `pick`. Otherwise the counts of word `coming`
    are sent for.
    """
    counts, width = sweep.counts, sweep.net.width
    sums, rest = splat(0), ZERO
    if shape.sparse:
        rest = np.float32(doc.cursor.smoothing)
        if row.seeded:
            rest = total(_weigh_prior(width, doc, row.beta, running))
        if not keep:
            for block in range(0, 2 * LANES, LANES):
                prefetch(counts.table, counts.rows[coming].start + block)
                prefetch(counts.topics, counts.rows[coming].start + block)
    for block in blocks(0, row.size):
        emitted = real(load(row.counts, block))
        if shape.sparse:
            sums += gather(doc.chance, row.topics, block) * emitted
        else:
            reach = load(doc.reach, block)
            if keep:  # rounding can leave it below zero, which a draw cannot allow
                reach = larger(reach, splat(0))
            sums += reach * load(doc.inverse, block) * (emitted + load(row.beta, block))
        if keep:
            store(running, block, sums)
        elif not shape.sparse:
            prefetch(tail(counts.table, coming * width), block)
    return sums, rest


@inlined
def pick_topic(
    shape: Shape, sweep: Sweep, doc: Document, row: Row, running: Floats, sums: Any, rest: Any
) -> int:
    """Draw a topic from what `weigh` returned."""
    width = sweep.net.width
    if not shape.sparse:
        return pick(running, width, sums, uniform(doc.stream))
    if uniform(doc.stream) * (total(sums) + rest) < rest:
        sums = _weigh_prior(width, doc, row.beta, running)
        return pick(running, width, sums, uniform(doc.stream))
    place = pick(running, (row.size + LANES - 1) & -LANES, sums, uniform(doc.stream))
    return FAILED if place == FAILED else int(row.topics[place])
