"""Sampling speed: against the peers, on other shapes of corpus and graph, and on two threads."""

import re

import networkx as nx
import numpy as np
from timing import heading, in_turn, ours, per_token, row

import pamkit
from pamkit import preset


def _three_levels(name, supers, subs, peer_class):
    spec = preset(name, super_topics=supers, sub_topics=subs)
    return f"{name} {supers} x {subs}", spec, [("tomotopy", peer_class, {"k1": supers, "k2": subs})]


def _lda(topics):
    peers = [("tomotopy", "LDAModel", {"k": topics}), ("topica", "LDA", {"num_topics": topics})]
    return f"lda {topics:,}", preset("lda", topics=topics), peers


def _contest(name, spec, corpus, rivals, blocks):
    seconds, topics = in_turn(spec, corpus, rivals, blocks)
    early, late = np.split(seconds, [blocks // 2])
    best = 1 + np.median(late[:, 1:], axis=0).argmin()
    ratios = [f"{np.median(part[:, best] / part[:, 0]):.1f}x" for part in (early, late)]
    library, peer_class = rivals[best - 1][:2]
    sizes = (
        f" ({topics[0]} and {topics[best]} topics)"
        if any(level.process for level in spec.levels)
        else ""
    )
    times = (
        per_token(late[:, 0], corpus),
        f"{library} {peer_class}",
        per_token(late[:, best], corpus),
    )
    row(name + sizes, *times, *ratios)


def _contest_heading(blocks):
    halves = f"sweeps 1-{blocks // 2 * 10}", f"sweeps {blocks // 2 * 10 + 1}-{blocks * 10}"
    heading("model", "ns a token", "fastest peer", "its ns", *halves)


def peers(corpus, arguments):
    """Every preset against the fastest peer that has it, or else the nearest model."""
    hdp = [("tomotopy", "HDPModel", {"initial_k": 75, "eta": 0.05, "alpha": 1, "gamma": 1})]
    contests = [
        _three_levels("pam", 10, 20, "PAModel"),
        *(
            _three_levels(name, 10, 20, "HPAModel")
            for name in (
                "hpam2",
                "hpam1",
                "private_public",
                "skip_edges",
                "multiple_exits",
                "gated",
            )
        ),
        _three_levels("pam", 30, 100, "PAModel"),
        _three_levels("hpam2", 30, 100, "HPAModel"),
        *map(_lda, (20, 100, 1000)),
        *((name, preset(name), hdp) for name in ("hdp", "hpy", "ibp", "np_pam")),
    ]
    if arguments.old_tomotopy:
        options = {"depth": 3, "alpha": 10, "eta": 0.1, "gamma": 1}
        rival = "tomotopy", "HLDAModel", options, arguments.old_tomotopy
        contests.append(("hlda", preset("hlda", learn=[]), [rival]))
    _contest_heading(arguments.blocks)
    for name, spec, rivals in contests:
        if re.search(arguments.match, name):
            _contest(name, spec, corpus, rivals, arguments.blocks)


def _recut(corpus, length):
    """Return the same tokens as documents of another length."""
    offsets = np.append(np.arange(0, len(corpus.words), length), len(corpus.words))
    return pamkit.Corpus.from_arrays(corpus.words, offsets, corpus.vocabulary)


def _dialects(corpus, size):
    """Return the same documents in many dialects, each with its own copy of the vocabulary."""
    words = len(corpus.vocabulary)
    dialect = np.repeat(np.arange(len(corpus)) % -(-size // words), np.diff(corpus.offsets))
    vocabulary = [f"w{word}" for word in range(words * (dialect.max() + 1))]
    return pamkit.Corpus.from_arrays(corpus.words + words * dialect, corpus.offsets, vocabulary)


def shapes(corpus, arguments):
    """Short and long documents, a large vocabulary, and deep, wide and sparse graphs."""
    corpora = {
        "10 tokens a document": _recut(corpus, 10),
        "10,000 tokens a document": _recut(corpus, 10_000),
        "200,000 words": _dialects(corpus, 200_000),
    }
    _contest_heading(arguments.blocks)
    for name, other in corpora.items():
        _, spec, rivals = _three_levels("hpam2", 10, 20, "HPAModel")
        _contest(f"hpam2 10 x 20, {name}", spec, other, rivals, arguments.blocks)

    levels = [
        {"name": f"level{k}", "size": size, "exits": 1} for k, size in enumerate([1, 4, 8, 16])
    ]
    graphs = {
        "hpam2 100 x 1,000": preset("hpam2", super_topics=100, sub_topics=1000),
        "private_public 100 x 1,000": preset(
            "private_public", super_topics=100, sub_topics=1000, private=9
        ),
        "taxonomy, 2,000 nodes, 12 children each": pamkit.Spec.from_graph(
            nx.full_rary_tree(12, 2000, nx.DiGraph), 1
        ),
        "taxonomy, 2,000 nodes, 3 children each": pamkit.Spec.from_graph(
            nx.full_rary_tree(3, 2000, nx.DiGraph), 1
        ),
        "five full levels, 4 x 8 x 16 x 40": {"levels": [*levels, {"name": "leaf", "size": 40}]},
    }
    heading("graph", "ns a token")
    for name, spec in graphs.items():
        run = ours(spec, corpus)
        row(
            name,
            per_token([run()[0] for _ in range(arguments.blocks)][arguments.blocks // 2 :], corpus),
        )


def threads(corpus, arguments):
    """Two threads against one."""
    heading("model", "one thread, ns a token", "two threads", "ratio")
    for name in ("hpam2", "hpam1"):
        runners = [ours(preset(name), corpus, threads=count) for count in (1, 2)]
        one, two = np.array([[run()[0] for run in runners] for _ in range(arguments.blocks)]).T
        row(
            f"{name} 10 x 20",
            per_token(one, corpus),
            per_token(two, corpus),
            f"{np.median(one / two):.2f}x",
        )
