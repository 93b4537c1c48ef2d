"""A sweep, as rounds that any number of threads can work through together.

Within a round each document is sampled exactly, given the counts at the round's start and its
own changes; the changes are applied when the round ends. As each document also has its own
random stream, the result does not depend on which thread, or machine, takes which document.
"""

from collections.abc import Callable
from functools import cache

from pamkit.arrays import Ints
from pamkit.kernel.atomics import fetch_add, wait_for
from pamkit.kernel.coefficients import refresh
from pamkit.kernel.counts import commit
from pamkit.kernel.document import put_down, send_for, take_up
from pamkit.kernel.jit import inlined, kernel
from pamkit.kernel.lanes import count_bits, lowest_bit, span
from pamkit.kernel.pointers import moved, tail, unchecked
from pamkit.kernel.records import Shape, Sweep, Workspace
from pamkit.kernel.staying import try_staying
from pamkit.kernel.step import step
from pamkit.kernel.weights import rebuild

# Each round has four counters, a cache line apart.
CLAIMED, SAMPLED, PARTS_CLAIMED, PARTS_COMMITTED, COUNTERS = range(0, 40, 8)


REBUILD_PERIOD = 512
"""Steps after which a document's `reach` is summed afresh, before rounding errors can add up."""


@inlined
def _refresh_slot(shape: Shape, sweep: Sweep, work: Workspace, slot: int) -> None:
    work.places[0] = slot * work.stride
    refresh(shape, sweep, work, 1)


@inlined
def _step_slots(shape: Shape, sweep: Sweep, work: Workspace, slots: int, shortcut: bool) -> None:
    """Take the full step in a set of slots, and move each on to its next token."""
    live, rest = 0, slots
    while rest:
        work.places[live], live, rest = lowest_bit(rest) * work.stride, live + 1, rest & (rest - 1)
    step(shape, sweep, work, live, shortcut)
    while slots:
        slot, slots = lowest_bit(slots), slots & (slots - 1)
        doc = moved(work.first, slot * work.stride)
        doc.cursor.position += 1
        doc.cursor.steps += 1
        if doc.cursor.steps % REBUILD_PERIOD == 0:
            rebuild(shape, sweep, doc)
            _refresh_slot(shape, sweep, work, slot)


@inlined
def _sample_round(
    shape: Shape, sweep: Sweep, work: Workspace, counters: Ints, first: int, last: int, key: int
) -> None:
    """Claim documents among turns `first` to `last` and sample them, until none is left.

    Each slot of the workspace holds a document, and a set of slots is the bits of an integer.
    Documents go on through tokens that stay, until three in four wait for the full step.
    """
    parcel = sweep.schedule.parcel
    shortcut = sweep.shortcut and shape.stored == 1 and shape.spread < 2
    shortcut = shortcut and not sweep.net.fragile[0]
    empty, going, waiting = (1 << work.lockstep) - 1, 0, 0
    sampled = turn = parcel_end = 0
    while True:
        while empty:
            slot, empty = lowest_bit(empty), empty & (empty - 1)
            if turn == parcel_end:
                turn = first + fetch_add(counters, CLAIMED, parcel)
                parcel_end = turn + parcel
            if turn < last:
                take_up(shape, sweep, work, moved(work.first, slot * work.stride), turn, key)
                _refresh_slot(shape, sweep, work, slot)
                send_for(shape, sweep, min(turn + 2, last - 1))
                going, turn, sampled = going | 1 << slot, turn + 1, sampled + 1
        if not going | waiting:
            break

        rest = going
        while rest:
            slot, rest = lowest_bit(rest), rest & (rest - 1)
            doc = moved(work.first, slot * work.stride)
            if doc.cursor.position == doc.cursor.end:
                put_down(shape, sweep, work, doc)
                empty |= 1 << slot
            else:
                stayed = shortcut and try_staying(shape, sweep, doc)
                waiting |= (1 - stayed) << slot
        going &= ~(waiting | empty)

        if waiting and count_bits(waiting) >= 3 * count_bits(going | empty):
            _step_slots(shape, sweep, work, waiting, shortcut)
            going, waiting = going | waiting, 0
    fetch_add(counters, SAMPLED, sampled)


Runner = Callable[[Sweep, Workspace, Ints, Ints, int, int, bool, int], None]

_COMMON = {
    Shape(1, 1, 0, False),
    Shape(2, 1, 0, False),
    Shape(2, 1, 1, False),
    Shape(1, 1, 0, True),
    Shape(2, 1, 0, True),
}


def runner(shape: Shape) -> Runner:
    """Return the kernel for a graph: for the commonest shapes, with the shape as a constant."""
    return _compile(shape if shape in _COMMON else Shape(0, 0, 0, False))


@cache
def _compile(constant: Shape) -> Runner:
    def run_rounds(
        given: Sweep,
        workspace: Workspace,
        all_counters: Ints,
        word_cuts: Ints,
        first_round: int,
        last_round: int,
        sampling: bool,
        key: int,
    ) -> None:
        """Take part in some rounds, with every thread that is given the same zeroed counters.

        A thread waits only for work that another has claimed, never for one to arrive. Changes
        are committed in the ranges of words between `word_cuts`, if there are any.
        """
        sweep, work = unchecked(given), unchecked(workspace)
        shape = constant if constant.depth else sweep.net.shape
        schedule, parts = sweep.schedule, len(word_cuts) - 1
        for round_ in span(first_round, last_round):
            counters = tail(unchecked(all_counters), (round_ - first_round) * COUNTERS)
            first, last = schedule.round_start[round_], schedule.round_start[round_ + 1]
            if sampling:
                _sample_round(shape, sweep, work, counters, first, last, key)
                wait_for(counters, SAMPLED, last - first)
            for _ in span(0, parts):
                part = fetch_add(counters, PARTS_CLAIMED, 1)
                if part >= parts:
                    break
                commit(
                    sweep.counts,
                    shape.sparse,
                    sweep.net.width,
                    tail(schedule.turns, first),
                    last - first,
                    schedule.log,
                    word_cuts[part],
                    word_cuts[part + 1],
                    work.total_changes,
                )
                fetch_add(counters, PARTS_COMMITTED, 1)
            wait_for(counters, PARTS_COMMITTED, parts)

    run_rounds.__qualname__ = "run_rounds_" + "_".join(map(str, constant))  # its own cache file
    return kernel(run_rounds)
