"""The ways to show a model, as methods of it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from pamkit.files import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from pamkit.model.model import Model
    from pamkit.model.topics import Node
    from pamkit.report.documents import BestDocument
    from pamkit.report.tables import Table


class Views:
    """Methods of `Model` whose work is done in `pamkit.report`.

    A `corpus` may be the training corpus, whose proportions are stored, or any other documents,
    whose proportions are inferred.
    """

    @property
    def _model(self) -> "Model":
        return cast("Model", self)

    def _node(self, node: "Node | str") -> "Node":
        return self._model.node(getattr(node, "id", str(node)))

    def report(self, path: PathLike, corpus: Any = None, *, title: str | None = None) -> None:
        """Write one offline HTML file. With a corpus it has coherence, and quotes documents."""
        from pamkit.report.page import write_report

        write_report(self._model, path, corpus, title)

    def figure(
        self,
        path: PathLike | None = None,
        *,
        nodes: int | None = None,
        under: "Node | str | None" = None,
        font: str | None = None,
    ) -> "Figure":
        """Return the graph as a matplotlib figure, and write it to any .svg, .pdf or .png path.

        It has the largest `nodes` nodes (150 by default), of the whole graph or `under` one node.
        """
        from pamkit.report.figure import draw
        from pamkit.report.graph import graph_of_model

        graph = graph_of_model(self._model)
        if under is not None:
            graph = graph.under(self._node(under).index)
        return draw(graph, path, nodes, font)

    def export(
        self,
        path: PathLike,
        format: str | None = None,
        corpus: Any = None,
        *,
        words: int = 50,
        long: bool = False,
    ) -> list[Path]:
        """Write a folder of "csv" or "parquet" tables, a .graphml file, or pyLDAvis's .html page.

        Each topic gets `words` words. The documents have a row each, or if `long` one for each
        node. Return the files written.
        """
        from pamkit.report.export import export

        return export(self._model, path, format, corpus, words, long)

    def to_pyldavis(self, **options: Any) -> Any:
        """Return `pyLDAvis.prepare`'s result, in which topic k is `topics[k - 1]`."""
        from pamkit.report.export import to_pyldavis

        return to_pyldavis(self._model, **options)

    def best_documents(
        self, node: "Node | str", n: int = 10, corpus: Any = None
    ) -> "list[BestDocument]":
        """Return up to `n` documents that are most surely about a node's branch.

        Very short ones count for less. With a corpus they have excerpts, and no near-duplicates.
        """
        from pamkit.report.documents import Collection

        return Collection(self._model, corpus).best(self._node(node), n)

    def prevalence(
        self,
        corpus_or_values: Any = None,
        by: Any = None,
        level: str | None = None,
        *,
        confidence: float = 0.95,
    ) -> "Table":
        """Return each node's mean share in each group of documents, with a confidence interval.

        Give a `Corpus` and the column to group `by`, or one value for each training document, or
        nothing for the labels. `level` is by default the one below the root.
        """
        from pamkit.report.prevalence import prevalence

        return prevalence(self._model, corpus_or_values, by, level, confidence)

    def _repr_html_(self) -> str:
        from pamkit.report.notebook import model_html

        return model_html(self._model)
