"""Documents beside their proportions, row for row, and the best ones for a node."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from pamkit.arrays import Floats, Ints
from pamkit.corpus import Corpus
from pamkit.engine.threads import whole_number
from pamkit.errors import PamkitError
from pamkit.evaluation.context import encoded
from pamkit.model.hierarchy import level_index
from pamkit.progress import notices

if TYPE_CHECKING:
    from pamkit.model import Model, Node

CAUTION = 3.0
"""Documents are ranked by the Wilson bound this many standard errors below their share."""
ALIKE = 0.7
"""Two documents are near-duplicates if they have this part of their distinct words in common."""
_CANDIDATES = 40  # looked at for each document wanted


@dataclass(frozen=True)
class BestDocument:
    """`row` counts from 0 in the corpus given, or else in the training corpus."""

    row: int
    id: str
    label: str | None
    share: float
    tokens: int
    excerpt: str | None


class Collection:
    """A model's training documents, or those of a corpus, with their proportions."""

    def __init__(self, model: "Model", corpus: Any = None) -> None:
        self.model = model
        self.corpus = None if corpus is None else encoded(model, corpus)
        known = model.documents if self.corpus is None else self.corpus
        self.ids, self.labels = known.ids, known.labels
        self.lengths = model.documents.lengths
        self.is_training = self.corpus is None or _is_training(model, self.corpus)
        if self.corpus is not None:
            self.lengths = np.diff(self.corpus.offsets)
        if self.is_training and self.labels is None:
            self.labels = model.documents.labels
        self._last: tuple[str, Floats] | None = None

    @cached_property
    def _inferred(self) -> dict[str | None, Floats]:
        notices.info("These are not the training documents, so their proportions are inferred.")
        levels = [None, *self.model.levels]
        return dict(zip(levels, self.model.infer(self.corpus, levels), strict=True))

    def branch_shares(self, level: str) -> Floats:
        """Return (documents, the level's nodes), as `Model.doc_nodes`."""
        level_index(self.model.levels, level)
        if not self.is_training:
            return self._inferred[level]
        if self._last is None or self._last[0] != level:
            self._last = level, self.model.doc_nodes(level)
        return self._last[1]

    def branch_share(self, node: "Node") -> Floats:
        """Return the part of each document that passes through a node."""
        dag = self.model.parameters.dag
        first = dag.nodes_of(int(dag.level[node.index])).start
        return np.ascontiguousarray(self.branch_shares(node.level)[:, node.index - first])

    def own_share(self, node: "Node") -> Floats:
        """Return the part of each document that a node's own topics emitted."""
        topics = self.model.documents.topics if self.is_training else self._inferred[None]
        own = topics[:, self.model.hierarchy.own_topics(node.index)]
        return np.asarray(own.sum(axis=1, dtype=np.float64))

    def telling_share(self, node: "Node") -> Floats:
        """Return the branch's share, but the own share of a leaf and of the root.

        The root's branch is everything, and under a level distribution a leaf's has tokens that
        other nodes emit.
        """
        inner = node.index and not self.model.parameters.dag.is_leaf[node.index]
        return self.branch_share(node) if inner else self.own_share(node)

    @cached_property
    def _eligible(self) -> Ints:
        """The rows with words, less those that repeat an earlier row's words in any order."""
        rows = np.arange(len(self.lengths))
        if self.corpus is not None:
            codes = np.random.default_rng(0).integers(
                2**64, size=len(self.model.vocabulary), dtype="u8"
            )
            sums = [
                np.diff(np.insert(np.cumsum(codes[block.words]), 0, 0)[block.offsets])
                for block in self.corpus.tokens.blocks()
            ]
            rows = np.sort(np.unique(np.concatenate(sums), return_index=True)[1])
        return rows[self.lengths[rows] > 0]

    def best(self, node: "Node", n: int) -> list[BestDocument]:
        """Return the documents that are most surely about a node, without near-duplicates."""
        n = whole_number(n, "n", 1)
        if not (node.index or node.topics):
            raise PamkitError(f"{node.id} has no topic of its own, and every document is under it.")
        shares, rows = self.telling_share(node), self._eligible
        rows = rows[shares[rows] > 0]
        score = _wilson_bound(shares[rows], self.lengths[rows])
        if len(rows) > n * _CANDIDATES:
            near_top = score >= np.partition(score, -n * _CANDIDATES)[-n * _CANDIDATES]
            rows, score = rows[near_top], score[near_top]
        ranked = rows[np.argsort(-score, kind="stable")[: n * _CANDIDATES]].tolist()
        excerpts = None if self.corpus is None else self.corpus.excerpts
        return [
            BestDocument(
                row,
                self.ids[row],
                self.labels[row] if self.labels else None,
                float(shares[row]),
                int(self.lengths[row]),
                excerpts[row] if excerpts else None,
            )
            for _, row in zip(range(n), self._unlike(ranked), strict=False)
        ]

    def _unlike(self, rows: list[int]) -> Iterator[int]:
        taken: list[set[str]] = []
        for row in rows:
            if self.corpus is not None:
                words = set(self.corpus[row])
                if any(len(words & other) >= ALIKE * len(words | other) for other in taken):
                    continue
                taken.append(words)
            yield row


def _is_training(model: "Model", corpus: Corpus) -> bool:
    """Whether a corpus has the training documents' words in their order, whatever its labels."""
    if not np.array_equal(np.diff(corpus.offsets), model.documents.lengths):
        return False
    labels = model.documents.labels
    relabelled = Corpus.from_arrays(corpus.words, corpus.offsets, corpus.vocabulary, labels)
    return relabelled.fingerprint == model.run.corpus


def _wilson_bound(shares: Floats, tokens: Ints) -> Floats:
    pull = CAUTION**2 / tokens
    spread = np.sqrt(pull * np.clip(shares * (1 - shares), 0, None) + pull**2 / 4)
    return np.asarray((shares + pull / 2 - spread) / (1 + pull))
