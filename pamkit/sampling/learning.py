"""The joint likelihood, and the Gibbs EM updates that raise it by changing the priors.

Both updates are Minka's (2000) fixed point for a Dirichlet-multinomial, with a weak Gamma
hyperprior, without which an alpha that no document uses would reach zero and stay there.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import digamma

from pamkit.arrays import Floats, Ints
from pamkit.engine import words
from pamkit.engine.priors import log_rising
from pamkit.engine.process import LevelProcess
from pamkit.engine.state import State
from pamkit.engine.tally import Tally, WordTally

SHAPE, RATE = 0.01, 1.0
ITERATIONS = 3


def _slope(base: Floats, count: Ints) -> Floats:
    """Return the derivative of `log_rising` in its base."""
    return np.asarray(digamma(base + count) - digamma(base))


def log_paths(state: State, tally: Tally) -> float:
    """Return log p(the tokens' edges | alpha)."""
    edges, urns = tally.dimensions, tally.urns
    taken = edges.times * log_rising(state.alpha[edges.cell], edges.tokens)
    offered = urns.times * log_rising(tally.concentration(state, state.alpha), urns.tokens)
    return float(taken.sum() - offered.sum())


def log_outlets(state: State, arc_tokens: Ints) -> float:
    """Return log p(the tokens' levels | their edges), with the level distributions summed out."""
    path, prior = state.layout.arcs.path, state.dag.level_prior or 1.0
    tokens, path = arc_tokens[path >= 0], path[path >= 0]
    taken = log_rising(np.full(len(path), prior), tokens)
    return float(
        taken.sum() - log_rising(prior * np.bincount(path), np.bincount(path, tokens)).sum()
    )


def _ties(state: State, processes: Sequence[LevelProcess]) -> Ints:
    """Return a number for each dimension, shared by those that share an alpha; 0 if it is fixed."""
    dag, choices = state.dag, state.choices
    learned = (choices.urn >= 0) & (choices.degree[choices.urn] > 1)
    learned &= dag.learn_alpha[dag.level[choices.node]]
    ties = np.where(learned, 1 + np.arange(len(learned)), 0)
    for process in processes:
        for level in process.levels:
            edges = state.edges_into(level).ravel()
            ties[edges] = ties[edges[0]] if process.ties_alpha else 0
    return ties


def learn_alpha(state: State, tally: Tally, processes: Sequence[LevelProcess]) -> None:
    """Update the alphas that the spec lets be learned."""
    choices, edges, urns = state.choices, tally.dimensions, tally.urns
    ties, alpha = _ties(state, processes), state.alpha
    for _ in range(ITERATIONS if ties.any() else 0):
        gains = edges.times * _slope(alpha[edges.cell], edges.tokens)
        costs = urns.times * _slope(tally.concentration(state, alpha), urns.tokens)
        cost = np.bincount(urns.cell, costs, choices.urns)[choices.urn]
        cost[state.open_edges.restricted] = 0
        cost += np.bincount(tally.open_dimension, costs[tally.open_term], len(alpha))
        gain = np.bincount(ties[edges.cell], gains, len(alpha) + 1)[ties]
        updated = (alpha * gain + SHAPE) / (np.bincount(ties, cost)[ties] + RATE)
        alpha = np.where(ties > 0, updated, alpha)
    state.alpha = alpha


def learn_beta(state: State, tally: WordTally) -> None:
    """Scale each level's betas by one factor, so that a node's own beta keeps its ratio."""
    dag, terms, beta, size = state.dag, tally.terms, state.beta, state.vocabulary_size
    level, levels = dag.level[dag.topic_node], len(dag.levels)
    for _ in range(ITERATIONS if dag.learn_beta.any() else 0):
        own = beta[terms.cell]
        gains = terms.times * own * _slope(own + tally.extra, terms.tokens)
        costs = size * beta * _slope(words.prior_totals(beta, state.seeds, size), tally.totals)
        gain = np.bincount(level[terms.cell], gains, levels)[level]
        mean = (np.bincount(level, beta, levels) / np.maximum(np.bincount(level, None, levels), 1))[
            level
        ]
        factor = (gain + SHAPE) / (np.bincount(level, costs, levels)[level] + RATE * mean)
        beta = np.where(dag.learn_beta[level], beta * factor, beta)
    state.beta = beta
