"""Splitting one of an HDP's topics in two, or merging two, by Metropolis-Hastings.

One token at a time, a sampler almost never separates two themes that share a topic. A split gives
the parts u and 1 - u of the topic's stick, starts each with one anchor token, and deals out the
rest in turn, each given those before (Dahl's sequential allocation, 2003). With u uniform, the
sticks contribute gamma / (u (1 - u)) to the odds, and the anchors cancel its denominator.
"""

import math

import numpy as np

from pamkit.arrays import Floats, Ints
from pamkit.kernel import kernel, mix, uniform64
from pamkit.process import State


@kernel
def _allocate(
    words: Ints,
    side: Ints,
    anchors: tuple[int, int],
    runs: Ints,
    prior: tuple[float, float],
    beta: float,
    emitted: Ints,
    splitting: bool,
    key: int,
    stream: Ints,
) -> float:
    """Return the log odds of the split against the merged topic, less the proposal's log chance.

    `runs` has each document's range of `words`, in the order of dealing. When `splitting`, the
    sides are drawn; otherwise they are read. `emitted` is (vocabulary, 2) zeros.
    """
    stream[0], mass, (first, second) = mix(key, 0), beta * len(emitted), anchors
    log_odds = math.log((mass + 1) / mass * beta / (beta + (words[first] == words[second])))
    emitted[words[first], 0] = emitted[words[second], 1] = left_size = right_size = 1
    odds = 1.0
    for run in range(len(runs)):
        start, stop = runs[run, 0], runs[run, 1]
        left, right = prior[0] + (start <= first < stop), prior[1] + (start <= second < stop)
        if start <= first < stop and start <= second < stop:
            log_odds += math.log((prior[0] + prior[1]) / (prior[0] + prior[1] + 1))
        for token in range(start, stop):
            if token in anchors:
                continue
            word = np.uint32(words[token])
            to_left = left * (emitted[word, 0] + beta) / (left_size + mass)
            to_either = to_left + right * (emitted[word, 1] + beta) / (right_size + mass)
            merged = (emitted[word, 0] + emitted[word, 1] + beta) / (left_size + right_size + mass)
            odds *= to_either / ((left + right) * merged)
            if not 1e-100 < odds < 1e100:
                log_odds, odds = log_odds + math.log(odds), 1.0
            if splitting:
                side[token] = uniform64(stream) * to_either >= to_left
            went = side[token]
            emitted[word, went] += 1
            left, right = left + (1 - went), right + went
            left_size, right_size = left_size + (1 - went), right_size + went
    return log_odds + math.log(odds)


def split_or_merge(
    state: State, edges: Ints, sticks: Floats, alpha: float, gamma: float, rng: np.random.Generator
) -> bool:
    """Try one move among the topics at the ends of one parent's edges; return whether it was taken.

    The paths, `sticks` and `state.alpha` are changed, but not the word counts.
    """
    arcs, paths = state.arcs_of(edges), state.tokens.paths[:, 0]
    sizes = state.counts.totals[state.arc_topics[arcs]].astype(np.int64)
    total, splitting = sizes.sum(), rng.random() < 0.5
    if total < 2:
        return False
    left = np.searchsorted(np.cumsum(sizes), rng.integers(total), side="right")
    others = np.where(np.arange(len(sizes)) == left, 0, sizes)
    if (sizes[left] < 2 or sizes.all()) if splitting else not others.any():
        return False

    if splitting:
        right, part = sizes.argmin(), rng.random()
        tokens = np.flatnonzero(paths == arcs[left])
        first, second = rng.choice(len(tokens), 2, replace=False)
        side, stick = (np.arange(len(tokens)) == second).astype(np.int64), sticks[left]
    else:
        right = np.searchsorted(np.cumsum(others), rng.integers(others.sum()), side="right")
        tokens = np.flatnonzero((paths == arcs[left]) | (paths == arcs[right]))
        side, stick = (paths[tokens] == arcs[right]).astype(np.int64), sticks[left] + sticks[right]
        first, second = (rng.choice(np.flatnonzero(side == which)) for which in (0, 1))
        part = sticks[left] / stick

    bounds = np.searchsorted(tokens, state.tokens.offsets)
    held = rng.permutation(np.flatnonzero(np.diff(bounds)))
    log_odds = _allocate(
        state.tokens.words[tokens],
        side,
        (int(first), int(second)),
        np.column_stack([bounds[held], bounds[held + 1]]),
        (float(alpha * stick * part), float(alpha * stick * (1 - part))),
        float(state.beta[state.arc_topics[arcs[left]]]),
        np.zeros((state.vocabulary_size, 2), np.int32),
        bool(splitting),
        int(rng.integers(1 << 62)),
        np.zeros(1, np.uint64),
    )
    # A split's second anchor is one of the topic's other tokens; a merge's, any in another topic.
    log_odds += np.log(gamma * (len(tokens) - 1) / (total - np.count_nonzero(side == 0)))
    if -rng.exponential() > (log_odds if splitting else -log_odds):
        return False
    if not splitting:
        side[:], part = 0, 1.0
    paths[tokens] = np.where(side, arcs[right], arcs[left])
    sticks[left], sticks[right] = stick * part, stick * (1 - part)
    state.alpha[edges] = alpha * sticks
    return True
