"""Topics and nodes, as a reader meets them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from pamkit.arrays import Floats, Ints
from pamkit.engine.threads import whole_number
from pamkit.engine.words import Entries, prior_totals

if TYPE_CHECKING:
    from pamkit.model.hierarchy import Hierarchy

RELEVANCE = 0.6
"""Distinctive words are ranked by log p(w | topic) - (1 - RELEVANCE) log p(w).

This is the relevance of Sievert and Shirley (2014), with the weight that their readers preferred.
"""


@dataclass(frozen=True)
class Lexicon:
    """The topics' distributions over words, kept as sparse counts and priors."""

    vocabulary: Sequence[str]
    counts: Entries
    seeds: Entries
    beta: Floats

    @cached_property
    def sizes(self) -> Floats:
        """Each topic's number of tokens."""
        return np.bincount(self.counts.topic, self.counts.value, len(self.beta)).astype(float)

    @cached_property
    def frequency(self) -> Floats:
        """Each word's number of tokens."""
        return np.bincount(self.counts.word, self.counts.value, len(self.vocabulary)).astype(float)

    @cached_property
    def _mass(self) -> Floats:
        return self.sizes + prior_totals(self.beta, self.seeds, len(self.vocabulary))

    @cached_property
    def _matrix(self) -> Any:
        from scipy.sparse import csr_array

        word, topic, value = map(np.concatenate, zip(self.counts, self.seeds, strict=True))
        return csr_array(
            (value.astype(float), (topic, word)), (len(self.beta), len(self.vocabulary))
        )

    def mixture(self, topics: Ints, weights: Floats) -> Floats:
        """Return the distribution over words of a mixture of topics; the weights sum to 1."""
        scaled = weights / self._mass[topics]
        return np.asarray(scaled @ self._matrix[topics] + scaled @ self.beta[topics])

    def topic_word(self, words: Ints | slice = slice(None)) -> Floats:
        """Return p(word | topic) for every topic, and every word or some."""
        table: Floats = self._matrix[:, words].toarray()
        table += self.beta[:, None]
        table /= self._mass[:, None]
        return table

    def top_words(self, distribution: Floats, n: int, distinctive: bool) -> list[str]:
        score = np.log(distribution)
        if distinctive:
            score -= (1 - RELEVANCE) * np.log(self.frequency + 1)
        n = min(whole_number(n, "the number of words", 0), len(score))
        best = np.flatnonzero(score >= np.partition(score, -n)[-n])
        return [self.vocabulary[word] for word in best[np.argsort(-score[best], kind="stable")[:n]]]


@dataclass(frozen=True, repr=False)
class _Words:
    id: str
    level: str
    index: int = field(compare=False)
    _lexicon: Lexicon = field(compare=False)

    @property
    def word_probabilities(self) -> Floats:
        """(vocabulary,) its distribution over words."""
        raise NotImplementedError

    def top_words(self, n: int = 10, distinctive: bool = False) -> list[str]:
        """Return its most probable words, or those that are also rare elsewhere."""
        return self._lexicon.top_words(self.word_probabilities, n, distinctive)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.id}: {' '.join(self.top_words(6))}>"


@dataclass(frozen=True, repr=False)
class Topic(_Words):
    """A distribution over words. `index` is its column of `doc_topic`."""

    node: str  # the id of the node that it belongs to

    @property
    def word_probabilities(self) -> Floats:
        return self._lexicon.mixture(np.array([self.index]), np.ones(1))

    @property
    def share(self) -> float:
        """The part of the training tokens that it emitted."""
        return float(self._lexicon.sizes[self.index] / self._lexicon.sizes.sum())


@dataclass(frozen=True, repr=False)
class Node(_Words):
    """A node. Its words are those of its own topics or, if it has none, of the mixture below it."""

    _hierarchy: "Hierarchy" = field(compare=False)

    @property
    def word_probabilities(self) -> Floats:
        return self._lexicon.mixture(*self._hierarchy.mixture(self.index))

    @property
    def name(self) -> str:
        """Its display name, which is its id unless `Model.rename` gave it another."""
        return self._hierarchy.names.get(self.id, self.id)

    @property
    def topics(self) -> list[Topic]:
        """Its own topics."""
        return self._hierarchy.topics[self._hierarchy.own_topics(self.index)]

    @property
    def share(self) -> float:
        """The part of the training tokens whose paths pass through it."""
        return float(self._hierarchy.share[self.index])

    @property
    def own_share(self) -> float:
        """The part of the training tokens that its own topics emitted."""
        return sum((topic.share for topic in self.topics), 0.0)

    @property
    def children(self) -> list["Node"]:
        """Its children, beginning with the one that it sends most tokens to."""
        return self._hierarchy.neighbours(self.index, downward=True)

    @property
    def parents(self) -> list["Node"]:
        """Its parents, beginning with the one that sends it most tokens."""
        return self._hierarchy.neighbours(self.index, downward=False)
