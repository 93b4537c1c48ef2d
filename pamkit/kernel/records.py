"""What the kernel reads and writes, in the names that its functions use.

A model is *nodes*, at each of which a document has a Dirichlet-multinomial over edges, and
*topics*. A *column* is a topic or a node: topics come first, and node u is column `width + u`.
For one document, with n its counts,

    weight[u, c]   = sum over the edges e from u to c of (alpha_e + n_e) * share of e that goes to c
    coefficient[u] = reach[u] / (concentration[u] + visits[u]), and 1 at the root
    reach[c]       = sum over u of coefficient[u] * weight[u, c]

so `reach[k]` is proportional to the chance that the document's next token comes from topic k.
The share is 1 unless a level distribution gives the edge several *outlets*.

`weight` is stored twice in one array of *slots*: by row, to mend `reach`, and by column, to draw
a parent. Only blocks that hold an edge are stored.
"""

from typing import Any, NamedTuple

import numpy as np

from pamkit.arrays import Array, Floats, Ints

ROOT = 0
"""The first node. The second is padding, which `NOWHERE` uses to have no effect."""

NOWHERE = 0
"""The arc that pads short paths, and that a token is on before it is first drawn."""

AHEAD = 3
"""How many tokens ahead a word's counts are sent for; `Tokens.words` has as many to spare."""

ARC = np.dtype(
    [
        ("node", "i4"),
        ("column", "i4"),
        ("row_slot", "i4"),
        ("column_slot", "i4"),
        ("floor", "f4"),  # weight[node, column] when the document has no token there
        ("above", "i4"),  # `Network.entry` of the node
    ],
    align=True,
)
"""One step of a path: an edge, or one outlet of an edge, from one unrolled copy of its node."""

OUTLET = np.dtype(
    [
        ("first", "i4"),  # the range of arcs that share this arc's edge, and so its count
        ("last", "i4"),
        ("share", "f4"),
        ("visit", "f4"),  # 1 for one of those arcs at each copy of the node, else 0
        ("edge_slot", "i4"),  # where alpha_e + n_e is kept
        ("edge_floor", "f4"),
    ],
    align=True,
)
"""What an arc needs besides, under a level distribution."""

RANGE = np.dtype([("start", "i4"), ("stop", "i4")], align=True)

CHANGE = np.dtype([("word", "i4"), ("old", "u2"), ("new", "u2")], align=True)
"""A token's move between topics, logged until the round ends."""

TURN = np.dtype(
    [("start", "i4"), ("stop", "i4"), ("document", "i4"), ("log_start", "i4"), ("changes", "i4")],
    align=True,
)
"""A document's place in a sweep: its range of tokens, and its range of the log."""

CURSOR = np.dtype(
    [
        ("position", "i8"),  # the token in hand
        ("end", "i8"),
        ("log_next", "i8"),
        ("journal_next", "i8"),
        ("smoothing", "f8"),  # sparse rows: the sum over k of reach[k] * inverse[k] * beta[k]
        ("own", "f4"),  # the chance of staying that the token has already had is own / bound
        ("bound", "f4"),
        ("hidden_reach", "f4"),  # reach[old_topic], while the old path is left out of it
        ("hidden_weight", "f4"),  # and that path's weight
        ("rest", "f4"),  # sparse rows: the beta part of the weights
        ("steps", "i4"),
        ("turn", "i4"),
        ("word", "i4"),  # whose counts `Document.row` holds
        ("old_topic", "i4"),
        ("row_size", "i4"),  # entries of `Document.row` in use
    ],
    align=True,
)

TASK = np.dtype([("document", "i8"), ("node", "i4"), ("lanes", "i4")], align=True)
"""Work that one phase leaves for the next, so that neither branches on chance."""


class Shape(NamedTuple):
    """What decides the control flow of a token's step."""

    depth: int  # arcs on the longest path
    stored: int  # how many of them, from the topic up, are not implied by the one below
    spread: int  # how many of them, from the topic up, may be an edge's one arc of several
    sparse: bool  # whether a word's counts are a list and not a row


class Network(NamedTuple):
    """The graph and its priors."""

    shape: Shape
    width: int  # topics, padded
    nodes: int  # padded tier by tier; a node's parents are all in earlier tiers
    slots: int  # of `Document.weight`
    tier_start: Ints  # (depth + 1,)
    arcs: Array  # (arcs,) ARC
    outlets: Array  # (arcs,) OUTLET
    rows: Array  # (nodes,) RANGE of slots
    entry: Ints  # (columns,) the only arc into the column, or ~fork
    forks: Array  # (forks,) RANGE of slots to draw from: parents, or else edges with one outlet
    parent_forks: int  # how many are of the first kind
    slot_arc: Ints  # (slots,) what drawing the slot gives: an arc, or ~fork
    block_target: Ints  # (slots / LANES,) the first column, node or edge slot that a block meets
    fragile: Ints  # (1,) whether the priors are so extreme that `reach` is rebuilt for each token
    # A document without tokens:
    weight: Floats  # (slots,), then the shares of outlets for the second kind of fork
    reach: Floats
    coefficient: Floats
    concentration: Floats


class WordCounts(NamedTuple):
    """How often each topic has emitted each word, and the topics' priors."""

    table: Ints  # dense: (words, width). Sparse: each word's nonzero counts, ordered by topic
    topics: Ints  # sparse: the topic of each entry of `table`; `width` in unused entries
    rows: Array  # sparse: (words,) RANGE of entries in use
    totals: Ints  # (columns,)
    prior: Floats  # beta by column, then another row for each seed word
    prior_row: Ints  # (words,) where the word's row of `prior` starts
    seeded: int  # 1 if any word has its own, else 0: an index times this stays in the cache
    prior_total: Floats  # (columns,)


class Tokens(NamedTuple):
    """Documents and their assignments."""

    words: Ints  # (tokens + AHEAD,) sorted within each document
    offsets: Ints  # (documents + 1,)
    keys: Ints  # (documents,) what makes each one's random stream its own
    paths: Ints  # (tokens, stored) arcs from the topic up


class Openings(NamedTuple):
    """Edges that are closed unless a document's group lists them."""

    group: Ints  # (documents,), or one zero if no edge is restricted
    stride: int  # 1, or 0 in that case
    start: Ints  # (groups + 1,)
    arcs: Ints  # one arc of each open edge


class Schedule(NamedTuple):
    """The order of a sweep."""

    turns: Array  # (documents,) TURN
    round_start: Ints  # (rounds + 1,)
    parcel: int  # how many turns a thread claims at once
    log: Array  # CHANGE, with room for the largest round


class Document(NamedTuple):
    """One document in hand. Its counts are the round's, plus its own changes."""

    cursor: Any  # CURSOR
    stream: Ints  # (1,)
    draft: Ints  # (stored,) the path being drawn
    reach: Floats  # (columns,)
    inverse: Floats  # (columns,) 1 / (topic_total + prior_total)
    row: Ints  # (columns,) the counts of the word in hand
    coefficient: Floats  # (nodes,)
    concentration: Floats  # (nodes,) the sum of the open edges' alphas
    visits: Floats  # (nodes,)
    topic_total: Ints  # (columns,)
    running: Floats  # (columns,) running sums of the weights of the draw in hand
    sums: Floats  # (LANES,)
    chance: Floats  # sparse: (columns,) reach * inverse
    row_topics: Ints  # sparse: (columns,)
    weight: Floats  # (slots,)
    journal: Ints  # the arcs whose weights may differ from the prior


class Workspace(NamedTuple):
    """One thread's scratch memory."""

    first: Document  # the others follow at equal distances
    stride: int  # that distance, in bytes
    places: Ints  # (lockstep,) the distances of the documents that are taking a step
    lockstep: int
    journal_size: int
    arc_counts: Ints  # (arcs,) zeros between uses
    arcs_seen: Ints  # (arcs + 1,)
    tasks: Array  # TASK
    total_changes: Ints  # (width,)


class Sweep(NamedTuple):
    """Everything that a sweep works on."""

    net: Network
    counts: WordCounts
    tokens: Tokens
    openings: Openings
    schedule: Schedule
    own: int  # 1 if the tokens are among the counts; 0 for new documents, with topics frozen
    shortcut: bool  # whether `staying` may let tokens keep their paths without a full step
