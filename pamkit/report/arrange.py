"""Reading a DAG as a tree: each node stands under its main parent, near its other ones."""

from collections import defaultdict
from dataclasses import dataclass

from pamkit.report.graph import Graph

_FADING = 0.5
"""How much less a sibling attracts the next one for each place between them."""


@dataclass(frozen=True)
class Tree:
    """`order` lists each vertex before those under it; `column` is its longest way from the top."""

    home: dict[int, int]
    children: dict[int, list[int]]
    column: dict[int, int]
    order: list[int]


def arrange(graph: Graph) -> Tree:
    """Choose each vertex's column and main parent, and an order that keeps other edges short."""
    column: dict[int, int] = {}
    for index in graph.downward():
        column[index] = 1 + max((column[e.parent] for e in graph.edges_into[index]), default=-1)
    home = _homes(graph, column)
    children: dict[int, list[int]] = {index: [] for index in graph.vertices}
    for child, parent in home.items():
        children[parent].append(child)
    if graph.fitted:
        affinity = _affinity(graph)
        for siblings in children.values():
            siblings.sort(key=lambda index: -(graph.vertices[index].share or 0))
            siblings[:] = _chained(siblings, affinity)
        place = {index: k for k, index in enumerate(_in_order(graph.top, children))}

        def pull(index: int) -> int:
            """Whether a vertex's second parent lies above its first (-1) or below (1)."""
            others = [edge.parent for edge in graph.edges_into[index][1:] if edge.strong]
            return 0 if not others else 1 if place[others[0]] > place[home[index]] else -1

        for siblings in children.values():
            siblings.sort(key=pull)
    return Tree(home, children, column, _in_order(graph.top, children))


def _homes(graph: Graph, column: dict[int, int]) -> dict[int, int]:
    """Give each vertex to the parent that sends it most; deal out ties evenly and in order."""
    claims: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
    for index, edges in graph.edges_into.items():
        if edges:
            tied = [edge.parent for edge in edges if edge.of_child == edges[0].of_child]
            nearest = max(column[parent] for parent in tied)
            claims[tuple(parent for parent in tied if column[parent] == nearest)].append(index)
    return {
        index: parents[(2 * k + 1) * len(parents) // (2 * len(claimed))]
        for parents, claimed in claims.items()
        for k, index in enumerate(claimed)
    }


def _affinity(graph: Graph) -> dict[int, dict[int, float]]:
    """Return how much each pair of vertices shares children along strong edges."""
    affinity: defaultdict[int, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
    for edges in graph.edges_into.values():
        for edge in edges[1:]:
            if edge.strong:
                affinity[edges[0].parent][edge.parent] += edge.of_child
                affinity[edge.parent][edges[0].parent] += edge.of_child
    return {index: dict(others) for index, others in affinity.items()}


def _chained(siblings: list[int], affinity: dict[int, dict[int, float]]) -> list[int]:
    """Follow each sibling with the one that shares most with those just placed, or the largest."""
    if not affinity.keys() & siblings:
        return siblings
    waiting, chain = dict.fromkeys(siblings, 0.0), []
    while waiting:
        chain.append(chosen := max(waiting, key=waiting.__getitem__))
        del waiting[chosen]
        ties = affinity.get(chosen, {})
        waiting = {index: _FADING * pull + ties.get(index, 0) for index, pull in waiting.items()}
    return chain


def _in_order(top: int, children: dict[int, list[int]]) -> list[int]:
    order, stack = [], [top]
    while stack:
        order.append(stack.pop())
        stack += reversed(children[order[-1]])
    return order
