"""Finite graphs against their enumerated posteriors."""

import itertools
import math

import numpy as np
import pytest

import pamkit
from graphs import random_spec
from pamkit import Corpus, Spec, testing
from pamkit.engine import words
from pamkit.engine.sampler import Sampler

SMALL = {"super_topics": 2, "sub_topics": 3, "alpha": 0.4, "beta": 0.3}
PRESETS = {
    "lda": {"topics": 3, "alpha": 0.4, "beta": 0.3},
    "private_public": SMALL | {"private": 1},
} | dict.fromkeys(["pam", "hpam1", "hpam2", "skip_edges", "multiple_exits", "gated"], SMALL)


@pytest.mark.parametrize("name", PRESETS)
def test_every_finite_preset_passes_the_kit(name):
    testing.check_model(name, **PRESETS[name])


@pytest.mark.parametrize("seed", range(8))
def test_random_graphs(seed):
    testing.check_against_enumeration(random_spec(seed), samples=3000)


@pytest.mark.parametrize("seed", range(100, 106))
def test_random_graphs_wider_than_a_vector(seed, monkeypatch):
    monkeypatch.setattr(words, "SPARSE_FROM", 1 if seed % 2 else 10**9)
    testing.check_against_enumeration(random_spec(seed, wide=True), samples=3000)


@pytest.mark.parametrize("name", ["lda", "hpam2"])
def test_sparse_rows_with_repeated_words(name, monkeypatch):
    monkeypatch.setattr(words, "SPARSE_FROM", 1)
    corpus = Corpus.from_tokens([["a", "a", "a", "b"], ["a", "b"]])
    testing.check_against_enumeration(pamkit.preset(name, **PRESETS[name]), corpus, 6000)


def three_levels(root, middle, leaves, **rest):
    levels = [
        {"name": "root", "size": 1} | root,
        {"name": "mid"} | middle,
        {"name": "leaf"} | leaves,
    ]
    return Spec.from_dict({"levels": levels, **rest})


TREE = [
    {"from": "root", "to": "mid"},
    {
        "from": "mid",
        "to": "leaf",
        "pattern": {"type": "explicit", "edges": [[0, 0], [1, 1], [1, 2]]},
    },
]
DEEP_TREE = {
    "levels": [
        {"name": "root", "size": 1, "alpha": 2.0, "exits": 1},
        {"name": "mid", "size": 2, "alpha": 0.3, "exits": 1},
        {"name": "leaf", "size": 3, "alpha": 0.2},
        {"name": "twig", "size": 2, "beta": 0.5},
    ],
    "connections": [
        *TREE,
        {
            "from": "leaf",
            "to": "twig",
            "pattern": {"type": "explicit", "edges": [[0, 0], [0, 1], [2, 1]]},
        },
    ],
}
EMITS = {"emits": True, "alpha": 0.6}
SEEDED = {"nodes": [{"name": "pet", "seeds": ["cat"], "seed_weight": 2}, "other"], "beta": 0.4}
SPECIAL = {
    "observed parents": three_levels({"exits": 1}, {"observed": True, "alpha": 0.5}, {"size": 2}),
    "observed leaves": three_levels(
        {"alpha": 0.7}, {"size": 2, "exits": 1, "alpha": 0.5}, {"observed": True, "beta": 0.5}
    ),
    "observed leaves of a tree": three_levels(
        {"alpha": 0.7, "exits": 1},
        {"size": 2},
        {"observed": True, "nodes": ["x", "y", "z"]},
        connections=TREE,
    ),
    "observed leaves with outlets": three_levels(
        EMITS, EMITS | {"size": 2}, {"observed": True}, level_distribution={"prior": 0.5}
    ),
    "seeds": three_levels({"alpha": 0.5}, SEEDED | {"exits": 1}, SEEDED),
    "coefficients that rise on removal": three_levels(
        {"alpha": 5}, {"size": 2, "alpha": 0.05}, {"size": 3, "beta": 2}
    ),
    "deep tree": Spec.from_dict(DEEP_TREE),
}


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("name", SPECIAL)
def test_labels_seeds_and_trees(name, sparse, monkeypatch):
    monkeypatch.setattr(words, "SPARSE_FROM", 1 if sparse else 10**9)
    testing.check_against_enumeration(SPECIAL[name], samples=2500)


@pytest.mark.parametrize("prior", [1e-10, 1e-5, 1e9])
def test_extreme_priors_with_one_token_a_document(prior):
    spec = three_levels(
        {"alpha": prior, "exits": 1, "exit_alpha": 3 * prior},
        {"size": 2, "alpha": prior},
        {"size": 2},
    )
    testing.check_against_enumeration(spec, Corpus.from_tokens([["a"], ["a"], ["b"]]), 3000)


def test_a_conditional_that_forgets_to_remove_the_token_fails(monkeypatch):
    honest = Sampler._sweep
    monkeypatch.setattr(Sampler, "_sweep", lambda *given: honest(*given)._replace(own=0))
    with pytest.raises(AssertionError, match="standard errors apart"):
        testing.check_against_enumeration(pamkit.preset("hpam2", **SMALL))


def test_a_slightly_wrong_alpha_fails():
    spec = pamkit.preset("pam", **SMALL)
    corpus = Corpus.from_tokens([["a", "b", "a"], ["b", "c"]])
    exact = testing.enumerate_posterior(pamkit.preset("pam", **SMALL | {"alpha": 0.6}), corpus)
    with pytest.raises(AssertionError, match="share a topic"):
        testing.check_against_enumeration(spec, corpus, 8000, exact=exact)


@pytest.mark.parametrize("seed", range(4))
def test_the_enumerator_sums_to_one_over_all_corpora(seed):
    corpora = (
        Corpus.from_arrays(list(w), [0, 2, 3], ["a", "b"])
        for w in itertools.product((0, 1), repeat=3)
    )
    evidence = [
        testing.enumerate_posterior(random_spec(seed), corpus).log_evidence for corpus in corpora
    ]
    assert math.isclose(np.exp(evidence).sum(), 1)


def test_the_enumerator_against_a_sum_by_hand():
    spec = pamkit.preset("lda", topics=2, alpha=1, beta=1)
    exact = testing.enumerate_posterior(spec, Corpus.from_tokens([["a", "b"]]))
    together, apart = 2 / 3 * (1 / 2 * 1 / 3), 1 / 3 * (1 / 2 * 1 / 2)
    assert math.isclose(exact.same_topic[0, 1], together / (together + apart))
    assert math.isclose(exact.log_evidence, math.log(together + apart))
