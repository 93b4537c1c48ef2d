"""The HDP as stick weights, from which the kernel's ordinary token step draws.

The level has sticks pi ~ GEM(gamma). Under one parent an edge's prior is alpha * pi_k. Under
several, parent u has its own pi_u ~ DP(concentration, pi), and an edge's prior is alpha * pi_uk.
Unused nodes hold fresh sticks, and a token that takes one makes a new node.
"""

import numpy as np

from pamkit.arrays import Bools, Floats, Ints
from pamkit.errors import PamkitError
from pamkit.process import Clusters, LevelProcess, State, Turn, log_dirichlet
from pamkit_models.samplers import restaurants
from pamkit_models.samplers.restaurants import draw_concentration, draw_tables
from pamkit_models.samplers.split_merge import split_or_merge

NEGLIGIBLE = 0.5
"""Sticks are broken until the rest would expect this many of (the tables + 500) draws.

The last spare node holds all of that rest, so the only error is that two new nodes could fall
there in one sweep and be taken for one.
"""

LEARNING_CHANCE = 0.25
"""The share of sweeps after which the concentrations are redrawn, as they move slowly."""

MOST_SPARES = 10_000
CLOSED = np.log(1e-12)
"""An unused edge with less of its parent's sticks than this is closed, to avoid denormal floats."""


class Sticks(LevelProcess):
    move_period = 5

    def first_size(self, level: int, documents: int, tokens: int) -> int:
        name = self.spec.levels[level].name
        if any(link.parent == name for link in self.spec.all_connections):
            return self.options.initial or int(np.clip(np.sqrt(documents) / 4, 2, 30))
        return restaurants.first_topics(self.options.initial, tokens)

    def start(self, state: State, turn: Turn, clusters: Clusters | None) -> None:
        edges = state.edges_into(self.level)
        state.memory.nodes[self.named("sticks")] = (state.dag.level == self.level) / edges.shape[1]
        state.alpha[edges] = self.options.alpha / edges.shape[1]
        for name in ("alpha", "gamma", "concentration")[: 2 + (len(edges) > 1)]:
            self.remember(state, name, self.recall(state, name))

    def move(self, state: State, rng: np.random.Generator) -> None:
        """Split and merge topics, on a level of leaves under one parent."""
        edges, nodes = state.edges_into(self.level), state.dag.nodes_of(self.level)
        if len(edges) == 1 and state.dag.is_leaf[nodes.start]:
            sticks = state.memory.nodes[self.named("sticks")][nodes]
            priors = self.recall(state, "alpha"), self.recall(state, "gamma")
            for _ in range(self.move_period):
                if split_or_merge(state, edges[0], sticks, *priors, rng):
                    state.recount()

    def update(self, state: State, turn: Turn) -> None:
        edges, terms, rng = state.edges_into(self.level), turn.tally.dimensions, turn.rng
        own = np.zeros(len(state.alpha), bool)
        own[edges] = True
        terms = terms.where(own[terms.cell])
        opened = draw_tables(state.alpha[terms.cell], terms.tokens, terms.times, rng)
        tables = np.bincount(terms.cell, opened, len(own))[edges].astype(np.int64)

        top_tables = tables[0]
        if len(edges) > 1:  # a document's table is a customer of its parent's restaurant
            sticks = state.memory.nodes[self.named("sticks")][state.dag.nodes_of(self.level)]
            weight = np.tile(self.recall(state, "concentration") * sticks, len(edges))
            opened = draw_tables(weight, tables.ravel(), np.ones(tables.size, np.int64), rng)
            top_tables = opened.reshape(tables.shape).sum(axis=0)
        if turn.learn and self.options.learn and rng.random() < LEARNING_CHANCE:
            self._learn(state, turn, edges, tables, top_tables)
        self._draw_sticks(state, tables, top_tables, int(top_tables.sum()), rng)

    def _learn(self, state: State, turn: Turn, edges: Ints, tables: Ints, top_tables: Ints) -> None:
        urns, rng = turn.tally.urns, turn.rng
        own = np.isin(urns.cell, state.choices.urn[edges[:, 0]])
        mass = np.repeat(turn.tally.concentration(state, state.alpha)[own], urns.times[own])
        customers = np.repeat(urns.tokens[own], urns.times[own])
        self.remember(state, "alpha", draw_concentration(mass, customers, int(tables.sum()), rng))
        floors = [("gamma", top_tables.sum(), np.count_nonzero(top_tables))]
        if len(edges) > 1:
            floors.append(("concentration", tables.sum(axis=1), top_tables.sum()))
        for name, seated, opened in floors:
            self.remember(
                state, name, draw_concentration(self.recall(state, name), seated, int(opened), rng)
            )

    def _spare_sticks(
        self, log_rest: float, draws: int, gamma: float, rng: np.random.Generator
    ) -> Floats:
        """Break the rest of the stick. In logs, the breaks are a Poisson process of rate gamma."""
        depth = max(0.0, log_rest - np.log(NEGLIGIBLE / (draws + 500)))
        if gamma * depth > MOST_SPARES:
            raise PamkitError(
                f"gamma = {gamma:g} calls for more than {MOST_SPARES:,} nodes. Lower it."
            )
        breaks = np.sort(rng.uniform(0, depth, rng.poisson(gamma * depth)))
        left = np.exp(
            log_rest - np.concatenate([[0], breaks, [depth + rng.exponential(1 / gamma)]])
        )
        return np.asarray(left - np.append(left[1:], 0))

    def _draw_sticks(
        self, state: State, tables: Ints, top_tables: Ints, draws: int, rng: np.random.Generator
    ) -> None:
        gamma, used = self.recall(state, "gamma"), top_tables > 0
        logs = log_dirichlet(np.append(top_tables[used], gamma), rng)
        spares = self._spare_sticks(logs[-1], draws, gamma, rng)

        # The counts follow their nodes if the level is resized.
        nodes, memory = state.dag.nodes_of(self.level), state.memory.nodes
        rank = memory[self.named("sticks")] = np.zeros(len(state.dag.names))
        rank[nodes][used] = 1 + np.arange(len(logs) - 1)
        state.make_room(self.level, len(logs) - 1 + len(spares), rank > 0)
        sticks = memory[self.named("sticks")][state.dag.nodes_of(self.level)]
        held: Bools = sticks > 0
        order = sticks[held].astype(np.int64) - 1
        sticks[held] = np.exp(logs[order])
        sticks[np.flatnonzero(~held)[: len(spares)]] = spares

        edges = state.edges_into(self.level)
        with np.errstate(divide="ignore"):
            logs = np.log(sticks)[None]
        if len(edges) > 1:
            shape = np.tile(self.recall(state, "concentration") * sticks, (len(edges), 1))
            shape[:, held] += tables[:, used][:, order]
            logs = log_dirichlet(shape, rng)
        state.alpha[edges] = self.recall(state, "alpha") * np.exp(logs) * (logs > CLOSED)

    def mean_alpha(self, state: State, alpha: Floats) -> None:
        """Leave every edge between the nodes in use open to new documents."""
        edges = state.edges_into(self.level)
        alpha[edges] = np.maximum(alpha[edges], 1e-9 * self.recall(state, "alpha"))

    def check(self, state: State) -> None:
        sticks = state.memory.nodes[self.named("sticks")]
        restaurants.expect(sticks, (len(state.dag.names),), "f8", 0, "sticks")
        restaurants.expect_positive(self, state, "alpha", "gamma", "concentration")

    def imagine(self, state: State, rng: np.random.Generator) -> None:
        tables = np.zeros(state.edges_into(self.level).shape, np.int64)
        self._draw_sticks(state, tables, tables[0], len(state.tokens.paths), rng)
