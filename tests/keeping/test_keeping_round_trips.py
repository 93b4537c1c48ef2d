"""What is saved comes back the same, and a chain goes on as if it had never stopped."""

import json
import pickle

import joblib
import networkx as nx
import numpy as np
import pytest

import pamkit
from keeping.materials import (
    EXAMPLES,
    PRESETS,
    STORED,
    appearance,
    bytes_of,
    corpus,
    corpus_for,
    pack,
    small,
    unpack,
)
from pamkit.model.outline import outline

every_spec = pytest.mark.parametrize(
    "source", [*PRESETS, *EXAMPLES], ids=lambda source: getattr(source, "name", source)
)


def spec_of(source):
    return small(source) if source in PRESETS else pamkit.Spec.read(source)


@every_spec
def test_a_model_comes_back_the_same(source, tmp_path):
    spec = spec_of(source)
    model = pamkit.fit(spec, corpus_for(spec), sweeps=13, threads=1)
    model.rename({model.nodes()[-1].id: "Fußball"})
    model.save(tmp_path / "m")
    joblib.dump(model, tmp_path / "j")
    new = [["x1", "x2", "y3"], [], ["unknown"]]
    for back in (
        pamkit.load(tmp_path / "m"),
        pickle.loads(pickle.dumps(model)),
        joblib.load(tmp_path / "j"),
    ):
        assert bytes_of(back, tmp_path) == (tmp_path / "m").read_bytes()
        assert appearance(back) == appearance(model)
        assert back.spec.to_dict() == spec.to_dict()
        assert back.preprocessing == model.preprocessing
        assert nx.utils.graphs_equal(back.graph, model.graph)
        np.testing.assert_equal(back.trace, model.trace)
        np.testing.assert_equal(back.transform(new, threads=1), model.transform(new, threads=1))
        for level in model.levels:
            np.testing.assert_equal(back.doc_nodes(level), model.doc_nodes(level))


def stop_within_a_sweep(chain):
    """Interrupt the chain between two rounds, as Ctrl-C does."""
    sample = chain._sample

    def first_round_only(first, last):
        if first:
            raise KeyboardInterrupt
        sample(first, last)

    chain._sample, chain._rounds_per_call = first_round_only, 1
    with pytest.raises(KeyboardInterrupt):
        chain.sweep()


@every_spec
@pytest.mark.parametrize("within", [False, True], ids=["between sweeps", "within a sweep"])
def test_going_on_equals_never_stopping(source, within, tmp_path):
    spec = spec_of(source)
    documents = corpus_for(spec)
    whole, stopped = pamkit.Chain(spec, documents, seed=3), pamkit.Chain(spec, documents, seed=3)
    whole.sweep(62)  # past the first updates of the priors
    stopped.sweep(53)
    if within:
        stop_within_a_sweep(stopped)
        stopped.model(samples=0).save(tmp_path / "partial")
        assert pamkit.load(tmp_path / "partial").lexicon.sizes.sum() == len(documents.words)
    stopped.save(tmp_path / "c")
    resumed = pamkit.Chain.load(tmp_path / "c", documents)
    resumed.sweep(9)
    assert bytes_of(resumed, tmp_path) == bytes_of(whole, tmp_path)
    assert bytes_of(resumed.model(), tmp_path) == bytes_of(whole.model(), tmp_path)


@pytest.mark.parametrize("name", PRESETS)
def test_going_on_with_other_threads(name, tmp_path):
    documents = corpus(200)
    whole, stopped = (pamkit.Chain(small(name), documents, rounds=3) for _ in range(2))
    whole.sweep(5)
    stopped.sweep(2)
    stop_within_a_sweep(stopped)
    stopped.save(tmp_path / "c")
    resumed = pamkit.Chain.load(tmp_path / "c", documents, threads=2)
    resumed.sweep(3)
    assert bytes_of(resumed, tmp_path) == bytes_of(whole, tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"corpus": corpus(13)}, "different corpus"),
        ({"corpus": corpus(labels=("c",))}, "different corpus"),
        ({"spec": "pam"}, "different spec"),
        ({"seed": 1}, "seed=0"),
        ({"learn_priors": False}, "learn_priors=True"),
        ({"sweeps": 1}, "already at sweep 2"),
    ],
)
def test_a_checkpoint_of_another_fit_is_refused_and_left_alone(change, message, tmp_path):
    path = tmp_path / "c"
    arguments = {"spec": "lda", "corpus": corpus(), "sweeps": 2, "threads": 1, "checkpoint": path}
    pamkit.fit(**arguments)
    before = path.read_bytes()
    with pytest.raises(pamkit.errors.ModelFileError, match=message):
        pamkit.fit(**arguments | change)
    assert path.read_bytes() == before


def test_a_model_holds_no_text_and_keeps_odd_strings(tmp_path):
    texts = ["the quick brown fox", "a lazy brown dog"]
    documents = pamkit.Corpus.from_texts(texts, ids=["007", "Zoë"], metadata={"m": ["sly"] * 2})
    saved = bytes_of(pamkit.fit(small("lda"), documents, sweeps=1, threads=1), tmp_path)
    assert b"quick brown" not in saved
    assert b"sly" not in saved
    assert pamkit.load(tmp_path / "compared").documents.ids == ["007", "Zoë"]


def test_topics_can_be_read_without_the_plugin(tmp_path):
    header, arrays = unpack(STORED / "hdp.pamkit")
    header["spec"]["levels"][1]["process"] = {"type": "uninstalled"}
    model = pamkit.load(pack(tmp_path / "m", header, arrays))
    assert outline(model) == outline(pamkit.load(STORED / "hdp.pamkit"))
    with pytest.raises(pamkit.PamkitError, match="uninstalled"):
        model.transform([["x1"]])


@pytest.mark.parametrize("name", PRESETS)
def test_a_stored_model_opens(name):
    model = pamkit.load(STORED / f"{name}.pamkit")
    assert appearance(model) == json.loads((STORED / f"{name}.pamkit.json").read_text())
    np.testing.assert_allclose(model.transform(corpus(), threads=1).sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("path", sorted(STORED.glob("*.checkpoint")), ids=lambda path: path.stem)
def test_a_stored_checkpoint_goes_on(path):
    chain = pamkit.Chain.load(path, corpus())
    expected = json.loads(path.with_suffix(".checkpoint.json").read_text())
    assert chain.token_topics().tolist() == expected["topics"]
    assert chain.token_nodes(expected["level"]).tolist() == expected["nodes"]
    chain.sweep(10)
    assert chain.sweeps == 70
    assert np.isfinite(chain.log_likelihood)


def test_outlets_are_in_the_documented_order(tmp_path):
    sizes = {"root": 1, "a": 2, "b": 2, "c": 2}
    joined = [("root", "a"), ("root", "b"), ("a", "b"), ("a", "c"), ("b", "c")]
    spec = {
        "levels": [{"name": name, "size": size, "emits": True} for name, size in sizes.items()],
        "connections": [{"from": parent, "to": child} for parent, child in joined],
        "level_distribution": {"prior": 1},
    }
    chain = pamkit.Chain(spec, corpus(60), start="random")
    chain.save(tmp_path / "c")
    dag = chain.state.dag
    paths = nx.all_simple_paths(nx.DiGraph(zip(dag.parent, dag.child, strict=True)), 0, [5, 6])
    ordered = sorted(paths, key=lambda path: (path[-2:], len(path), path))
    outlets = [(node, path) for path in ordered for node in path]
    saved = [outlets[number] for number in unpack(tmp_path / "c")[1]["paths"][:, 0]]
    words, offsets = corpus(60).words, corpus(60).offsets
    order = np.lexsort((words, np.repeat(np.arange(60), np.diff(offsets))))
    assert [node for node, _ in saved] == chain.token_topics()[order].tolist()
    for level, first in [("a", 1), ("b", 3)]:
        through = [next((n - first for n in path if 0 <= n - first < 2), -1) for _, path in saved]
        assert through == chain.token_nodes(level)[order].tolist()
