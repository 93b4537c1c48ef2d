"""Each nonparametric sampler against an exact posterior, and through the kit."""

import numpy as np
import pytest

import pamkit
from pamkit import testing
from pamkit_models.samplers import buffet, sticks
from processes import stories

BETA = 0.3
HDP = {"alpha": 1.6, "gamma": 1.3}
HPY = {"alpha": 0.8, "gamma": 0.9, "discount": 0.45, "top_discount": 0.3}
NP_PAM = {
    "root_alpha": 1.2,
    "super_gamma": 1.5,
    "super_alpha": 0.9,
    "sub_concentration": 1.4,
    "sub_gamma": 2.0,
}
HLDA = {"depth": 3, "gamma": 0.7, "alpha": 0.6}
IBP = {"eta": 1.3, "delta": 0.6, "sigma": 0.35, "alpha": 0.5}
OPTIONS = {"hdp": HDP, "hpy": HPY, "np_pam": NP_PAM, "hlda": HLDA, "ibp": IBP}
UNDER_PARENTS = {
    "levels": [
        {"name": "root", "size": 1, "alpha": 0.7},
        {"name": "known", "nodes": ["x", "y"], "exits": 1, "exit_alpha": 0.4, "beta": BETA},
        {"name": "found", "beta": BETA, "process": {"type": "hdp", "concentration": 0.8} | HDP},
    ]
}
FIVE, FOUR = [["a", "b", "a"], ["b"], ["a"]], [["a", "b"], ["a", "c"]]
CASES = {
    "hdp": (stories.franchise(**HDP), FIVE),
    "hpy": (stories.franchise(**HPY), FIVE),
    "np_pam": (stories.np_pam(**NP_PAM), FOUR),
    "hlda": (stories.nested_crp(**HLDA), FIVE),
    "ibp": (stories.buffet_of_two(**IBP), FOUR),
    "under fixed parents": (stories.fixed_parents(0.7, 0.4, concentration=0.8, **HDP), FOUR),
}


@pytest.mark.parametrize("name", CASES)
def test_against_the_exact_posterior(name):
    story, documents = CASES[name]
    same, levels = stories.posterior(story, documents, BETA)
    spec = pamkit.preset(name, beta=BETA, **OPTIONS[name]) if name in OPTIONS else UNDER_PARENTS
    chain = pamkit.Chain(spec, pamkit.Corpus.from_tokens(documents), learn_priors=False)
    names, pairs, rows = (
        [level.name for level in chain.spec.levels],
        np.triu_indices(len(same), 1),
        [],
    )
    chain.sweep(100)
    for _ in range(6000):
        chain.sweep()
        topics = chain.token_topics()
        level = np.array([names.index(topic.level) for topic in chain.topics])[topics]
        rows.append(
            np.concatenate([(topics[:, None] == topics)[pairs], np.eye(5)[level]], axis=None)
        )
    exact = np.concatenate([same[pairs], levels], axis=None)
    testing.assert_agree(rows, {f"statistic {k}": chance for k, chance in enumerate(exact)})


@pytest.mark.parametrize("name", OPTIONS)
def test_every_process_passes_the_kit(name):
    testing.check_model(name, samples=2000, beta=BETA, **OPTIONS[name])


def test_a_learned_level_with_exits_and_skip_edges_above_labels_passes_the_kit():
    levels = [
        {"name": "root", "size": 1, "exits": 1, "alpha": 0.5},
        {"name": "found", "process": {"type": "hdp"} | HDP, "exits": 1, "alpha": 0.6},
        {"name": "label", "observed": True, "nodes": ["x", "y"], "beta": 0.5},
    ]
    links = [("root", "found"), ("found", "label"), ("root", "label")]
    spec = {"levels": levels, "connections": [{"from": a, "to": b} for a, b in links]}
    testing.check_model(spec, samples=2000)


def test_splits_and_merges_alone_keep_the_posterior(monkeypatch):
    """With the token step switched off, only these moves can change the partition."""
    monkeypatch.setattr(pamkit.Chain, "_sample", lambda *_: None)
    monkeypatch.setattr(sticks.Sticks, "move_period", 1)
    same, _ = stories.posterior(CASES["hdp"][0], FIVE, BETA)
    chain = pamkit.Chain(pamkit.preset("hdp", beta=BETA, **HDP), FIVE, learn_priors=False)
    pairs, rows = np.triu_indices(5, 1), []
    for _ in range(8000):
        chain.sweep()
        topics = chain.token_topics()
        rows.append((topics[:, None] == topics)[pairs])
    testing.assert_agree(rows, {f"pair {k}": chance for k, chance in enumerate(same[pairs])})


def test_the_geweke_test_catches_a_wrong_update(monkeypatch):
    def a_table_for_everyone(weight, customers, times, rng):
        return 3 * customers * times

    monkeypatch.setattr(sticks, "draw_tables", a_table_for_everyone)
    with pytest.raises(AssertionError, match="standard errors apart"):
        testing.check_by_geweke(pamkit.preset("hdp", alpha=1, gamma=5, beta=1), samples=1500)


def test_the_buffets_marginal_likelihood_is_that_of_the_restaurant():
    eta, delta, sigma = 1.3, 0.6, 0.35
    second = eta * (delta + sigma) / (1 + delta)  # the mean number of the second's new dishes
    shares = (1 - sigma) / (1 + delta)
    # The first takes two dishes; the second shares the first of them, and takes one of its own.
    restaurant = np.exp(-eta) * eta**2 / 2 * shares * (1 - shares) * np.exp(-second) * second
    formula = np.exp(buffet.log_marginal(np.array([2, 1, 1]), 2, eta, delta, sigma))
    assert formula / 2 == pytest.approx(restaurant)
