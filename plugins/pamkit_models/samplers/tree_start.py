"""Candidate trees for the nested CRP's clustered start.

Moving one document at a time, a sampler merges leaves readily, but it seldom splits one and never
regroups them, since the tokens' levels hold the old tree in place. So the start finds the leaves
as a mixture of multinomials, and offers several ways of grouping them.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from pamkit.arrays import Floats, Ints
from pamkit.process import Clusters, log_rising

ROUNDS = 8
MOST_LEAVES = 400
CANDIDATES = 5


def _sums(counts: Any, groups: Ints) -> Any:
    """Add up the rows of a sparse matrix by group."""
    rows = np.arange(len(groups))
    return sparse.csr_array((np.ones(len(rows)), (groups, rows))) @ counts


def _evidence(counts: Any, beta: float) -> Floats:
    """Return the log probability of each row's words under a Dirichlet-multinomial."""
    gains = sparse.csr_array(
        (log_rising(beta, counts.data), counts.indices, counts.indptr), counts.shape
    )
    return np.asarray(gains.sum(axis=1) - log_rising(beta * counts.shape[1], counts.sum(axis=1)))


def _similarity(counts: Any) -> Floats:
    """Return the Bhattacharyya coefficient of each pair of rows."""
    roots = (sparse.diags_array(1 / counts.sum(axis=1)) @ counts).sqrt()
    return np.asarray((roots @ roots.T).toarray())


def _renumbered(groups: Ints) -> Ints:
    return np.unique(groups, return_inverse=True)[1]


def _split(counts: Any, groups: Ints, beta: float, documents: Ints, clusters: Clusters) -> Ints:
    """Halve each group where two multinomials explain its words better than one."""
    halves = 2 * groups
    for group in range(groups.max() + 1):
        members = np.flatnonzero(groups == group)
        halves[members] += clusters.split(documents[members], min(2, len(members)))
    apart = _evidence(_sums(counts, halves), beta)
    gain = np.bincount(np.arange(len(apart)) // 2, apart) - _evidence(_sums(counts, groups), beta)
    room = max(0, MOST_LEAVES - len(gain))
    gain[np.argsort(-gain)[room:]] = 0
    return _renumbered(np.where(gain[groups] > 0, halves, 2 * groups))


def _merge(counts: Any, groups: Ints, beta: float) -> Ints:
    """Join groups to their nearest, pair by pair, where one multinomial does better than two."""
    while groups.max():
        sums = _sums(counts, groups)
        nearest = (_similarity(sums) - 2 * np.eye(sums.shape[0])).argmax(axis=1)
        alone = _evidence(sums, beta)
        gain = _evidence(sums + sums[nearest], beta) - alone - alone[nearest]
        if gain.max() <= 0:
            break
        target, free = np.arange(len(gain)), np.ones(len(gain), bool)
        for group in np.argsort(-gain)[: np.count_nonzero(gain > 0)]:
            if free[group] and free[nearest[group]]:
                target[group], free[[group, nearest[group]]] = nearest[group], False
        groups = _renumbered(target[groups])
    return groups


def _reassign(counts: Any, groups: Ints, beta: float) -> Ints:
    """Move each document to the group that makes its words likeliest."""
    sums = _sums(counts, groups)
    logs = np.log1p(sums.T.astype(np.float32).toarray() / np.float32(beta))
    costs = np.log(sums.sum(axis=1) / beta + counts.shape[1])
    parts = (counts[start : start + 10_000] for start in range(0, len(groups), 10_000))
    best = [(part @ logs - np.outer(part.sum(axis=1), costs)).argmax(axis=1) for part in parts]
    return _renumbered(np.concatenate(best))


def find_leaves(counts: Any, first: int, beta: float, documents: Ints, clusters: Clusters) -> Ints:
    """Return a leaf for each row of word counts, beginning from `first` clusters."""
    groups = _renumbered(clusters.split(documents, min(first, len(documents), MOST_LEAVES)))
    for _ in range(ROUNDS):
        before = groups.max()
        groups = _reassign(counts, _split(counts, groups, beta, documents, clusters), beta)
        groups = _merge(counts, groups, beta)
        if abs(groups.max() - before) <= before // 20:
            break
    return groups


class Dendrogram:
    """The leaves, joined by Ward's method on the Hellinger distances between their words."""

    def __init__(self, counts: Any, leaves: Ints) -> None:
        self.leaves, self.size = leaves, int(leaves.max()) + 1
        gaps = np.sqrt(np.maximum(1 - _similarity(_sums(counts, leaves)), 0))
        self._joins = linkage(squareform(gaps, checks=False), "ward") if self.size > 1 else None

    def cut(self, groups: int) -> Ints:
        """Return each document's group, when there are about so many."""
        if self._joins is None or groups >= self.size:
            return self.leaves
        return np.asarray(fcluster(self._joins, groups, "maxclust"))[self.leaves]

    def candidates(self, least: int) -> list[int]:
        """Return numbers of groups worth trying: a spread, and the one above the widest gap."""
        most = max(least, self.size // 2)
        spread = (
            np.geomspace(min(max(least, 2), most), most, CANDIDATES).round().astype(int).tolist()
        )
        if self._joins is not None and most > least:
            heights = np.maximum(
                self._joins[::-1, 2], 1e-9
            )  # of the joins that leave 1, 2, ... groups
            spread.append(
                least + 1 + int(np.argmax(heights[least - 1 : most - 1] / heights[least:most]))
            )
        return sorted(set(spread))
