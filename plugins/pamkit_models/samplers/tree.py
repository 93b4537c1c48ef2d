"""hLDA. Every node is sampled as a child of the root, open to the documents whose path it is on.

Node k has topic k and, below the root, edge k - 1. The tree itself is read off the documents'
paths. They are resampled one document at a time, so the process runs on one thread.
"""

import math

import numpy as np

from pamkit import Spec
from pamkit.arrays import Bools, Floats, Ints
from pamkit.kernel import LANES, NOWHERE, padded
from pamkit.process import (
    Clusters,
    LevelProcess,
    State,
    Tree,
    Turn,
    log_rising,
    log_words,
)
from pamkit_models.samplers import restaurants
from pamkit_models.samplers.restaurants import draw_concentration, log_seating
from pamkit_models.samplers.tree_frozen import draw_weights, likeliest_paths
from pamkit_models.samplers.tree_start import Dendrogram, find_leaves
from pamkit_models.samplers.tree_step import Forest, Scratch, resample

LEVEL_SWEEPS = 15
"""Sweeps over the tokens' levels alone, before a candidate for the first tree is judged."""


def _paths(state: State) -> Ints:
    """Return each document's nodes from the root down; -1 for a document that is in no tree."""
    edges, depth = state.open_edges, len(state.dag.levels)
    paths = np.full((len(state.lengths), depth), -1)
    if edges.group is not None:
        placed = np.diff(edges.start) > 0
        paths[placed, 0], paths[placed, 1:] = 0, edges.dimensions.reshape(-1, depth - 1) + 1
    return paths


def _store_paths(state: State, paths: Ints) -> None:
    placed = paths[:, 0] == 0
    edges = np.arange(len(state.dag.parent))
    state.open_only(edges, placed * (paths.shape[1] - 1), paths[placed, 1:].ravel() - 1)


def _shape(state: State, paths: Ints) -> tuple[Ints, Ints]:
    """Return each node's parent (0 if it is free) and its number of documents."""
    placed, parent = paths[paths[:, 0] == 0], np.zeros(len(state.dag.names), np.int64)
    parent[placed[:, 1:]] = placed[:, :-1]
    return parent, np.bincount(placed.ravel(), minlength=len(parent))


def _dimensions(state: State) -> Ints:
    """Return the dimension that leads to each node's topic: the root's exit, then the edges."""
    return np.roll(np.arange(len(state.dag.names)), 1)


def _scratch(state: State) -> Scratch:
    depth, longest, nodes = len(state.dag.levels), int(state.lengths.max()) + 1, len(state.beta)
    return Scratch(
        rows=np.zeros(depth * longest, np.int64),
        extra=np.zeros(depth * longest, np.float32),
        longest=longest,
        sizes=np.zeros(depth, np.int64),
        free=np.zeros(depth, np.int64),
        mantissa=np.zeros(nodes + LANES, np.float32),
        exponent=np.zeros(nodes + LANES, np.float32),
        weight=np.zeros(nodes),
        power=np.zeros(nodes, np.int64),
        ending=np.zeros(depth),
        ending_power=np.zeros(depth, np.int64),
        odds=np.zeros(depth),
        stream=np.zeros(1, np.uint64),
    )


class NestedCrp(LevelProcess):
    spans = own_step = ties_alpha = True

    def arrange(self, spec: Spec) -> Spec:
        root, *below = spec.to_dict()["levels"]
        levels = [
            root,
            *({key: value for key, value in level.items() if key != "exits"} for level in below),
        ]
        links = [{"from": root["name"], "to": level["name"]} for level in below]
        return spec.model_validate({"levels": levels, "connections": links})

    def first_size(self, level: int, documents: int, tokens: int) -> int:
        return LANES

    def _gamma_key(self, level: int) -> str:
        return f"gamma:{self.spec.levels[level].name}"

    def _gammas(self, state: State) -> Floats:
        return np.array([0, *(state.memory.shared[self._gamma_key(k)].item() for k in self.levels)])

    def _alphas(self, state: State) -> Floats:
        first = np.searchsorted(state.dag.level, np.arange(len(state.dag.levels)))
        return state.alpha[_dimensions(state)[first]]

    def _set_alphas(self, state: State, alpha: Floats) -> None:
        state.alpha[_dimensions(state)] = alpha[state.dag.level]
        state.memory.shared[self.named("alphas")] = alpha

    def _set_priors(self, state: State) -> None:
        for level in self.levels:
            state.memory.shared[self._gamma_key(level)] = np.array(
                [self.options_of(level).gamma], float
            )
        below = [self.options_of(level).alpha for level in self.levels]
        self._set_alphas(state, np.array([self._alphas(state)[0], *below]))

    def _forest(self, state: State, paths: Ints, parent: Ints, members: Ints, own: bool) -> Forest:
        """A new document's token has its node as its path; a training token has that node's arc."""
        dag, depth = state.dag, len(state.dag.levels)
        node_arc = state.arcs_of(_dimensions(state)) if own else np.arange(len(parent), dtype="i4")
        arc_level = np.zeros(node_arc.max() + 1, np.int64)
        arc_level[node_arc] = dag.level
        return Forest(
            depth=depth,
            width=padded(len(parent)),
            own=int(own),
            level_start=np.searchsorted(dag.level, np.arange(depth + 1)),
            alpha=self._alphas(state) if own else state.memory.shared[self.named("alphas")],
            gamma=self._gammas(state),
            parent=parent,
            members=members,
            serial=state.serial,
            node_arc=node_arc,
            arc_level=arc_level,
            paths=paths,
        )

    def _make_room(self, state: State, spare: int = 4) -> None:
        alpha = self._alphas(state)
        for level in self.levels:
            used = _shape(state, _paths(state))[1] > 0
            state.make_room(level, int(used[state.dag.nodes_of(level)].sum()) + spare, used)
        self._set_alphas(state, alpha)

    def _plant(self, state: State, branches: Ints, rng: np.random.Generator) -> None:
        """Put documents on paths, given as a group at each level, and tokens on random levels."""
        levels = rng.integers(branches.shape[1], size=len(state.tokens.paths))
        placed, alpha = state.lengths > 0, self._alphas(state)
        paths = np.full((len(placed), len(alpha)), -1)
        paths[placed, 0] = 0
        state.tokens.paths[:] = state.arcs_of(_dimensions(state)[0])
        for level in self.levels:
            _, node = np.unique(branches[placed, level], return_inverse=True)
            state.resize(level, padded(node.max() + 2), np.zeros(len(state.dag.names), bool))
            paths[placed, level] = state.dag.nodes_of(level).start + node
        nodes = paths[np.repeat(np.arange(len(paths)), state.lengths), levels]
        state.tokens.paths[:, 0] = state.arcs_of(_dimensions(state))[nodes]
        self._set_alphas(state, alpha)
        _store_paths(state, paths)
        state.recount()

    def start(self, state: State, turn: Turn, clusters: Clusters | None) -> None:
        self._set_priors(state)
        if clusters is not None:
            self._search(state, clusters, turn.rng)
            return
        branches = self._draw_branches(state, turn.rng)
        if self.options.initial is not None:
            for level in self.levels:
                count = self.options_of(level).initial or 1
                own = turn.rng.integers(count, size=len(branches))
                branches[:, level] = np.unique(
                    branches[:, level - 1] * count + own, return_inverse=True
                )[1]
        self._plant(state, branches, turn.rng)

    def _search(self, state: State, clusters: Clusters, rng: np.random.Generator) -> None:
        """Find the leaves, then from the top down the likeliest number of nodes on each level."""
        documents, depth = np.flatnonzero(state.lengths), len(state.dag.levels)
        counts = clusters.counts(0, len(state.lengths))[documents]
        first = math.prod(self.options_of(level).initial or 4 for level in self.levels)
        leaves = find_leaves(counts, first, state.beta[-1] / depth, documents, clusters)
        joins = Dendrogram(counts, leaves)

        def plant(sizes: list[int]) -> float:
            rest = np.geomspace(sizes[-1], joins.size, depth - len(sizes) + 1)[1:]
            branches = np.zeros((len(state.lengths), depth), np.int64)
            branches[documents] = np.column_stack([joins.cut(round(n)) for n in [*sizes, *rest]])
            self._plant(state, branches, rng)
            for _ in range(LEVEL_SWEEPS):
                self._resample(state, documents, int(rng.integers(1 << 62)), new_paths=False)
            return log_words(state) + self.log_prior(state)

        sizes = [1]
        for _ in self.levels[:-1]:
            sizes = max(([*sizes, size] for size in joins.candidates(sizes[-1])), key=plant)
        plant(sizes)

    def _draw_branches(self, state: State, rng: np.random.Generator) -> Ints:
        """Draw the documents' paths from the prior: follow an earlier document, or branch off."""
        branches = np.zeros((len(state.lengths), len(state.dag.levels)), np.int64)
        for level, gamma in zip(self.levels, self._gammas(state)[1:], strict=True):
            earlier: dict[int, list[int]] = {}
            for document in np.flatnonzero(state.lengths).tolist():
                seats = earlier.setdefault(branches[document, level - 1], [])
                choice = int(rng.random() * (len(seats) + gamma))
                seats.append(seats[choice] if choice < len(seats) else document)
                branches[document, level] = seats[-1]
        return branches

    def _resample(self, state: State, documents: Ints, key: int, new_paths: bool) -> None:
        while True:
            paths = _paths(state)
            forest = self._forest(state, paths, *_shape(state, paths), own=True)
            done = resample(
                forest, _scratch(state), state.counts, state.tokens, documents, key, new_paths
            )
            _store_paths(state, paths)
            documents = documents[done:]
            if not len(documents):
                return
            self._make_room(state)

    def sample(self, state: State, documents: Ints, key: int) -> None:
        self._resample(state, documents, key, new_paths=True)

    def _restaurants(
        self, state: State, level: int, parent: Ints, members: Ints
    ) -> tuple[Ints, Ints, Ints]:
        """Return the sizes of a level's nodes, and the sizes and children of those above."""
        nodes, above = state.dag.nodes_of(level), state.dag.nodes_of(level - 1)
        children = np.bincount(parent[nodes][members[nodes] > 0], minlength=len(parent))
        return members[nodes], members[above], children[above]

    def update(self, state: State, turn: Turn) -> None:
        shape, alpha = _shape(state, _paths(state)), self._alphas(state)
        for level in self.levels:
            gamma, options = state.memory.shared[self._gamma_key(level)], self.options_of(level)
            if not options.learn:
                alpha[level] = options.alpha
            elif turn.learn:
                _, documents, children = self._restaurants(state, level, *shape)
                gamma[0] = draw_concentration(gamma, documents, children.sum(), turn.rng)
        self._set_alphas(state, alpha)
        self._make_room(state)

    def in_use(self, state: State, has_tokens: Bools) -> Bools:
        return np.asarray(_shape(state, _paths(state))[1] > 0)

    def log_prior(self, state: State) -> float:
        shape, alpha, lengths = _shape(state, _paths(state)), self._alphas(state), state.lengths
        seating = sum(
            log_seating(*self._restaurants(state, level, *shape), gamma)
            for level, gamma in zip(self.levels, self._gammas(state)[1:], strict=True)
        )
        level = state.dag.level[state.arc_topics[1:]][state.tokens.paths[:, 0] - 1]
        cells = np.repeat(np.arange(len(lengths)) * len(alpha), lengths) + level
        sizes = np.bincount(cells, minlength=len(lengths) * len(alpha)).reshape(-1, len(alpha))
        return seating + float(
            log_rising(alpha, sizes).sum() - log_rising(alpha.sum(), lengths).sum()
        )

    def tree(self, state: State) -> Tree:
        """As a chain of exits, the way on has the alphas of the levels below, shared by members."""
        (parent, members), alpha, level = (
            _shape(state, _paths(state)),
            self._alphas(state),
            state.dag.level,
        )
        onward = np.cumsum(alpha[::-1])[::-1][level] * members / members[parent]
        parent[members == 0] = parent[0] = -1
        return Tree(parent, onward, alpha[level])

    def check(self, state: State) -> None:
        dag, depth = state.dag, len(self.levels) + 1
        restaurants.expect(
            state.memory.shared[self.named("alphas")], (depth,), "f8", 1e-30, "alphas"
        )
        for level in self.levels:
            restaurants.expect(
                state.memory.shared[self._gamma_key(level)], (1,), "f8", 1e-30, "gamma"
            )
        if (
            len(dag.levels) != depth
            or (dag.topics != 1).any()
            or len(dag.child) != len(dag.names) - 1
        ):
            raise ValueError("the graph is no tree")
        if not len(state.tokens.paths):
            even = (dag.level[dag.child] == dag.level[dag.parent] + 1).all()
            if not (even and (dag.level[dag.is_leaf] == depth - 1).all()):
                raise ValueError("the tree's leaves are not all on its last level")
            return
        if (np.diff(state.open_edges.start) != (state.lengths > 0) * (depth - 1)).any():
            raise ValueError("a document has no path")
        paths = _paths(state)[state.lengths > 0]
        parent, _ = _shape(state, paths)
        if (dag.level[paths] != np.arange(depth)).any() or (
            parent[paths[:, 1:]] != paths[:, :-1]
        ).any():
            raise ValueError("the documents' paths make no tree")

    def infer(self, batch: State, sweeps: int, key: int) -> Floats:
        """Give each document one path, and average its tokens' levels on it."""
        paths = likeliest_paths(batch, batch.memory.shared[self.named("alphas")])
        nodes = np.zeros(len(batch.beta), np.int64)
        forest, scratch = self._forest(batch, paths, nodes, nodes, own=False), _scratch(batch)
        documents, tokens, burn_in = np.arange(len(paths)), batch.tokens, sweeps // 4
        cells, sizes = np.repeat(documents * paths.shape[1], batch.lengths), np.zeros(paths.size)
        tokens.paths[:] = 0
        for sweep in range(sweeps):
            resample(forest, scratch, batch.counts, tokens, documents, key + sweep, False)
            if sweep >= burn_in:
                sizes += np.bincount(
                    cells + batch.dag.level[tokens.paths[:, 0]], minlength=paths.size
                )
        mean = sizes.reshape(paths.shape) / (sweeps - burn_in) + forest.alpha
        shares = np.zeros((len(paths), len(nodes)))
        shares[documents[:, None], paths] = mean / mean.sum(axis=1, keepdims=True)
        return shares

    def draw_documents(self, frozen: State, weights: Floats, rng: np.random.Generator) -> None:
        draw_weights(frozen, frozen.memory.shared[self.named("alphas")], weights, rng)

    def imagine(self, state: State, rng: np.random.Generator) -> None:
        self._set_priors(state)
        self._plant(state, self._draw_branches(state, rng), rng)
        state.tokens.paths[:] = NOWHERE
