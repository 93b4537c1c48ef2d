import numpy as np
import pytest

import pamkit

THEMES = {
    "fruit": [["apple", "pear", "plum", "cider"], ["lemon", "lime", "orange", "zest"]],
    "sea": [["whale", "shark", "squid", "reef"], ["mast", "sail", "keel", "deck"]],
}
BOTH = ["price", "market", "trade", "cost"]


@pytest.fixture(scope="session")
def corpus():
    """Two labels with two word groups each, one group that both use, and a last row left empty."""
    rng = np.random.default_rng(0)
    labels = ["fruit", "sea"] * 60
    texts = []
    for row, label in enumerate(labels):
        main, minor = THEMES[label][:: 1 if row // 2 % 2 else -1]
        words = [*rng.choice(main, 18), *rng.choice(minor, 8), *rng.choice(BOTH, row % 3 * 4)]
        texts.append(" ".join(words) + f" and then some {row:04}77")  # all dropped as words
    return pamkit.Corpus.from_texts(
        [*texts, ""],
        labels=[*labels, "sea"],
        ids=[f"doc-{row}" for row in range(121)],
        metadata={"Wave": [str(8 + row % 3) for row in range(121)], "id ": ["x"] * 121},
    )


@pytest.fixture(scope="session")
def model(corpus):
    """Seeded, so that it finds the five groups whatever the sampler draws."""
    groups = [*THEMES["fruit"], *THEMES["sea"], BOTH]
    nodes = [{"name": str(k), "seeds": group} for k, group in enumerate(groups)]
    levels = [{"name": "root", "size": 1}, {"name": "super", "size": 2}]
    spec = {"levels": [*levels, {"name": "sub", "nodes": nodes}]}
    return pamkit.fit(spec, corpus, sweeps=100, threads=1)


@pytest.fixture(scope="session")
def emitting(corpus):
    """A model with a topic at every node."""
    spec = pamkit.preset("hpam1", super_topics=2, sub_topics=4)
    return pamkit.fit(spec, corpus, sweeps=30, threads=1)


@pytest.fixture(scope="session")
def awkward():
    """A model and its corpus, whose every string means something to some format."""
    words = [
        "</script><script>window.ran=1</script>",
        "<img/src=x/onerror=window.ran=1>",
        "<!--<script>",
        "=1+1",
        "x;=2+2",
        r"$\frac$",
        "$data",
        "a&b\"'",
        "bell\x07",
        "東京",
    ]
    rng = np.random.default_rng(0)
    corpus = pamkit.Corpus.from_texts(
        [" ".join(rng.choice(words, 4)) for _ in range(30)],
        labels=[words[0], "=label"] * 15,
        ids=[f"@{words[1]}{row}" for row in range(30)],
        metadata={"=note": ["-1+1"] * 30},
        tokeniser=str.split,
    )
    levels = [
        {"name": "root", "size": 1},
        {"name": "label", "observed": True, "exits": 2},
        {"name": "sub", "size": 2},
    ]
    model = pamkit.fit({"levels": levels}, corpus, sweeps=10, threads=1)
    model.rename({"sub/0": words[1], "sub/1": r"=$\frac$"})
    return model, corpus


@pytest.fixture(scope="session")
def tree():
    """A fitted tree of 400 nodes."""
    pattern = {"type": "private_public", "private": 7}
    levels = [{"name": name, "size": 7**k, "exits": 1} for k, name in enumerate("abc")]
    connections = [
        {"from": above, "to": below, "pattern": pattern} for above, below in ("ab", "bc", "cd")
    ]
    spec = {"levels": [*levels, {"name": "d", "size": 343}], "connections": connections}
    words = np.random.default_rng(0).integers(300, size=(100, 40))
    documents = [[f"word{word}" for word in row] for row in words]
    return pamkit.fit(spec, documents, sweeps=2, threads=1, start="random")
