"""Painting a scene with matplotlib, for papers."""

import math
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pamkit.errors import PamkitError, did_you_mean, require
from pamkit.files import PathLike, atomic
from pamkit.progress import notices
from pamkit.report.graph import Graph
from pamkit.report.layout import lay_out
from pamkit.report.scene import PAPER, Item, Mark, Scene, Text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

NODES = 150
_POINTS = 0.6  # to a pixel of the scene, which makes the words about 7 points
_TEXT_SCALE = 0.89  # matplotlib's own font is wider than the one that the layout allows for
_DOTS_PER_INCH, _MOST_DOTS = 250, 60e6
_WITHOUT_DATE: dict[str, dict[str, None]] = {
    ".svg": {"Date": None},
    ".pdf": {"CreationDate": None},
    ".png": {},
}
_EDITABLE_TEXT: Any = {"svg.fonttype": "none", "pdf.fonttype": 42, "svg.hashsalt": "pamkit"}


def draw(graph: Graph, path: PathLike | None, nodes: int | None, font: str | None) -> "Figure":
    """Return a figure of up to `nodes` nodes, and write it if there is a path."""
    if path is not None and Path(path).suffix.lower() not in _WITHOUT_DATE:
        raise PamkitError(f"cannot write {path}: a figure's name ends in .svg, .pdf or .png")
    if nodes is not None and nodes < 1:
        raise PamkitError("nodes must be at least 1")
    require("matplotlib", "a figure")
    graph = graph.largest(nodes or NODES)
    if graph.left_out and nodes is None:
        notices.warning(f"The figure leaves out {graph.left_out:,} nodes; raise nodes to see more.")
    figure = _paint(lay_out(graph), _families(font))
    if path is not None:
        _save(figure, Path(path))
    return figure


def _families(font: str | None) -> list[str]:
    from matplotlib import font_manager, rcParams

    installed = font_manager.get_font_names()
    if font is not None and font not in installed:
        raise PamkitError(f'matplotlib knows no font "{font}".{did_you_mean(font, installed)}')
    return [*([font] if font else []), *rcParams["font.family"]]


def _paint(scene: Scene, families: list[str]) -> "Figure":
    from matplotlib.collections import PathCollection
    from matplotlib.figure import Figure
    from matplotlib.patches import FancyBboxPatch
    from matplotlib.path import Path as Outline

    inches = scene.width * _POINTS / 72, scene.height * _POINTS / 72
    figure = Figure(figsize=inches, facecolor=PAPER)
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, scene.width), ylim=(scene.height, 0))
    axes.set_axis_off()
    codes = [Outline.MOVETO, *[Outline.CURVE4] * 9]
    curves = [curve for curve in scene.curves if curve.strong]
    edges = PathCollection(
        [Outline(curve.points, codes[: len(curve.points)]) for curve in curves],
        facecolors="none",
        edgecolors=[(curve.colour, curve.opacity) for curve in curves],
        linewidths=[curve.width * _POINTS for curve in curves],
        linestyles=[(0, (3, 1.5)) if curve.dashed else "solid" for curve in curves],
        zorder=0,
    )
    axes.add_collection(edges, autolim=False)
    for box in (item.box for item in scene.items):
        outline = (box.outline, 0.55) if box.outline else "none"
        size = (box.x, box.y), box.width, box.height, "round,pad=0,rounding_size=5"
        axes.add_artist(FancyBboxPatch(*size, facecolor=PAPER, edgecolor=outline, lw=_POINTS))
    parts: list[Item | Scene] = [*scene.items, scene]
    for part in parts:
        for mark in part.marks:
            _paint_mark(axes, mark)
        for text in part.texts:
            _paint_text(axes, text, families)
    return figure


def _paint_mark(axes: "Axes", mark: Mark) -> None:
    from matplotlib.patches import Circle, Polygon

    shape = Polygon(mark.corners) if mark.diamond else Circle((mark.x, mark.y), mark.radius)
    fill, outline, width = mark.paint
    shape.set(facecolor=fill, edgecolor=outline, linewidth=_POINTS * width)
    axes.add_artist(shape)


def _paint_text(axes: "Axes", text: Text, families: list[str]) -> None:
    axes.text(
        text.x,
        text.y + 0.35 * text.size,
        text.text,
        family=families,
        size=text.size * _POINTS * _TEXT_SCALE,
        color=text.colour,
        weight="bold" if text.bold else "normal",
        horizontalalignment="right" if text.right else "left",
        parse_math=False,
        usetex=False,
    )


def _save(figure: "Figure", path: Path) -> None:
    from matplotlib import rc_context

    suffix, (width, height) = path.suffix.lower(), figure.get_size_inches()
    dots = min(_DOTS_PER_INCH, math.sqrt(_MOST_DOTS / (width * height)))
    with (
        atomic(path) as draft,
        rc_context(_EDITABLE_TEXT),
        warnings.catch_warnings(record=True) as caught,  # there is one for every missing letter
    ):
        warnings.filterwarnings("always", "Glyph")
        figure.savefig(draft, format=suffix[1:], dpi=dots, metadata=_WITHOUT_DATE[suffix])
    if suffix != ".svg" and any("Glyph" in str(warning.message) for warning in caught):
        notices.warning("The font lacks some letters. Name another font, or write an SVG file.")
