"""Deriving independent randomness from one seed."""

import hashlib

import numpy as np


def key_of(seed: int, *purpose: object) -> int:
    """Return the kernel's key for one purpose. Each document mixes it into a stream of its own."""
    digest = hashlib.blake2b(repr((seed, *purpose)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") >> 2


def generator_of(seed: int, *purpose: object) -> np.random.Generator:
    """Return a NumPy generator for one purpose."""
    return np.random.default_rng(key_of(seed, *purpose))
