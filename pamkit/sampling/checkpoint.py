"""Saving a chain, and restoring it bit for bit. docs/saving.md describes every field and array."""

import hashlib
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
from pydantic import Field

from pamkit.arrays import Array, Bools, Ints
from pamkit.compiler.dag import Dag
from pamkit.corpus import Corpus
from pamkit.engine import schedule
from pamkit.engine.openings import OpenEdges
from pamkit.engine.process import processes_of
from pamkit.engine.state import State
from pamkit.engine.streams import generator_of
from pamkit.errors import ModelFileError, SpecError
from pamkit.files import PathLike
from pamkit.model import archive, validation
from pamkit.model.archive import Contents, DamageError, Record, ensure, narrowed
from pamkit.model.validation import MOST_COUNTED
from pamkit.sampling.paths import portable_paths, restore_paths
from pamkit.sampling.setup import blank_state
from pamkit.sampling.start import STARTS
from pamkit.spec import Spec
from pamkit.spec.origin import Origin
from pamkit.spec.spec import build


@dataclass(frozen=True)
class Settings:
    """With the spec and the corpus, these decide a chain's bits."""

    seed: int
    learn_priors: bool
    rounds: int
    start: str


@dataclass
class Progress:
    """How far a chain has come."""

    issued: Ints  # (levels,) how many node ids each learned level has given out
    sweeps: int = 0
    round: int = 0  # the next one, within the sweep
    trace: list[dict[str, float]] = field(default_factory=list)


class _Header(Record):
    spec: dict[str, Any]
    preset: str | None
    corpus: str
    graph: str
    sizes: list[int]
    seed: int = Field(ge=0)
    learn_priors: bool
    rounds: int = Field(ge=1)
    start: str
    sweeps: int = Field(ge=0, le=MOST_COUNTED)
    round: int = Field(ge=0)
    trace: list[str]


def _fingerprint(dag: Dag) -> str:
    """Hash what numbers the dimensions, which a changed pattern plugin would change."""
    shape = np.concatenate([dag.topics, dag.parent, dag.child])
    return hashlib.sha256(shape.astype("<i8").data).hexdigest()


def write(
    path: PathLike, spec: Spec, corpus: Corpus, settings: Settings, state: State, progress: Progress
) -> None:
    """Write a checkpoint, atomically."""
    rows, edges = progress.trace, state.open_edges
    names = list(dict.fromkeys(chain.from_iterable(reversed(rows))))
    header = _Header(
        spec=spec.to_dict(),
        preset=spec.preset_name,
        corpus=corpus.fingerprint,
        graph=_fingerprint(state.dag),
        sizes=np.bincount(state.dag.level).tolist(),
        **vars(settings),
        sweeps=progress.sweeps,
        round=progress.round,
        trace=names,
    )
    arrays: dict[str, Array] = {
        "alpha": state.alpha,
        "beta": state.beta,
        "shares": state.shares[state.layout.arcs.path >= 0],
        "serial": narrowed(state.serial),
        "issued": narrowed(progress.issued),
        "open/restricted": edges.restricted,
        "open/start": narrowed(edges.start),
        "open/dimensions": narrowed(edges.dimensions),
        **({} if edges.group is None else {"open/group": narrowed(edges.group)}),
        "paths": portable_paths(state),
        "trace": np.array([[row.get(name, np.nan) for name in names] for row in rows], float),
        **validation.memory_arrays(state.memory),
    }
    archive.write(path, "checkpoint", header, arrays)


def read(path: PathLike, corpus: Corpus) -> tuple[Spec, Settings, State, Progress]:
    """Return all that a chain consists of, every part of it checked."""
    with archive.reading(path, "checkpoint") as contents:
        header = contents.header(_Header)
        if header.corpus != corpus.fingerprint:
            raise ModelFileError(
                f"{path} is a checkpoint of a different corpus. Give the same documents and "
                "labels, read with the same options, or another checkpoint file."
            )
        ensure(
            header.start in STARTS and header.rounds <= len(corpus), "its settings are not valid"
        )
        settings = Settings(header.seed, header.learn_priors, header.rounds, header.start)
        try:
            spec = build(header.spec, Origin(preset=header.preset))
            state = _blank(spec, corpus, header)
        except SpecError as error:
            raise ModelFileError(f"{path} has a spec that cannot be used: {error}") from None
        if _fingerprint(state.dag) != header.graph:
            raise ModelFileError(f"{path} has a spec that now gives another graph than it did.")

        learned = np.array([level.process is not None for level in spec.levels])
        progress = _progress(contents, header, state)
        _restore(state, contents, learned, progress.issued)
        for process in processes_of(spec):
            try:
                process.check(state)
            except (ValueError, KeyError) as error:
                raise DamageError(str(error).rstrip(".")) from None
        return spec, settings, state, progress


def _blank(spec: Spec, corpus: Corpus, header: _Header) -> State:
    wrong = "its levels have the wrong sizes"
    ensure(len(header.sizes) == len(spec.levels), wrong)
    sized = zip(spec.levels, header.sizes, strict=True)
    sizes = {level.name: size for level, size in sized if level.process}
    ensure(all(size >= 1 for size in sizes.values()), wrong)
    return blank_state(spec, corpus, processes_of(spec), sizes=sizes)


def _progress(contents: Contents, header: _Header, state: State) -> Progress:
    if header.round:
        dealt = schedule.deal(state.lengths, header.rounds, generator_of(header.seed, "rounds"))
        ensure(header.round < len(dealt.round_start) - 1, "it stopped in a round that it lacks")
    columns = validation.read_trace(contents, header.trace, header.sweeps)
    rows = [
        {name: value for name, value in zip(columns, row, strict=True) if not np.isnan(value)}
        for row in zip(*(column.tolist() for column in columns.values()), strict=True)
    ]
    ensure("log_likelihood" in rows[-1], "its trace has no likelihood")
    issued = contents.integers("issued", [len(state.dag.levels)], 0, MOST_COUNTED)
    return Progress(issued, header.sweeps, header.round, rows)


def _restore(state: State, contents: Contents, learned: Bools, issued: Ints) -> None:
    dag, outlets = state.dag, state.layout.arcs.path >= 0
    state.alpha, state.beta = validation.read_priors(contents, dag, state.choices, learned)
    shares = contents.reals("shares", [int(outlets.sum())], 0, 1)
    sums = np.bincount(state.layout.arcs.path[outlets], shares)
    ensure(np.allclose(sums, 1), "a level distribution does not add up")
    state.shares[outlets] = shares

    state.serial = contents.integers("serial", dag.level.shape, -1, MOST_COUNTED)
    for level, count in enumerate(issued):
        serials = state.serial[dag.nodes_of(level)]
        used = serials[serials >= 0]
        numbered = len(np.unique(used)) == len(used) and (used < count).all()
        ensure(numbered and learned[level] == bool(len(used)), "its nodes are numbered wrongly")

    state.open_edges = _open_edges(contents, state, learned)
    state.memory = validation.read_memory(contents, len(dag.names), len(state.tokens.paths))
    restore_paths(state, contents)
    state.recount()


def _open_edges(contents: Contents, state: State, learned: Bools) -> OpenEdges:
    """Read which edges each document may use. Without a process, the spec has decided that."""
    damage, choices, given = "its open edges are not valid", state.choices, state.open_edges
    restricted = contents.flags("open/restricted", state.alpha.shape)
    dimensions = contents.integers("open/dimensions", [None], 0, len(restricted) - 1)
    start = contents.integers("open/start", [None], 0, len(dimensions))
    ensure(len(start) > 1 and start[0] == 0 and start[-1] == len(dimensions), damage)
    ensure((np.diff(start) >= 0).all() and restricted[dimensions].all(), damage)
    listed = np.repeat(np.arange(len(start) - 1), np.diff(start)) * len(restricted) + dimensions
    ensure(np.diff(np.sort(listed)).all(), damage)
    into_learned = (choices.child >= 0) & learned[state.dag.level[choices.child]]
    ensure(np.array_equal(restricted | into_learned, given.restricted | into_learned), damage)

    group = None
    if "open/group" in contents.arrays:
        group = contents.integers("open/group", state.lengths.shape, 0, len(start) - 2, np.int32)
    return OpenEdges(restricted, group, start, dimensions)
