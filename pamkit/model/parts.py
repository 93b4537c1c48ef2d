"""The records that a model consists of."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pamkit.arrays import Array, Floats, Ints
from pamkit.compiler.dag import Dag
from pamkit.engine.state import Memory
from pamkit.engine.words import Entries


@dataclass(frozen=True)
class Parameters:
    """What was learned. `dag` has only nodes in use; dimensions are numbered as in `Choices`."""

    dag: Dag
    alpha: Floats  # (dimensions,)
    beta: Floats  # (topics,)
    dimension_tokens: Ints  # (dimensions,)
    outlet_tokens: Ints  # (outlets,) under a level distribution, in the order of `Arcs`
    counts: Entries
    seeds: Entries
    memory: Memory


@dataclass(frozen=True)
class Documents:
    """The training documents, without their words."""

    ids: list[str]
    labels: list[str | None] | None
    lengths: Ints  # (documents,)
    topics: Floats  # (documents, topics) float32
    branches: Floats  # (documents, nodes in `branch_nodes`) float32


@dataclass(frozen=True)
class Run:
    """How the model was made."""

    spec: dict[str, Any]
    preset: str | None
    sweeps: int
    seed: int
    start: str
    corpus: str  # its fingerprint
    trace: dict[str, Array]


def branch_nodes(dag: Dag) -> Ints:
    """Return the nodes whose share of a document is neither all of it nor their one topic's."""
    return 1 + np.flatnonzero(~dag.is_leaf[1:] | (dag.level_prior is not None))
