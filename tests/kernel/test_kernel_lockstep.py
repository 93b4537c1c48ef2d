"""A document's result does not depend on its companions, nor on what a slot held before."""

import numpy as np
import pytest

import pamkit
from graphs import random_spec
from pamkit.engine import schedule, words
from pamkit.engine.sampler import Sampler

OBSERVED = {
    "levels": [
        {"name": "root", "size": 1, "emits": True},
        {"name": "label", "observed": True, "emits": True},
        {"name": "sub", "size": 70},
    ],
    "level_distribution": {"prior": 1},
}
SPECS = [
    pamkit.preset("lda", topics=70),
    pamkit.preset("hpam2", super_topics=20, sub_topics=90),
    pamkit.preset("hpam1", super_topics=20, sub_topics=40),
    pamkit.preset("pam", alpha=1e-6),
    OBSERVED,
    *(random_spec(seed, wide=seed % 2) for seed in range(6)),
]


@pytest.fixture(scope="module")
def ragged():
    rng = np.random.default_rng(0)
    lengths = [*rng.geometric(0.1, 300) - 1, 2500]
    documents = [[f"w{word}" for word in rng.zipf(1.3, length) % 150] for length in lengths]
    return pamkit.Corpus.from_tokens(documents, labels=rng.choice(["a", "b", None], len(lengths)))


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("spec", SPECS)
def test_lockstep_and_threads_leave_the_bits_alone(spec, sparse, ragged, monkeypatch):
    monkeypatch.setattr(words, "SPARSE_FROM", 1 if sparse else 10**9)
    results = []
    for threads, lockstep in [(1, 1), (1, 8), (3, 5)]:
        state = pamkit.Chain(spec, ragged, start="random").state
        dealt = schedule.deal(state.lengths, 2, np.random.default_rng(0))
        sampler = Sampler(state, dealt, threads, lockstep)
        assert sampler.threads == threads
        before = state.tokens.paths.copy()
        for key in range(4):
            sampler.run(0, sampler.rounds, key, shortcut=key != 2)
        assert (state.tokens.paths != before).any()
        results.append(state.tokens.paths)
    assert (results[0] == results[1]).all()
    assert (results[0] == results[2]).all()

    kept = words.export_counts(state.layout.net, state.counts), state.counts.totals
    state.recount()
    np.testing.assert_equal(
        kept, (words.export_counts(state.layout.net, state.counts), state.counts.totals)
    )
