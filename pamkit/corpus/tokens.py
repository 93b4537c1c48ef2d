"""Ragged documents in two flat arrays, and the operations on them.

Work goes block by block, so that temporary arrays stay small beside a large corpus.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pamkit.arrays import Array, Bools, Ints
from pamkit.errors import CorpusError

MAX_DOCUMENT_TOKENS = 16_000_000
"""The sampler counts a document's tokens in float32, which is exact up to 2^24."""

BLOCK_TOKENS = 1 << 20


def too_long(document: int) -> CorpusError:
    """Return the error for a document past the limit."""
    return CorpusError(
        f"document {document} is too long: the limit is {MAX_DOCUMENT_TOKENS:,} tokens. "
        "Split it into shorter documents."
    )


def check_lengths(lengths: Array) -> None:
    """Refuse a document past the limit."""
    if len(lengths) and lengths.max() > MAX_DOCUMENT_TOKENS:
        raise too_long(int(lengths.argmax()))


def offsets_of(lengths: Array) -> Ints:
    """Return where each document starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def _positions(offsets: Ints, documents: Ints) -> tuple[Ints, Ints]:
    """Return the position of every token of `documents`, and the offsets of that selection."""
    lengths = offsets[documents + 1] - offsets[documents]
    selected = offsets_of(lengths)
    positions = np.repeat(offsets[documents] - selected[:-1], lengths)
    positions += np.arange(len(positions))
    return positions, selected


@dataclass(frozen=True)
class Tokens:
    """Document d is `words[offsets[d]:offsets[d + 1]]`, as indices into `vocabulary`."""

    words: Ints
    offsets: Ints
    vocabulary: Sequence[str]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def empty_documents(self) -> int:
        return int(np.count_nonzero(self.offsets[1:] == self.offsets[:-1]))

    def spans(self) -> Iterator[tuple[int, int]]:
        """Yield ranges of documents that hold about a block of tokens each."""
        cuts = np.searchsorted(self.offsets, np.arange(BLOCK_TOKENS, len(self.words), BLOCK_TOKENS))
        bounds = sorted({0, *cuts.tolist(), len(self)})
        return pairwise(bounds)

    def blocks(self) -> Iterator["Tokens"]:
        """Yield a view of each span."""
        for first, last in self.spans():
            offsets = self.offsets[first : last + 1]
            words = self.words[offsets[0] : offsets[-1]]
            yield Tokens(words, offsets - offsets[0], self.vocabulary)

    def take(self, documents: Ints) -> "Tokens":
        """Return the given documents, in the given order."""
        positions, offsets = _positions(self.offsets, documents)
        return Tokens(self.words[positions], offsets, self.vocabulary)

    def where(self, keep: Bools) -> "Tokens":
        """Return the same documents with only the tokens that `keep` marks."""
        kept = np.flatnonzero(keep)
        return Tokens(self.words[kept], np.searchsorted(kept, self.offsets), self.vocabulary)

    def frequencies(self) -> tuple[Ints, Ints]:
        """Return how many tokens, and how many documents, each word has."""
        size = len(self.vocabulary)
        tokens, documents = np.zeros(size, np.int64), np.zeros(size, np.int64)
        for block in self.blocks():
            pairs = np.repeat(np.arange(len(block)) << 32, np.diff(block.offsets)) | block.words
            pairs.sort()
            distinct = pairs[np.append(pairs[1:] != pairs[:-1], True)[: len(pairs)]]
            tokens += np.bincount(block.words, minlength=size)
            documents += np.bincount(distinct & 0xFFFFFFFF, minlength=size)
        return tokens, documents


class TokenWriter:
    """Grows one token array in place."""

    def __init__(self) -> None:
        self._words = bytearray()
        self._ends = bytearray(8)

    def add_packed(self, documents: Iterable[bytes]) -> None:
        """Append documents, each given as the bytes of its int32 word indices."""
        ends: list[int] = []
        for packed in documents:
            if len(packed) > 4 * MAX_DOCUMENT_TOKENS:
                raise too_long(len(self._ends) // 8 - 1 + len(ends))
            self._words += packed
            ends.append(len(self._words) // 4)
        self._ends += np.array(ends, np.int64).tobytes()

    def add(self, block: Tokens) -> None:
        """Append the documents of `block`."""
        self._ends += (block.offsets[1:].astype(np.int64) + len(self._words) // 4).tobytes()
        self._words += block.words.astype(np.int32, copy=False).tobytes()

    def finish(self, vocabulary: Sequence[str]) -> Tokens:
        """Return everything added, without a copy."""
        words, ends = np.frombuffer(self._words, np.int32), np.frombuffer(self._ends, np.int64)
        return Tokens(words, ends, vocabulary)


@dataclass(frozen=True)
class Remainder:
    """What pruning took out, so that a model with another vocabulary can have it back.

    It costs four bytes for each dropped token, and one bit for every token.
    """

    dropped: Tokens
    """In the unpruned vocabulary."""
    origins: Ints
    """Each kept word's index in the unpruned vocabulary."""
    kept_bits: Ints
    """For each unpruned token, whether it was kept; packed, lowest bit first."""

    def restore(self, kept: Tokens, documents: Ints) -> Tokens:
        """Return `documents` as they were before pruning."""
        positions, offsets = _positions(kept.offsets + self.dropped.offsets, documents)
        was_kept = (self.kept_bits[positions >> 3] >> (positions & 7).astype(np.uint8)) & 1 == 1
        words = np.empty(len(positions), np.int32)
        words[was_kept] = self.origins[kept.take(documents).words]
        words[~was_kept] = self.dropped.take(documents).words
        return Tokens(words, offsets, self.dropped.vocabulary)


def split(tokens: Tokens, origins: Ints) -> tuple[Tokens, Remainder]:
    """Keep the words `origins`, renumbered in that order, and set the rest aside."""
    renumbered = np.full(len(tokens.vocabulary), -1, np.int32)
    renumbered[origins] = np.arange(len(origins))
    kept, dropped = TokenWriter(), TokenWriter()
    for block in tokens.blocks():
        words = renumbered[block.words]
        kept.add(Tokens(words, block.offsets, ()).where(words >= 0))
        dropped.add(block.where(words < 0))
    bits = np.packbits((renumbered >= 0)[tokens.words], bitorder="little")
    vocabulary = [tokens.vocabulary[origin] for origin in origins.tolist()]
    return kept.finish(vocabulary), Remainder(dropped.finish(tokens.vocabulary), origins, bits)
