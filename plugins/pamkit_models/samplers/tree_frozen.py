"""New documents in a fitted tree. `alpha` has the Dirichlet parameter of each level."""

import numpy as np
from scipy import sparse

from pamkit.arrays import Floats, Ints
from pamkit.process import State, log_dirichlet


def _leaf_paths(frozen: State) -> tuple[Ints, Floats]:
    """Return every path's nodes, (leaves, depth), and the part of the documents that took it."""
    dag = frozen.dag
    parent, part = np.zeros(len(dag.names), np.int64), np.ones(len(dag.names))
    alpha = np.maximum(frozen.alpha[: len(dag.child)], 1e-30)
    parent[dag.child] = dag.parent
    part[dag.child] = alpha / np.bincount(dag.parent, alpha)[dag.parent]
    paths = np.repeat(np.flatnonzero(dag.is_leaf)[:, None], len(dag.levels), axis=1)
    for level in range(len(dag.levels) - 1, 0, -1):
        paths[:, level - 1] = parent[paths[:, level]]
    return paths, part[paths].prod(axis=1)


def likeliest_paths(batch: State, alpha: Floats) -> Ints:
    """Return each document's best path, were its levels mixed as the average document's are.

    Sampling paths instead leaves many documents on the first one that their levels fit.
    """
    (paths, part), counts, tokens = _leaf_paths(batch), batch.counts, batch.tokens
    words, column = np.unique(tokens.words[: len(tokens.paths)], return_inverse=True)
    emission = batch.word_counts[words, : len(batch.beta)] + batch.beta
    emission[:, 0] += counts.prior[counts.prior_row[words]] - counts.prior[0]  # the root's seeds
    emission /= (counts.totals + counts.prior_total)[: len(batch.beta)]
    mixed = sum(weight * emission[:, nodes] for weight, nodes in zip(alpha, paths.T, strict=True))
    entries = np.ones(len(column)), column, tokens.offsets
    scores = sparse.csr_array(entries, (len(batch.lengths), len(words))) @ np.log(mixed)
    return np.asarray(paths[(scores + np.log(part)).argmax(axis=1)])


def draw_weights(frozen: State, alpha: Floats, weights: Floats, rng: np.random.Generator) -> None:
    """Draw a path and a mixture of its levels for each row of weights on edges and exits."""
    (paths, part), child = _leaf_paths(frozen), frozen.dag.child
    paths = paths[rng.choice(len(paths), len(weights), p=part / part.sum())]
    shares = np.exp(log_dirichlet(np.tile(alpha, (len(weights), 1)), rng))
    onward = np.cumsum(shares[:, ::-1], axis=1)[:, ::-1]
    rows = np.arange(len(weights))[:, None]
    weights[:] = 0
    weights[rows, np.argsort(child)[paths[:, 1:] - 1]] = onward[:, 1:]
    weights[rows, len(child) + paths[:, :-1]] = shares[:, :-1]
