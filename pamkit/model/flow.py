"""Where a model's tokens went, as the outline and the pictures tell it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from pamkit.arrays import Bools, Floats, Ints
from pamkit.compiler.arcs import Arcs
from pamkit.compiler.choices import Choices

if TYPE_CHECKING:
    from pamkit.model import Model

STRONG = 0.2
"""An edge is strong if it carries this much of what its child gets or of what its parent sends."""
RIVAL = 0.5
"""A node is shared if a second parent sends it this much of what its main parent does."""


@dataclass(frozen=True)
class Flow:
    """Shares of the training tokens."""

    node_share: Floats  # (nodes,) that pass through it or, for a leaf, that it emits
    shared: Bools  # (nodes,)
    main: Ints  # (nodes,) the edge that brings each most tokens; the root's is meaningless
    share: Floats  # (edges,)
    of_child: Floats  # (edges,) its part of what the child gets
    of_parent: Floats  # (edges,) its part of what the parent sends to children
    strong: Bools  # (edges,) each node's main edge is one

    @classmethod
    def of(cls, model: "Model") -> "Flow":
        dag, tokens = model.parameters.dag, _edge_tokens(model)
        share = tokens / model.lexicon.sizes.sum()
        flow = tokens + 1e-9 * model.hierarchy.edge_weight + 1e-30  # the prior ranks unused edges
        of_child, of_parent = part_of(flow, dag.child), part_of(flow, dag.parent)

        by_part = np.argsort(-of_child, kind="stable")
        main = by_part[np.unique(dag.child[by_part], return_index=True)[1]]  # of nodes 1, 2, ...
        rival = (tokens > 0) & (tokens >= RIVAL * tokens[main][dag.child - 1])
        rival[main] = False
        strong = (tokens > 0) & (np.maximum(of_child, of_parent) >= STRONG)
        strong[main] = True
        node_share = np.concatenate([[1], np.bincount(dag.child, share, len(dag.names))[1:]])
        shared = np.isin(np.arange(len(dag.names)), dag.child[rival])
        return cls(node_share, shared, np.append(0, main), share, of_child, of_parent, strong)


def part_of(tokens: Floats | Ints, node: Ints) -> Floats:
    """Return each edge's part of the tokens on all the edges that have the same `node`."""
    return np.asarray(tokens / np.maximum(np.bincount(node, tokens)[node], 1e-300))


def _edge_tokens(model: "Model") -> Floats:
    """Count, on an edge into a leaf, only the tokens that the leaf emits.

    Under a level distribution every token walks to some leaf, even one that the root emits, and
    such tokens say little about which parents a leaf's words belong with.
    """
    dag, tokens = model.parameters.dag, model.hierarchy.edge_tokens.astype(float)
    if dag.level_prior is None:
        return tokens
    arcs = Arcs.of(dag, Choices.of(dag))
    outlets = arcs.path >= 0
    by_leaf = dag.is_leaf[dag.topic_node[arcs.column[outlets]]]
    edges, emitted = arcs.dimension[outlets][by_leaf], model.parameters.outlet_tokens[by_leaf]
    return np.where(dag.is_leaf[dag.child], np.bincount(edges, emitted, len(tokens)), tokens)
