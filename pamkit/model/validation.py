"""What a graph and its priors must satisfy before the kernel, which checks nothing, sees them."""

from collections.abc import Sequence

import numpy as np

from pamkit.arrays import Array, Bools, Floats, Ints
from pamkit.compiler.choices import Choices
from pamkit.compiler.dag import Dag
from pamkit.engine.state import Memory
from pamkit.model.archive import Contents, ensure
from pamkit.spec import limits

LEAST_PRIOR, MOST_PRIOR = 1e-20, 1e15
"""Far beyond what a spec allows and learning reaches, and safe in the kernel's float32."""

MOST_TOKENS = 2**31 - 1
MOST_COUNTED = 2**53
"""Of sweeps and of node ids."""


def in_order(first: Ints, second: Ints) -> bool:
    """Whether pairs of 32-bit numbers are sorted and distinct."""
    return bool((np.diff((first.astype(np.int64) << 32) + second) > 0).all())


def distinct(names: Sequence[str]) -> bool:
    return len(set(names)) == len(names)


def check_dag(dag: Dag) -> None:
    """Refuse a graph that no spec could have given. Its indices are known to be in range."""
    steps = np.diff(dag.level)
    stacked = dag.level[0] == 0 and np.isin(steps, (0, 1)).all() and steps[:1].all()
    ensure(stacked and dag.level[-1] == len(dag.levels) - 1, "its nodes are not in their levels")
    ensure(len(dag.parent) <= limits.EDGES, "it has too many edges")
    ensure(in_order(dag.parent, dag.child), "its edges are repeated or out of order")
    _check_walks(dag)

    gated = dag.gate[:, 0] > 0
    ensure(dag.topics.sum() <= limits.TOPICS, "it has too many topics")
    ensure((dag.topics[dag.is_leaf | gated] == 1).all(), "a leaf or a gate has not one topic")
    ensure(not (gated & dag.is_leaf).any(), "a leaf has a gate")
    if dag.level_prior is not None:
        ensure(dag.topics.max() == 1 and not gated.any(), "it has exits and a level distribution")
    named = distinct(dag.levels) and distinct(dag.ids) and distinct(dag.topic_ids)
    ensure(named, "two of its levels, nodes or topics have one name")


def _check_walks(dag: Dag) -> None:
    """Count the walks from the root, a step at a time. They must end, and reach every node."""
    walks, total = np.zeros(len(dag.names)), np.zeros(len(dag.names))
    walks[0] = 1
    for _ in range(limits.DEPTH):
        total += walks
        walks = np.bincount(dag.child, walks[dag.parent], len(walks)).astype(float)
        if not walks.any():
            break
    ensure(not walks.any(), "its graph has a cycle or is too deep")
    ensure(total.all(), "a node cannot be reached from the root")
    paths = 0 if dag.level_prior is None else total[dag.is_leaf].sum()
    ensure(paths <= limits.PATHS, "it has too many paths for a level distribution")


def read_priors(
    contents: Contents, dag: Dag, choices: Choices, learned: Bools
) -> tuple[Floats, Floats]:
    """Return alpha and beta. Only an edge into a level that is `learned` may have no alpha."""
    alpha = contents.reals("alpha", choices.urn.shape, 0, MOST_PRIOR)
    exempt = (choices.urn < 0) | ((choices.child >= 0) & learned[dag.level[choices.child]])
    ensure((alpha[~exempt] >= LEAST_PRIOR).all(), "'alpha' has a value out of range")
    return alpha, contents.reals("beta", dag.topic_node.shape, LEAST_PRIOR, MOST_PRIOR)


def memory_arrays(memory: Memory) -> dict[str, Array]:
    """Return the processes' arrays under their names in an archive."""
    return {
        f"memory/{group}/{name}": np.asarray(values)
        for group, arrays in vars(memory).items()
        for name, values in arrays.items()
    }


def read_memory(contents: Contents, nodes: int, tokens: int) -> Memory:
    """Return the processes' arrays. What they mean is for `LevelProcess.check` to judge."""
    memory, lengths = Memory(), {"nodes": nodes, "tokens": tokens}
    for member, values in contents.arrays.items():
        if member.startswith("memory/"):
            group, _, name = member.removeprefix("memory/").partition("/")
            fits = group == "shared" or values.shape[:1] == (lengths.get(group, -1),)
            ensure(fits, f"{member[:60]!r} has the wrong shape")
            vars(memory)[group][name] = values
    return memory


def read_trace(contents: Contents, names: Sequence[str], sweeps: int) -> dict[str, Array]:
    """Return the trace's columns by name."""
    ensure(
        distinct(names) and {"sweep", "log_likelihood"} <= set(names), "its trace lacks a column"
    )
    table = contents.array("trace", [None, len(names)], "f").astype(float)
    columns: dict[str, Array] = dict(zip(names, table.T.copy(), strict=True))
    sweep = columns["sweep"]
    counted = len(sweep) and (sweep == np.clip(sweep.round(), 0, sweeps)).all()
    ensure(counted and (np.diff(sweep) > 0).all(), "its trace is out of order")
    return columns | {"sweep": sweep.astype(np.int64)}
