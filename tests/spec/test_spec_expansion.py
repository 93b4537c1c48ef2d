import time

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from pamkit import Spec, preset
from pamkit.compiler.expand import expand, preview
from pamkit.errors import SpecError
from pamkit.hooks import Options, Prior, Process
from pamkit.spec import limits, resolve
from pamkit.spec.parts import SEED_WEIGHT

NAN = np.nan


def edges_of(dag):
    return [(dag.ids[p], dag.ids[c]) for p, c in zip(dag.parent, dag.child, strict=True)]


def test_the_most_specific_prior_wins(read):
    dag = expand(
        read("""
levels:
  - {name: root, exits: 1, alpha: 1, learn: [alpha]}
  - name: mid
    exits: 1
    beta: 2
    learn: []
    nodes: [a, {name: b, alpha: 3, exits: 2, beta: 4}, {name: c, exit_alpha: 5}]
  - {name: leaf, size: 1}
connections:
  - {from: mid, to: leaf, alpha: 6}
  - {from: root, to: leaf, alpha: 7}
  - {from: root, to: mid}
""")
    )
    assert_array_equal(dag.parent, [0, 0, 0, 0, 1, 2, 3])
    assert_array_equal(dag.child, [1, 2, 3, 4, 4, 4, 4])
    assert_array_equal(dag.alpha, [1, 1, 1, 7, 6, 3, 6])
    assert_array_equal(dag.exit_alpha, [1, NAN, 3, 5, NAN])
    assert_array_equal(dag.beta, [NAN, 2, 4, 2, NAN])
    assert dag.topic_ids == ("root/0", "mid/a", "mid/b#1", "mid/b#2", "mid/c", "leaf/0")
    assert dag.learn_alpha.tolist() == [True, False, True]
    assert dag.learn_beta.tolist() == [False, False, True]


def test_edges_may_stay_in_a_level_or_lead_up(read):
    dag = expand(
        read("""
levels: [{name: root}, {name: a, nodes: [x, y, z], exits: 2}, {name: b, size: 1}]
connections:
  - {from: root, to: b}
  - {from: b, to: a, pattern: {type: explicit, edges: [[0, z]]}}
  - {from: a, to: a, pattern: {type: explicit, edges: [[z, 1], [2, x]]}}
""")
    )
    assert edges_of(dag) == [("root/0", "b/0"), ("a/z", "a/x"), ("a/z", "a/y"), ("b/0", "a/z")]
    assert dag.topics.tolist() == [0, 1, 1, 2, 0]


def test_seeds(read):
    nodes = "[{name: x, seeds: [a, b, a]}, y, {name: z, seeds: [c], seed_weight: 2}]"
    dag = expand(read(f"levels: [{{name: root}}, {{name: topic, nodes: {nodes}}}]"))
    assert dag.seeds == {1: {"a": SEED_WEIGHT, "b": SEED_WEIGHT}, 3: {"c": 2}}


def test_observed_levels(read):
    spec = read("levels: [{name: root}, {name: label, observed: true}, {name: sub, size: 1}]")
    dag = expand(spec, ["news", "sport"])
    assert dag.names == ("0", "news", "sport", "0")
    assert dag.observed.tolist() == [False, True, False]
    with pytest.raises(SpecError, match="the corpus has no labels"):
        expand(spec, [])

    listed = read("levels:\n- name: root\n- name: label\n  observed: true\n  nodes: [sport, news]")
    assert expand(listed, ["news"]).names == ("0", "sport", "news")
    with pytest.raises(SpecError, match=r'^model\.yaml:5: .*"Sports".*Did you mean "sport"'):
        expand(listed, ["Sports"])


def test_a_pattern_on_labels_waits_for_the_corpus(read):
    spec = read("""
levels: [{name: root}, {name: label, observed: true}, {name: sub, size: 1}]
connections:
  - {from: root, to: label}
  - {from: label, to: sub, pattern: {type: explicit, edges: [[sport, 0]]}}
""")
    assert preview(spec) is None
    assert edges_of(expand(spec, ["news", "sport"]))[-1] == ("label/sport", "sub/0")


class Concentration(Options):
    gamma: Prior = 1.0


def test_a_process_level_has_the_given_size_and_owns_its_priors(read, offer):
    offer(processes=[Process("toy", Concentration, object)])
    spec = read("levels: [{name: root, exits: 1, alpha: 2}, {name: topic, process: toy}]")
    dag = expand(spec, sizes={"topic": 3})
    assert_array_equal(dag.alpha, [NAN] * 3)
    assert dag.exit_alpha[0] == 2
    process = resolve(spec, {"topic.process.gamma": 4}).levels[1].process
    assert (process.type, process.options) == ("toy", Concentration(gamma=4))


def test_paths_are_counted_exactly(monkeypatch):
    monkeypatch.setattr(limits, "PATHS", 12)
    preset("hpam1", super_topics=3, sub_topics=4)
    with pytest.raises(SpecError, match="root-to-leaf paths"):
        preset("hpam1", super_topics=1, sub_topics=13)


@pytest.mark.parametrize("seed", range(10))
def test_any_graph_keeps_its_nodes_and_edges(seed):
    random = nx.gnp_random_graph(12, 0.3, seed=seed, directed=True)
    graph = nx.DiGraph((f"n{u}", f"n{v}") for u, v in random.edges if u < v)
    dag = expand(Spec.from_graph(graph, exits=1))
    roots = [node for node in graph if not graph.in_degree(node)]
    added = {("0", root) for root in roots} if len(roots) > 1 else set()
    found = {(dag.names[p], dag.names[c]) for p, c in zip(dag.parent, dag.child, strict=True)}
    assert found == set(graph.edges) | added
    assert (dag.topics == 1).all()


def test_a_graph_keeps_its_priors_and_seeds():
    graph = nx.DiGraph([(5, 1, {"alpha": 2}), (5, 0), (0, 7)])
    graph.nodes[1].update(seeds=["word"], colour="red")
    dag = expand(Spec.from_graph(graph))
    assert dag.ids == ("root/5", "level1/1", "level1/0", "level2/7")
    assert_array_equal(dag.alpha, [2, NAN, NAN])
    assert dag.topics.tolist() == [0, 1, 0, 1]
    assert list(dag.seeds) == [1]


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (nx.DiGraph(["ab", "bc", "cb"]), '"b" -> "c" -> "b"'),
        (nx.path_graph(3), "needs a networkx.DiGraph"),
        (nx.DiGraph(), "this has 0"),
        (nx.path_graph(40, nx.DiGraph), "32"),
    ],
)
def test_unusable_graphs(graph, message):
    with pytest.raises(SpecError, match=message):
        Spec.from_graph(graph)


def test_large_models_expand_within_a_second():
    taxonomy = nx.full_rary_tree(6, 2000, nx.DiGraph)
    started = time.process_time()
    assert len(expand(preset("hpam2", super_topics=100, sub_topics=1000)).parent) == 100_100
    assert len(expand(Spec.from_graph(taxonomy)).names) == 2000
    assert time.process_time() - started < 1
