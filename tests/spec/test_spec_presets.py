import numpy as np
import pytest

from pamkit import Spec, preset
from pamkit.compiler.expand import expand
from pamkit.errors import SpecError
from pamkit.spec import resolve

SHAPES = {  # edges and topics under the defaults
    "lda": (20, 20),
    "pam": (210, 20),
    "hpam1": (210, 31),
    "hpam2": (210, 31),
    "private_public": (120, 31),
    "skip_edges": (230, 31),
    "multiple_exits": (210, 42),
    "gated": (210, 31),
}


@pytest.mark.parametrize("name", SHAPES)
def test_defaults_give_an_ordinary_spec_with_open_priors(name):
    spec = preset(name)
    dag = expand(spec)
    assert (len(dag.parent), dag.topics.sum()) == SHAPES[name]
    assert np.isnan(np.concatenate([dag.alpha, dag.exit_alpha])).all()
    fixed = (dag.level == 1) & ~dag.is_leaf & (dag.topics > 0) & (dag.level_prior is None)
    fixed |= dag.is_leaf & (name == "lda")
    beta = 0.1 if name == "lda" else 0.4
    np.testing.assert_array_equal(dag.beta, np.where(fixed, beta, np.nan))
    assert dag.learn_beta[1] != fixed.any()
    assert (dag.level_prior == 10) == (name == "hpam1")
    assert dag.gate.any() == (name == "gated")
    assert spec.preset_name == name
    assert Spec.from_dict(spec.to_dict()) == spec


@pytest.mark.parametrize("name", SHAPES)
def test_priors_reach_every_edge_and_topic(name):
    dag = expand(preset(name, alpha=0.3, beta=0.2, learn="alpha"))
    assert set(dag.alpha) == {0.3}
    assert set(dag.beta[dag.topic_node]) == {0.2}
    assert dag.learn_alpha.all() and not dag.learn_beta.any()


def test_private_public():
    dag = expand(preset("private_public", super_topics=2, sub_topics=5, private=2))
    assert [(dag.child[dag.parent == k] - 3).tolist() for k in (1, 2)] == [[0, 1, 4], [2, 3, 4]]
    assert preset("private_public", super_topics=np.int64(30)).levels[2].size == 60
    with pytest.raises(SpecError, match="set sub_topics to at least"):
        preset("private_public", sub_topics=5)


def test_settings_apply_to_every_kind_of_source(read):
    spec = read("preset: hpam2\noptions: {super_topics: 3, sub_topics: 9}")
    expected = preset("hpam2", super_topics=3, sub_topics=4)
    for source in ("model.yaml", spec, {"preset": "hpam2", "options": {"super_topics": 3}}):
        assert resolve(source, {"sub_topics": 4}) == expected
        assert resolve(source, {"sub.size": 4}) == expected
    assert resolve("hpam2", {"sub.size": 4, "super_topics": 3}) == expected
    assert spec.levels[2].size == 9


def test_settings_reach_any_key():
    assert resolve("hpam1", {"level_distribution.prior": 2}).level_distribution.prior == 2
    assert resolve("skip_edges", {"connections.2.alpha": 3}).connections[2].alpha == 3
    assert resolve("gated", {"root.gate": None, "super.gate": None}) == preset("hpam2")


@pytest.mark.parametrize(
    ("source", "settings", "message"),
    [
        ("hpam", {}, 'no preset or spec file named "hpam". Did you mean'),
        ("pam", {"subtopics": 4}, 'setting subtopics: .* Did you mean "sub_topics"'),
        ("pam", {"subs.size": 4}, 'setting subs.size: .* Did you mean "sub"'),
        ("pam", {"sub.sise": 4}, 'setting sub.sise: .* Did you mean "size"'),
        ("pam", {"sub.alpha": 4}, 'setting sub.alpha: nothing reads "alpha"'),
        ("pam", {"sub.size.x": 4}, 'has no entry "x"'),
        ("skip_edges", {"connections.3.alpha": 4}, 'has no entry "3"'),
        (preset("pam").to_dict(), {"sub_topics": 4}, "not a preset"),
        (resolve("pam", {"sub.size": 3}), {"super_topics": 4}, "not a preset"),
    ],
)
def test_bad_settings(source, settings, message):
    with pytest.raises(SpecError, match=message):
        resolve(source, settings)
