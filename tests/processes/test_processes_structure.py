"""Planted structure is found, ids last, and combinations without a meaning are refused."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import pamkit
from pamkit.errors import SpecError

WORDS = [f"w{k}" for k in range(1000)]


def planted(topics, mixtures, rng):
    topic_word = rng.dirichlet([0.02] * len(WORDS), topics)
    words = [rng.choice(len(WORDS), 80, p=mixture @ topic_word) for mixture in mixtures]
    return pamkit.Corpus.from_arrays(
        np.concatenate(words), 80 * np.arange(len(words) + 1), WORDS
    ), topic_word


@pytest.fixture(scope="module")
def flat():
    rng = np.random.default_rng(0)
    return planted(20, rng.dirichlet([0.1] * 20, 600), rng)


@pytest.fixture(scope="module")
def tree():
    rng, mixtures = np.random.default_rng(0), np.zeros((600, 16))
    for row, leaf in zip(mixtures, rng.integers(12, size=600), strict=True):
        row[[0, 1 + leaf // 4, 4 + leaf]] = rng.dirichlet([10] * 3)
    return planted(16, mixtures, rng)


def matches(model, topic_word):
    """Return the model's topic for each planted one, all of which must be close."""
    similarity = np.sqrt(topic_word) @ np.sqrt(model.topic_word).T
    rows, found = linear_sum_assignment(similarity, maximize=True)
    assert len(found) == len(topic_word)
    assert similarity[rows, found].min() > 0.85
    return [model.topics[k] for k in found]


@pytest.mark.parametrize(("initial", "rounds"), [(2, 32), (100, 32), (100, 600)])
def test_hdp_finds_twenty_topics(initial, rounds, flat):
    corpus, topic_word = flat
    model = pamkit.fit(pamkit.preset("hdp", initial=initial), corpus, 700, threads=1, rounds=rounds)
    assert sum(topic.share for topic in matches(model, topic_word)) > 0.99
    assert sum(topic.share > 0.005 for topic in model.topics) == 20
    assert min(topic.share for topic in model.topics) > 0


@pytest.mark.parametrize(("initial", "rounds"), [(1, 32), (10, 32), (10, 600)])
def test_hlda_finds_a_three_by_four_tree(initial, rounds, tree):
    corpus, topic_word = tree
    model = pamkit.fit(
        pamkit.preset("hlda", initial=initial), corpus, 100, threads=1, rounds=rounds
    )
    ids = [topic.id for topic in matches(model, topic_word)]
    edges = {(ids[0], ids[k]) for k in (1, 2, 3)} | {
        (ids[1 + k // 4], ids[4 + k]) for k in range(12)
    }
    assert set(model.graph.edges) == edges

    new = model.transform(corpus[:50]) > 0
    assert (new == (model.doc_topic[:50] > 1e-9)).all()
    for row in new:
        path = [model.topics[k].id for k in np.flatnonzero(row)]
        assert {(path[0], path[1]), (path[1], path[2])} <= edges


@pytest.mark.parametrize("name", ["hdp", "hpy", "ibp", "hlda", "np_pam"])
def test_a_retired_id_never_returns(name):
    corpus, _ = pamkit.simulate("lda", 15, 8, 20)
    chain, retired, before = pamkit.Chain(name, corpus), set(), set()
    for _ in range(150):
        chain.sweep()
        now = {topic.id for topic in chain.topics}
        assert not now & retired
        retired, before = retired | before - now, now
    assert retired
    assert [topic.id for topic in chain.model().topics] == [topic.id for topic in chain.topics]


@pytest.mark.parametrize("name", ["hdp", "hpy", "ibp", "hlda", "np_pam"])
def test_concentrations_are_learned_unless_frozen(name):
    corpus, _ = pamkit.simulate("lda", 30, 20, 50)
    for spec, learn_priors, moves in [
        (name, True, True),
        (name, False, False),
        (pamkit.preset(name, learn=[]), True, False),
    ]:
        trace = pamkit.fit(spec, corpus, 60, threads=1, learn_priors=learn_priors).trace
        moved = [
            len(set(trace[key])) > 1
            for key in trace
            if ":" in key and not key.startswith(("nodes", "beta"))
        ]
        assert moved == [moves] * len(moved)


@pytest.mark.parametrize("depth", [2, 5])
def test_hlda_at_other_depths(depth):
    spec = pamkit.preset("hlda", depth=depth)
    corpus, _ = pamkit.simulate(spec, 60, 40, 200)
    model = pamkit.fit(spec, corpus, 20, threads=1)
    assert ((model.doc_topic > 1e-9).sum(axis=1) == depth).all()
    assert all(len(node.parents) == 1 for node in model.nodes()[1:])


ROOT = {"name": "root", "size": 1}


def learned(name, process, **keys):
    return {"name": name, "process": {"type": process}} | keys


@pytest.mark.parametrize(
    ("levels", "reason"),
    [
        ([ROOT | {"exits": 1}, learned("a", "hpy")], "one restaurant"),
        ([ROOT, {"name": "a", "size": 2}, learned("b", "ibp")], "only one below the root"),
        (
            [ROOT | {"exits": 1}, learned("a", "ncrp", exits=1), {"name": "b", "size": 2}],
            "must be ncrp",
        ),
        ([ROOT, learned("a", "ncrp")], "exits: 1"),
        ([ROOT, {"name": "a", "process": {"type": "hdp", "concentration": 2}}], "only one"),
    ],
)
def test_a_combination_without_meaning_is_refused_with_the_reason(levels, reason):
    with pytest.raises(SpecError, match=reason):
        pamkit.Spec.from_dict({"levels": levels})


def test_a_learned_level_that_no_token_reaches_keeps_one_node(tmp_path):
    corpus = pamkit.Corpus.from_tokens([["a", "a"]] * 5)
    chain = pamkit.Chain({"levels": [ROOT | {"exits": 1}, learned("a", "hdp")]}, corpus)
    shares = []
    for _ in range(20):
        chain.sweep()
        chain.save(tmp_path / "chain")
        shares.append(
            [n.share for n in pamkit.Chain.load(tmp_path / "chain", corpus).model().nodes("a")]
        )
    assert [0] in shares


@pytest.mark.parametrize("value", [1e-12, 1e-6, 1e-3])
@pytest.mark.parametrize("option", ["sub_gamma", "super_gamma", "sub_concentration"])
def test_tiny_concentrations_give_numbers(option, value):
    spec = pamkit.preset("np_pam", **{option: value})
    model = pamkit.fit(spec, [["a", "b"], ["c", "d"]] * 5, 20, learn_priors=False)
    np.testing.assert_allclose(model.doc_topic.sum(axis=1), 1)
    assert np.isfinite(model.trace["log_likelihood"]).all()
