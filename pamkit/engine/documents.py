"""Documents in the form that the kernel takes them."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from pamkit.arrays import Ints
from pamkit.kernel.records import AHEAD, Tokens

BATCH_TOKENS = 1 << 20
"""How many tokens NumPy or a kernel gets at once, which bounds memory and the wait for Ctrl-C."""


def batches(offsets: Ints, size: int = BATCH_TOKENS) -> Iterator[tuple[int, int]]:
    """Yield ranges of documents that hold about `size` tokens, counting one more for each."""
    cost = offsets + np.arange(len(offsets))
    cuts = np.searchsorted(cost, np.arange(cost[0] + size, cost[-1], size))
    return pairwise(np.unique([0, *cuts, len(offsets) - 1]).tolist())


def _sort_keys(words: Ints, offsets: Ints, first: int, last: int) -> Ints:
    owner = np.repeat(np.arange(last - first) << 32, np.diff(offsets[first : last + 1]))
    return np.asarray(owner | words[offsets[first] : offsets[last]])


def sorted_tokens(words: Ints, offsets: Ints, stored: int) -> Tokens:
    """Return documents with their words sorted, keyed by position, and with no paths yet."""
    ordered = np.zeros(len(words) + AHEAD, np.int32)
    for first, last in batches(offsets):
        keys = np.sort(_sort_keys(words, offsets, first, last))
        ordered[offsets[first] : offsets[last]] = keys & 0xFFFFFFFF
    keys = np.arange(len(offsets) - 1, dtype=np.uint64)
    return Tokens(ordered, np.array(offsets, np.int64), keys, np.zeros((len(words), stored), "i4"))


def reading_order(words: Ints, offsets: Ints) -> Ints:
    """Return, for each token in reading order, its position among the sorted ones."""
    position = np.empty(len(words), np.int32)
    for first, last in batches(offsets):
        start, stop = offsets[first], offsets[last]
        order = np.argsort(_sort_keys(words, offsets, first, last), kind="stable")
        position[start + order] = np.arange(start, stop)
    return position


def part(tokens: Tokens, first: int, last: int) -> Tokens:
    """Return a range of documents, with their own copy of the paths."""
    start, stop = tokens.offsets[first], tokens.offsets[last]
    return Tokens(
        tokens.words[start : stop + AHEAD],
        tokens.offsets[first : last + 1] - start,
        tokens.keys[first:last],
        tokens.paths[start:stop].copy(),
    )


def content_keys(tokens: Tokens) -> Ints:
    """Return a hash of each document's words, so that its random stream is its own in any batch."""
    mixed = (tokens.words[:-AHEAD].astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(mixed ^ (mixed >> np.uint64(29)))])
    return np.diff(running[tokens.offsets])


def frequencies(words: Ints, vocabulary_size: int) -> Ints:
    """Return how often each word occurs."""
    total = np.zeros(vocabulary_size, np.int64)
    for start in range(0, len(words), BATCH_TOKENS):
        total += np.bincount(words[start : start + BATCH_TOKENS], minlength=vocabulary_size)
    return total
