from types import SimpleNamespace

import numpy as np
import pytest

import pamkit
from pamkit import registry
from pamkit.hooks import Metric, Options, hookimpl


@pytest.fixture(scope="session")
def themed():
    """Ninety documents under three labels, each label with twelve words of its own."""
    rng, labels = np.random.default_rng(0), ["ant", "bee", "cat"] * 30
    words = [[f"{label}{k}" for k in rng.integers(12, size=30)] for label in labels]
    return pamkit.Corpus.from_tokens(words, labels=labels)


@pytest.fixture(scope="session")
def flat(themed):
    """LDA that has found the three themes in the first sixty documents."""
    spec = pamkit.preset("lda", topics=3, alpha=0.01, beta=0.01)
    return pamkit.fit(spec, themed[:60], sweeps=100, threads=1, learn_priors=False)


@pytest.fixture
def offer_metric(monkeypatch):
    """Register a metric for one test."""
    monkeypatch.setattr(registry, "_plugins", registry.plugins())

    def offer(name, function, options=Options):
        hook = hookimpl(lambda: [Metric(name, options, function)])
        pamkit.register(SimpleNamespace(__name__=name, pamkit_metrics=hook))

    return offer
