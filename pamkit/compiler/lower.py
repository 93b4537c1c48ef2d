"""Lowering: a DAG's arcs, laid out in the slots and tables that `kernel.records` describes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pamkit.arrays import Array, Bools, Floats, Ints
from pamkit.compiler.arcs import Arcs
from pamkit.compiler.choices import Choices, ranges, starts_of
from pamkit.compiler.dag import Dag
from pamkit.kernel.lanes import LANES, aligned, padded
from pamkit.kernel.records import ARC, NOWHERE, OUTLET, RANGE, ROOT, Network, Shape

NO_MASS = 1e-30
"""The concentration of a node without open edges, which keeps its coefficient at 0 and not NaN."""


class _Slots:
    """Hands out blocks of slots. The first block takes the writes that nothing reads."""

    def __init__(self) -> None:
        self.targets: list[Ints] = [np.zeros(1, np.int64)]
        self.size = LANES

    def take(self, lengths: Ints) -> tuple[Array, Ints]:
        """Reserve runs of so many blocks; return their RANGEs and the blocks' targets to fill."""
        bounds = self.size + LANES * starts_of(lengths)
        spans = np.zeros(len(lengths), RANGE)
        spans["start"], spans["stop"] = bounds[:-1], bounds[1:]
        self.targets.append(np.zeros(lengths.sum(), np.int64))
        self.size = int(bounds[-1])
        return spans, self.targets[-1]

    def matrix(
        self, owner: Ints, target: Ints, owners: int, peers: Ints | None = None
    ) -> tuple[Array, Ints]:
        """Store a sparse matrix block by block; return each owner's RANGE and each entry's slot.

        An owner one block short of the longest of its `peers` is padded to match, since loops of
        one length are the ones that a processor predicts.
        """
        stride = target.max(initial=0) // LANES + 1
        keys, block = np.unique(owner * stride + target // LANES, return_inverse=True)
        lengths = room = np.bincount(keys // stride, minlength=owners)
        if peers is not None:
            longest = np.zeros(peers.max() + 1, np.int64)
            np.maximum.at(longest, peers, lengths)
            room = lengths + (longest[peers] == lengths + 1)
        first = self.size
        spans, targets = self.take(room)
        place = ranges(starts_of(room)[:-1], lengths)
        targets[place] = keys % stride * LANES
        return spans, first + place[block] * LANES + target % LANES


@dataclass(frozen=True)
class Layout:
    """A compiled graph. `net` is what the kernel reads; `load` writes priors into it."""

    choices: Choices
    arcs: Arcs
    net: Network
    share_slot: Ints  # (arcs,) where a fork among edges reads the arc's share, else 0

    @cached_property
    def first_arc(self) -> Ints:
        """Each dimension's first arc; without a level distribution, its only one."""
        return np.searchsorted(self.arcs.dimension, np.arange(len(self.choices.urn))).astype("i4")

    @cached_property
    def tier_arcs(self) -> list[Ints]:
        """The arcs that leave each tier."""
        tier = np.searchsorted(self.arcs.tier_start, self.arcs.node, side="right") - 1
        tier[NOWHERE] = -1
        return [np.flatnonzero(tier == k) for k in range(self.net.shape.depth)]

    def load(self, alpha: Floats, shares: Floats, restricted: Bools) -> None:
        """Set `net` to a document without tokens, with the `restricted` dimensions closed."""
        net, arcs = self.net, self.arcs
        row_slot, dimension = net.arcs["row_slot"], arcs.dimension
        full = alpha[dimension]
        full[NOWHERE] = 0
        given = np.where(restricted[dimension], 0, full)
        weight = given * shares

        summed = np.bincount(row_slot, weight, net.slots)[row_slot]
        net.weight[row_slot] = net.weight[net.arcs["column_slot"]] = summed
        net.arcs["floor"] = np.where(self.share_slot > 0, summed, full * shares)
        net.outlets["edge_floor"] = full
        if net.shape.spread:
            net.weight[net.outlets["edge_slot"]] = given
            net.weight[self.share_slot] = net.outlets["share"] = shares

        concentration = np.bincount(arcs.node, weight, net.nodes)
        reach, coefficient = np.zeros(net.width + net.nodes), np.zeros(net.nodes)
        coefficient[ROOT] = 1
        for tier, members in enumerate(self.tier_arcs):
            if tier:
                own = slice(arcs.tier_start[tier], arcs.tier_start[tier + 1])
                mass = concentration[own]
                np.divide(reach[net.width :][own], mass, out=coefficient[own], where=mass > 0)
            gain = coefficient[arcs.node[members]] * weight[members]
            reach += np.bincount(arcs.column[members], gain, len(reach))
        net.reach[:], net.coefficient[:] = reach, coefficient
        net.concentration[:] = np.maximum(concentration, NO_MASS)

        # Mending `reach` leaves errors near 1e-7 of the largest term that it has held.
        at_root = full[self.tier_arcs[0]]
        least_mass = concentration[ROOT] or at_root[at_root > 0].min(initial=1)
        net.fragile[0] = least_mass < 1e-3 or coefficient.max() > 300


def _shape(arcs: Arcs, entry: Ints, sparse: bool) -> Shape:
    depth = len(arcs.tier_start) - 1
    hop = np.zeros(len(entry), np.int64)  # the last hop at which a column can be entered
    for _ in range(depth):
        np.maximum.at(hop, arcs.width + arcs.node[1:], hop[arcs.column[1:]] + 1)
    copied = np.bincount(arcs.node_urn[arcs.node_urn >= 0]).max() > 1
    spread = depth if copied else int(arcs.path.max() >= 0)
    return Shape(depth, 1 + int(hop[entry < 0].max(initial=0)), spread, sparse)


def lower(dag: Dag, sparse: bool = False) -> Layout:
    """Compile a DAG. Its priors are all zero until `Layout.load`."""
    choices = Choices.of(dag)
    arcs = Arcs.of(dag, choices)
    nodes, width = int(arcs.tier_start[-1]), arcs.width
    real = np.arange(1, len(arcs.node))
    dimension = arcs.dimension[real]
    slots = _Slots()

    # A link is one entry of the matrix `weight`. Several outlets can share it.
    keys, link = np.unique(arcs.column[real] * nodes + arcs.node[real], return_inverse=True)
    link_column, link_node = np.divmod(keys, nodes)
    tier = np.repeat(np.arange(len(arcs.tier_start) - 1), np.diff(arcs.tier_start))
    rows, row_slot = slots.matrix(link_node, link_column, nodes, peers=tier)

    forked = np.bincount(link_column)[link_column] > 1
    fork_column, fork = np.unique(link_column[forked], return_inverse=True)
    column_slot = np.zeros(len(keys), np.int64)
    parent_forks, column_slot[forked] = slots.matrix(fork, link_node[forked], len(fork_column))

    urn_blocks = padded(choices.degree) // LANES * (arcs.path.max() >= 0)
    urn_slots, _ = slots.take(urn_blocks)
    rank = np.zeros(len(choices.urn), np.int64)
    rank[choices.by_urn] = ranges(np.zeros_like(choices.degree), choices.degree)
    document_slots = slots.size

    bundled = np.bincount(link) > 1
    bundle = np.cumsum(bundled) - 1
    bundle_urn = arcs.node_urn[link_node[bundled]]
    edge_forks, targets = slots.take(urn_blocks[bundle_urn])
    targets[:] = LANES * ranges(urn_slots["start"][bundle_urn] // LANES, urn_blocks[bundle_urn])
    share_slot = np.zeros(len(arcs.node), np.int64)
    inside = bundled[link]
    share_slot[real[inside]] = edge_forks["start"][bundle[link[inside]]] + rank[dimension[inside]]

    way_in = np.zeros(len(keys), np.int64)
    way_in[link] = real
    way_in[bundled] = ~(len(parent_forks) + bundle[bundled])
    entry = np.full(width + nodes, NOWHERE, np.int32)
    entry[link_column] = way_in
    entry[fork_column] = ~np.arange(len(fork_column))
    slot_arc = np.full(slots.size, NOWHERE, np.int32)
    slot_arc[column_slot[forked]] = way_in[forked]
    slot_arc[share_slot[real[inside]]] = real[inside]

    table = np.zeros(len(arcs.node), ARC)
    table["node"], table["column"] = arcs.node, arcs.column
    table["row_slot"][real], table["column_slot"][real] = row_slot[link], column_slot[link]
    table["above"] = entry[width + arcs.node]

    outlets = np.zeros(len(arcs.node), OUTLET)
    outlets["first"] = np.searchsorted(arcs.dimension, arcs.dimension)
    outlets["last"] = np.searchsorted(arcs.dimension, arcs.dimension, side="right")
    outlets["visit"][real] = (np.diff(arcs.dimension) != 0) | (np.diff(arcs.node) != 0)
    if urn_blocks.any():
        outlets["edge_slot"][real] = urn_slots["start"][choices.urn[dimension]] + rank[dimension]

    net = Network(
        shape=_shape(arcs, entry, sparse),
        width=width,
        nodes=nodes,
        slots=document_slots,
        tier_start=arcs.tier_start,
        arcs=table,
        outlets=outlets,
        rows=rows,
        entry=entry,
        forks=np.concatenate([parent_forks, edge_forks], dtype=RANGE),
        parent_forks=len(parent_forks),
        slot_arc=slot_arc,
        block_target=np.concatenate(slots.targets).astype(np.int32),
        fragile=np.zeros(1, np.int32),
        weight=aligned(slots.size, np.float32),
        reach=aligned(width + nodes, np.float32),
        coefficient=aligned(nodes, np.float32),
        concentration=aligned(nodes, np.float32),
    )
    return Layout(choices, arcs, net, share_slot)
