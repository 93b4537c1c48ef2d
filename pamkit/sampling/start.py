"""Where the tokens begin.

From a random start the top of a hierarchy barely follows a corpus's real divisions, and sampling
does not repair that. The clustered start splits the documents among the root's children by their
words, then again within each child, and sends each document's tokens down its own branch. It uses
no labels but those of an observed level, and leaves the model as it is.
"""

import numpy as np

from pamkit.arrays import Bools, Floats, Ints
from pamkit.compiler.choices import starts_of
from pamkit.engine.clusters import Clusters
from pamkit.engine.documents import batches
from pamkit.engine.state import State
from pamkit.kernel.walk import Guide, walk

STARTS = ("clustered", "random")
EXIT_SHARE = 0.3
SKIP_SHARE = 0.1
"""The parts of a node's tokens that begin on its exits, and on edges that skip a level."""

LEAF_LOYALTY = 0.25
"""The part of a document's tokens that begin in its own leaf; the rest let leaves be shared."""


def clusters_for(state: State, rng: np.random.Generator) -> Clusters:
    """Return the state's documents as points, with three directions for each top branch."""
    branches = np.count_nonzero(_to_nearest_level(state) & (state.choices.node == 0))
    return Clusters(state.tokens, state.vocabulary_size, int(np.clip(3 * branches, 24, 96)), rng)


def _to_nearest_level(state: State) -> Bools:
    """Return which dimensions are edges that skip no level that their node has children in."""
    dag, choices = state.dag, state.choices
    nearest = np.full(len(dag.names), len(dag.levels))
    np.minimum.at(nearest, dag.parent, dag.level[dag.child])
    return np.asarray((choices.child >= 0) & (dag.level[choices.child] == nearest[choices.node]))


def _anchors(state: State, clusters: Clusters) -> Ints:
    """Return for each document a node that it belongs under, by label or seed words, or -1."""
    dag, group = state.dag, state.open_edges.group
    anchors = np.full(len(state.lengths), -1)
    if len(state.seeds.word):
        anchors = clusters.hits(state.seeds.word, dag.topic_node[state.seeds.topic], len(dag.names))
    if group is not None:
        first = dag.nodes_of(int(np.argmax(dag.observed))).start
        anchors = np.where(group > 0, first + group - 1, anchors)
    return anchors


def _sole_parents(state: State) -> Ints:
    """Return each node's parent if it has exactly one, else -1."""
    dag = state.dag
    parent = np.full(len(dag.names), -1)
    parent[dag.child] = dag.parent
    return np.where(np.bincount(dag.child, minlength=len(parent)) == 1, parent, -1)


def _branch_of(anchors: Ints, children: Ints, sole_parent: Ints) -> Ints:
    """Return which of `children` each anchor is, or is a descendant of through sole parents."""
    branch = np.full(len(sole_parent) + 1, -1)
    branch[children] = np.arange(len(children))
    found = branch[anchors]
    while (anchors >= 0).any():
        anchors = np.where((anchors >= 0) & (found < 0), sole_parent[anchors], -1)
        found = np.where(anchors >= 0, branch[anchors], found)
    return found


def _homes(state: State, clusters: Clusters, steered: Bools) -> Ints:
    """Return, for each document and tier, the dimension that its cluster takes, or -1."""
    dag, choices = state.dag, state.choices
    homes = np.full((len(state.lengths), len(choices.tiers)), -1, np.int32)
    anchors, sole_parent = _anchors(state, clusters), _sole_parents(state)
    at = np.where(state.lengths > 0, 0, -1)
    for tier, urns in enumerate(choices.tiers):
        order = np.argsort(at, kind="stable")
        bounds = starts_of(np.bincount(at + 1, minlength=choices.urns + 1))[1:]
        sizes = np.diff(bounds)
        urns = urns[sizes[urns] > 0]
        for urn, own in zip(urns, _allot(state, urns, sizes[urns], steered), strict=True):
            members, dimensions = order[bounds[urn] : bounds[urn + 1]], choices.of_urns(urn[None])
            edges = dimensions[steered[dimensions]]
            if not len(edges):  # a gate
                at[members] = choices.next_urn[dimensions].max()
                continue
            branch = _branch_of(anchors[members], choices.child[edges], sole_parent)
            home = np.where(branch >= 0, edges[branch], -1)
            flat = urn == 0 and dag.is_leaf[choices.child[edges]].all()  # there it does not help
            if len(own) and not flat:
                own = np.union1d(own, home[home >= 0])
                pinned = np.where(home >= 0, np.searchsorted(own, home), -1)
                home = own[clusters.split(members, len(own), pinned)]
            homes[members, tier] = home
            at[members] = np.where(home >= 0, choices.next_urn[home], -1)
    return homes


def _allot(state: State, urns: Ints, sizes: Ints, steered: Bools) -> list[Ints]:
    """Give each child to one of its parents, so that parents get children in proportion to size."""
    choices = state.choices
    edges = choices.of_urns(urns)
    edges = edges[steered[edges]]
    edges = edges[np.argsort(choices.child[edges], kind="stable")]
    bounds = starts_of(np.unique(choices.child[edges], return_counts=True)[1])
    allotted: list[list[int]] = [[] for _ in urns]
    load = np.zeros(len(urns))
    for child in np.argsort(np.diff(bounds), kind="stable"):  # those with no choice go first
        ways = edges[bounds[child] : bounds[child + 1]]
        parents = np.searchsorted(urns, choices.urn[ways])
        best = np.argmin((load[parents] + 0.5) / sizes[parents])
        allotted[parents[best]].append(ways[best])
        load[parents[best]] += 1
    return [np.array(sorted(each), np.int64) for each in allotted]


def _odds(state: State, steered: Bools) -> Floats:
    """Share each urn's odds among its exits, its skip edges and its ordinary edges."""
    choices = state.choices
    kind = np.where(
        steered | (choices.next_urn >= 0) & (choices.child < 0), 0, 2 - (choices.child >= 0)
    )
    _, cell, sizes = np.unique(choices.urn * 3 + kind, return_inverse=True, return_counts=True)
    return np.asarray(np.array([1 - EXIT_SHARE, SKIP_SHARE, EXIT_SHARE])[kind] / sizes[cell])


def place_tokens(state: State, clusters: Clusters | None, key: int) -> None:
    """Give every token a path: uniformly at each node, or with `clusters` down its document's."""
    choices, layout = state.choices, state.layout
    steered = _to_nearest_level(state)
    odds: Floats = np.ones(len(choices.urn))
    homes = np.full((len(state.lengths), layout.net.shape.depth), -1, np.int32)
    by_urn = choices.by_urn
    place = np.full(len(odds) + 1, -1, np.int32)
    place[by_urn] = np.arange(len(by_urn))
    if clusters is not None:
        homes, odds = place[_homes(state, clusters, steered)], _odds(state, steered)
    guide = Guide(
        node_urn=layout.arcs.node_urn,
        urn_start=choices.urn_start,
        cumulative=np.concatenate([[0], np.cumsum(odds[by_urn])]),
        arc_start=layout.first_arc[by_urn],
        arc_place=place[layout.arcs.dimension],
        steered=steered[by_urn],
        closed=state.open_edges.restricted[by_urn],
        homes=homes,
        loyalty=np.where(choices.topic[by_urn] >= 0, LEAF_LOYALTY, 1.0),
        stream=np.zeros(1, np.uint64),
        trail=np.zeros(layout.net.shape.depth, np.int32),
    )
    openings = state.open_edges.record(layout)
    for first, last in batches(state.tokens.offsets):
        walk(layout.net, guide, state.tokens, openings, first, last, key)
