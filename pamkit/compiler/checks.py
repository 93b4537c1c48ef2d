"""The checks on a graph as a whole: distinct edges, one root, no cycle, and its limits."""

import numpy as np

from pamkit.arrays import Ints
from pamkit.compiler.edges import Edges
from pamkit.compiler.nodes import Nodes
from pamkit.spec import Spec, limits
from pamkit.spec.mistakes import SpecKeyError


def check_graph(spec: Spec, nodes: Nodes, edges: Edges) -> None:
    """Raise unless the edges make a DAG, within the limits, in which the root reaches all nodes."""
    repeats = np.flatnonzero((np.diff(edges.parent) == 0) & (np.diff(edges.child) == 0)) + 1
    if len(repeats):
        edge = int(repeats[0])
        ends = f"{nodes.id(edges.parent[edge])} -> {nodes.id(edges.child[edge])}"
        raise SpecKeyError(edges.path(edge), f"the edge {ends} is given twice.")

    orphans = np.flatnonzero(np.bincount(edges.child, minlength=len(nodes.names)) == 0)[1:]
    if len(orphans):
        others = f" (nor can {len(orphans) - 1:,} more)" if len(orphans) > 1 else ""
        raise SpecKeyError(
            nodes.path(orphans[0]),
            f"{nodes.id(orphans[0])} cannot be reached from the root{others}. "
            'Give it a parent: where "connections" is listed, there are no others.',
        )

    paths = _count_paths(nodes, edges)
    if spec.level_distribution:
        what = "root-to-leaf paths for a level_distribution"
        limits.check_limit(paths, limits.PATHS, what, ("level_distribution",))


def _count_paths(nodes: Nodes, edges: Edges) -> float:
    """Count root-to-leaf paths by peeling off, in turn, the nodes whose parents are all done."""
    size = len(nodes.names)
    paths = np.zeros(size)
    paths[0] = 1
    waiting = np.arange(len(edges.parent))
    depth = 1
    while len(waiting):
        parent, child = edges.parent[waiting], edges.child[waiting]
        ready = np.bincount(child, minlength=size)[parent] == 0
        if not ready.any():
            raise _cycle_error(nodes, edges, waiting)
        depth += 1
        place = edges.path(int(waiting[ready.argmax()]))
        limits.check_limit(depth, limits.DEPTH, "nodes on one path", place)
        paths += np.bincount(child[ready], paths[parent[ready]], minlength=size)
        waiting = waiting[~ready]
    return float(paths[np.bincount(edges.parent, minlength=size) == 0].sum())


def _cycle_error(nodes: Nodes, edges: Edges, waiting: Ints) -> SpecKeyError:
    """Every waiting edge has one above it, so a walk upwards must come round."""
    edge_into = np.zeros(len(nodes.names), dtype=np.int64)
    edge_into[edges.child[waiting]] = waiting
    walked: dict[int, int] = {}
    edge = int(waiting[0])
    while edge not in walked:
        walked[edge] = len(walked)
        edge = int(edge_into[edges.parent[edge]])
    cycle = list(walked)[walked[edge] :][::-1]
    ids = [nodes.id(edges.parent[edge]) for edge in cycle]
    route = " -> ".join([*(ids if len(ids) <= 8 else [*ids[:7], "..."]), ids[0]])
    latest = max(cycle, key=lambda edge: (edges.connection[edge], edges.position[edge]))
    return SpecKeyError(edges.path(latest), f"the edges make a cycle: {route}.")
