"""A model's parts, to and from an archive. docs/saving.md describes every field and array."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from pamkit.arrays import Array, Bools
from pamkit.compiler.arcs import Arcs
from pamkit.compiler.choices import Choices
from pamkit.compiler.dag import Dag
from pamkit.corpus import Preprocessing
from pamkit.engine.words import Entries
from pamkit.files import PathLike
from pamkit.model import archive, validation
from pamkit.model.archive import Contents, Record, ensure, narrowed
from pamkit.model.parts import Documents, Parameters, Run, branch_nodes
from pamkit.model.validation import LEAST_PRIOR, MOST_COUNTED, MOST_PRIOR, MOST_TOKENS
from pamkit.spec import limits

Parts = tuple[Parameters, Sequence[str], Preprocessing, Documents, Run, dict[str, str]]

_ROUNDING = 1e-3
"""How far a stored share may be from what it should add up to."""


class _Level(Record):
    name: str
    observed: bool
    learn_alpha: bool
    learn_beta: bool


class _Header(Record):
    spec: dict[str, Any]
    preset: str | None
    sweeps: int = Field(ge=0, le=MOST_COUNTED)
    seed: int = Field(ge=0)
    start: str
    corpus: str
    trace: list[str]
    levels: list[_Level] = Field(min_length=1, max_length=limits.LEVELS)
    level_prior: Annotated[float, Field(ge=LEAST_PRIOR, le=MOST_PRIOR)] | None
    nodes: list[str] = Field(min_length=1, max_length=limits.NODES)
    names: dict[str, str]
    preprocessing: Annotated[Preprocessing, Field(strict=False)]
    vocabulary: list[str] = Field(min_length=1)
    ids: list[str] = Field(min_length=1)
    labels: list[str | None] | None


def write_model(path: PathLike, parts: Parts) -> None:
    """Write a model's parts to a file, atomically."""
    parameters, vocabulary, preprocessing, documents, run, names = parts
    dag = parameters.dag
    flags = (each.tolist() for each in (dag.observed, dag.learn_alpha, dag.learn_beta))
    made: dict[str, Any] = vars(run) | {"trace": list(run.trace)}
    header = _Header(
        **made,
        levels=[
            _Level(name=name, observed=observed, learn_alpha=alpha, learn_beta=beta)
            for name, observed, alpha, beta in zip(dag.levels, *flags, strict=True)
        ],
        level_prior=dag.level_prior,
        nodes=list(dag.names),
        names=dict(sorted(names.items())),
        preprocessing=preprocessing,
        vocabulary=list(vocabulary),
        ids=list(documents.ids),
        labels=documents.labels,
    )
    arrays: dict[str, Array] = {
        "nodes/level": narrowed(dag.level),
        "nodes/topics": narrowed(dag.topics),
        "nodes/gated": dag.gate[:, 0] > 0,
        "edges/parent": narrowed(dag.parent),
        "edges/child": narrowed(dag.child),
        "alpha": parameters.alpha,
        "beta": parameters.beta,
        "tokens/dimensions": narrowed(parameters.dimension_tokens),
        "tokens/outlets": narrowed(parameters.outlet_tokens),
        **_entry_arrays(
            "counts", parameters.counts, narrowed(parameters.counts.value.astype("i4"))
        ),
        **_entry_arrays("seeds", parameters.seeds, parameters.seeds.value.astype(float)),
        "documents/lengths": narrowed(documents.lengths),
        "documents/topics": documents.topics,
        "documents/branches": documents.branches,
        "trace": np.column_stack(list(run.trace.values())).astype(float),
        **validation.memory_arrays(parameters.memory),
    }
    archive.write(path, "model", header, arrays)


def _entry_arrays(name: str, entries: Entries, values: Array) -> dict[str, Array]:
    word, topic = narrowed(entries.word), narrowed(entries.topic)
    return {f"{name}/word": word, f"{name}/topic": topic, f"{name}/value": values}


def read_model(path: PathLike) -> Parts:
    """Return the parts of a saved model, every one of them checked."""
    with archive.reading(path, "model") as contents:
        header = contents.header(_Header)
        ensure(validation.distinct(header.vocabulary), "a word is in its vocabulary twice")
        parameters = _parameters(contents, header)
        ensure(header.names.keys() <= set(parameters.dag.ids), "a display name belongs to no node")
        documents = _documents(contents, header, parameters)
        trace = validation.read_trace(contents, header.trace, header.sweeps)
        run = Run(
            header.spec,
            header.preset,
            header.sweeps,
            header.seed,
            header.start,
            header.corpus,
            trace,
        )
        return parameters, header.vocabulary, header.preprocessing, documents, run, header.names


def _dag(contents: Contents, header: _Header) -> Dag:
    """Return the graph. The spec's starting priors are left open: the learned ones replace them."""
    nodes, levels = len(header.nodes), header.levels
    parent = contents.integers("edges/parent", [None], 0, nodes - 1)
    gated = contents.flags("nodes/gated", [nodes])
    dag = Dag(
        levels=tuple(level.name for level in levels),
        learn_alpha=np.array([level.learn_alpha for level in levels]),
        learn_beta=np.array([level.learn_beta for level in levels]),
        observed=np.array([level.observed for level in levels]),
        names=tuple(header.nodes),
        level=contents.integers("nodes/level", [nodes], 0, len(levels) - 1),
        topics=contents.integers("nodes/topics", [nodes], 0, limits.TOPICS),
        beta=np.full(nodes, np.nan),
        exit_alpha=np.full(nodes, np.nan),
        gate=np.column_stack([gated, gated]).astype(float),
        parent=parent,
        child=contents.integers("edges/child", parent.shape, 1, nodes - 1),
        alpha=np.full(len(parent), np.nan),
        level_prior=header.level_prior,
    )
    validation.check_dag(dag)
    return dag


def _learned_levels(header: _Header) -> Bools:
    """Return whether a process learns each level, without needing its plugin."""
    levels = header.spec.get("levels")
    listed = isinstance(levels, list) and all(isinstance(level, dict) for level in levels)
    names = [level.get("name") for level in header.spec["levels"]] if listed else None
    ensure(names == [level.name for level in header.levels], "its spec has other levels")
    return np.array([bool(level.get("process")) for level in header.spec["levels"]])


def _parameters(contents: Contents, header: _Header) -> Parameters:
    dag = _dag(contents, header)
    choices, words = Choices.of(dag), len(header.vocabulary)
    alpha, beta = validation.read_priors(contents, dag, choices, _learned_levels(header))
    mass = np.bincount(choices.urn + 1, alpha, choices.urns + 1)[1:]
    ensure((mass[choices.degree > 0] >= LEAST_PRIOR).all(), "a node has no alpha")

    counts = contents.integers("counts/value", [None], 1, MOST_TOKENS, np.int32)
    tokens = int(counts.sum(dtype=np.int64))
    ensure(0 < tokens <= MOST_TOKENS, "its counts are out of range")
    weights = contents.reals("seeds/value", [None], 0, MOST_PRIOR)
    outlets = 0 if dag.level_prior is None else int((Arcs.of(dag, choices).path >= 0).sum())
    return Parameters(
        dag=dag,
        alpha=alpha,
        beta=beta,
        dimension_tokens=contents.integers("tokens/dimensions", alpha.shape, 0, tokens),
        outlet_tokens=contents.integers("tokens/outlets", [outlets], 0, tokens),
        counts=_entries(contents, "counts", counts, words, len(beta)),
        seeds=_entries(contents, "seeds", weights, words, len(beta)),
        memory=validation.read_memory(contents, len(dag.names), tokens=-1),
    )


def _entries(contents: Contents, name: str, values: Array, words: int, topics: int) -> Entries:
    word = contents.integers(f"{name}/word", values.shape, 0, words - 1, np.int32)
    topic = contents.integers(f"{name}/topic", values.shape, 0, topics - 1, np.int32)
    ensure(validation.in_order(word, topic), f"its {name} are repeated or out of order")
    return Entries(word, topic, values)


def _documents(contents: Contents, header: _Header, parameters: Parameters) -> Documents:
    count, labels = len(header.ids), header.labels
    ensure(labels is None or len(labels) == count, "its labels do not match its documents")
    lengths = contents.integers("documents/lengths", [count], 0, MOST_TOKENS)
    widths = {"topics": len(parameters.beta), "branches": len(branch_nodes(parameters.dag))}
    topics, branches = (
        contents.reals(f"documents/{name}", [count, width], 0, 1 + _ROUNDING, np.float32)
        for name, width in widths.items()
    )
    ensure(abs(topics.sum(axis=1) - 1).max() < _ROUNDING, "a document's shares do not add up")
    return Documents(header.ids, labels, lengths, topics, branches)
