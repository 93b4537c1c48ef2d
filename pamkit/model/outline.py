"""A fitted hierarchy as indented text."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pamkit.arrays import Bools, Ints
from pamkit.model.flow import STRONG, Flow
from pamkit.model.model import Model
from pamkit.model.topics import Node, Topic

MOST_NODES = 100
"""A tree shows this many nodes, the largest, and sums up the rest."""

_LABEL_WIDTH = 40
_JOINERS = "\u200c\u200d"  # invisible, but part of Persian and Indic spelling


def printable(text: str) -> str:
    """Escape whatever a terminal would obey or hide."""
    return "".join(c if c.isprintable() or c in _JOINERS else ascii(c)[1:-1] for c in text)


def _percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else "100%" if share > 0.9995 else f"{share:.1%}"


def _title(node: Node) -> str:
    return node.id if node.name == node.id else f"{node.id} {node.name}"


class _Line(NamedTuple):
    depth: int
    label: str
    share: float
    words: str


@dataclass
class _Writer:
    """Lays a DAG out as a tree. A node's *home* is the edge that brings it most tokens."""

    model: Model
    words: int
    distinctive: bool
    fold: bool
    folded: int = 0
    marked: bool = False

    def __post_init__(self) -> None:
        self.dag, self.nodes = self.model.parameters.dag, self.model.nodes()
        flow = Flow.of(self.model)
        self.share, self.flow, self.home = flow.node_share, flow.share, flow.main
        self.drawn = flow.strong & (flow.of_parent >= STRONG)
        self.drawn[self.home[1:]] = True
        repeated = np.bincount(self.dag.child[self.drawn], minlength=len(self.nodes)) > 1
        self.shared = repeated | flow.shared

    @cached_property
    def small(self) -> Bools:
        """(nodes,) whether each is summed up. A flat list and a DAG are always shown whole."""
        small = np.zeros(len(self.nodes), bool)
        if self.fold and len(self.dag.parent) < len(self.nodes) and self.dag.parent.any():
            small[np.argsort(-self.share, kind="stable")[MOST_NODES:]] = True
        return small

    def edges_from(self, node: int) -> Ints:
        """Return the edges that are drawn, the strongest first."""
        edges = np.arange(*np.searchsorted(self.dag.parent, [node, node + 1]))
        edges = edges[self.drawn[edges]]
        return edges[np.argsort(-self.flow[edges], kind="stable")]

    def top_words(self, source: Node | Topic) -> str:
        if not source.share:
            return "(no tokens)"
        words = source.top_words(self.words, self.distinctive)
        return (", " if any(" " in word for word in words) else " ").join(words)

    def lines(self, node: Node, depth: int, share: float, mark: str = "") -> Iterator[_Line]:
        """Yield a node and, if it has several, its own topics."""
        yield _Line(depth, _title(node) + mark, share, self.top_words(node))
        for topic in node.topics if len(node.topics) > 1 else ():
            yield _Line(depth + 1, topic.id, topic.share, self.top_words(topic))

    def below(self, parent: int, depth: int) -> Iterator[_Line]:
        edges = self.edges_from(parent)
        small = self.small[self.dag.child[edges]]
        for edge in edges[~small]:
            child = self.nodes[self.dag.child[edge]]
            home, shared = self.home[child.index], bool(self.shared[child.index])
            self.marked |= shared
            lines = self.lines(child, depth, self.flow[edge], "*" * shared)
            if edge == home:
                yield from lines
                yield from self.below(child.index, depth + 1)
                continue
            line = next(lines)
            if not self.dag.is_leaf[child.index]:
                place = self.dag.ids[self.dag.parent[home]]
                line = line._replace(words=f"{line.words} (more under {place})")
            yield line
        if small.any():
            self.folded += 1
            rest = [self.nodes[child] for child in self.dag.child[edges[small]]]
            hints = [node.top_words(1, distinctive=True)[0] for node in rest[: self.words]]
            words = ", ".join(hints + ["..."] * (len(rest) > len(hints)))
            yield _Line(depth, f"+ {len(rest)} smaller", self.flow[edges[small]].sum(), words)

    def whole(self) -> Iterator[_Line]:
        if self.dag.topics[0]:
            yield from self.lines(self.nodes[0], 0, self.nodes[0].own_share)
        if len(self.dag.parent):
            yield from self.below(0, 0)


def _table(lines: list[_Line]) -> Iterator[str]:
    labels = ["  " * line.depth + printable(line.label) for line in lines]
    width, nested = min(max(map(len, labels)), _LABEL_WIDTH), any(line.depth for line in lines)
    for number, (line, label) in enumerate(zip(lines, labels, strict=True)):
        if nested and number and not line.depth:
            yield ""
        yield f"{label:<{width}} {_percent(line.share):>6}  {printable(line.words)}".rstrip()


def outline(
    model: Model,
    words: int = 8,
    *,
    node: str | None = None,
    level: str | None = None,
    distinctive: bool = False,
    everything: bool = False,
) -> str:
    """Return the hierarchy, one `node`'s branch or one `level`, as text that is safe to print.

    Each node stands under the parent that sends it most tokens, and again under any other that
    sends it many. A large tree's smallest branches are summed up, unless `everything` is wanted.
    """
    writer = _Writer(model, words, distinctive, fold=not (everything or node))
    notes = ["Percentages are of all tokens, and count a node's whole branch."]
    if level is not None:
        nodes = sorted(model.nodes(level), key=lambda each: -writer.share[each.index])
        lines = [line for each in nodes for line in writer.lines(each, 0, writer.share[each.index])]
    elif node is not None:
        top = model.node(node)
        lines = list(writer.lines(top, 0, writer.share[top.index]))
        lines += [] if writer.dag.is_leaf[top.index] else writer.below(top.index, 1)
        if parents := _parents(writer, top):
            notes.insert(0, printable(f"Reached from {parents}."))
    else:
        lines = list(writer.whole())
        notes[0] += " The root's counts only its own words." * bool(writer.dag.topics[0])
    if writer.marked:
        notes.append("* Shared by several parents. Its percentage is what comes through this one.")
    if writer.folded:
        notes.append("+ Small branches, with a word for each. --node ID or --all shows them.")
    return "\n".join([*_table(lines), "", *notes])


def _parents(writer: _Writer, node: Node, most: int = 6) -> str:
    edges = np.flatnonzero((writer.dag.child == node.index) & (writer.flow > 0))
    edges = edges[np.argsort(-writer.flow[edges], kind="stable")]
    named = [
        f"{_title(writer.nodes[writer.dag.parent[edge]])} ({_percent(writer.flow[edge])})"
        for edge in edges[:most]
    ]
    return ", ".join(named) + (f" and {len(edges) - most} more" if len(edges) > most else "")
