"""Cutting work into pieces, so that memory grows with neither documents nor vocabulary."""

from collections.abc import Iterator

CELLS = 1 << 22
"""The most numbers in one dense array."""


def spans(rows: int, width: int) -> Iterator[slice]:
    """Yield ranges of rows that fit in `CELLS` when each has `width` numbers."""
    step = max(1, CELLS // max(1, width))
    return (slice(first, min(rows, first + step)) for first in range(0, rows, step))
