"""Geweke's (2004) test, which needs no exact answer.

Paths and words can be drawn together in two ways: straight from the prior, or by a chain that
alternates a sweep of the sampler with fresh words for its topics. Only if the sampler leaves the
posterior unchanged do the two have the same distribution.
"""

import numpy as np

from pamkit.corpus import Corpus
from pamkit.engine.process import processes_of
from pamkit.engine.state import State
from pamkit.engine.streams import generator_of
from pamkit.sampling import Chain
from pamkit.sampling.view import View
from pamkit.simulation import draw_paths, draw_words, shown, simulate
from pamkit.spec import Spec
from pamkit.testing.monte_carlo import assert_agree, mean_and_error

LENGTHS = (4, 3, 2, 1)
VOCABULARY = 3
PRIOR_DRAWS = 0.2
"""Independent draws from the prior, for each sweep of the chain."""


def _statistics(view: View) -> dict[str, float]:
    """Return measures that do not depend on the order of tokens or the numbering of nodes."""
    state, topics = view.state, view.token_topics()
    owner, words = np.repeat(np.arange(len(LENGTHS)), LENGTHS), state.tokens.words[: len(topics)]
    pairs = np.triu_indices(len(topics), 1)
    within = (owner[:, None] == owner)[pairs]
    same_topic = (topics[:, None] == topics)[pairs]
    found = {
        "topics in use": len(set(topics)),
        "pairs with one topic in a document": same_topic[within].mean(),
        "pairs with one topic across documents": same_topic[~within].mean(),
        "pairs with one topic and one word": (same_topic & (words[:, None] == words)[pairs]).mean(),
    }
    emitter = state.dag.level[state.dag.topic_node[view.shown_topics[topics]]]
    for level, name in list(enumerate(state.dag.levels))[1:]:
        nodes = view.token_nodes(level)
        same_node = ((nodes[:, None] == nodes) & (nodes >= 0))[pairs]
        found[f"tokens that {name} emits"] = (emitter == level).mean()
        found[f"nodes in use in {name}"] = len(set(nodes) - {-1})
        found[f"pairs with one node of {name} in a document"] = same_node[within].mean()
        found[f"pairs with one node of {name} across documents"] = same_node[~within].mean()
    return found


def _redraw_words(state: State, rng: np.random.Generator) -> None:
    """Draw new words, and sort each document's tokens by them, with ties at random."""
    draw_words(state, rng)
    count = len(state.tokens.paths)
    words, owner = state.tokens.words[:count], np.repeat(np.arange(len(LENGTHS)), LENGTHS)
    order = np.lexsort((rng.random(count), words, owner))
    for by_token in (words, state.tokens.paths, *state.memory.tokens.values()):
        by_token[:] = by_token[order]
    state.recount()


def check_by_geweke(spec: Spec, samples: int = 4000, seed: int = 0) -> None:
    """Raise unless the sampler and the prior agree. A process must have `imagine`."""
    corpus, _ = simulate(spec, len(LENGTHS), LENGTHS, VOCABULARY, seed)
    rng, processes = generator_of(seed, "geweke"), processes_of(spec)
    blank = Corpus.from_arrays(0 * corpus.words, corpus.offsets, corpus.vocabulary, corpus.labels)
    direct = []
    for _ in range(max(80, int(PRIOR_DRAWS * samples))):
        state = draw_paths(spec, blank, processes, rng)
        draw_words(state, rng)
        direct.append(_statistics(shown(state, processes)[0]))
    mean, error = mean_and_error([[*row.values()] for row in direct])

    chain, rows = Chain(spec, corpus, seed, learn_priors=False, start="random"), []
    for _ in range(100 + samples):
        _redraw_words(chain.state, rng)
        chain.sweep()
        rows.append([*_statistics(View(chain.state, chain.processes)).values()])
    assert_agree(rows[100:], dict(zip(direct[0], mean, strict=True)), error)
