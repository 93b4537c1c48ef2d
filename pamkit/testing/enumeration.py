"""The exact posterior of a finite graph on a tiny corpus, by summing over every token's route.

It reads the expanded DAG and shares nothing with the lowering or the kernel.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from pamkit.arrays import Array, Floats
from pamkit.compiler.dag import Dag
from pamkit.compiler.expand import expand
from pamkit.corpus import Corpus
from pamkit.engine.priors import ALPHA, BETA
from pamkit.sampling import Chain
from pamkit.spec import Spec
from pamkit.testing.monte_carlo import assert_agree

MOST_STATES = 3_000_000
TOKENS = [(0, "cat"), (0, "ant"), (1, "cat"), (0, "cat"), (1, "bee"), (2, "ant")]
"""The default corpus, as (document, word), is as many of these as can be enumerated."""


class Draw(NamedTuple):
    """One outcome of one Dirichlet-multinomial, which is the document's unless it is `shared`."""

    urn: Hashable
    outcome: Hashable
    alpha: float
    shared: bool = False


class Route(NamedTuple):
    draws: tuple[Draw, ...]
    nodes: tuple[int, ...]
    topic: int


def routes(
    dag: Dag, nodes: tuple[int, ...] = (0,), draws: tuple[Draw, ...] = ()
) -> Iterator[Route]:
    """Yield every way to generate a token that begins with a given walk."""
    node = nodes[-1]
    own = np.flatnonzero(dag.topic_node == node).tolist()
    if dag.is_leaf[node] and dag.level_prior is None:
        yield Route(draws, nodes, own[0])
    elif dag.is_leaf[node]:
        for topic in np.flatnonzero(np.isin(dag.topic_node, nodes)).tolist():
            yield Route((*draws, Draw(nodes, topic, dag.level_prior or 0, True)), nodes, topic)
    elif dag.gate[node, 0]:
        yield Route((*draws, Draw(("gate", node), "stop", dag.gate[node, 0])), nodes, own[0])
        draws = (*draws, Draw(("gate", node), "go", dag.gate[node, 1]))
    elif dag.level_prior is None:
        for topic in own:
            alpha = np.nan_to_num(dag.exit_alpha[node], nan=ALPHA)
            yield Route((*draws, Draw(node, ("exit", topic), alpha)), nodes, topic)
    for edge in np.flatnonzero(dag.parent == node):
        child, alpha = int(dag.child[edge]), np.nan_to_num(dag.alpha[edge], nan=ALPHA)
        yield from routes(dag, (*nodes, child), (*draws, Draw(node, child, alpha)))


def _labels(spec: Spec) -> list[str | None]:
    """Return labels for the default corpus's three documents."""
    names = [node.name for level in spec.levels if level.observed for node in level.nodes or ()]
    return [names[0], None, names[-1]] if names else ["first", "second", None]


def _route_count(spec: Spec) -> int:
    dag = expand(spec, sorted(filter(None, _labels(spec))))
    return sum(1 for _ in islice(routes(dag), int(MOST_STATES**0.5) + 1))


def can_enumerate(spec: Spec) -> bool:
    """Whether the spec is finite, and small enough for the routes of two tokens."""
    return (
        not any(level.process for level in spec.levels) and _route_count(spec) ** 2 <= MOST_STATES
    )


def tiny_corpus(spec: Spec) -> Corpus:
    """Return the largest default corpus whose posterior can be enumerated."""
    size = int(np.log(MOST_STATES) / np.log(max(2, _route_count(spec))))
    documents = [[word for owner, word in TOKENS[:size] if owner == d] for d in range(3)]
    return Corpus.from_tokens(documents, labels=_labels(spec))


@dataclass(frozen=True)
class Posterior:
    """Tokens are in reading order."""

    log_evidence: float
    same_topic: Floats  # (tokens, tokens)
    topic: Floats  # (tokens, topics)
    node: Floats  # (tokens, nodes) the chance that it is the highest of its level on the path


def _along(values: Array, *axes: int, tokens: int) -> Array:
    """Reshape a vector or matrix over routes so that it lies along some tokens' axes."""
    return values.reshape([len(values) if axis in axes else 1 for axis in range(tokens)])


def _allowed(dag: Dag, every: list[Route], label: str | None) -> Array:
    """Return which routes a document with a label may take."""
    barred = {
        n for n in np.flatnonzero(dag.observed[dag.level]) if label not in (None, dag.names[n])
    }
    return np.array([not barred & set(route.nodes) for route in every])


def _prior(dag: Dag, every: list[Route], corpus: Corpus) -> Floats:
    """Return the prior of all the tokens' routes, as a product of Polya urn draws."""
    owner = np.repeat(np.arange(len(corpus)), np.diff(corpus.offsets))
    tokens, hops = len(owner), max(len(route.draws) for route in every)
    urns: dict[Hashable, int] = {}
    outcomes: dict[Hashable, int] = {}
    urn, outcome = np.full((2, len(every), hops), -1)
    alpha, shared = np.ones((len(every), hops)), np.zeros((len(every), hops), bool)
    for r, route in enumerate(every):
        for h, draw in enumerate(route.draws):
            urn[r, h], outcome[r, h] = (
                urns.setdefault(draw.urn, len(urns)),
                outcomes.setdefault(draw, len(outcomes)),
            )
            alpha[r, h], shared[r, h] = draw.alpha, draw.shared

    joint = np.ones((len(every),) * tokens)
    for i in range(tokens):
        allowed = _allowed(dag, every, corpus.labels[owner[i]] if corpus.labels else None)
        _, first = np.unique(np.where(allowed[:, None], outcome, -1), return_index=True)
        first = first[(outcome.flat[first] >= 0) & allowed[first // hops]]
        mass = np.bincount(urn.flat[first] + 1, alpha.flat[first], len(urns) + 1)
        joint *= _along(allowed, i, tokens=tokens)
        for h in range(hops):
            real = (urn[:, h] >= 0) & allowed
            above = _along(np.where(real, alpha[:, h], 1), i, tokens=tokens)
            below = _along(np.where(real, mass[urn[:, h] + 1], 1), i, tokens=tokens)
            for j in range(i):
                counts = real & (shared[:, h] | (owner[i] == owner[j]))
                above = above + _along(
                    (outcome[:, :, None] == outcome[:, h]).any(1) & counts, j, i, tokens=tokens
                )
                below = below + _along(
                    (urn[:, :, None] == urn[:, h]).any(1) & counts, j, i, tokens=tokens
                )
            joint *= above / below
    return joint


def enumerate_posterior(spec: Spec, corpus: Corpus) -> Posterior:
    """Return the exact posterior under fixed priors, with the random start's defaults."""
    dag = expand(spec, sorted(filter(None, set(corpus.labels or ()))))
    every, tokens, words = list(routes(dag)), len(corpus.words), corpus.words
    if len(every) ** tokens > 10 * MOST_STATES:
        raise ValueError(f"{tokens} tokens with {len(every)} routes each are too many to enumerate")
    topic = np.array([route.topic for route in every])
    seeds = np.array(
        [[dag.seeds.get(node, {}).get(w, 0) for w in corpus.vocabulary] for node in dag.topic_node]
    )
    beta = (np.nan_to_num(dag.beta, nan=BETA)[dag.topic_node, None] + seeds)[topic]
    together = topic[:, None] == topic

    joint = _prior(dag, every, corpus)
    for i in range(tokens):
        above, below = (
            _along(beta[:, words[i]], i, tokens=tokens),
            _along(beta.sum(axis=1), i, tokens=tokens),
        )
        for j in range(i):
            above = above + _along(together, j, i, tokens=tokens) * (words[i] == words[j])
            below = below + _along(together, j, i, tokens=tokens)
        joint *= above / below
    evidence = joint.sum()

    def marginal(*axes: int) -> Floats:
        return np.asarray(joint.sum(axis=tuple(set(range(tokens)) - set(axes))) / evidence)

    same = np.eye(tokens)
    for i, j in combinations(range(tokens), 2):
        same[i, j] = same[j, i] = marginal(i, j)[together].sum()
    passes = np.zeros((len(every), len(dag.names)))
    for r, route in enumerate(every):
        passes[r, [*{dag.level[node]: node for node in reversed(route.nodes)}.values()]] = 1
    by_route = np.array([marginal(i) for i in range(tokens)])
    by_topic = by_route @ (topic[:, None] == np.arange(len(dag.topic_node)))
    return Posterior(float(np.log(evidence)), same, by_topic, by_route @ passes)


def check_against_enumeration(
    spec: Spec,
    corpus: Corpus | None = None,
    samples: int = 4000,
    seed: int = 0,
    exact: Posterior | None = None,
) -> None:
    """Raise unless a chain gives every token each topic, node and companion at the exact rate."""
    corpus = corpus or tiny_corpus(spec)
    exact = exact or enumerate_posterior(spec, corpus)
    chain = Chain(spec, corpus, seed, learn_priors=False, start="random")
    dag, tokens = chain.state.dag, len(corpus.words)
    pairs = np.triu_indices(tokens, 1)
    expected = {
        f"tokens {i} and {j} share a topic": exact.same_topic[i, j]
        for i, j in zip(*pairs, strict=True)
    }
    for verb, ids, table in (
        ("is from", dag.topic_ids, exact.topic),
        ("passes", dag.ids, exact.node),
    ):
        expected |= {
            f"token {i} {verb} {ids[k]}": chance for (i, k), chance in np.ndenumerate(table)
        }

    rank = np.arange(len(dag.names)) - np.searchsorted(dag.level, dag.level)
    chain.sweep(100)
    rows = []
    for _ in range(samples):
        chain.sweep()
        topics, nodes = chain.token_topics(), np.array([*map(chain.token_nodes, dag.levels)])
        tables = (
            (topics[:, None] == topics)[pairs],
            topics[:, None] == np.arange(len(dag.topic_node)),
        )
        rows.append(np.concatenate([*tables, rank == nodes[dag.level].T], axis=None))
    assert_agree(rows, expected)
