"""The chain's bookkeeping, its start, and what it learns."""

import logging
import math
import multiprocessing
import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from threadpoolctl import threadpool_limits

import pamkit
from graphs import random_spec
from pamkit import Chain, Corpus, PamkitError
from pamkit.testing.enumeration import routes

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.yaml"))


@pytest.fixture(scope="module")
def themed():
    """Four labels, each with words of its own and words that all share."""
    rng = np.random.default_rng(0)
    labels = np.repeat(["a", "b", "c", "d"], 60).tolist()
    documents = [
        [f"{label if rng.random() < 0.6 else 'all'}{rng.integers(25)}" for _ in range(30)]
        for label in labels
    ]
    return Corpus.from_tokens(documents, labels=labels)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_every_example_fits(path):
    corpus, _ = pamkit.simulate(path, documents=60, length=20, vocabulary=100)
    model = pamkit.fit(path, corpus, sweeps=25, threads=1)
    np.testing.assert_allclose(model.topic_word.sum(axis=1), 1)
    np.testing.assert_allclose(model.doc_topic.sum(axis=1), 1)
    assert all(len(node.top_words(3)) == 3 for node in model.nodes())


def log_polya(counts, prior, total):
    gains = sum(math.lgamma(prior[key] + n) - math.lgamma(prior[key]) for key, n in counts.items())
    return gains - math.lgamma(total + counts.total()) + math.lgamma(total)


@pytest.mark.parametrize("seed", range(8))
def test_the_trace_is_the_joint_likelihood(seed):
    """Recompute it from each token's route, with counts past the histograms' bound."""
    spec = random_spec(seed)
    corpus, _ = pamkit.simulate(spec, 6, [0, 3, 10, 40, 200, 700], 8, seed)
    chain = Chain(spec, corpus, seed, learn_priors=False)
    chain.sweep(10)
    dag = chain.state.dag
    every = list(routes(dag))
    rank = np.arange(len(dag.names)) - np.searchsorted(dag.level, dag.level)
    by_key = {
        (route.topic, *((dag.level[n], rank[n]) for n in route.nodes)): route for route in every
    }
    nodes, topics = np.array([*map(chain.token_nodes, dag.levels)]).T, chain.token_topics()
    owner = np.repeat(np.arange(6), np.diff(corpus.offsets))
    urns, emitted = {}, {}
    for document, word, topic, path in zip(owner, corpus.words, topics, nodes, strict=True):
        emitted.setdefault(topic, Counter())[word] += 1
        for draw in by_key[topic, *((k, n) for k, n in enumerate(path) if n >= 0)].draws:
            urns.setdefault((-1 if draw.shared else document, draw.urn), Counter())[draw] += 1
    offered = {draw: draw.alpha for route in every for draw in route.draws}
    joint = sum(
        log_polya(counts, offered, sum(alpha for draw, alpha in offered.items() if draw.urn == urn))
        for (_, urn), counts in urns.items()
    )
    beta = dag.beta[dag.topic_node]
    joint += sum(log_polya(counts, [beta[k]] * 8, 8 * beta[k]) for k, counts in emitted.items())
    assert math.isclose(chain.log_likelihood, joint, rel_tol=1e-9)


def test_priors_are_learned_toward_the_truth():
    corpus, _ = pamkit.simulate(pamkit.preset("lda", topics=6, alpha=0.3, beta=0.02), 600, 60, 600)
    trace = pamkit.fit(
        pamkit.preset("lda", topics=6, alpha=2, beta=0.2), corpus, 300, threads=1
    ).trace
    assert (trace["alpha:root"][0], trace["beta:topic"][0]) == pytest.approx((2, 0.2))
    assert trace["alpha:root"][-1] == pytest.approx(0.3, rel=0.15)
    assert trace["beta:topic"][-1] == pytest.approx(0.02, rel=0.25)


def test_only_the_listed_priors_are_learned(themed):
    def changed(**keys):
        learn_priors = keys.pop("learn_priors", True)
        trace = pamkit.fit(
            pamkit.preset("pam", **keys), themed, 70, threads=1, learn_priors=learn_priors
        ).trace
        return {name for name, column in trace.items() if ":" in name and column[0] != column[-1]}

    assert changed(learn=["alpha"]) == {"alpha:root", "alpha:super"}
    assert changed(learn=["beta"]) == {"beta:sub"}
    assert changed(learn_priors=False) == set()


@pytest.mark.parametrize("name", ["pam", "hpam1", "hpam2", "gated", "skip_edges", "private_public"])
def test_the_clustered_start_keeps_branches_on_themes(name, themed):
    model = pamkit.fit(pamkit.preset(name, super_topics=4, sub_topics=10), themed, 100, threads=1)
    branches = model.doc_nodes("super").argmax(axis=1).reshape(4, 60)
    main = [np.bincount(row).argmax() for row in branches]
    assert len(set(main)) == 4
    assert (branches == np.array(main)[:, None]).mean() > 0.95


def test_the_start_ignores_labels_and_blas_threads(themed):
    unlabelled = Corpus.from_arrays(themed.words, themed.offsets, themed.vocabulary)
    with threadpool_limits(1):
        first = Chain("hpam2", themed).token_nodes("super")
    with threadpool_limits(4):
        assert (Chain("hpam2", unlabelled).token_nodes("super") == first).all()


def test_seed_words_name_their_nodes_and_missing_ones_are_reported(themed, caplog):
    nodes = [{"name": label, "seeds": [f"{label}1", "absent"]} for label in "dcba"]
    levels = [{"name": "root", "size": 1, "exits": 1}, {"name": "theme", "nodes": nodes}]
    with caplog.at_level(logging.WARNING):
        model = pamkit.fit({"levels": levels}, themed, 100, threads=1)
    assert '"absent" (theme/d)' in caplog.text
    for label in "abcd":
        words = model.node(f"theme/{label}").top_words(10)
        assert words[0] == f"{label}1"
        assert all(word.rstrip("0123456789") == label for word in words)


def test_a_document_uses_only_its_own_label_and_a_new_one_any(themed):
    levels = [
        {"name": "root", "size": 1},
        {"name": "label", "observed": True, "exits": 1},
        {"name": "sub", "size": 3},
    ]
    model = pamkit.fit({"levels": levels}, themed, 60, threads=1)
    assert (model.doc_nodes("label") == np.repeat(np.eye(4), 60, axis=0)).all()
    assert model.transform([[f"c{k}" for k in range(20)]], "label").argmax() == 2


@pytest.mark.parametrize("name", ["hpam1", "hpam2"])
def test_a_long_run_stays_sound(name):
    corpus, _ = pamkit.simulate("lda", 12, 15, 30)
    chain = Chain(pamkit.preset(name, super_topics=4, sub_topics=8), corpus)
    chain.sweep(20_000)
    assert np.isfinite(chain.log_likelihood)
    assert chain.state.alpha[chain.state.choices.urn >= 0].min() > 1e-6
    assert (np.bincount(chain.token_topics(), minlength=16) == chain.state.counts.totals[:16]).all()


def _topics_of(corpus):
    return pamkit.fit("hpam2", corpus, 5, threads=2, rounds=2).topic_word


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_fits_can_run_in_threads_and_in_forked_children(themed):
    expected = _topics_of(themed)
    with ThreadPoolExecutor(2) as threads:
        found = list(threads.map(_topics_of, [themed] * 2))
    child = multiprocessing.get_context("fork").Process(target=_topics_of, args=[themed])
    child.start()
    child.join(60)
    assert child.exitcode == 0
    assert all((each == expected).all() for each in found)


def test_a_fit_that_cannot_fit_in_memory_is_refused_with_the_estimate(monkeypatch):
    corpus = Corpus.from_tokens([["a", "b"]] * 20_000)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=2e8))
    with pytest.raises(PamkitError, match=r"about 0\.8 GB of memory, and 0\.2 GB is free"):
        Chain(pamkit.preset("lda", topics=10_000), corpus)


@pytest.mark.parametrize(
    "wrong", [{"seed": -1}, {"threads": 0}, {"sweeps": 1.5}, {"rounds": 0}, {"start": "warm"}]
)
def test_a_bad_argument_is_named(wrong, themed):
    with pytest.raises(PamkitError, match=next(iter(wrong))):
        pamkit.fit("lda", themed, **wrong)


def test_a_pickled_chain_goes_on_like_the_original(themed):
    chain = Chain("hpam1", themed)
    chain.sweep(3)
    copy = pickle.loads(pickle.dumps(chain))
    chain.sweep(9)
    copy.sweep(9)
    assert (copy.token_topics() == chain.token_topics()).all()
