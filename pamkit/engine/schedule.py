"""Dealing documents to the rounds of a sweep."""

import numpy as np

from pamkit.arrays import Ints
from pamkit.compiler.choices import starts_of
from pamkit.kernel.records import CHANGE, TURN, Schedule

ROUNDS = 32
ROUND_TOKENS = 1_000_000
"""A larger corpus gets more rounds, so that no round holds up Ctrl-C."""

PARCEL_TOKENS = 128
"""Threads claim documents about this many tokens at a time."""


def default_rounds(tokens: int) -> int:
    return max(ROUNDS, tokens // ROUND_TOKENS)


def deal(lengths: Ints, rounds: int, rng: np.random.Generator) -> Schedule:
    """Deal the documents at random to rounds of about equal work, the longest first in each.

    Documents so long that one would finish its round alone share rounds with their like.
    """
    order = rng.permutation(len(lengths))
    round_of = np.arange(len(order))
    if len(order) > rounds:
        is_long = lengths[order] * rounds * 32 > lengths.sum()
        order = order[np.argsort(np.where(is_long, -lengths[order], 0), kind="stable")]
        work = starts_of(lengths[order] + 1)
        round_of = work[:-1] * rounds // work[-1]
        order = order[np.lexsort((-lengths[order], round_of))]
    return schedule_of(lengths, order, starts_of(np.unique(round_of, return_counts=True)[1]))


def schedule_of(lengths: Ints, order: Ints, round_start: Ints) -> Schedule:
    """Return the schedule that visits documents in the given order and rounds."""
    before = starts_of(lengths[order])
    turns = np.zeros(len(order), TURN)
    offsets = starts_of(lengths)
    turns["document"], turns["start"], turns["stop"] = order, offsets[order], offsets[order + 1]
    turns["log_start"] = before[:-1] - np.repeat(before[round_start[:-1]], np.diff(round_start))
    log = np.zeros(np.diff(before[round_start]).max() + 1, CHANGE)
    parcel = PARCEL_TOKENS * len(order) // (int(before[-1]) + len(order) + 1)
    return Schedule(turns, round_start, max(1, parcel), log)


def one_round(lengths: Ints) -> Schedule:
    """Return the schedule for documents that cannot affect each other."""
    return schedule_of(lengths, np.argsort(-lengths, kind="stable"), np.array([0, len(lengths)]))
