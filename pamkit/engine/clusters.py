"""Grouping documents by their words: tf-idf, a truncated SVD, then k-means."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import ThreadpoolController

from pamkit.arrays import Floats, Ints
from pamkit.engine.documents import batches
from pamkit.kernel.records import Tokens

SAMPLE_DOCUMENTS = 20_000
SAMPLE_TOKENS = 4_000_000
"""Directions and centres are found on a sample of at most this size, and then applied to all."""

POWER_ITERATIONS = 5

TRIES, WORK = 12, 2_000_000
"""k-means is tried up to so many times, while documents x groups x tries stays under `WORK`."""

_blas_lock = threading.RLock()
_controller = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Make linear algebra round the same way whatever the machine's thread settings."""
    with _blas_lock, _controller().limit(limits=1):
        yield


def _unit_rows(points: Floats) -> Floats:
    return np.asarray(points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-20))


class Clusters:
    """A corpus's documents as points, which can be split into groups again and again."""

    def __init__(self, tokens: Tokens, vocabulary_size: int, rank: int, rng: np.random.Generator):
        self._tokens, self._size, self._rank, self._rng = tokens, vocabulary_size, rank, rng

    def counts(self, first: int, last: int) -> Any:
        """Return the word counts of a range of documents, as a sparse float32 matrix."""
        offsets = self._tokens.offsets[first : last + 1]
        words = self._tokens.words[offsets[0] : offsets[-1]]
        entries = np.ones(len(words), np.float32), words.copy(), (offsets - offsets[0]).astype("i4")
        matrix = sparse.csr_array(entries, (last - first, self._size))
        matrix.sum_duplicates()
        return matrix

    def _log_counts(self, first: int, last: int) -> Any:
        matrix = self.counts(first, last)
        matrix.data = 1 + np.log(matrix.data)
        return matrix

    @cached_property
    def points(self) -> Floats:
        """(documents, rank) unit vectors, or zeros for a document without words."""
        offsets, rng = self._tokens.offsets, self._rng
        count, spans = len(offsets) - 1, list(batches(offsets))
        rate = min(SAMPLE_DOCUMENTS / count, SAMPLE_TOKENS / max(offsets[-1], 1))
        chosen = rng.random(count) < max(rate, min(1, 200 / count))
        sample = sparse.vstack(
            [self._log_counts(*each)[chosen[slice(*each)]] for each in spans], "csr"
        )
        holders = np.bincount(sample.indices, minlength=self._size)
        idf = (1 + np.log((1 + sample.shape[0]) / (1 + holders))).astype(np.float32)
        sample.data *= idf[sample.indices]
        norms = np.sqrt((sample * sample).sum(axis=1))
        sample.data /= np.repeat(norms, np.diff(sample.indptr))

        with one_blas_thread():  # a randomised SVD
            basis = rng.standard_normal((sample.shape[0], self._rank + 10), np.float32)
            for _ in range(POWER_ITERATIONS):
                basis = np.linalg.qr(sample @ (sample.T @ basis))[0]
            spread = sample.T @ basis
            variance, axes = np.linalg.eigh((spread.T @ spread).astype(np.float64))
            top = np.flatnonzero(variance > 1e-6 * variance[-1])[-self._rank :]
            directions = spread @ (axes[:, top] / np.sqrt(variance[top])).astype(np.float32)
        directions *= idf[:, None]
        return np.vstack([_unit_rows(self._log_counts(*each) @ directions) for each in spans])

    def hits(self, words: Ints, groups: Ints, count: int) -> Ints:
        """Return for each document the group with most of its words among `words`, or -1."""
        member = sparse.csr_array((np.ones(len(words)), (words, groups)), (self._size, count))
        best = []
        for each in batches(self._tokens.offsets):
            scores = self._log_counts(*each) @ member
            best.append(np.where(np.diff(scores.indptr) > 0, np.ravel(scores.argmax(axis=1)), -1))
        return np.concatenate(best)

    def split(self, documents: Ints, count: int, anchors: Ints | None = None) -> Ints:
        """Return a group below `count` for each of some documents.

        A document whose entry of `anchors` is not -1 stays in that group, and shapes it.
        """
        anchors = np.full(len(documents), -1) if anchors is None else anchors
        if count == 1 or (anchors >= 0).all():
            return np.maximum(anchors, 0)
        points = self.points[documents]
        sample = self._rng.permutation(len(points))[:SAMPLE_DOCUMENTS]
        tries = int(np.clip(WORK // (len(sample) * count), 1, TRIES if len(sample) > 500 else 2))
        with one_blas_thread():
            found = [self._k_means(points[sample], count, anchors[sample]) for _ in range(tries)]
            centres = max(found, key=lambda each: each[0])[1]
            return np.where(anchors >= 0, anchors, _nearest(points, centres)[0])

    def _k_means(self, points: Floats, count: int, anchors: Ints) -> tuple[float, Floats]:
        centres = _means(points, anchors, count)
        taken = np.isin(np.arange(count), anchors)
        gaps = np.einsum("ij,ij->i", points, points)
        if taken.any():
            gaps = gaps - 2 * _nearest(points, centres[taken])[1]
        for group in np.flatnonzero(~taken):  # k-means++, keeping the best of a few candidates
            odds = np.cumsum(np.maximum(gaps, 0) + 1e-12, dtype=np.float64)
            candidates = points[np.searchsorted(odds, self._rng.random(4) * odds[-1])]
            after = np.minimum(gaps, 2 - 2 * candidates @ points.T)
            best = after.sum(axis=1).argmin()
            centres[group], gaps = candidates[best], after[best]
        groups = anchors
        for _ in range(40):
            previous, (nearest, fit) = groups, _nearest(points, centres)
            groups = np.where(anchors >= 0, anchors, nearest)
            if np.mean(groups != previous) < 0.002:
                break
            filled = np.bincount(groups, minlength=count) > 0
            centres[filled] = _means(points, groups, count)[filled]
        return float(fit.sum()), centres


def _means(points: Floats, groups: Ints, count: int) -> Floats:
    """Return the mean point of each group; group -1 is none."""
    entries = np.ones(len(points), np.float32), groups + 1, np.arange(len(points) + 1)
    sums = sparse.csc_array(entries, (count + 1, len(points))) @ points
    sizes = np.maximum(np.bincount(groups + 1, minlength=count + 1), 1)
    return np.asarray(sums / sizes[:, None], np.float32)[1:]


def _nearest(points: Floats, centres: Floats) -> tuple[Ints, Floats]:
    """Return each point's nearest centre c, and point . c - |c|^2 / 2, which that maximises."""
    halves, rows = (centres**2).sum(axis=1) / 2, 1 + 1_000_000 // len(centres)
    nearest, fit = np.empty(len(points), np.int64), np.empty(len(points), np.float32)
    for start in range(0, len(points), rows):
        scores = points[start : start + rows] @ centres.T - halves
        best = nearest[start : start + rows] = scores.argmax(axis=1)
        fit[start : start + rows] = scores[np.arange(len(best)), best]
    return nearest, fit
