"""The Indian buffet, as each document's set of open edges. The token step is the kernel's.

With D documents, a topic that m others have open is open in a document with chance
(m - sigma) / (D - 1 + delta), and a document has Poisson(lambda(1)) topics of its own, where

    lambda(m) = eta (1 - sigma)_(m - 1) (delta + sigma)_(D - m) / (1 + delta)_(D - 1)

and (x)_n is a rising factorial.
"""

import numpy as np

from pamkit.arrays import Bools, Floats, Ints
from pamkit.errors import PamkitError
from pamkit.process import Clusters, LevelProcess, State, Turn, log_dirichlet, log_rising
from pamkit_models.samplers import restaurants
from pamkit_models.samplers.buffet_step import Counter, redraw_rows
from pamkit_models.samplers.restaurants import RATE, SHAPE

TRIES = 1000
"""How often a simulated document goes round the buffet, if it needs a topic and takes none."""


def expected_topics(documents: int, eta: float, delta: float, sigma: float) -> float:
    """Return the mean number of topics open in at least one document."""
    before = np.arange(documents)
    return eta * float(
        np.exp(log_rising(delta + sigma, before) - log_rising(1 + delta, before)).sum()
    )


def log_rate(holders: Ints, documents: int, eta: float, delta: float, sigma: float) -> Floats:
    """Return log lambda(m), the mean number of topics open in a given set of m documents."""
    rest = log_rising(delta + sigma, documents - holders) - log_rising(1 + delta, documents - 1)
    return np.asarray(np.log(eta) + log_rising(1 - sigma, holders - 1) + rest)


def log_marginal(holders: Ints, documents: int, eta: float, delta: float, sigma: float) -> float:
    """Return the log marginal likelihood of a buffet whose topics are open in so many documents.

    It is a density over labelled topics: divide by K! for columns in a random order.
    """
    rates = log_rate(holders[holders > 0], documents, eta, delta, sigma)
    return float(rates.sum()) - expected_topics(documents, eta, delta, sigma)


class Buffet(LevelProcess):
    """Topic k is node k + 1, at the end of edge k. `holders` counts documents by node."""

    ties_alpha = True

    def first_size(self, level: int, documents: int, tokens: int) -> int:
        return restaurants.first_topics(self.options.initial, tokens)

    def _parameters(self, state: State) -> tuple[float, float, float]:
        return self.recall(state, "eta"), self.recall(state, "delta"), self.options.sigma

    def _holders(self, state: State) -> Ints:
        return state.memory.nodes[self.named("holders")][1:]

    @staticmethod
    def _rows(state: State) -> Bools:
        edges, rows = state.open_edges, np.zeros((len(state.lengths), len(state.beta)), bool)
        rows[np.repeat(np.arange(len(rows)), np.diff(edges.start)), edges.dimensions] = True
        return rows

    @staticmethod
    def _open(state: State, rows: Bools) -> None:
        document, topic = np.divmod(np.flatnonzero(rows), rows.shape[1])
        state.open_only(np.arange(rows.shape[1]), np.bincount(document, minlength=len(rows)), topic)

    def _adopt(self, state: State, rows: Bools) -> None:
        self._open(state, rows)
        state.memory.nodes[self.named("holders")] = np.append(len(rows), rows.sum(axis=0))
        state.alpha[state.edges_into(self.level)] = self.options.alpha
        for name in ("eta", "delta", "alpha"):
            self.remember(state, name, self.recall(state, name))

    def start(self, state: State, turn: Turn, clusters: Clusters | None) -> None:
        rows = np.zeros((len(state.lengths), len(state.beta)), bool)
        topics = state.arc_topics[state.tokens.paths[:, 0]]
        rows[np.repeat(np.arange(len(rows)), state.lengths), topics] = True
        self._adopt(state, rows)

    def _redraw(self, state: State, own: bool, order: Ints, proposals: Ints, key: int) -> None:
        (_, delta, sigma), holders = (
            self._parameters(state),
            state.memory.nodes[self.named("holders")],
        )
        counter = Counter(
            alpha=float(state.alpha[0]),
            sigma=float(sigma),
            crowd=float(holders[0] - own + delta),
            own=int(own),
            topics=len(order),
            first_arc=int(state.arcs_of(np.array(0))),
            rows=self._rows(state),
            holders=holders[1:] if own else holders[1:].copy(),
            order=order,
            proposals=proposals,
            eaten=np.full(len(order), -1),
            stream=np.zeros(1, np.uint64),
        )
        redraw_rows(counter, state.tokens, key)
        self._open(state, counter.rows)

    def update(self, state: State, turn: Turn) -> None:
        documents, rng, alpha = len(state.lengths), turn.rng, state.alpha[0]
        if not self.options.learn:
            alpha = self.options.alpha
        elif turn.learn:
            self._learn(state, rng)
        rate = np.exp(log_rate(np.array(1), documents, *self._parameters(state)))
        proposals, held = (
            rng.poisson(rate, documents),
            state.memory.nodes[self.named("holders")] > 0,
        )
        state.make_room(self.level, int(held[1:].sum() + proposals.sum()), held)
        state.alpha[state.edges_into(self.level)] = alpha
        self.remember(state, "alpha", alpha)
        self._redraw(
            state, True, rng.permutation(len(state.beta)), proposals, int(rng.integers(1 << 62))
        )

    def _learn(self, state: State, rng: np.random.Generator) -> None:
        """Draw eta from its conditional, and take a Metropolis step in log(delta + sigma)."""
        (_, delta, sigma), holders, documents = (
            self._parameters(state),
            self._holders(state),
            len(state.lengths),
        )
        exposure = expected_topics(documents, 1, delta, sigma)
        eta = rng.standard_gamma(SHAPE + np.count_nonzero(holders)) / (RATE + exposure)
        masses = (delta + sigma) * np.exp([0, rng.normal(0, 0.2)])
        odds = [
            log_marginal(holders, documents, eta, mass - sigma, sigma)
            + SHAPE * np.log(mass)
            - RATE * mass
            for mass in masses
        ]
        self.remember(state, "eta", eta)
        self.remember(state, "delta", masses[int(-rng.exponential() < odds[1] - odds[0])] - sigma)

    def log_prior(self, state: State) -> float:
        return log_marginal(self._holders(state), len(state.lengths), *self._parameters(state))

    def _chances(self, state: State) -> Floats:
        """Return the chance that a new document has each topic open."""
        (_, delta, sigma), holders = (
            self._parameters(state),
            state.memory.nodes[self.named("holders")],
        )
        return np.asarray(np.maximum(holders[1:] - sigma, 1e-9) / (holders[0] + delta))

    def mean_alpha(self, state: State, alpha: Floats) -> None:
        alpha[: len(state.beta)] *= self._chances(state)

    def check(self, state: State) -> None:
        holders = state.memory.nodes[self.named("holders")]
        restaurants.expect(holders, (len(state.dag.names),), "i8", 0, "buffet")
        restaurants.expect_positive(self, state, "eta", "alpha")
        _, delta, sigma = self._parameters(state)
        flat = len(state.dag.levels) == 2 and not state.dag.topics[0]
        if not (flat and 0 < delta + sigma < 1e30 and holders.max() == holders[0] > 0):
            raise ValueError("invalid buffet")
        if len(state.tokens.paths):
            rows = self._rows(state)
            if (np.append(len(rows), rows.sum(axis=0)) != holders).any():
                raise ValueError("the buffet does not match the open edges")

    def freeze(self, frozen: State) -> None:
        frozen.alpha[: len(frozen.beta)] = self.recall(frozen, "alpha")
        self._open(frozen, np.zeros((0, len(frozen.beta)), bool))

    def reopen(self, batch: State, key: int, fresh: bool) -> None:
        topics = len(batch.beta)
        if fresh:
            self._open(batch, np.ones((len(batch.lengths), topics), bool))
        else:
            self._redraw(batch, False, np.arange(topics), np.zeros(0, np.int64), key)

    def draw_documents(self, frozen: State, weights: Floats, rng: np.random.Generator) -> None:
        chances = self._chances(frozen)
        # The first open topic is drawn given that there is one, and those after it freely.
        first = chances * np.append(1, np.cumprod(1 - chances)[:-1])
        first = rng.choice(len(chances), (len(weights), 1), p=first / first.sum())
        topics = np.arange(len(chances))
        rows = (topics == first) | (topics > first) & (
            rng.random((len(weights), len(topics))) < chances
        )
        alpha = rows * self.recall(frozen, "alpha")
        weights[:, topics] = np.exp(log_dirichlet(alpha, rng))

    def imagine(self, state: State, rng: np.random.Generator) -> None:
        """Draw the buffet, given that every document with tokens has a topic.

        Where that is too rare to wait for, a document that took nothing goes round again.
        """
        lengths, parameters = state.lengths, self._parameters(state)
        if parameters[0] * TRIES < 20:
            raise PamkitError(f"to simulate, eta must be at least {20 / TRIES:g}.")
        patient = np.count_nonzero(lengths) * np.exp(-parameters[0]) < 4
        while True:
            taken = _visit(lengths > 0, not patient, *parameters, rng)
            if all(len(row) or not length for row, length in zip(taken, lengths, strict=True)):
                break
        dishes = np.concatenate(taken)
        rows = np.zeros((len(lengths), max(2, dishes.max() + 1)), bool)
        rows[np.repeat(np.arange(len(rows)), [*map(len, taken)]), dishes] = True
        state.resize(self.level, rows.shape[1], np.zeros(len(state.dag.names), bool))
        self._adopt(state, rows)


def _visit(
    hungry: Bools, insist: bool, eta: float, delta: float, sigma: float, rng: np.random.Generator
) -> list[Ints]:
    """Send the documents through the buffet in turn, and return what each took."""
    holders, taken, rate = np.zeros(0), list[Ints](), eta
    for before, needs_one in enumerate(hungry):
        for _ in range(TRIES):
            old = np.flatnonzero(rng.random(len(holders)) * (before + delta) < holders - sigma)
            row = np.append(old, len(holders) + np.arange(rng.poisson(rate)))
            if len(row) or not (insist and needs_one):
                break
        holders = np.append(holders, np.zeros(len(row) - len(old)))
        holders[row] += 1
        taken.append(row)
        rate *= (before + delta + sigma) / (before + 1 + delta)
    return taken
