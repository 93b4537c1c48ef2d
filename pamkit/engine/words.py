"""The topics' word counts and priors, between the kernel's layout and a portable one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from pamkit.arrays import Floats, Ints
from pamkit.compiler.choices import ranges, starts_of
from pamkit.compiler.dag import Dag
from pamkit.kernel.lanes import LANES, aligned, padded
from pamkit.kernel.records import RANGE, Network, WordCounts

SPARSE_FROM = 200
"""The number of topics from which a word's counts are kept as a list."""


class Entries(NamedTuple):
    """The nonzero entries of a words x topics matrix, ordered by word and then topic."""

    word: Ints
    topic: Ints
    value: Ints | Floats

    def renumbered(self, new_topic: Ints) -> "Entries":
        """Return them under new numbers for the topics, without those that become -1."""
        topic = new_topic[self.topic]
        kept = np.flatnonzero(topic >= 0)
        kept = kept[np.lexsort((topic[kept], self.word[kept]))]
        return Entries(self.word[kept], topic[kept].astype(np.int32), self.value[kept])


@dataclass(frozen=True)
class Seeding:
    """What a DAG's seed words come to in a vocabulary."""

    entries: Entries
    missing: list[str]

    @classmethod
    def of(cls, dag: Dag, vocabulary: Sequence[str]) -> "Seeding":
        index = {word: k for k, word in enumerate(vocabulary)} if dag.seeds else {}
        first_topic = starts_of(dag.topics)
        found: dict[tuple[int, int], float] = {}
        missing = []
        for node, seeds in dag.seeds.items():
            for seed, weight in seeds.items():
                word = index.get(seed, index.get(normalize("NFC", seed.lower())))
                if word is None:
                    missing.append(f'"{seed}" ({dag.ids[node]})')
                    continue
                found |= {
                    (word, k): weight for k in range(first_topic[node], first_topic[node + 1])
                }
        words, topics = np.array(sorted(found), np.int32).reshape(-1, 2).T
        return cls(Entries(words, topics, np.array([found[key] for key in sorted(found)])), missing)


def empty_counts(net: Network, frequency: Ints, seeds: Entries) -> WordCounts:
    """Return zero counts with room for words that occur `frequency` times."""
    size, columns = len(frequency), net.width + net.nodes
    rows = np.zeros(size * net.shape.sparse, RANGE)
    cells = size * net.width
    if net.shape.sparse:
        bounds = starts_of(padded(np.minimum(frequency, net.width)))
        rows["start"] = rows["stop"] = bounds[:-1]
        cells = int(bounds[-1])
    topics = aligned((cells + LANES) * net.shape.sparse, np.int32)
    topics[:] = net.width
    seeded = np.unique(seeds.word)
    prior_row = np.zeros(size, np.int32)
    prior_row[seeded] = columns + net.width * np.arange(len(seeded))
    return WordCounts(
        table=aligned(cells + LANES, np.int32),
        topics=topics,
        rows=rows,
        totals=aligned(columns, np.int32),
        prior=aligned(columns + net.width * len(seeded), np.float32),
        prior_row=prior_row,
        seeded=int(len(seeded) > 0),
        prior_total=aligned(columns, np.float32),
    )


def prior_totals(beta: Floats, seeds: Entries, vocabulary_size: int) -> Floats:
    """Return each topic's prior, summed over the words."""
    return vocabulary_size * beta + np.bincount(seeds.topic, seeds.value, len(beta))


def load_prior(net: Network, counts: WordCounts, beta: Floats, seeds: Entries) -> None:
    """Write each topic's beta and the seed words' weights."""
    counts.prior[: len(beta)] = beta
    counts.prior_total[len(beta) :] = 1
    counts.prior_total[: len(beta)] = prior_totals(beta, seeds, len(counts.prior_row))
    if len(seeds.word):
        counts.prior[net.width + net.nodes :].reshape(-1, net.width)[:, : len(beta)] = beta
        counts.prior[counts.prior_row[seeds.word] + seeds.topic] += seeds.value


def dense_table(net: Network, counts: WordCounts) -> Ints:
    """Return dense counts as a (words, width) view."""
    return counts.table[:-LANES].reshape(-1, net.width)


def export_counts(net: Network, counts: WordCounts) -> Entries:
    """Return a copy of the nonzero counts."""
    if net.shape.sparse:
        sizes = counts.rows["stop"] - counts.rows["start"]
        cells = ranges(counts.rows["start"], sizes)
        word, topic = np.repeat(np.arange(len(sizes)), sizes), counts.topics[cells]
    else:
        cells = np.flatnonzero(counts.table != 0)
        word, topic = np.divmod(cells, net.width)
    return Entries(word.astype(np.int32), topic.astype(np.int32), counts.table[cells])


def import_counts(net: Network, counts: WordCounts, entries: Entries) -> None:
    """Replace the counts."""
    counts.table[:], counts.topics[:] = 0, net.width
    counts.totals[:] = np.bincount(entries.topic, entries.value, len(counts.totals))
    if net.shape.sparse:
        sizes = np.bincount(entries.word, minlength=len(counts.rows))
        cells = ranges(counts.rows["start"], sizes)
        counts.table[cells], counts.topics[cells] = entries.value, entries.topic
        counts.rows["stop"] = counts.rows["start"] + sizes
    else:
        dense_table(net, counts)[entries.word, entries.topic] = entries.value


def counts_at(net: Network, counts: WordCounts, word: Ints, topic: Ints) -> Ints:
    """Return the counts of some pairs of word and topic."""
    if not net.shape.sparse:
        return dense_table(net, counts)[word, topic]
    sizes = counts.rows["stop"][word] - counts.rows["start"][word]
    cells, pair = ranges(counts.rows["start"][word], sizes), np.repeat(np.arange(len(word)), sizes)
    found = counts.table[cells] * (counts.topics[cells] == topic[pair])
    return np.bincount(pair, found, len(word)).astype(np.int64)
