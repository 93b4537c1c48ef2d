"""First paths for tokens: a walk down from the root that looks at no counts."""

from typing import NamedTuple

from pamkit.arrays import Bools, Floats, Ints
from pamkit.kernel.jit import inlined, kernel
from pamkit.kernel.lanes import span
from pamkit.kernel.pointers import tail, unchecked
from pamkit.kernel.random import mix, uniform64
from pamkit.kernel.records import NOWHERE, ROOT, Network, Openings, Tokens


class Guide(NamedTuple):
    """The odds of a walk. A *place* is a dimension's position when they are ordered by urn."""

    node_urn: Ints  # (nodes,)
    urn_start: Ints  # (urns + 1,) places
    cumulative: Floats  # (places + 1,) the odds of the places before
    arc_start: Ints  # (places,)
    arc_place: Ints  # (arcs,)
    steered: Bools  # (places,) whether a document's home takes the place's part
    closed: Bools  # (places,) restricted; cleared for a while by a document's openings
    homes: Ints  # (documents, depth) places, or -1
    loyalty: Floats  # (places,) the chance that a token follows this place where it is a home
    stream: Ints  # (1,)
    trail: Ints  # (depth,)


@inlined
def _draw_place(guide: Guide, first: int, last: int) -> int:
    odds = guide.cumulative
    point = odds[first] + uniform64(guide.stream) * (odds[last] - odds[first])
    while last - first > 1:
        middle = (first + last) >> 1
        first, last = (middle, last) if odds[middle] <= point else (first, middle)
    return first


@inlined
def _draw_open_place(guide: Guide, first: int, last: int) -> int:
    chosen, seen = first, 0
    for place in span(first, last):
        if not guide.closed[place]:
            seen += 1
            if uniform64(guide.stream) * seen < 1:
                chosen = place
    return chosen


@inlined
def _draw_arc(net: Network, guide: Guide, node: int, homes: Ints) -> int:
    urn = guide.node_urn[node]
    first, last = guide.urn_start[urn], guide.urn_start[urn + 1]
    place = _draw_place(guide, first, last)
    if guide.steered[place]:
        for tier in span(0, net.shape.depth):
            home = homes[tier]
            if first <= home < last and uniform64(guide.stream) < guide.loyalty[home]:
                place = home
    if guide.closed[place]:
        place = _draw_open_place(guide, first, last)
    edge, chosen, seen = net.outlets[guide.arc_start[place]], 0, 0
    for arc in span(edge.first, edge.last):
        if net.arcs[arc].node == node:
            seen += 1
            if seen == 1 or uniform64(guide.stream) * seen < 1:
                chosen = arc
    return chosen


@inlined
def _set_closed(guide: Guide, openings: Openings, document: int, closed: bool) -> None:
    group = openings.group[document * openings.stride]
    for opening in span(openings.start[group], openings.start[group + 1]):
        guide.closed[guide.arc_place[openings.arcs[opening]]] = closed


@kernel
def walk(
    network: Network,
    given: Guide,
    corpus: Tokens,
    openings: Openings,
    first: int,
    last: int,
    key: int,
) -> None:
    """Give every token of a range of documents a path."""
    net, guide, tokens = unchecked(network), unchecked(given), unchecked(corpus)
    shape = net.shape
    for document in range(first, last):
        guide.stream[0] = mix(key, tokens.keys[document])
        _set_closed(guide, unchecked(openings), document, False)
        for token in span(tokens.offsets[document], tokens.offsets[document + 1]):
            column, hops = net.width + ROOT, 0
            while column >= net.width:
                homes = tail(guide.homes, document * shape.depth)
                arc = guide.trail[hops] = _draw_arc(net, guide, column - net.width, homes)
                column, hops = net.arcs[arc].column, hops + 1
            for hop in span(0, shape.stored):
                arc = guide.trail[hops - 1 - hop] if hop < hops else NOWHERE
                tokens.paths[token * shape.stored + hop] = arc
        _set_closed(guide, unchecked(openings), document, True)
