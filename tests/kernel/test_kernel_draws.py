"""The vector draw, at its edges."""

import numpy as np
import pytest

from pamkit.kernel import FAILED, blocks, kernel, load, mix, pick, splat, store, unchecked, uniform
from pamkit.testing import assert_agree


@kernel
def _pick_each(weights, fractions, running, picked):
    sums = splat(0)
    for block in blocks(0, len(weights)):
        sums += load(unchecked(weights), block)
        store(unchecked(running), block, sums)
    for index in range(len(fractions)):
        picked[index] = pick(unchecked(running), len(weights), sums, fractions[index])


@kernel
def _first_uniforms(key, stream, drawn):
    for document in range(len(drawn)):
        stream[0] = mix(key, document)
        for index in range(drawn.shape[1]):
            drawn[document, index] = uniform(stream)


def picks(weights, fractions):
    weights = np.pad(np.asarray(weights, np.float32), (0, -len(weights) % 16))
    picked = np.zeros(len(fractions), np.int64)
    _pick_each(weights, np.asarray(fractions, np.float32), np.zeros_like(weights), picked)
    return picked


@pytest.mark.parametrize("size", [1, 5, 16, 17, 40, 131])
def test_each_index_gets_its_share_of_an_even_grid(size):
    weights = np.random.default_rng(size).random(size)
    grid = (np.arange(100_000) + 0.5) / 100_000
    picked = picks(weights, grid)
    counts = np.bincount(picked[picked != FAILED], minlength=size)
    assert np.abs(counts - len(grid) * weights / weights.sum()).max() <= 2


@pytest.mark.parametrize("seed", range(20))
def test_a_weightless_index_is_never_drawn_even_at_a_bucket_edge(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(2, 70)
    weights = 10 ** rng.uniform(-20, 5, size) * (rng.random(size) < 0.4)
    weights[rng.integers(size)] = 1
    lane = np.arange(size) % 16
    along = np.lexsort((np.arange(size), lane // 8, lane % 8))
    edges = np.rint(np.cumsum(weights[along]) / weights.sum() * 2**24)
    fractions = np.clip(np.add.outer([0, *edges], np.arange(-8, 9)), 0, 2**24 - 1).ravel() / 2**24
    picked = picks(weights, fractions)
    assert (picked < size).all()
    assert (weights[picked[picked != FAILED]] > 0).all()


@pytest.mark.parametrize("weights", [[0, 0, 0], [np.nan, 1], [np.inf, 1]])
def test_senseless_weights_fail_the_draw(weights):
    assert (picks(weights, [0, 0.5, 1 - 2**-24]) == FAILED).all()


def test_neighbouring_documents_have_independent_streams():
    drawn = np.zeros((40_001, 2), np.float32)
    _first_uniforms(7, np.zeros(1, np.uint64), drawn)
    low = drawn < 0.3
    events = np.column_stack([low[1:, 0], low[1:, 0] & low[1:, 1], low[1:, 0] & low[:-1, 0]])
    assert_agree(events, {"one": 0.3, "two of a stream": 0.09, "two streams": 0.09})
