"""The report: one HTML file that needs no network."""

import base64
import hashlib
from importlib.resources import files
from string import Template
from typing import TYPE_CHECKING, Any

import numpy as np

from pamkit import __version__
from pamkit.corpus.summary import counted
from pamkit.files import PathLike, atomic
from pamkit.progress import notices
from pamkit.report.arrange import arrange
from pamkit.report.contents import contents
from pamkit.report.documents import Collection
from pamkit.report.graph import Graph, graph_of_model
from pamkit.report.layout import colours_of, lay_out
from pamkit.report.svg import to_svg
from pamkit.report.text import escape, to_json
from pamkit.spec.documents import to_yaml

if TYPE_CHECKING:
    from pamkit.model import Model

MOST_NODES = 2000
OVERVIEWS = (40, 150)
"""A graph with many more nodes than one of these can also be seen cut down to that many."""

_SCRIPTS = ("base", "graph", "outline", "details", "search", "training", "start")


def write_report(model: "Model", path: PathLike, corpus: Any, title: str | None) -> None:
    """Write the report, atomically."""
    with atomic(path) as draft:
        draft.write_text(_page(model, Collection(model, corpus), title), encoding="utf-8")


def _asset(name: str) -> str:
    return files("pamkit.report").joinpath("assets", name).read_text(encoding="utf-8")


def _page(model: "Model", documents: Collection, title: str | None) -> str:
    graph = graph_of_model(model).largest(MOST_NODES)
    if graph.left_out:
        notices.warning(f"The report leaves out the {graph.left_out:,} smallest nodes.")
    tree = arrange(graph)
    colours = colours_of(graph, tree)
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    return Template(_asset("report.html")).substitute(
        title=escape(title or "Topic hierarchy"),
        summary=escape(_summary(model, documents)),
        spec=escape(to_yaml(model.run.spec)),
        run=escape(f"Seed {model.run.seed}, {model.run.start} start."),
        version=__version__,
        pictures=_pictures(graph, colours),
        data=to_json(contents(model, documents, graph, tree, colours)),
        style=_asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _summary(model: "Model", documents: Collection) -> str:
    sizes = " \u00d7 ".join(map(str, np.bincount(model.parameters.dag.level)[1:]))
    facts = [
        f"{model.run.preset or 'Levels of'} {sizes or 1}",
        counted(len(model.documents.ids), "document"),
        counted(int(model.lexicon.sizes.sum()), "token"),
        counted(len(model.vocabulary), "word"),
        counted(model.run.sweeps, "sweep"),
    ]
    if not documents.is_training:
        facts.append(f"labels and excerpts from {counted(len(documents.ids), 'other document')}")
    return " · ".join(facts)


def _pictures(graph: Graph, colours: dict[int, str]) -> str:
    """Return a template for each view of the graph; the page opens with the one marked so."""
    size = len(graph.vertices)
    counts = [count for count in OVERVIEWS if 1.5 * count < size]
    views = {f"{count} largest nodes": graph.largest(count) for count in counts}
    opening = next(iter(views)) if len(views) == len(OVERVIEWS) else None
    views[f"{'All ' * (not graph.left_out)}{size:,} nodes"] = graph
    return "".join(
        f'<template class="picture" data-name="{name}"{" data-opening" * (name == opening)}>'
        f"{to_svg(lay_out(view, colours, scrolls=True), weak_edges=True)}</template>"
        for name, view in views.items()
    )
