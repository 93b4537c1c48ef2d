"""Weighing topics for a word w: topic k weighs reach[k] * (n_kw + beta) / (n_k + V beta).

A word's counts are a dense row, or in a wide model a list of those that are not zero. Then the
n_kw part of the weights is summed over the list, and the sum of the beta part is kept up to date.
"""

from typing import Any, NamedTuple

import numpy as np

from pamkit.arrays import Floats, Ints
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

ABSENT = -1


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
    prior_row = counts.prior_row[word * counts.seeded]
    return Row(
        choose(own, doc.row, tail(counts.table, start)),
        choose(own, doc.row_topics, tail(counts.topics, start)),
        size,
        tail(counts.prior, prior_row),
        prior_row != 0,
    )


@inlined
def _spot(topics: Ints, block: int, topic: int, found: int) -> int:
    """Return a topic's place if it is in this block of a list, and otherwise `found`."""
    bits = matching(load(topics, block), topic)
    return int(choose(bits != 0, block + lowest_bit(bits | 1 << LANES), found))


@inlined
def remove_from_row(shape: Shape, sweep: Sweep, doc: Document, word: int, topic: int) -> None:
    """Copy a word's counts, less one token. As tokens are sorted by word, one copy is enough."""
    row, place = row_of(shape, sweep, doc, word), ABSENT if shape.sparse else topic
    for block in blocks(0, row.size):
        store(doc.row, block, load(row.counts, block))
        if shape.sparse:
            place = _spot(row.topics, block, topic, place)
            store(doc.row_topics, block, load(row.topics, block))
    doc.cursor.word, doc.cursor.row_size = word, row.size
    if sweep.own:
        doc.row[place] -= 1


@inlined
def add_to_row(shape: Shape, sweep: Sweep, doc: Document, topic: int) -> None:
    """Count a token in the document's copy, if the next token will read that."""
    cursor, place = doc.cursor, topic
    if shape.sparse:
        if not sweep.own or sweep.tokens.words[cursor.position + 1] != cursor.word:
            return
        place = int(cursor.row_size)
        for block in blocks(0, cursor.row_size):
            place = _spot(doc.row_topics, block, topic, place)
        if place == cursor.row_size:
            if place % LANES == 0:
                for unused in range(place, place + LANES):
                    doc.row[unused], doc.row_topics[unused] = 0, sweep.net.width
            doc.row_topics[place] = topic
            cursor.row_size += 1
    doc.row[place] += sweep.own


@inlined
def _weigh_prior(width: int, doc: Document, beta: Floats) -> Any:
    sums = splat(0)
    for block in blocks(0, width):
        sums += load(doc.chance, block) * load(beta, block)
        store(doc.running, block, sums)
    return sums


@inlined
def weigh(
    shape: Shape,
    sweep: Sweep,
    doc: Document,
    row: Row,
    topic: int,
    keep: bool,
    coming: int,
) -> tuple[Any, Any, Any]:
    """Return the weights summed lane by lane, the beta part if they leave it out, and n_kw.

    n_kw is that of the given `topic`. If `keep`, the running sums are written for `pick`.
    Otherwise the counts of word `coming` are sent for.
    """
    counts, width = sweep.counts, sweep.net.width
    sums, rest, place = splat(0), ZERO, ABSENT
    if shape.sparse:
        rest = np.float32(doc.cursor.smoothing)
        if row.seeded:
            rest = total(_weigh_prior(width, doc, row.beta))
        if not keep:
            for block in range(0, 2 * LANES, LANES):
                prefetch(counts.table, counts.rows[coming].start + block)
                prefetch(counts.topics, counts.rows[coming].start + block)
    for block in blocks(0, row.size):
        emitted = real(load(row.counts, block))
        if shape.sparse:
            sums += gather(doc.chance, row.topics, block) * emitted
            place = _spot(row.topics, block, topic, place)
        else:
            reach = load(doc.reach, block)
            if keep:  # rounding can leave it below zero, which a draw cannot allow
                reach = larger(reach, splat(0))
            sums += reach * load(doc.inverse, block) * (emitted + load(row.beta, block))
        if keep:
            store(doc.running, block, sums)
        elif not shape.sparse:
            prefetch(tail(counts.table, coming * width), block)
    if shape.sparse:
        return sums, rest, choose(place == ABSENT, np.int32(0), row.counts[max(place, 0)])
    return sums, rest, row.counts[topic]


@inlined
def pick_topic(shape: Shape, sweep: Sweep, doc: Document, row: Row, sums: Any, rest: Any) -> int:
    """Draw a topic from what `weigh` returned."""
    width = sweep.net.width
    if not shape.sparse:
        return pick(doc.running, width, sums, uniform(doc.stream))
    if uniform(doc.stream) * (total(sums) + rest) < rest:
        sums = _weigh_prior(width, doc, row.beta)
        return pick(doc.running, width, sums, uniform(doc.stream))
    place = pick(doc.running, (row.size + LANES - 1) & -LANES, sums, uniform(doc.stream))
    return FAILED if place == FAILED else int(row.topics[place])
