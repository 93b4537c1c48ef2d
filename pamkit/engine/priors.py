"""Priors: the starting values of those that a spec leaves open, and draws from them."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from pamkit.arrays import Floats, Ints
from pamkit.compiler.arcs import Arcs
from pamkit.compiler.choices import Choices
from pamkit.compiler.dag import Dag

ALPHA = 0.1
BETA = 0.05
# From a clustered start, the first two keep a document under its cluster while the topics form,
# and the others, each edge's alpha and the limit on a node's sum, let it use many children.
ROOT_ALPHA, EXIT_ALPHA = 0.01, 10.0
EDGE_ALPHA, EDGES_ALPHA = 0.5, 10.0
TOPICS_BETA = 2.5
"""The limit on the sum of all topics' betas there, since many topics are sharp ones."""


def first_alpha(dag: Dag, choices: Choices, clustered: bool = False) -> Floats:
    """Return each dimension's alpha."""
    stop, go = dag.gate.T
    exits = np.where(stop > 0, stop, dag.exit_alpha)[dag.topic_node]
    given = np.concatenate([dag.alpha, exits, go])
    default = np.full(len(given), ALPHA)
    if clustered:
        default = np.minimum(EDGE_ALPHA, EDGES_ALPHA / np.maximum(choices.degree[choices.urn], 1))
        at_root = choices.node == 0
        default[at_root] = np.minimum(default[at_root], ROOT_ALPHA if dag.parent.any() else ALPHA)
        exits = choices.child < 0
        default[exits] = EXIT_ALPHA / np.maximum(dag.topics, 1)[choices.node[exits]]
    return np.where(choices.urn < 0, 0, np.where(np.isnan(given), default, given))


def first_beta(dag: Dag, clustered: bool = False) -> Floats:
    """Return each topic's beta."""
    default = min(BETA, TOPICS_BETA / len(dag.topic_node)) if clustered else BETA
    return np.nan_to_num(dag.beta, nan=default)[dag.topic_node]


def normalised_by_path(arcs: Arcs, weight: Floats | Ints) -> Floats:
    """Scale the outlets of each path to sum to 1; other arcs get 1."""
    sums = np.bincount(arcs.path + 1, weight)
    return np.where(arcs.path < 0, 1, weight / np.maximum(sums, 1e-300)[arcs.path + 1])


def mean_shares(dag: Dag, arcs: Arcs, outlet_tokens: Ints | int = 0) -> Floats:
    """Return the posterior mean of the level distributions."""
    weight = np.full(len(arcs.path), dag.level_prior or 1.0)
    weight[arcs.path >= 0] += outlet_tokens
    return normalised_by_path(arcs, weight)


def log_rising(base: ArrayLike, count: ArrayLike) -> Floats:
    """Return log(base (base + 1) ... (base + count - 1))."""
    start = np.asarray(base, np.float64)
    return np.asarray(gammaln(start + np.asarray(count, np.float64)) - gammaln(start))


def log_gamma_draws(shape: Floats, rng: np.random.Generator) -> Floats:
    """Return the logarithms of Gamma(shape) draws, which for a tiny shape would underflow."""
    with np.errstate(divide="ignore", over="ignore"):
        return np.log(rng.standard_gamma(shape + 1)) - rng.standard_exponential(shape.shape) / shape


def log_dirichlet(shape: Floats, rng: np.random.Generator) -> Floats:
    """Return the logarithm of a Dirichlet draw along the last axis; -inf where the shape is 0."""
    logs = log_gamma_draws(shape, rng)
    logs -= logs.max(axis=-1, keepdims=True)
    return np.asarray(logs - np.log(np.exp(logs).sum(axis=-1, keepdims=True)))


def drawn_shares(dag: Dag, arcs: Arcs, arc_tokens: Ints, rng: np.random.Generator) -> Floats:
    """Draw the level distributions, given how many tokens took each outlet."""
    logs = log_gamma_draws(arc_tokens + (dag.level_prior or 1.0), rng)
    largest = np.full(arcs.path.max() + 2, -np.inf)
    np.maximum.at(largest, arcs.path, logs)
    return normalised_by_path(arcs, np.exp(np.maximum(logs - largest[arcs.path], -40)))


def drawn_weights(choices: Choices, alpha: Floats, rng: np.random.Generator) -> Floats:
    """Draw every urn's Dirichlet, for each row of alphas by dimension."""
    weights = np.zeros_like(alpha)
    order, first = choices.by_urn, choices.urn_start[:-1][choices.degree > 0]
    sizes = choices.degree[choices.degree > 0]
    logs = np.maximum(log_gamma_draws(alpha[:, order], rng), -1e300)
    drawn = np.exp(logs - np.repeat(np.maximum.reduceat(logs, first, axis=1), sizes, axis=1))
    weights[:, order] = drawn / np.repeat(np.add.reduceat(drawn, first, axis=1), sizes, axis=1)
    return weights
