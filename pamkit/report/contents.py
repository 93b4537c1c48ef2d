"""The data behind the report. Its size follows the model's, never the number of documents."""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csr_array

from pamkit.arrays import Floats
from pamkit.evaluation import diagnose, node_coherence
from pamkit.report.arrange import Tree
from pamkit.report.documents import Collection
from pamkit.report.graph import FAINT, Graph
from pamkit.report.prevalence import Groups
from pamkit.report.text import shorten

if TYPE_CHECKING:
    from pamkit.model import Model, Node

WORDS = 15
SEARCHABLE_WORDS = 30_000
LABELS = 6
TRACE_POINTS = 400
_EXCERPTS = 2500  # in all: a large model has fewer for each node
_DOCUMENTS = 8

Data = dict[str, Any]


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")


def contents(
    model: "Model", documents: Collection, graph: Graph, tree: Tree, colours: dict[int, str]
) -> Data:
    """Return what the page's scripts read. Nodes are keyed by their index in the model."""
    nodes, describe = model.nodes(), _Describer(model, documents, len(tree.order))
    return {
        "top": graph.top,
        "nodes": {
            index: describe(nodes[index])
            | {
                "colour": colours[index],
                "size": _rounded(graph.vertices[index].share or 0),
                "shared": graph.vertices[index].shared,
                "home": tree.home.get(index),
                "under": tree.children[index],
            }
            for index in graph.vertices
        },
        "edges": [
            [edge.parent, edge.child, _rounded(edge.of_parent), _rounded(edge.of_child)]
            for edge in graph.edges
        ],
        "words": _word_index(model, graph),
        "vocabulary": len(model.vocabulary),
        "trace": _traces(model),
        "notices": diagnose(model),
        "hasCorpus": documents.corpus is not None,
    }


class _Describer:
    def __init__(self, model: "Model", documents: Collection, nodes: int) -> None:
        self.model, self.documents = model, documents
        self.index = {word: position for position, word in enumerate(model.vocabulary)}
        self.excerpts = max(2, min(_DOCUMENTS, _EXCERPTS // nodes))
        corpus = documents.corpus
        self.coherence = {} if corpus is None else node_coherence(model, corpus)
        self.labels = Groups(documents.labels, documents.lengths) if documents.labels else None

    def __call__(self, node: "Node") -> Data:
        probability = node.word_probabilities
        data: Data = {
            "id": node.id,
            "name": node.name,
            "level": node.level,
            "share": _rounded(node.share),
            "own": _rounded(node.own_share) if node.topics else None,
            "frequent": self._words(probability, distinctive=False),
            "distinctive": self._words(probability, distinctive=True),
        }
        if len(node.topics) > 1:
            data["topics"] = [[t.id, _rounded(t.share), t.top_words(8)] for t in node.topics]
        if node.id in self.coherence:
            data["coherence"] = round(self.coherence[node.id], 3)
        if node.index or node.topics:
            data["labels"] = self._labels(node)
            data["documents"] = self._documents(node)
        return data

    def _words(self, probability: Floats, distinctive: bool) -> list[tuple[str, float]]:
        words = self.model.lexicon.top_words(probability, WORDS, distinctive)
        return [(word, _rounded(probability[self.index[word]])) for word in words]

    def _labels(self, node: "Node") -> list[tuple[str, float, float]]:
        """Return the labels that give a node most tokens: their part of it, and of the corpus."""
        if self.labels is None:
            return []
        lengths = self.documents.lengths.astype(float)
        tokens = self.labels.sums(self.documents.telling_share(node) * lengths)
        parts, usual = tokens / (tokens.sum() or 1), self.labels.sums(lengths)
        return [
            (self.labels.names[k][:200], _rounded(parts[k]), _rounded(usual[k] / usual.sum()))
            for k in np.argsort(-parts, kind="stable")[:LABELS].tolist()
            if parts[k] >= 0.005
        ]

    def _documents(self, node: "Node") -> list[list[Any]]:
        if self.documents.corpus is None:
            return []
        return [
            [
                shorten(best.id, 60, 1),
                shorten(best.label or "", 60, 1),
                _rounded(best.share),
                best.tokens,
                " ".join((best.excerpt or "").split()),
            ]
            for best in self.documents.best(node, self.excerpts)
        ]


def _word_index(model: "Model", graph: Graph) -> list[list[Any]]:
    """Return [word, tokens, node, thousandths, node, thousandths, ...] for the commonest words."""
    counts, frequency, dag = model.lexicon.counts, model.lexicon.frequency, model.parameters.dag
    shape = len(frequency), len(dag.names)
    table = csr_array(
        (counts.value.astype(float), (counts.word, dag.topic_node[counts.topic])), shape
    )
    table.data /= np.repeat(np.maximum(frequency, 1), np.diff(table.indptr))
    table.data *= (table.data >= FAINT) & np.isin(table.indices, list(graph.vertices))
    table.eliminate_zeros()
    pairs = (
        np.column_stack([table.indices, np.rint(1000 * table.data)]).astype(int).ravel().tolist()
    )
    starts, totals = (2 * table.indptr).tolist(), frequency.astype(int).tolist()
    return [
        [model.vocabulary[word], totals[word], *pairs[starts[word] : starts[word + 1]]]
        for word in np.argsort(-frequency, kind="stable")[:SEARCHABLE_WORDS].tolist()
        if totals[word]
    ]


def _traces(model: "Model") -> list[Data]:
    """Return each recorded series, thinned; the log-likelihood is first, and per token."""
    series = dict(model.trace)
    sweeps, traces = series.pop("sweep", np.zeros(0)), []
    for name in sorted(series, key=lambda name: name != "log_likelihood"):
        values = series[name] / (model.lexicon.sizes.sum() if name == "log_likelihood" else 1)
        known = np.flatnonzero(np.isfinite(values))
        if len(known):
            rows = known[np.unique(np.linspace(0, len(known) - 1, TRACE_POINTS).astype(int))]
            shown = [float(f"{value:.6g}") for value in values[rows]]
            traces.append({"name": name, "sweeps": sweeps[rows].tolist(), "values": shown})
    return traces
