"""A finished picture as plain shapes, in pixels from the top left, for any painter."""

import math
from dataclasses import dataclass, field

Point = tuple[float, float]

INK, GREY, PAPER = "#1c2430", "#5d6877", "#ffffff"
TEXT, SMALL = 12.5, 11.0


@dataclass(frozen=True)
class Text:
    """One line, centred on `y`. It starts at `x`, or with `right` ends there."""

    x: float
    y: float
    text: str
    size: float = TEXT
    colour: str = INK
    bold: bool = False
    right: bool = False


@dataclass(frozen=True)
class Mark:
    """A disc, or a diamond of the same area."""

    x: float
    y: float
    radius: float
    colour: str
    diamond: bool = False
    hollow: bool = False

    @property
    def paint(self) -> tuple[str, str, float]:
        """The fill, the outline and its width."""
        if self.hollow:
            return PAPER, self.colour, 2
        return (self.colour, INK, 1) if self.diamond else (self.colour, PAPER, 0.8)

    @property
    def corners(self) -> list[Point]:
        x, y, reach = self.x, self.y, self.radius * math.sqrt(math.pi / 2)
        return [(x - reach, y), (x, y - reach), (x + reach, y), (x, y + reach)]


@dataclass(frozen=True)
class Box:
    """A node's background, which hides edges that pass behind it."""

    x: float
    y: float
    width: float
    height: float
    outline: str | None


@dataclass(frozen=True)
class Item:
    """A node."""

    index: int
    title: str
    box: Box
    marks: list[Mark]
    texts: list[Text]


@dataclass(frozen=True)
class Curve:
    """An edge: a start, and three more points for each cubic curve."""

    parent: int
    child: int
    points: list[Point]
    width: float
    colour: str
    opacity: float
    strong: bool
    dashed: bool


@dataclass
class Scene:
    """`marks` and `texts` are the headings and the key."""

    width: float = 0
    height: float = 0
    items: list[Item] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
