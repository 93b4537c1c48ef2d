"""Where everything goes, for the report, the figure and notebooks alike.

The graph runs from left to right, so that words are read level and a large model only grows
taller. A node with children is a card; any other is a row.
"""

import math
from collections import defaultdict
from itertools import cycle

from pamkit.report.arrange import Tree, arrange
from pamkit.report.graph import Edge, Graph
from pamkit.report.scene import GREY, SMALL, TEXT, Box, Curve, Item, Mark, Scene, Text
from pamkit.report.text import percent, shorten, width_of, wrap

PALETTE = (
    *("#2f6fba", "#d9731a", "#2a9160", "#c8413f", "#8157b8"),
    *("#a8840c", "#1493a5", "#c74f9b", "#6b8e23", "#8c5a44"),
)
NEUTRAL = "#66758a"

_MARGIN, _HEADING, _ROW, _LINE, _SPACE = 14, 24, 21, 15, 8
_INDENT = 19  # from the centre of a mark to its text
_BOLD = 1.08 * TEXT  # the size at which plain text is as wide as bold
_NUMBER = 40  # the room for a percentage
_LONGEST_LIST = 40
_SCREEN = 900


def colours_of(graph: Graph, tree: Tree) -> dict[int, str]:
    """Give each branch from the top a colour; neighbours differ."""
    colours, palette = {graph.top: NEUTRAL}, cycle(PALETTE)
    branches = graph.fitted and max(tree.column.values()) > 1
    for index in tree.order[1:]:
        if not branches:
            colours[index] = PALETTE[0]
        else:
            colours[index] = next(palette) if tree.column[index] == 1 else colours[tree.home[index]]
    return colours


def lay_out(graph: Graph, colours: dict[int, str] | None = None, scrolls: bool = False) -> Scene:
    """Place a graph. If the reader `scrolls`, a parent stays in sight of its first children."""
    return _Layout(graph, colours, scrolls).scene()


class _Layout:
    def __init__(self, graph: Graph, colours: dict[int, str] | None, scrolls: bool) -> None:
        self.graph, self.scrolls = graph, scrolls
        self.tree = tree = arrange(graph)
        self.colours = colours or colours_of(graph, tree)
        self.cards = {edge.parent for edge in graph.edges}
        self.columns: list[list[int]] = [[] for _ in range(max(tree.column.values()) + 1)]
        for index in tree.order:
            self.columns[tree.column[index]].append(index)
        self.is_list = graph.fitted and len(self.columns) == 2 and len(tree.order) > _LONGEST_LIST
        self.largest = [max(map(self._share, column)) or 1 for column in self.columns]
        self.name_widths = [self._name_width(column) for column in self.columns]
        self.widths = [self._column_width(column) for column in range(len(self.columns))]
        self.x: dict[int, float] = {}
        self.y: dict[int, float] = {}

    def _share(self, index: int) -> float:
        return self.graph.vertices[index].share or 0

    def _name_width(self, indices: list[int]) -> float:
        return min(170, max(width_of(self.graph.vertices[k].name, _BOLD) for k in indices) + 1)

    def _column_width(self, column: int) -> float:
        names, last = self.name_widths[column], len(self.columns) - 1
        if not self.graph.fitted:
            notes = max(
                width_of(", ".join(self.graph.words(k)), TEXT) for k in self.columns[column]
            )
            notes = min(notes + 1, 220)
            return _INDENT + 12 + (names + notes if column == last else max(names, notes))
        if column == last:
            return self._row_width(column)
        return max(_INDENT + names + _NUMBER + 8, 140 if column == 0 else 215 if last < 3 else 170)

    def _row_width(self, column: int) -> float:
        words = 480 if len(self.columns) < 3 and not self.is_list else 310
        return _INDENT + self.name_widths[column] + _NUMBER + 10 + words

    def _lines(self, index: int) -> list[str]:
        """Return the lines of words on a card."""
        width = self.widths[self.tree.column[index]] - _INDENT - 6
        return wrap(self.graph.words(index), width, TEXT, 3 if index == self.graph.top else 2)

    def _height(self, index: int) -> float:
        if index in self.cards:
            return _LINE * (1 + len(self._lines(index))) + 10
        return _ROW if self.graph.fitted else _ROW + 6

    def _place_list(self) -> None:
        """Set many topics under one parent in two columns; their edges would say nothing."""
        top, rows = self.graph.top, self.columns[1]
        self.widths[0] = self.widths[1]
        self.x[top], self.y[top] = 2 * _MARGIN, _MARGIN + self._height(top) / 2
        for k, index in enumerate(rows):
            side, row = divmod(k, math.ceil(len(rows) / 2))
            self.x[index] = 2 * _MARGIN + side * (self.widths[1] + _MARGIN)
            self.y[index] = _MARGIN + self._height(top) + _ROW * (row + 1)

    def _place_tree(self) -> None:
        """Give each branch a band of its own, and centre its parent in it."""
        tree, left = self.tree, 2.0 * _MARGIN
        for column, members in enumerate(self.columns):
            self.x |= dict.fromkeys(members, left)
            crowd = sum(e.strong and tree.column[e.parent] == column for e in self.graph.edges)
            left += self.widths[column] + min(48 + 2 * crowd, 120 if len(self.columns) < 4 else 76)
        band: dict[int, float] = {}
        below: dict[int, float] = {}
        for index in reversed(tree.order):
            below[index] = sum(band[child] for child in tree.children[index])
            padded = index in self.cards and any(k not in self.cards for k in tree.children[index])
            band[index] = max(
                below[index] + _SPACE * padded, self._height(index) + _SPACE * (index in self.cards)
            )
        start = {self.graph.top: float(_MARGIN + _HEADING)}
        for index in tree.order:
            reach = min(band[index], _SCREEN / 2) if self.scrolls else band[index]
            self.y[index] = start[index] + reach / 2
            at = start[index] + (band[index] - below[index]) / 2
            for child in tree.children[index]:
                start[child], at = at, at + band[child]

    def _marks(self, index: int) -> list[Mark]:
        vertex, column = self.graph.vertices[index], self.tree.column[index]
        radius = 6.0
        if self.graph.fitted:
            widest = 12 if self.cards.issuperset(self.columns[column]) else 8.5
            radius = max(2.2, widest * math.sqrt(self._share(index) / self.largest[column]))
        x, y, colour = self.x[index], self.y[index], self.colours[index]
        return [
            Mark(x + shift, y + shift / 2, radius, colour, vertex.shared, not vertex.has_topic)
            for shift in ((6, 3, 0) if vertex.several else (0,))
        ]

    def _item(self, index: int) -> Item:
        vertex, column = self.graph.vertices[index], self.tree.column[index]
        x, y, height = self.x[index], self.y[index], self._height(index)
        left, words = x + _INDENT, self.graph.words(index)
        if index in self.cards:
            box = Box(x, y - height / 2, self.widths[column], height, self.colours[index])
            first, number_end = box.y + 5 + _LINE / 2, x + box.width - 7
            lines = [
                (left, first + _LINE * k, line) for k, line in enumerate(self._lines(index), 1)
            ]
        else:
            width = self._row_width(column) if self.graph.fitted else self.widths[column]
            box = Box(x, y - height / 2, width, height, None)
            first, number_end = y, left + self.name_widths[column] + _NUMBER * self.graph.fitted
            room = x + width - number_end - 10
            lines = [(number_end + 10, y, line) for line in wrap(words, max(room, 60), TEXT, 1)]
        name = shorten(vertex.name, self.name_widths[column], _BOLD)
        texts = [Text(left, first, name, bold=True), *(Text(*line) for line in lines)]
        if vertex.share is not None:
            texts.append(Text(number_end, first, percent(vertex.share), SMALL, GREY, right=True))
        title = f"{vertex.name}{' (shared)' * vertex.shared}: {', '.join(words)}"
        return Item(index, title.removesuffix(": "), box, self._marks(index), texts)

    def _curves(self) -> list[Curve]:
        heaviest: defaultdict[int, float] = defaultdict(float)
        for edge in self.graph.edges:
            column = self.tree.column[edge.child]
            heaviest[column] = max(heaviest[column], edge.share)
        edges = sorted(self.graph.edges, key=lambda edge: (edge.strong, edge.of_child))
        return [self._curve(edge, heaviest[self.tree.column[edge.child]]) for edge in edges]

    def _curve(self, edge: Edge, heaviest: float) -> Curve:
        """Bend in the first gap, so that an edge which skips columns runs along its child's row."""
        column = self.tree.column[edge.parent]
        start, end = self.x[edge.parent] + self.widths[column], self.x[self.columns[column + 1][0]]
        above, below, middle = self.y[edge.parent], self.y[edge.child], (start + end) / 2
        points = [(start, above), (middle, above), (middle, below), (end, below)]
        points.append((self.x[edge.child], below))
        if self.graph.fitted:
            width = max(0.8, 6 * math.sqrt(edge.share / (heaviest or 1)))
            opacity = 0.6 if self.tree.home[edge.child] == edge.parent else 0.3
            root = edge.parent == self.graph.top and self.tree.column[edge.child] == 1
            colour = self.colours[edge.child if root else edge.parent]
        else:
            skips = self.tree.column[edge.child] > column + 1
            width, opacity, colour = 1, 0.55, PALETTE[1] if skips else NEUTRAL
        return Curve(edge.parent, edge.child, points, width, colour, opacity, edge.strong)

    def _add_headings(self, scene: Scene) -> None:
        for column, members in enumerate(self.columns):
            levels = ", ".join(dict.fromkeys(self.graph.vertices[k].level for k in members))
            heading = shorten(levels, self.widths[column] + 30, _BOLD)
            scene.texts.append(Text(self.x[members[0]], _MARGIN + 6, heading, SMALL, GREY, True))

    def _add_key(self, scene: Scene) -> None:
        vertices, fitted = self.graph.vertices.values(), self.graph.fitted
        entries = [(False, False, "area: share of tokens, scaled by column" if fitted else "topic")]
        if any(vertex.shared for vertex in vertices):
            entries.append((True, False, "shared by several parents"))
        if not all(vertex.has_topic for vertex in vertices):
            entries.append((False, True, "no topic of its own"))
        x, y = 2.0 * _MARGIN, scene.height + _MARGIN + 4
        for diamond, hollow, meaning in entries:
            scene.marks.append(Mark(x, y, 4.5, NEUTRAL, diamond, hollow))
            scene.texts.append(Text(x + 11, y, meaning, SMALL, GREY))
            x += width_of(meaning, SMALL) + 36
        if self.graph.left_out:
            note = f"Nodes not shown: {self.graph.left_out:,}"
            scene.texts.append(Text(x, y, note, SMALL, GREY))
            x += width_of(note, SMALL) + _MARGIN
        scene.width, scene.height = max(scene.width, x), y + _MARGIN

    def scene(self) -> Scene:
        scene = Scene()
        if self.is_list:
            self._place_list()
        else:
            self._place_tree()
            self._add_headings(scene)
            scene.curves = self._curves()
        scene.items = [self._item(index) for index in self.tree.order]
        scene.width = max(item.box.x + item.box.width for item in scene.items) + _MARGIN
        scene.height = max(item.box.y + item.box.height for item in scene.items) + _SPACE
        self._add_key(scene)
        return scene
