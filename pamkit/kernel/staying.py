"""The shortcut for the most likely outcome of a Gibbs step: that the token stays where it is.

Let p be the chance that the step redraws the token's own path. A lower bound p0 on p can be read
off the counts without taking the token out. With chance p0 the token stays, and nothing has been
written. Otherwise the full step runs, stays with chance (p - p0) / (1 - p0), and else draws among
the other paths. Together that is the Gibbs step exactly, and about two tokens in three never
reach the full step.

The bound needs each node to have one parent. Where several of a node's edges have an outlet to
the token's topic, they count as one path here, and a token that stays keeps its edge.
"""

from typing import Any

import numpy as np

from pamkit.kernel.jit import inlined
from pamkit.kernel.lanes import larger, total
from pamkit.kernel.pointers import choose
from pamkit.kernel.random import uniform
from pamkit.kernel.records import AHEAD, NOWHERE, ROOT, Document, Shape, Sweep
from pamkit.kernel.topics import row_of, weigh
from pamkit.kernel.weights import ONE, ZERO, set_reach, weight_of

ROUNDING = np.float32(4e-6)
"""A generous share of a float32 sum that may be rounding error."""


@inlined
def _coefficient_without(shape: Shape, sweep: Sweep, doc: Document, node: int) -> tuple[Any, Any]:
    """Return a node's coefficient with one token taken off the path to it.

    Also returns the largest factor by which that raises any path's weight.
    """
    net = sweep.net
    if shape.depth == 1:
        return ONE, ONE
    if shape.depth == 2:
        mass = doc.concentration[node] + (doc.visits[node] - ONE)
        without = choose(node == ROOT, ONE, (doc.reach[net.width + node] - ONE) / mass)
        return larger(without, ZERO), larger(without / doc.coefficient[node], ONE)
    without = rise = ONE
    while node != ROOT:
        arc = net.arcs[net.entry[net.width + node]]
        weight, mass = doc.weight[arc.row_slot], doc.concentration[node] + (doc.visits[node] - ONE)
        without *= larger(weight - ONE, ZERO) / mass
        rise = larger(rise * (weight - ONE) / weight * (mass + ONE) / mass, ONE)
        node = arc.node
    return without, rise


@inlined
def _bound_staying(shape: Shape, sweep: Sweep, doc: Document, token: int) -> tuple[Any, Any]:
    """Return the weight of the token's own path, and a bound on that of all paths."""
    net, words, index = sweep.net, sweep.tokens.words, sweep.tokens.paths[token]
    arc = net.arcs[index]
    topic, node = arc.column, arc.node
    row = row_of(shape, sweep, doc, words[token])
    beta, reach, weight = row.beta[topic], doc.reach[topic], weight_of(shape, doc, arc)
    size = np.float32(np.int32(doc.topic_total[topic] - sweep.own))
    inverse = ONE / (size + sweep.counts.prior_total[topic])
    coefficient, rise = _coefficient_without(shape, sweep, doc, node)
    share = net.outlets[index].share if shape.spread else ONE
    # What n_kw + beta is multiplied by: on the token's own path, and on the others to its topic,
    # without the token; and in the sum that `weigh` makes, with it.
    own_path = coefficient * larger(weight - share, ZERO) * inverse
    other_paths = ZERO
    if shape.depth > 1:
        other_paths = larger(reach - doc.coefficient[node] * weight, ZERO) * inverse
    as_summed = reach * doc.inverse[topic]

    coming = words[token + AHEAD]
    sums, rest, count = weigh(shape, sweep, doc, row, topic, False, coming)
    without = np.float32(np.int32(count - sweep.own)) + beta
    correction = other_paths * without - as_summed * (np.float32(count) + beta)
    own, others = own_path * without, (total(sums) + rest) * (ONE + ROUNDING) + correction
    return own, own + rise * others


@inlined
def try_staying(shape: Shape, sweep: Sweep, doc: Document) -> bool:
    """With chance p0, leave the token in hand where it is and move on to the next."""
    cursor = doc.cursor
    token = cursor.position
    own, bound = ZERO, ONE
    if sweep.tokens.paths[token] != NOWHERE:
        own, bound = _bound_staying(shape, sweep, doc, token)
    stayed = bool(uniform(doc.stream) * bound < own)
    cursor.position, cursor.own, cursor.bound = token + stayed, own, bound
    return stayed


@inlined
def hide_path(shape: Shape, sweep: Sweep, doc: Document, arc: Any) -> Any:
    """Leave the removed token's old path out of the draw, and return its part of `reach`."""
    topic = arc.column
    prior = doc.coefficient[arc.node] * weight_of(shape, doc, arc)
    doc.cursor.hidden_reach = doc.reach[topic]
    set_reach(shape, sweep, doc, topic, doc.reach[topic] - prior)
    if shape.depth > 1:
        doc.weight[arc.column_slot] = 0
    return prior


@inlined
def stays_after_all(doc: Document, own: Any, others: Any) -> bool:
    """Give the token what is left of its chance to stay."""
    settled = doc.cursor.own / doc.cursor.bound
    return bool(uniform(doc.stream) * (ONE - settled) < own / (own + others) - settled)


@inlined
def reveal_path(shape: Shape, sweep: Sweep, doc: Document, arc: Any) -> None:
    """Undo `hide_path`."""
    topic = arc.column
    set_reach(shape, sweep, doc, topic, doc.cursor.hidden_reach)
    if shape.depth > 1:
        doc.weight[arc.column_slot] = doc.weight[arc.row_slot]
