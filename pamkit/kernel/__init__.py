"""The compiled code. It knows nodes, edges and topics, and no model.

The names below are public, for a level process that has compiled code of its own.
"""

from pamkit.kernel.jit import inlined, kernel
from pamkit.kernel.lanes import (
    LANES,
    blocks,
    load,
    padded,
    real,
    span,
    splat,
    split_exponent,
    store,
    total,
)
from pamkit.kernel.pointers import prefetch, tail, unchecked
from pamkit.kernel.random import FAILED, mix, pick, uniform, uniform64
from pamkit.kernel.records import NOWHERE, Tokens, WordCounts

__all__ = [
    "FAILED",
    "LANES",
    "NOWHERE",
    "Tokens",
    "WordCounts",
    "blocks",
    "inlined",
    "kernel",
    "load",
    "mix",
    "padded",
    "pick",
    "prefetch",
    "real",
    "span",
    "splat",
    "split_exponent",
    "store",
    "tail",
    "total",
    "unchecked",
    "uniform",
    "uniform64",
]
