"""Histograms of counts, which is all that likelihoods and prior updates need of the state."""

from typing import NamedTuple

import numpy as np

from pamkit.arrays import Bools, Ints
from pamkit.kernel.jit import inlined, kernel
from pamkit.kernel.lanes import blocks, exceeding, load, lowest_bit, real, span, splat
from pamkit.kernel.pointers import unchecked
from pamkit.kernel.records import Network, Openings, Tokens, WordCounts


class Histogram(NamedTuple):
    """How often each index had each count. Large counts are listed one by one."""

    table: Ints  # (indices, bound)
    bound: int
    listed: Ints  # (room, 2) index and count
    size: Ints  # (1,) rows of `listed` in use


class Cells(NamedTuple):
    """What a token adds to: the dimensions, followed by the urns."""

    dimension: Ints  # (arcs,) the cell of each arc's dimension
    urn: Ints  # (cells,) the cell of each dimension's urn
    grouped: Bools  # (cells,) urns whose open edges depend on the document's group
    size: int
    counts: Ints  # (cells,) zeros between documents
    seen: Ints  # (cells + 1,)


@inlined
def _record(histogram: Histogram, index: int, count: int, listed: bool) -> None:
    if listed or count >= histogram.bound:
        row = histogram.size[0]
        histogram.listed[2 * row], histogram.listed[2 * row + 1] = index, count
        histogram.size[0] = row + 1
    else:
        histogram.table[index * histogram.bound + count] += 1


@inlined
def _add(cells: Cells, distinct: int, cell: int, amount: int) -> int:
    count = cells.counts[cell]
    cells.seen[distinct], cells.counts[cell] = cell, count + amount
    return int(distinct + (count == 0))


@kernel
def tally_documents(
    network: Network,
    given: Tokens,
    openings: Openings,
    scratch: Cells,
    arc_counts: Cells,
    result: Histogram,
    first: int,
    last: int,
) -> None:
    """Record each document's nonzero cells; a grouped one under `group * cells + cell`."""
    net, tokens, histogram = unchecked(network), unchecked(given), unchecked(result)
    cells, ends, shape = unchecked(scratch), unchecked(arc_counts), net.shape
    for document in range(first, last):
        distinct = 0
        for hop in span(0, shape.stored):
            arcs = 0
            for token in span(tokens.offsets[document], tokens.offsets[document + 1]):
                arcs = _add(ends, arcs, tokens.paths[token * shape.stored + hop], 1)
            for entry in span(0, arcs):
                arc = ends.seen[entry]
                count, ends.counts[arc] = ends.counts[arc], 0
                while arc:
                    distinct = _add(cells, distinct, cells.dimension[arc], count)
                    distinct = _add(cells, distinct, cells.urn[cells.dimension[arc]], count)
                    arc = net.arcs[arc].above if hop == shape.stored - 1 else 0
        group = np.int64(openings.group[document * openings.stride])
        for entry in span(0, distinct):
            cell = cells.seen[entry]
            grouped = cells.grouped[cell]
            _record(histogram, cell + grouped * group * cells.size, cells.counts[cell], grouped)
            cells.counts[cell] = 0


@kernel
def tally_words(counts: WordCounts, sparse: bool, width: int, result: Histogram) -> None:
    """Record each topic's nonzero counts."""
    histogram, table = unchecked(result), unchecked(counts.table)
    if sparse:
        for row in counts.rows:
            for entry in span(row.start, row.stop):
                _record(histogram, counts.topics[entry], table[entry], False)
        return
    for start in range(0, len(counts.prior_row) * width, width):
        for block in blocks(0, width):
            nonzero = exceeding(real(load(table, start + block)), splat(0))
            while nonzero:
                topic, nonzero = block + lowest_bit(nonzero), nonzero & (nonzero - 1)
                _record(histogram, topic, table[start + topic], False)


@kernel
def count_arcs(paths: Ints, totals: Ints) -> None:
    """Add up the tokens whose paths end in each arc."""
    for token in range(len(paths)):
        totals[np.uint32(paths[token, 0])] += 1
