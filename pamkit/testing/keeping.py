"""Checks that a model's bits depend only on its seed, and survive saving."""

import pickle
import tempfile
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from pamkit.corpus import Corpus
from pamkit.model import Model, load
from pamkit.sampling import Chain
from pamkit.simulation import simulate
from pamkit.spec import Spec

SWEEPS = 32
"""Enough for the priors to have been learned."""


def _ragged_corpus(spec: Spec, seed: int) -> Corpus:
    """Return enough documents for two threads to share each of four rounds; some are empty."""
    lengths = np.random.default_rng(seed).integers(0, 50, 200)
    return simulate(spec, len(lengths), lengths.tolist(), 200, seed)[0]


def _assert_same(first: Model, second: Model, cause: str) -> None:
    assert_array_equal(
        [t.id for t in first.topics], [t.id for t in second.topics], f"{cause} changed ids"
    )
    assert_array_equal(first.topic_word, second.topic_word, f"{cause} changed the topics")
    assert_array_equal(first.doc_topic, second.doc_topic, f"{cause} changed the proportions")
    for name, column in first.trace.items():
        assert_array_equal(column, second.trace[name], f"{cause} changed the trace of {name}")


def check_repeatable(spec: Spec, seed: int = 0) -> None:
    """Raise unless threads, pauses and batches leave the bits as they are."""
    corpus = _ragged_corpus(spec, seed)
    whole, paused = (Chain(spec, corpus, seed, threads, rounds=4) for threads in (1, 2))
    whole.sweep(SWEEPS)
    paused.sweep(7)
    paused.model()
    paused.sweep(SWEEPS - 7)
    model = whole.model()
    _assert_same(model, paused.model(), "a second thread or a pause")
    assert_array_equal(
        np.isfinite(model.trace["log_likelihood"]), True, "the likelihood is not finite"
    )
    assert_allclose(model.doc_topic.sum(axis=1), 1, err_msg="rows of doc_topic do not sum to 1")

    together = model.transform(corpus, threads=2)
    assert_allclose(together.sum(axis=1), 1, err_msg="rows of transform do not sum to 1")
    alone = model.transform(corpus[7:2:-1], threads=1)
    assert_array_equal(alone, together[7:2:-1], "the batch changed a document's proportions")


def check_saving(spec: Spec, seed: int = 0) -> None:
    """Raise unless a chain goes on from a checkpoint, and a model from its file, unchanged."""
    corpus = _ragged_corpus(spec, seed)
    chain = Chain(spec, corpus, seed, rounds=4)
    chain.sweep(SWEEPS - 7)
    with tempfile.TemporaryDirectory() as folder:
        chain.save(Path(folder, "chain"))
        resumed = Chain.load(Path(folder, "chain"), corpus)
        chain.sweep(7)
        resumed.sweep(7)
        model = chain.model()
        _assert_same(model, resumed.model(), "resuming from a checkpoint")
        model.save(Path(folder, "model"))
        copies = {
            "saving": load(Path(folder, "model")),
            "pickling": pickle.loads(pickle.dumps(model)),
        }
    for cause, copy in copies.items():
        _assert_same(model, copy, cause)
        assert_array_equal(
            model.transform(corpus[:9]), copy.transform(corpus[:9]), f"{cause} changed transform"
        )
