"""The two estimators, against sums over every assignment of a tiny document's tokens."""

from collections import Counter
from functools import cache, partial
from itertools import pairwise, product

import numpy as np
import pytest

import pamkit
from pamkit.evaluation import blocks, complete_documents, empirical_likelihoods
from pamkit.evaluation.likelihood import halves

ALPHA, REPEATS = 0.4, 16
TRAINING = [list("aaaab"), list("ccdcd"), list("bbabb"), list("dddca")]
NEW = [list("aaba"), list("dcb"), list("c")]
TWO_BY_TWO = {"super_topics": 2, "sub_topics": 2}


@pytest.fixture(scope="module", params=["lda", "pam", "hpam2", "skip_edges", "multiple_exits"])
def tiny(request):
    sizes = {"topics": 3} if request.param == "lda" else TWO_BY_TWO
    spec = pamkit.preset(request.param, alpha=ALPHA, beta=0.2, **sizes)
    return pamkit.fit(spec, TRAINING, sweeps=20, threads=1, learn_priors=False)


def routes(node):
    """Yield every way from a node to a topic, with each step's node, choice and alternatives."""
    degree = len(node.children) + len(node.topics)
    for topic in node.topics:
        yield [(node.id, topic.index, degree)], topic.index
    for child in node.children:
        for steps, topic in routes(child):
            yield [(node.id, child.id, degree), *steps], topic


def exact(model, words):
    """Return log p(words), with the topics fixed and the proportions integrated out."""
    columns, total = [model.vocabulary.index(word) for word in words], 0
    for chosen in product(list(routes(model.nodes()[0])), repeat=len(words)):
        chance, seen = 1, Counter()
        for (steps, topic), column in zip(chosen, columns, strict=True):
            chance *= model.topic_word[topic, column]
            for node, choice, degree in steps:
                chance *= (ALPHA + seen[node, choice]) / (degree * ALPHA + seen[node])
                seen.update([node, (node, choice)])
        total += chance
    return np.log(total)


def assert_unbiased(log_ratios):
    ratios = np.exp(log_ratios)
    error = ratios.std(axis=0, ddof=1) / np.sqrt(len(ratios))
    assert np.all(error < 0.025)
    assert np.all(abs(ratios.mean(axis=0) - 1) < 4.5 * error + 1e-6)


def test_empirical_likelihood_estimates_the_exact_one(tiny):
    estimates = [empirical_likelihoods(tiny, NEW, 4000, seed) for seed in range(REPEATS)]
    assert_unbiased(np.array(estimates) - [exact(tiny, words) for words in NEW])


def completion_errors(model, documents, sweeps, repeats):
    corpus, log_chance = model.encoder.encode(documents), cache(partial(exact, model))
    for seed in range(repeats):
        wanted = [
            sum(log_chance((*observed, word)) - log_chance((*observed,)) for word in scored)
            for observed, scored in zip(*halves(corpus, seed), strict=True)
        ]
        found, lengths = complete_documents(model, corpus, sweeps, seed, threads=1)
        assert lengths.tolist() == [(len(words) + 1) // 2 for words in documents]
        yield found - wanted


def test_completion_converges_to_the_exact_prediction(tiny):
    assert_unbiased(list(completion_errors(tiny, NEW, sweeps=600, repeats=REPEATS)))


def test_halves_share_no_token_and_favour_no_word():
    corpus = pamkit.Corpus.from_tokens([[*"abcdefg", f"z{k}"] for k in range(2000)])
    observed, scored = halves(corpus, 0)
    assert [sorted(a + b) for a, b in zip(observed, scored, strict=True)] == list(corpus)
    assert np.all(abs(np.bincount(observed.words)[:7] - 1000) < 4.5 * np.sqrt(2000 / 4))


@pytest.mark.parametrize("estimate", [empirical_likelihoods, lambda *a: complete_documents(*a)[0]])
def test_a_score_depends_only_on_the_documents_words(flat, themed, estimate, monkeypatch):
    documents = [a + b[:5] for a, b in pairwise(themed[60:67])]
    together = estimate(flat, documents)
    disturbed = [[], ["unheard"], *([*words[::-1], "unheard"] for words in documents[::-1])]
    assert estimate(flat, disturbed) == pytest.approx([0, 0, *together[::-1]], rel=1e-12)
    monkeypatch.setattr(blocks, "CELLS", 20)
    assert estimate(flat, documents) == pytest.approx(together, rel=1e-12)
