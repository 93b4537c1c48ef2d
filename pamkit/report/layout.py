"""Where everything goes, for the report, the figure and notebooks alike.

The graph runs from left to right, so that words are read level and a large model only grows
taller. A node with children is a card; any other is a row.
"""

import math
from collections import defaultdict
from itertools import chain, cycle, pairwise

from pamkit.report.arrange import Tree, arrange
from pamkit.report.graph import Edge, Graph
from pamkit.report.scene import GREY, SMALL, TEXT, Box, Curve, Item, Mark, Point, Scene, Text
from pamkit.report.text import percent, shorten, width_of, wrap

PALETTE = (
    *("#2f6fba", "#d9731a", "#2a9160", "#c8413f", "#8157b8"),
    *("#a8840c", "#1493a5", "#c74f9b", "#6b8e23", "#8c5a44"),
)
NEUTRAL, _TRUNK = "#66758a", "#c3cad4"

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
        self.lines = {index: self._card_lines(index) for index in self.cards}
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
        numbers = 1 + any(self.graph.vertices[k].hidden_children for k in self.columns[column])
        return max(
            _INDENT + names + numbers * _NUMBER + 8,
            140 if column == 0 else 215 if last < 3 else 170,
        )

    def _row_width(self, column: int) -> float:
        words = 480 if len(self.columns) < 3 and not self.is_list else 310
        words -= 50 * (len(self.columns) > 4)
        return _INDENT + self.name_widths[column] + _NUMBER + 10 + words

    def _card_lines(self, index: int) -> list[str]:
        """Return the lines of words on a card."""
        width = self.widths[self.tree.column[index]] - _INDENT - 6
        return wrap(self.graph.words(index), width, TEXT, 3 if index == self.graph.top else 2)

    def _height(self, index: int) -> float:
        if index in self.cards:
            return _LINE * (1 + len(self.lines[index])) + 10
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

    def _place_columns(self) -> None:
        left = 2.0 * _MARGIN
        for column, members in enumerate(self.columns):
            self.x |= dict.fromkeys(members, left)
            crowd = sum(e.strong and self.tree.column[e.parent] == column for e in self.graph.edges)
            left += self.widths[column] + min(48 + 2 * crowd, 120 if len(self.columns) < 4 else 76)

    def _place_evenly(self) -> None:
        """Spread each column in its own order: a densely connected spec has no branches."""
        heights = [sum(self._height(k) + _SPACE for k in members) for members in self.columns]
        for members, height in zip(self.columns, heights, strict=True):
            at, spare = float(_MARGIN + _HEADING), (max(heights) - height) / len(members)
            for index in sorted(members):
                band = self._height(index) + _SPACE + spare
                self.y[index], at = at + band / 2, at + band

    def _place_tree(self) -> None:
        """Give each branch a band of its own, and centre its parent in it."""
        tree = self.tree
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
            radius = max(2.5, widest * math.sqrt(self._share(index) / self.largest[column]))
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
            lines = [(left, first + _LINE * k, line) for k, line in enumerate(self.lines[index], 1)]
        else:
            width = self._row_width(column) if self.graph.fitted else self.widths[column]
            box = Box(x, y - height / 2, width, height, None)
            first, number_end = y, left + self.name_widths[column] + _NUMBER * self.graph.fitted
            room = x + width - number_end - 10 - _NUMBER * bool(vertex.hidden_children)
            lines = [(number_end + 10, y, line) for line in wrap(words, max(room, 60), TEXT, 1)]
        name = shorten(vertex.name, self.name_widths[column], _BOLD)
        texts = [Text(left, first, name, bold=True), *(Text(*line) for line in lines)]
        if vertex.share is not None:
            texts.append(Text(number_end, first, percent(vertex.share), SMALL, GREY, right=True))
        if vertex.hidden_children:
            end = number_end - _NUMBER if index in self.cards else x + box.width - 7
            texts.append(Text(end, first, f"+{vertex.hidden_children:,}", SMALL, GREY, True, True))
        title = f"{vertex.name}{' (shared)' * vertex.shared}: {', '.join(words)}"
        return Item(index, title.removesuffix(": "), box, self._marks(index), texts)

    def _curves(self) -> list[Curve]:
        heaviest: defaultdict[int, float] = defaultdict(float)
        for edge in self.graph.edges:
            column = self.tree.column[edge.child]
            heaviest[column] = max(heaviest[column], edge.share)
        edges = sorted(self.graph.edges, key=lambda edge: (edge.strong, edge.of_child))
        return [self._curve(edge, heaviest[self.tree.column[edge.child]]) for edge in edges]

    def _lane(self, edge: Edge) -> float:
        """Return the height, near its child's, at which an edge passes between skipped nodes."""
        skipped = self.columns[self.tree.column[edge.parent] + 1 : self.tree.column[edge.child]]
        reaches = [(self.y[k], (self._height(k) + _SPACE) / 2) for k in chain(*skipped)]
        wanted = self.y[edge.child]
        lanes = [wanted, *(y + side * reach for y, reach in reaches for side in (-1, 1))]
        return next(
            lane
            for lane in sorted(lanes, key=lambda lane: abs(lane - wanted))
            if all(abs(lane - y) > reach - 0.5 for y, reach in reaches)
        )

    def _route(self, edge: Edge) -> list[Point]:
        """Bend only in the gaps between columns."""
        first, last = self.tree.column[edge.parent], self.tree.column[edge.child]
        stops = [(self.x[edge.parent] + self.widths[first], self.y[edge.parent])]
        if last > first + 1:
            lane, before = self._lane(edge), self.x[self.columns[last - 1][0]]
            stops.append((self.x[self.columns[first + 1][0]], lane))
            stops.append((before + self.widths[last - 1], lane))
        stops.append((self.x[edge.child], self.y[edge.child]))
        points = stops[:1]
        for (left, start), (right, end) in pairwise(stops):
            points += [((left + right) / 2, start), ((left + right) / 2, end), (right, end)]
        return points

    def _curve(self, edge: Edge, heaviest: float) -> Curve:
        points = self._route(edge)
        is_main, skips = self.tree.home[edge.child] == edge.parent, len(points) > 4
        if not self.graph.fitted:
            width, colour, opacity = 1.0, PALETTE[1] if skips else NEUTRAL, 0.55
        else:
            width = max(0.8, 6 * math.sqrt(edge.share / (heaviest or 1)))
            colour, opacity = self.colours[edge.parent], 0.6 if is_main else 0.3
            if edge.parent == self.graph.top and colour == NEUTRAL and is_main:
                colour, opacity = _TRUNK, 1  # these overlap, and would add up to a dark band
        dashed = skips and not (is_main and self.graph.fitted)
        return Curve(edge.parent, edge.child, points, width, colour, opacity, edge.strong, dashed)

    def _add_headings(self, scene: Scene) -> None:
        for column, members in enumerate(self.columns):
            levels = ", ".join(dict.fromkeys(self.graph.vertices[k].level for k in members))
            heading = shorten(levels, self.widths[column] + 30, _BOLD)
            scene.texts.append(Text(self.x[members[0]], _MARGIN + 6, heading, SMALL, GREY, True))

    def _add_key(self, scene: Scene) -> None:
        vertices, fitted = self.graph.vertices.values(), self.graph.fitted
        entries = [(False, False, "area: share of tokens, scaled by column" if fitted else "topic")]
        if any(vertex.shared for vertex in vertices):
            entries.append((True, False, "shared between parents"))
        if not all(vertex.has_topic for vertex in vertices):
            entries.append((False, True, "no topic of its own"))
        x, y = 2.0 * _MARGIN, scene.height + _MARGIN + 4
        for diamond, hollow, meaning in entries:
            scene.marks.append(Mark(x, y, 4.5, NEUTRAL, diamond, hollow))
            scene.texts.append(Text(x + 11, y, meaning, SMALL, GREY))
            x += width_of(meaning, SMALL) + 36
        if self.graph.left_out:
            note = f"+n: children not shown. Left out in all: {self.graph.left_out:,}"
            scene.texts.append(Text(x, y, note, SMALL, GREY))
            x += width_of(note, SMALL) + _MARGIN
        scene.width, scene.height = max(scene.width, x), y + _MARGIN

    def scene(self) -> Scene:
        scene = Scene()
        if self.is_list:
            self._place_list()
        else:
            self._place_columns()
            dense = max(map(len, self.graph.edges_into.values())) > 2
            (self._place_evenly if dense and not self.graph.fitted else self._place_tree)()
            self._add_headings(scene)
            scene.curves = self._curves()
        scene.items = [self._item(index) for index in self.tree.order]
        scene.width = max(item.box.x + item.box.width for item in scene.items) + _MARGIN
        scene.height = max(item.box.y + item.box.height for item in scene.items) + _SPACE
        self._add_key(scene)
        return scene
