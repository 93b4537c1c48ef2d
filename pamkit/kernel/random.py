"""Random streams, and the draw of one index from running sums of weights."""

from typing import Any

import numpy as np

from pamkit.arrays import Floats, Ints
from pamkit.kernel.jit import inlined
from pamkit.kernel.lanes import LANES, at_most, blocks, locate
from pamkit.kernel.pointers import tail

FAILED = -1


@inlined
def mix(key: Any, value: Any) -> Any:
    """Hash a key and an integer into a new 64-bit key, by the SplitMix64 finaliser."""
    bits = np.uint64(key) + (np.uint64(value) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def _advance(stream: Ints) -> Any:
    """Step a 64-bit linear congruential generator, whose high bits alone are good."""
    stream[0] = stream[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return stream[0]


@inlined
def uniform(stream: Ints) -> Any:
    """Draw a float32 from [0, 1). A stream is one uint64, best started from `mix`."""
    return np.float32(np.int32(_advance(stream) >> np.uint64(40))) * np.float32(2.0**-24)


@inlined
def uniform64(stream: Ints) -> float:
    """Draw a float64 from [0, 1)."""
    return float(np.int64(_advance(stream) >> np.uint64(16))) * 2.0**-48


@inlined
def pick(running: Floats, size: int, sums: Any, fraction: Any) -> int:
    """Draw an index below `size` in proportion to non-negative weights, without branches.

    `running` holds, block by block, each lane's sum of the weights so far, and `sums` is its
    last block. An index of weight zero is never returned: where rounding lands past the end of
    a lane (about once in ten million draws), or no weight is positive, the result is `FAILED`.
    """
    lane, inside = locate(sums, fraction)
    passed = 0
    for block in blocks(0, size):
        passed += at_most(tail(running, lane)[block], inside)
    index: int = lane + passed * LANES
    return index if index < size else FAILED
