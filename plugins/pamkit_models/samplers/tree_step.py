"""The nested CRP's steps: a new path for a document, and a new level for each of its tokens.

Node k has topic k. A product of many probabilities is kept as a mantissa and a power of two, so
that every node of a level is scored at once, along the rows of word counts, with no logarithm.
"""

from typing import NamedTuple

import numpy as np

from pamkit.arrays import Floats, Ints
from pamkit.kernel import (
    LANES,
    Tokens,
    WordCounts,
    blocks,
    inlined,
    kernel,
    load,
    mix,
    prefetch,
    real,
    span,
    splat,
    split_exponent,
    store,
    tail,
    unchecked,
    uniform64,
)

NEGLIGIBLE = -300
"""A path whose likelihood is this many powers of two below the best is never drawn."""


class Forest(NamedTuple):
    """The tree, with room to grow at each level. Nodes without members are free."""

    depth: int
    width: int
    own: int  # 1 in training; 0 for new documents, which keep their paths and change no count
    level_start: Ints  # (depth + 1,)
    alpha: Floats  # (depth,)
    gamma: Floats  # (depth,) of the restaurants that seat documents at each level
    parent: Ints
    members: Ints
    serial: Ints
    node_arc: Ints  # what a token of each node has as its path
    arc_level: Ints
    paths: Ints  # (documents, depth)


class Scratch(NamedTuple):
    rows: Ints  # (depth, longest) where each token's word has its counts, level by level
    extra: Floats  # the same shape: how many earlier tokens there have that word
    longest: int
    sizes: Ints  # (depth,) the document's tokens at each level
    free: Ints  # (depth,) a free node of each level
    mantissa: Floats  # (nodes + LANES,)
    exponent: Floats
    weight: Floats  # (nodes,) float64, with `power`
    power: Ints
    ending: Floats  # (depth,) the same for new nodes at all the levels below
    ending_power: Ints
    odds: Floats  # (depth,)
    stream: Ints


@inlined
def _count(forest: Forest, counts: WordCounts, word: int, node: int, change: int) -> None:
    counts.table[word * forest.width + node] += change
    counts.totals[node] += change


@inlined
def _sort_by_level(forest: Forest, scratch: Scratch, tokens: Tokens, start: int, stop: int) -> None:
    for level in span(0, forest.depth):
        scratch.sizes[level] = 0
    for token in span(start, stop):
        level, row = forest.arc_level[tokens.paths[token]], tokens.words[token] * forest.width
        at = level * scratch.longest + scratch.sizes[level] + 1
        repeat = (scratch.sizes[level] > 0) & (scratch.rows[at - 1] == row)
        scratch.rows[at], scratch.extra[at] = row, repeat * (scratch.extra[at - 1] + 1)
        scratch.sizes[level] += 1


@inlined
def _move_counts(
    forest: Forest, scratch: Scratch, counts: WordCounts, path: Ints, change: int
) -> None:
    """Add the document to the nodes of its path below the root, or take it out."""
    forest.members[0] += change
    for level in span(1, forest.depth):
        node, first = path[level], level * scratch.longest + 1
        for at in span(first, first + scratch.sizes[level]):
            counts.table[scratch.rows[at] + node] += change
        counts.totals[node] += change * scratch.sizes[level]
        forest.members[node] += change


@inlined
def _score_level(forest: Forest, scratch: Scratch, counts: WordCounts, level: int) -> None:
    """For each node of a level, find the probability of the document's words at that level."""
    first = level * scratch.longest + 1
    for node in blocks(forest.level_start[level], forest.level_start[level + 1]):
        beta, table = load(counts.prior, node), tail(counts.table, node)
        mass = real(load(counts.totals, node)) + load(counts.prior_total, node)
        mantissa, exponent = splat(1), splat(0)
        for at in span(first, first + scratch.sizes[level]):
            prefetch(table, scratch.rows[at] + 2 * LANES)
            emitted = real(load(table, scratch.rows[at])) + splat(scratch.extra[at]) + beta
            mantissa, gained = split_exponent(mantissa * (emitted / mass))
            exponent += gained
            mass += splat(1)
        store(scratch.mantissa, node, mantissa)
        store(scratch.exponent, node, exponent)


@inlined
def _weigh_paths(forest: Forest, scratch: Scratch) -> int:
    """Give each node the weight of the path that leaves the tree there, or ends there if a leaf.

    Returns the largest power of two among them.
    """
    last = forest.depth - 1
    scratch.ending[last], scratch.ending_power[last] = 1, 0
    for level in range(last - 1, -1, -1):
        new = scratch.free[level + 1]
        scratch.ending[level] = scratch.ending[level + 1] * scratch.mantissa[new]
        scratch.ending_power[level] = scratch.ending_power[level + 1] + scratch.exponent[new]

    best = scratch.ending_power[0]
    scratch.weight[0], scratch.power[0] = 1 / (forest.members[0] + forest.gamma[1]), 0
    for level in span(1, forest.depth):
        gamma = forest.gamma[level + 1] if level < last else 0.0
        for node in span(forest.level_start[level], forest.level_start[level + 1]):
            members, parent = forest.members[node], forest.parent[node]
            weight = scratch.weight[parent] * members * scratch.mantissa[node]
            power = scratch.power[node] = scratch.power[parent] + np.int64(scratch.exponent[node])
            scratch.weight[node] = (
                weight / (members + gamma) if level < last and members else weight
            )
            if members:
                best = max(best, power + scratch.ending_power[level])
    return int(best)


@inlined
def _draw_path(forest: Forest, scratch: Scratch, path: Ints) -> None:
    best, total = _weigh_paths(forest, scratch), 0.0
    for level in span(0, forest.depth):
        ending = scratch.ending[level] * (
            forest.gamma[level + 1] if level < forest.depth - 1 else 1
        )
        for node in span(forest.level_start[level], forest.level_start[level + 1]):
            power = scratch.power[node] + scratch.ending_power[level] - best
            if NEGLIGIBLE < power <= 0:
                total += scratch.weight[node] * ending * _POWERS[-power]
            scratch.weight[node] = total
    point, node, last = uniform64(scratch.stream) * total, 0, forest.level_start[forest.depth] - 1
    while node < last:
        middle = (node + last) >> 1
        node, last = (node, middle) if point < scratch.weight[middle] else (middle + 1, last)

    found = forest.arc_level[forest.node_arc[node]]
    for level in range(found, -1, -1):
        path[level], node = node, forest.parent[node]
    for level in span(found + 1, forest.depth):
        node = scratch.free[level]
        path[level], forest.parent[node] = node, path[level - 1]


_POWERS = 0.5 ** np.arange(-NEGLIGIBLE)


@inlined
def _find_free(forest: Forest, scratch: Scratch) -> bool:
    for level in span(1, forest.depth):
        node = forest.level_start[level]
        while node < forest.level_start[level + 1] and forest.members[node]:
            node += 1
        if node == forest.level_start[level + 1]:
            return False
        scratch.free[level] = node
    return True


@inlined
def _move_document(forest: Forest, scratch: Scratch, counts: WordCounts, path: Ints) -> None:
    """Draw a path with the document taken out. A node that it alone held counts as a new one."""
    _move_counts(forest, scratch, counts, path, -1)
    for level in span(1, forest.depth):
        if forest.members[path[level]] == 0:
            scratch.free[level] = path[level]
        _score_level(forest, scratch, counts, level)
    _draw_path(forest, scratch, path)
    _move_counts(forest, scratch, counts, path, 1)
    for level in span(1, forest.depth):
        if forest.members[scratch.free[level]] == 0:
            forest.serial[scratch.free[level]] = -1


@inlined
def _draw_levels(
    forest: Forest, scratch: Scratch, counts: WordCounts, tokens: Tokens, document: int, path: Ints
) -> None:
    """Draw each token's level by (alpha_l + n_l) (n_kw + beta) / (n_k + V beta), k on the path."""
    for token in span(tokens.offsets[document], tokens.offsets[document + 1]):
        word, old, total = tokens.words[token], forest.arc_level[tokens.paths[token]], 0.0
        row, beta = (
            tail(counts.table, word * forest.width),
            tail(counts.prior, counts.prior_row[word]),
        )
        for level in span(0, forest.depth):
            node, here = path[level], level == old
            emitted = row[node] - here * forest.own + np.float64(beta[node])
            mass = counts.totals[node] - here * forest.own + np.float64(counts.prior_total[node])
            total += (scratch.sizes[level] - here + forest.alpha[level]) * emitted / mass
            scratch.odds[level] = total
        point, new = uniform64(scratch.stream) * total, 0
        for level in span(0, forest.depth - 1):
            new += scratch.odds[level] <= point
        tokens.paths[token] = forest.node_arc[path[new]]
        if new != old:
            scratch.sizes[old] -= 1
            scratch.sizes[new] += 1
            if forest.own:
                _count(forest, counts, word, path[old], -1)
                _count(forest, counts, word, path[new], 1)


@kernel
def resample(
    given_forest: Forest,
    given_scratch: Scratch,
    given_counts: WordCounts,
    given_tokens: Tokens,
    documents: Ints,
    key: int,
    new_paths: bool,
) -> int:
    """Resample some documents' paths and levels, and return how many were done.

    Stops before a document for which some level has no free node.
    """
    forest, scratch = unchecked(given_forest), unchecked(given_scratch)
    counts, tokens = unchecked(given_counts), unchecked(given_tokens)
    for turn in range(len(documents)):
        document = documents[turn]
        start, stop = tokens.offsets[document], tokens.offsets[document + 1]
        if start == stop:
            continue
        if new_paths and not _find_free(forest, scratch):
            return turn
        path = tail(forest.paths, document * forest.depth)
        scratch.stream[0] = mix(key, tokens.keys[document])
        _sort_by_level(forest, scratch, tokens, start, stop)
        if new_paths:
            _move_document(forest, scratch, counts, path)
        _draw_levels(forest, scratch, counts, tokens, document, path)
    return len(documents)
