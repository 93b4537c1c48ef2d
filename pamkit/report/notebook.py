"""What a notebook shows for a model or a spec: a picture without scripts."""

from typing import TYPE_CHECKING

from pamkit.errors import PamkitError
from pamkit.report.graph import Graph, graph_of_model, graph_of_spec
from pamkit.report.layout import lay_out
from pamkit.report.svg import to_svg
from pamkit.report.text import escape

if TYPE_CHECKING:
    from pamkit.model import Model
    from pamkit.spec import Spec

NODES = 80


def _picture(graph: Graph) -> str:
    picture = to_svg(lay_out(graph.largest(NODES), scrolls=True))
    return f'<div style="max-height:640px;overflow:auto">{picture}</div>'


def model_html(model: "Model") -> str:
    """Return a line about the model, and its largest nodes."""
    return f"<p>{escape(repr(model)[1:-1])}</p>{_picture(graph_of_model(model))}"


def spec_html(spec: "Spec") -> str:
    """Return the spec's graph, or why it cannot be drawn yet, and its YAML."""
    try:
        picture = _picture(graph_of_spec(spec))
    except PamkitError as error:
        picture = f"<p>No picture: {escape(str(error))}</p>"
    return f"{picture}<details><summary>YAML</summary><pre>{escape(spec.to_yaml())}</pre></details>"
