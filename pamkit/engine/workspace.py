"""One thread's scratch memory."""

import numpy as np

from pamkit.kernel.lanes import LANES, aligned
from pamkit.kernel.records import CURSOR, TASK, Document, Network, Workspace

_LINE = 64  # bytes in a cache line


def default_lockstep(net: Network) -> int:
    """Return how many documents to keep in hand: eight, while their rows fit the nearest cache."""
    return 8 if net.width * net.shape.depth <= 128 else 3 if net.shape.sparse else 4


class Scratch:
    """A `Workspace` and the buffer behind it."""

    def __init__(self, net: Network, lockstep: int) -> None:
        columns, stored = net.width + net.nodes, net.shape.stored
        # Restoring one arc costs about as much as copying a block or two.
        journal_size = net.slots // (2 * LANES * (1 + 2 * net.shape.spread))
        fields: dict[str, tuple[np.dtype, int]] = {
            "cursor": (CURSOR, 1),
            "stream": (np.dtype(np.uint64), 1),
            "draft": (np.dtype(np.int32), stored),
            "reach": (np.dtype(np.float32), columns),
            "inverse": (np.dtype(np.float32), columns),
            "row": (np.dtype(np.int32), columns),
            "coefficient": (np.dtype(np.float32), net.nodes),
            "concentration": (np.dtype(np.float32), net.nodes),
            "visits": (np.dtype(np.float32), net.nodes),
            "topic_total": (np.dtype(np.int32), columns),
            "running": (np.dtype(np.float32), columns),
            "sums": (np.dtype(np.float32), LANES),
            "chance": (np.dtype(np.float32), columns * net.shape.sparse),
            "row_topics": (np.dtype(np.int32), columns * net.shape.sparse),
            "weight": (np.dtype(np.float32), net.slots),
            "journal": (np.dtype(np.int32), journal_size + 1),
        }
        spans, size = {}, 0
        for name, (dtype, count) in fields.items():
            size += -size % (_LINE if count >= LANES else 8)
            spans[name] = slice(size, size + dtype.itemsize * count)
            size = spans[name].stop
        stride = (-(-size // _LINE) | 1) * _LINE  # an odd number of lines spreads over the cache
        buffer = aligned(lockstep * stride, np.uint8).reshape(lockstep, stride)

        first = {name: buffer[0, spans[name]].view(dtype) for name, (dtype, _) in fields.items()}
        first["cursor"] = first["cursor"].reshape(())
        self._weights = buffer[:, spans["weight"]].view(np.float32)
        self.workspace = Workspace(
            first=Document(**first),
            stride=stride,
            places=aligned(LANES + lockstep, np.int64),
            lockstep=lockstep,
            journal_size=journal_size,
            arc_counts=aligned(len(net.arcs), np.int32),
            arcs_seen=aligned(len(net.arcs) + 1, np.int32),
            tasks=aligned(lockstep * (net.nodes // LANES) + LANES, TASK),
            total_changes=aligned(net.width + LANES, np.int32),
        )

    def load(self, net: Network) -> None:
        """Take up the network's present priors."""
        self._weights[:] = net.weight[: net.slots]
