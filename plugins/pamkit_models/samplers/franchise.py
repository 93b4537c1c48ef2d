"""HPY-LDA with every table kept. Tokens are resampled one by one, so it runs on one thread."""

import numpy as np

from pamkit.arrays import Floats, Ints
from pamkit.kernel import NOWHERE, padded
from pamkit.process import Clusters, LevelProcess, State, Turn
from pamkit_models.samplers import restaurants
from pamkit_models.samplers.franchise_step import Menu, Room, reseat, seat_together
from pamkit_models.samplers.restaurants import draw_concentration, log_seating

DRAWN_STICKS = 256
"""How many of a new document's own sticks are drawn; the rest is spread like the corpus's."""

_NO_PREDICTIONS = np.zeros((0, 0))


class Franchise(LevelProcess):
    """Topic k is node k + 1. `tables` holds m_k by node, and `table` each token's table."""

    own_step = True

    def first_size(self, level: int, documents: int, tokens: int) -> int:
        return restaurants.first_topics(self.options.initial, tokens)

    def _tables(self, state: State) -> Ints:
        return state.memory.nodes[self.named("tables")][1:]

    def _count_tables(self, state: State, table: Ints) -> Ints:
        dish = np.zeros(len(table), np.int64)
        dish[table] = 1 + state.arc_topics[state.tokens.paths[:, 0]]
        return np.bincount(dish[dish > 0], minlength=len(state.dag.names))

    def start(self, state: State, turn: Turn, clusters: Clusters | None) -> None:
        table = state.memory.tokens[self.named("table")] = np.zeros(len(state.tokens.paths), "i4")
        seat_together(state.tokens, table, np.full(len(state.arc_topics), -1))
        state.memory.nodes[self.named("tables")] = self._count_tables(state, table)
        for name in ("alpha", "gamma"):
            self.remember(state, name, self.recall(state, name))

    def _restaurants(self, state: State, table: Ints, own: bool) -> tuple[Menu, Room]:
        options, tables, counts = self.options, self._tables(state), state.counts
        width, longest = padded(len(tables)), int(state.lengths.max()) + 1
        weight = np.zeros(width, np.float32)
        weight[: len(tables)] = np.where(tables > 0, tables - options.top_discount, 0)
        menu = Menu(
            gamma=self.recall(state, "gamma"),
            top_discount=float(options.top_discount),
            own=int(own),
            topics=len(tables),
            width=width,
            first_arc=int(state.arcs_of(np.array(0))),
            tables=tables,
            serial=state.serial[1:],
            sums=np.array([tables.sum(), np.count_nonzero(tables)]),
            weight=weight,
            inverse=(1 / (counts.totals + counts.prior_total.astype(float))).astype(np.float32),
        )
        size, dish, eating, serving = (
            np.zeros(n, np.int32) for n in (longest, longest, width, width)
        )
        scratch = np.zeros(width, np.float32), np.zeros(width, np.float32), np.zeros(1, np.uint64)
        alpha, discount = self.recall(state, "alpha"), float(options.discount)
        return menu, Room(alpha, discount, table, size, dish, eating, serving, *scratch)

    def sample(self, state: State, documents: Ints, key: int) -> None:
        resume = 0
        while True:
            rooms = self._restaurants(state, state.memory.tokens[self.named("table")], own=True)
            done, resume = reseat(
                *rooms, state.counts, state.tokens, documents, resume, key, _NO_PREDICTIONS
            )
            documents = documents[done:]
            if not len(documents):
                return
            self._make_room(state)

    def _make_room(self, state: State) -> None:
        used = state.memory.nodes[self.named("tables")] > 0
        state.make_room(self.level, int(used.sum()) + 4, used)

    def _seating(self, state: State) -> tuple[Ints, Ints]:
        """Return the size of every table, and each document's number of tables."""
        table = state.memory.tokens[self.named("table")]
        sizes = np.bincount(table, minlength=len(table))
        return sizes, np.diff(np.searchsorted(np.flatnonzero(sizes), state.tokens.offsets))

    def update(self, state: State, turn: Turn) -> None:
        if turn.learn and self.options.learn:
            tables = self._tables(state)
            floors = (
                ("alpha", self.options.discount, state.lengths, self._seating(state)[1]),
                ("gamma", self.options.top_discount, tables.sum(), np.count_nonzero(tables)),
            )
            for name, discount, customers, opened in floors:
                # Each table's factor (c + discount i) is split at random between its two terms.
                value = self.recall(state, name)
                beyond = np.cumsum(np.bincount(np.atleast_1d(opened))[::-1])[::-1][1:]
                chance = value / (value + discount * np.arange(len(beyond)))
                powers = turn.rng.binomial(beyond, chance).sum()
                self.remember(state, name, draw_concentration(value, customers, powers, turn.rng))
        self._make_room(state)
        self._show_prior(state)

    def _show_prior(self, state: State) -> None:
        weight = np.maximum(self._tables(state) - self.options.top_discount, 0)
        state.alpha[state.edges_into(self.level)] = (
            self.recall(state, "alpha") * weight / weight.sum()
        )

    def mean_alpha(self, state: State, alpha: Floats) -> None:
        edges = state.edges_into(self.level)
        alpha[edges] = np.maximum(alpha[edges], 1e-9 * self.recall(state, "alpha"))

    def log_prior(self, state: State) -> float:
        if self.named("table") not in state.memory.tokens:
            return 0.0
        options, tables, (sizes, opened) = self.options, self._tables(state), self._seating(state)
        rooms = log_seating(
            sizes, state.lengths, opened, self.recall(state, "alpha"), options.discount
        )
        top = np.array([tables.sum()]), np.array([np.count_nonzero(tables)])
        return rooms + log_seating(tables, *top, self.recall(state, "gamma"), options.top_discount)

    def check(self, state: State) -> None:
        tables, tokens = state.memory.nodes[self.named("tables")], state.tokens
        restaurants.expect(tables, (len(state.dag.names),), "i8", 0, "table counts")
        restaurants.expect_positive(self, state, "alpha", "gamma")
        if len(state.dag.levels) != 2 or state.dag.topics[0] or not tables[1:].any():
            raise ValueError("the topics are not flat")
        if len(tokens.paths):
            table, arcs = state.memory.tokens[self.named("table")], tokens.paths[:, 0]
            restaurants.expect(table, arcs.shape, "i4", 0, "tables")
            owner = np.searchsorted(tokens.offsets, table, side="right") - 1
            if (owner != np.repeat(np.arange(len(state.lengths)), state.lengths)).any():
                raise ValueError("a token sits in another document")
            dish = np.zeros_like(arcs)
            dish[table] = arcs
            if (dish[table] != arcs).any() or (self._count_tables(state, table) != tables).any():
                raise ValueError("the tables do not match the topics")

    def infer(self, batch: State, sweeps: int, key: int) -> Floats:
        documents = np.arange(len(batch.lengths))
        batch.tokens.paths[:] = NOWHERE
        rooms = self._restaurants(batch, np.zeros(len(batch.tokens.paths), np.int32), own=False)
        odds = np.zeros((len(documents), len(batch.beta)))
        for sweep in range(sweeps):
            kept = odds if sweep >= sweeps // 4 else _NO_PREDICTIONS
            reseat(*rooms, batch.counts, batch.tokens, documents, 0, key + sweep, kept)
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def draw_documents(self, frozen: State, weights: Floats, rng: np.random.Generator) -> None:
        edges, discount = frozen.edges_into(self.level)[0], self.options.discount
        menu, size = frozen.alpha[edges] / frozen.alpha[edges].sum(), (len(weights), DRAWN_STICKS)
        rest = self.recall(frozen, "alpha") + discount * np.arange(1, DRAWN_STICKS + 1)
        pieces = rng.beta(1 - discount, rest, size)
        left = np.cumprod(1 - pieces, axis=1)
        pieces[:, 1:] *= left[:, :-1]
        weights[:, edges] = left[:, -1:] * menu
        np.add.at(
            weights, (np.arange(len(weights))[:, None], rng.choice(edges, size, p=menu)), pieces
        )

    def imagine(self, state: State, rng: np.random.Generator) -> None:
        options, dishes, topics = self.options, _Restaurant(rng), []
        for length in state.lengths:
            room, served = _Restaurant(rng), list[int]()
            for _ in range(length):
                table = room.seat(options.alpha, options.discount)
                if table == len(served):
                    served.append(dishes.seat(options.gamma, options.top_discount))
                topics.append(served[table])
        state.resize(self.level, max(2, len(dishes.sizes)), np.zeros(len(state.dag.names), bool))
        state.memory.nodes[self.named("tables")] = np.bincount(
            1 + np.repeat(np.arange(len(dishes.sizes)), dishes.sizes),
            minlength=len(state.dag.names),
        )
        state.tokens.paths[:, 0] = state.arcs_of(np.array(topics))
        self._show_prior(state)


class _Restaurant:
    """A Pitman-Yor restaurant that seats one customer after another."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.sizes: list[int] = []
        self._rng, self._joiners = rng, list[int]()

    def seat(self, concentration: float, discount: float) -> int:
        """A table weighs 1 - discount for its first customer, and 1 for each who joined."""
        tables, joiners = len(self.sizes), len(self._joiners)
        point = self._rng.random() * (tables + joiners + concentration) - joiners
        if point >= tables * (1 - discount):
            self.sizes.append(1)
            return tables
        table = self._joiners[int(point + joiners)] if point < 0 else int(point / (1 - discount))
        self.sizes[table] += 1
        self._joiners.append(table)
        return table
