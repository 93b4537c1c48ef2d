"""What there is to draw of a fitted model or a bare spec."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from graphlib import TopologicalSorter
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from pamkit.arrays import Ints
from pamkit.compiler.dag import Dag
from pamkit.compiler.expand import preview
from pamkit.errors import PamkitError
from pamkit.model.flow import Flow
from pamkit.spec import Spec

if TYPE_CHECKING:
    from pamkit.model import Model

FAINT = 0.02
"""An edge with less than this part of both its nodes' tokens is not even shown on request."""
WORDS = 12
_LONGEST_RUN = 6


@dataclass(frozen=True)
class Vertex:
    """A node, or in a spec a run of like nodes."""

    index: int  # in the DAG
    name: str
    level: str
    share: float | None  # a spec has none
    has_topic: bool
    shared: bool = False
    several: bool = False
    hidden_children: int = 0


@dataclass(frozen=True)
class Edge:
    """`of_child` is the part of the child's tokens that it brings; `of_parent` likewise."""

    parent: int
    child: int
    share: float
    of_child: float
    of_parent: float
    strong: bool


@dataclass(frozen=True)
class Graph:
    """Vertices by index, the top one first. `words` is asked only about those that are drawn."""

    vertices: dict[int, Vertex]
    edges: list[Edge]
    words: Callable[[int], list[str]]
    fitted: bool
    left_out: int = 0

    @property
    def top(self) -> int:
        return next(iter(self.vertices))

    @cached_property
    def edges_into(self) -> dict[int, list[Edge]]:
        """Each vertex's edges from its parents, the one that brings most first."""
        found: dict[int, list[Edge]] = {index: [] for index in self.vertices}
        for edge in sorted(self.edges, key=lambda edge: -edge.of_child):
            found[edge.child].append(edge)
        return found

    def downward(self) -> list[int]:
        """Return the vertices, each after all its parents."""
        parents = {index: [e.parent for e in edges] for index, edges in self.edges_into.items()}
        return list(TopologicalSorter(parents).static_order())

    def under(self, top: int) -> "Graph":
        """Return one vertex and what its strong edges lead to."""
        reached = {top}
        for index in self.downward():
            if any(edge.strong and edge.parent in reached for edge in self.edges_into[index]):
                reached.add(index)
        return self._keeping([top, *sorted(reached - {top})])

    def largest(self, count: int) -> "Graph":
        """Return about `count` vertices: the largest, with those that join them to the top."""
        kept = {self.top}
        for vertex in sorted(self.vertices.values(), key=lambda vertex: -(vertex.share or 0)):
            if len(kept) >= count:
                break
            index = vertex.index
            while index not in kept:
                kept.add(index)
                index = self.edges_into[index][0].parent
        homes = Counter(self.edges_into[k][0].parent for k in self.vertices if k not in kept)
        smaller = self._keeping([index for index in self.vertices if index in kept])
        vertices = {
            index: replace(vertex, hidden_children=vertex.hidden_children + homes[index])
            for index, vertex in smaller.vertices.items()
        }
        return replace(smaller, vertices=vertices, left_out=self.left_out + homes.total())

    def _keeping(self, indices: list[int]) -> "Graph":
        vertices = {index: self.vertices[index] for index in indices}
        edges = [edge for edge in self.edges if edge.parent in vertices and edge.child in vertices]
        return replace(self, vertices=vertices, edges=edges)


def graph_of_model(model: "Model") -> Graph:
    """Return every node, with its distinctive words, and all but the faintest edges."""
    dag, nodes, flow = model.parameters.dag, model.nodes(), Flow.of(model)
    kept = flow.strong | ((flow.share > 0) & (np.maximum(flow.of_child, flow.of_parent) >= FAINT))
    columns = dag.parent, dag.child, flow.share, flow.of_child, flow.of_parent, flow.strong
    shares, shared = flow.node_share.tolist(), flow.shared.tolist()
    return Graph(
        {
            k: Vertex(k, node.name, node.level, shares[k], bool(dag.topics[k]), shared[k])
            for k, node in enumerate(nodes)
        },
        [Edge(*row) for row in zip(*(column[kept].tolist() for column in columns), strict=True)],
        cache(lambda index: nodes[index].top_words(WORDS, distinctive=True)),
        fitted=True,
    )


def graph_of_spec(spec: Spec) -> Graph:
    """Return a spec's nodes and edges, with one vertex for the middle of a run of like nodes."""
    if (dag := preview(spec)) is None:
        raise PamkitError(
            "this spec's edges depend on the corpus's labels. List them under \"nodes\", or draw "
            "the fitted model."
        )
    vertices, notes = {}, {}
    for run in _runs(dag):
        cut = len(run) > _LONGEST_RUN
        for index in [*run[:4], run[-1]] if cut else run:
            level = spec.levels[dag.level[index]]
            name, notes[index] = dag.ids[index], _notes(dag, index)
            several = bool(level.process or level.needs_labels)
            if several:
                name = f"{level.name}/…"
                origin = f"learned by {level.process.type}" if level.process else "one per label"
                notes[index].insert(0, origin)
            elif cut and index == run[3]:
                name, several = f"{len(run) - 4:,} more", True
            has_topic = bool(dag.topics[index])
            vertices[index] = Vertex(index, name, level.name, None, has_topic, several=several)
    kept = np.isin(dag.parent, list(vertices)) & np.isin(dag.child, list(vertices))
    pairs = zip(dag.parent[kept].tolist(), dag.child[kept].tolist(), strict=True)
    parents = np.bincount(dag.child[kept]).tolist()
    edges = [Edge(parent, child, 0, 1 / parents[child], 0, True) for parent, child in pairs]
    return Graph(vertices, edges, notes.__getitem__, fitted=False)


def _notes(dag: Dag, index: int) -> list[str]:
    notes = [f"{dag.topics[index]} topics"] if dag.topics[index] > 1 else []
    if dag.gate[index, 0]:
        notes.append("gate")
    return [*notes, *dag.seeds.get(index, ())]


def _runs(dag: Dag) -> list[list[int]]:
    """Group consecutive numbered nodes that have the same parents, children and topics."""

    def neighbours(near: Ints, far: Ints) -> list[Ints]:
        order = np.argsort(near, kind="stable")
        return np.split(far[order], np.searchsorted(near[order], np.arange(1, len(dag.names))))

    parents, children = neighbours(dag.child, dag.parent), neighbours(dag.parent, dag.child)

    def likeness(index: int) -> object:
        if not dag.names[index].isdigit():
            return index
        edges = parents[index].tobytes(), children[index].tobytes()
        return dag.level[index], dag.topics[index], _notes(dag, index), edges

    return [list(run) for _, run in groupby(range(len(dag.names)), likeness)]
