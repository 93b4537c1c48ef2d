"""A model as tidy tables, as GraphML, and for pyLDAvis."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pamkit.corpus.columns import as_text
from pamkit.engine.threads import whole_number
from pamkit.errors import PamkitError, did_you_mean, require
from pamkit.files import PathLike, atomic
from pamkit.model.flow import Flow, part_of
from pamkit.model.parts import branch_nodes
from pamkit.report import tables
from pamkit.report.documents import Collection
from pamkit.report.tables import Table
from pamkit.report.text import printable, script_safe

if TYPE_CHECKING:
    from pamkit.model import Model, Node, Topic

TABLES = ("nodes", "edges", "words", "documents")
_SINGLE_FILES = {".graphml": "graphml", ".html": "pyldavis"}
_LISTED_WORDS = 10


def targets(path: PathLike, format: str | None) -> tuple[str, list[Path]]:
    """Return the format that is meant, and the files that an export would write."""
    path, formats = Path(path), (*tables.FORMATS, *_SINGLE_FILES.values())
    suffix = "" if path.is_dir() else path.suffix.lower()
    format = format or _SINGLE_FILES.get(suffix, "csv")
    if format not in formats:
        hint = did_you_mean(format, formats) or f" The formats are {', '.join(formats)}."
        raise PamkitError(f'there is no format "{format}".{hint}')
    if format not in tables.FORMATS:
        return format, [path]
    if path.is_file() or suffix in (".csv", ".parquet", ".xlsx", ".json", *_SINGLE_FILES):
        raise PamkitError(
            f"cannot write {path}: the tables are {len(TABLES)} files, so name a folder for them "
            "(the format is csv or parquet), or else a .graphml or .html file"
        )
    return format, [path / f"{name}.{format}" for name in TABLES]


def export(
    model: "Model", path: PathLike, format: str | None, corpus: Any, words: int, long: bool
) -> list[Path]:
    """Write an export, and return its files; see `Model.export`."""
    format, files = targets(path, format)
    if format in tables.FORMATS:
        _write_tables(model, files, format, Collection(model, corpus), words, long)
    elif corpus is not None or long:
        raise PamkitError(f"{format} holds no documents: a corpus and long are for the tables")
    else:
        with atomic(path) as draft:
            (_write_graphml if format == "graphml" else _write_pyldavis)(model, draft)
    return files


def _write_tables(
    model: "Model", files: list[Path], format: str, documents: Collection, words: int, long: bool
) -> None:
    """Replace no file until all are written."""
    contents = (
        [node_table(model)],
        [edge_table(model)],
        _word_tables(model, whole_number(words, "words", 1)),
        _long_tables(documents) if long else [_wide_table(documents)],
    )
    try:
        files[0].parent.mkdir(exist_ok=True)
    except OSError as error:
        raise PamkitError(f"cannot make the folder {files[0].parent}: {error.strerror}") from error
    with ExitStack() as stack:
        drafts = [stack.enter_context(atomic(file)) for file in files]
        for draft, parts in zip(drafts, contents, strict=True):
            tables.write_parts(draft, format, parts)


def node_table(model: "Model") -> Table:
    nodes = model.nodes()
    return Table(
        node=[node.id for node in nodes],
        name=[node.name for node in nodes],
        level=[node.level for node in nodes],
        branch_share=model.hierarchy.share,
        own_share=np.array([node.own_share for node in nodes]),
        topics=model.parameters.dag.topics,
        shared=Flow.of(model).shared,
        frequent_words=[", ".join(node.top_words(_LISTED_WORDS)) for node in nodes],
        distinctive_words=[", ".join(node.top_words(_LISTED_WORDS, True)) for node in nodes],
    )


def edge_table(model: "Model") -> Table:
    dag, hierarchy = model.parameters.dag, model.hierarchy
    return Table(
        parent=[dag.ids[node] for node in dag.parent.tolist()],
        child=[dag.ids[node] for node in dag.child.tolist()],
        share=hierarchy.edge_tokens / model.lexicon.sizes.sum(),
        share_of_parent=part_of(hierarchy.edge_tokens, dag.parent),
        share_of_child=part_of(hierarchy.edge_tokens, dag.child),
        weight=hierarchy.edge_weight,
        alpha=model.parameters.alpha[: len(dag.parent)],
    )


def _word_tables(model: "Model", words: int) -> Iterator[Table]:
    """Yield each topic's top words, and those of the mixture below a node without topics."""
    for node in model.nodes():
        sources: list[Topic] | list[Node] = node.topics if node.topics else [node]
        for source in sources:
            probability = source.word_probabilities
            top = np.argsort(-probability, kind="stable")[:words]
            yield Table(
                node=[node.id] * len(top),
                topic=[source.id if node.topics else None] * len(top),
                rank=np.arange(1, len(top) + 1),
                word=[model.vocabulary[word] for word in top.tolist()],
                probability=probability[top],
                corpus_count=model.lexicon.frequency[top].astype(np.int64),
            )


def _described(documents: Collection, reserved: set[str]) -> Table:
    """Return the columns that say which document a row is about."""
    table = Table(row=np.arange(len(documents.ids)), id=documents.ids)
    if documents.labels is not None:
        table["label"] = documents.labels
    table["tokens"] = documents.lengths
    for name, values in ({} if documents.corpus is None else documents.corpus.metadata).items():
        while name in table or name in reserved:
            name = f"{name}_"
        table[name] = [as_text(value) or None for value in values]
    return table


def _wide_table(documents: Collection) -> Table:
    nodes = documents.model.nodes()
    branches = [nodes[index] for index in branch_nodes(documents.model.parameters.dag)]
    shares = {f"own:{node.id}": documents.own_share(node) for node in nodes if node.topics}
    shares |= {f"branch:{node.id}": documents.branch_share(node) for node in branches}
    return Table(_described(documents, set(shares)) | shares)


def _long_tables(documents: Collection) -> Iterator[Table]:
    described = _described(documents, {"node", "level", "branch_share", "own_share"})
    for node in documents.model.nodes():
        yield Table(
            described,
            node=[node.id] * described.height,
            level=[node.level] * described.height,
            branch_share=documents.branch_share(node),
            own_share=documents.own_share(node),
        )


def _write_graphml(model: "Model", path: Path) -> None:
    import networkx as nx

    def cleaned(table: Table) -> list[dict[str, Any]]:
        return [
            {
                key: printable(value) if isinstance(value, str) else value
                for key, value in row.items()
            }
            for row in table.rows()
        ]

    graph: nx.DiGraph[str] = nx.DiGraph()
    for row in cleaned(node_table(model)):
        graph.add_node(row.pop("node"), label=row["name"], **row)
    for row in cleaned(edge_table(model)):
        graph.add_edge(row.pop("parent"), row.pop("child"), **row)
    with path.open("wb") as file:
        nx.write_graphml(graph, file)


def to_pyldavis(model: "Model", **options: Any) -> Any:
    """Return pyLDAvis's data for the model's topics, in their order."""
    ldavis = require("pyLDAvis", "this view")
    if len(model.topics) < 2:
        raise PamkitError("pyLDAvis needs a model with at least two topics")
    sizes = model.lexicon.sizes + 1e-6  # it divides by them
    defaults = {
        "sort_topics": False,
        "n_jobs": 1,
        "mds": lambda topics: ldavis.js_PCoA(topics).real,  # or rounding may make it complex
    }
    # It reads the documents only to size the topics, so one document can stand for them all.
    documents = [sizes / sizes.sum()], [sizes.sum()]
    words = list(model.vocabulary), model.lexicon.frequency
    return ldavis.prepare(model.topic_word, *documents, *words, **defaults | options)


def _write_pyldavis(model: "Model", path: Path) -> None:
    prepared = to_pyldavis(model)
    page, data = (
        require("pyLDAvis", "this view").prepared_data_to_html(prepared),
        prepared.to_json(),
    )
    path.write_text(page.replace(data, script_safe(data)), encoding="utf-8")
