"""Painting a scene as SVG, which needs no style sheet."""

from pamkit.report.scene import PAPER, Curve, Item, Mark, Scene, Text
from pamkit.report.text import escape

_FONTS = "Helvetica, Arial, 'Liberation Sans', sans-serif"


def to_svg(scene: Scene, weak_edges: bool = False) -> str:
    """Return an `svg` element. With `weak_edges` it holds those too, hidden, for a page to show."""
    width, height = round(scene.width), round(scene.height)
    return "".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
            f'width="{width}" height="{height}" font-family="{_FONTS}">',
            f'<rect width="{width}" height="{height}" fill="{PAPER}"/><g fill="none">',
            *(_curve(curve) for curve in scene.curves if curve.strong or weak_edges),
            "</g>",
            *map(_item, scene.items),
            '<g class="key">',
            *map(_mark, scene.marks),
            *map(_text, scene.texts),
            "</g></svg>",
        ]
    )


def _curve(curve: Curve) -> str:
    start, *rest = (f"{x:.0f},{y:.1f}" for x, y in curve.points)
    path = f"M{start}C{' '.join(rest)}"
    hidden = "" if curve.strong else ' display="none"'
    dashes = ' stroke-dasharray="7 4"' * curve.dashed
    return (
        f'<path class="edge" data-parent="{curve.parent}" data-child="{curve.child}" d="{path}" '
        f'stroke="{curve.colour}" stroke-width="{curve.width:.1f}" '
        f'stroke-opacity="{curve.opacity}"{dashes}{hidden}/>'
    )


def _mark(mark: Mark) -> str:
    paint = 'fill="{}" stroke="{}" stroke-width="{}"'.format(*mark.paint)
    if mark.diamond:
        corners = " ".join(f"{x:.1f},{y:.1f}" for x, y in mark.corners)
        return f'<polygon points="{corners}" {paint}/>'
    return f'<circle cx="{mark.x:.1f}" cy="{mark.y:.1f}" r="{mark.radius:.1f}" {paint}/>'


def _text(text: Text) -> str:
    style = ' font-weight="bold"' * text.bold + ' text-anchor="end"' * text.right
    return (
        f'<text x="{text.x:.0f}" y="{text.y + 0.35 * text.size:.1f}" font-size="{text.size}" '
        f'fill="{text.colour}"{style}>{escape(text.text)}</text>'
    )


def _item(item: Item) -> str:
    box = item.box
    return (
        f'<g class="node" data-node="{item.index}"><title>{escape(item.title)}</title>'
        f'<rect x="{box.x:.0f}" y="{box.y:.1f}" width="{box.width:.0f}" height="{box.height}" '
        f'rx="5" fill="{PAPER}" stroke="{box.outline or "none"}" stroke-opacity="0.55"/>'
        f"{''.join(map(_mark, item.marks))}{''.join(map(_text, item.texts))}</g>"
    )
