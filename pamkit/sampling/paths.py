"""The tokens' paths in the graph's own terms, which do not depend on how the kernel numbers arcs.

A path is a row of dimensions, from the topic upwards, with -1 beyond the root. The row may stop
where only one way up is left. Under a level distribution it is one number: the token's outlet.
"""

from itertools import pairwise

import numpy as np

from pamkit.arrays import Ints
from pamkit.compiler.arcs import Arcs
from pamkit.engine import documents
from pamkit.engine.state import State
from pamkit.kernel.records import NOWHERE, ROOT
from pamkit.model.archive import Contents, ensure, narrowed
from pamkit.spec import limits


def _steps(arcs: Arcs) -> Ints:
    """Return the number that stands for each arc in a file, or -1."""
    is_outlet = arcs.path >= 0
    return np.where(is_outlet, np.cumsum(is_outlet) - 1, -1) if is_outlet.any() else arcs.dimension


def portable_paths(state: State) -> Ints:
    """Return (tokens, steps), in the narrowest type."""
    arcs, paths = state.layout.arcs, state.tokens.paths
    return narrowed(_steps(arcs))[paths[:, :1] if arcs.path.max() >= 0 else paths]


def restore_paths(state: State, contents: Contents) -> None:
    """Give the tokens their saved paths, each of which must be whole and open to its document."""
    tokens, steps = state.tokens, _steps(state.layout.arcs)
    saved = contents.integers("paths", [len(tokens.paths), None], -1, int(steps.max()), None)
    ensure(1 <= saved.shape[1] <= 2 * limits.DEPTH, "'paths' has the wrong shape")
    arc_of = np.full(steps.max() + 2, NOWHERE, np.int32)
    arc_of[steps[steps >= 0]] = np.flatnonzero(steps >= 0)
    for first, last in documents.batches(tokens.offsets):
        span = slice(tokens.offsets[first], tokens.offsets[last])
        hops = _completed(state, [arc_of[column] for column in saved[span].T])
        _check_open(state, hops, first, last)
        for hop in range(tokens.paths.shape[1]):
            tokens.paths[span, hop] = hops[hop]


def _completed(state: State, hops: list[Ints]) -> list[Ints]:
    """Add the hops that are forced, and check that each path leads from a topic to the root."""
    arcs, net = state.layout.arcs, state.layout.net
    broken = "a token's path is not a path of the graph"
    # The column that the next hop up must enter; the root's is that of the arc to nowhere.
    leaves_from = arcs.width + arcs.node
    leaves_from[NOWHERE] = arcs.width + ROOT
    ensure((arcs.column[hops[0]] < arcs.width).all(), broken)
    for below, above in pairwise(hops):
        ensure(np.array_equal(leaves_from[below], arcs.column[above]), broken)
    while len(hops) < net.shape.depth:
        hops.append(net.arcs["above"][hops[-1]])
        ensure(hops[-1].min(initial=0) >= 0, broken)
    return hops


def _check_open(state: State, hops: list[Ints], first: int, last: int) -> None:
    edges, size = state.open_edges, len(state.alpha)
    if not edges.restricted.any():
        return
    groups = np.zeros(last - first, int) if edges.group is None else edges.group[first:last]
    low, high = groups.min(), groups.max() + 1
    owners = np.repeat(np.arange(low, high), np.diff(edges.start[low : high + 1]))
    opened = owners * size + edges.dimensions[edges.start[low] : edges.start[high]]
    group = np.repeat(groups.astype(np.int64), np.diff(state.tokens.offsets[first : last + 1]))
    for hop in hops:
        dimension = state.layout.arcs.dimension[hop]
        needed = (group * size + dimension)[edges.restricted[dimension] & (hop != NOWHERE)]
        ensure(np.isin(needed, opened).all(), "a token is on an edge that is closed to it")
