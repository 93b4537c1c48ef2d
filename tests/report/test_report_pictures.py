from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import pamkit
from pamkit.model.flow import Flow
from pamkit.report.graph import graph_of_model, graph_of_spec
from pamkit.report.layout import lay_out
from pamkit.report.svg import to_svg
from pamkit.report.text import width_of

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.yaml"))


def check(scene):
    boxes = [item.box for item in scene.items]
    for a, b in combinations(boxes, 2):
        across = min(a.x + a.width, b.x + b.width) - max(a.x, b.x)
        down = min(a.y + a.height, b.y + b.height) - max(a.y, b.y)
        assert min(across, down) < 1e-6
    for item in scene.items:
        assert item.box.x + item.box.width <= scene.width
        assert 0 <= item.box.y <= scene.height - item.box.height
        for text in item.texts:
            end = text.x + width_of(text.text, text.size) * (not text.right)
            assert end <= item.box.x + item.box.width
    ends = {item.index: (item.marks[-1].x, item.marks[-1].y) for item in scene.items}
    assert all(curve.points[-1] == ends[curve.child] for curve in scene.curves)


def texts_of(svg):
    return [each.text for each in ElementTree.fromstring(svg).iter() if each.tag.endswith("text")]


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_no_nodes_overlap_in_an_example(path, corpus):
    spec = pamkit.Spec.read(path)
    check(lay_out(graph_of_spec(spec)))
    check(lay_out(graph_of_model(pamkit.fit(spec, corpus, sweeps=2, threads=1)), scrolls=True))


def test_a_large_tree_is_cut_to_its_largest_nodes(tree):
    graph = graph_of_model(tree)
    check(lay_out(graph))
    small = graph.largest(40)
    assert small.left_out == 360 == 400 - len(small.vertices)
    left_out = [node.share for node in tree.nodes() if node.index not in small.vertices]
    assert max(left_out) <= min(vertex.share for vertex in small.vertices.values())
    assert any("in all: 360" in text.text for text in lay_out(small).texts)


def test_many_flat_topics_stand_in_two_columns(corpus):
    flat = pamkit.fit(pamkit.preset("lda", topics=100), corpus, sweeps=2, threads=1)
    check(scene := lay_out(graph_of_model(flat)))
    assert len({item.box.x for item in scene.items}) == 2


def test_only_the_topic_that_both_parents_use_is_shared(model):
    scene = lay_out(graph_of_model(model))
    [shared] = [model.nodes()[item.index] for item in scene.items if item.marks[0].diamond]
    assert set(shared.top_words(4)) == {"price", "market", "trade", "cost"}
    assert sum(curve.strong for curve in scene.curves) == 2 + 4 + 2


def test_area_follows_share(model):
    radius = {item.index: item.marks[0].radius for item in lay_out(graph_of_model(model)).items}
    ratios = [radius[node.index] ** 2 / node.share for node in model.nodes("sub")]
    assert np.allclose(ratios, ratios[0])


def test_a_leaf_under_a_level_distribution_is_sized_by_what_it_emits(emitting):
    shares = Flow.of(emitting).node_share
    for node in emitting.nodes():
        assert shares[node.index] == pytest.approx(node.share if node.children else node.own_share)
    assert any(node.own_share < node.share for node in emitting.nodes("sub"))


def test_a_skip_edge_passes_between_nodes():
    scene = lay_out(graph_of_spec(pamkit.preset("skip_edges")))
    lanes = [curve.points[3][1] for curve in scene.curves if curve.dashed]
    cards = [item.box for item in scene.items[1:] if item.box.outline]
    assert lanes
    assert not any(box.y <= lane <= box.y + box.height for lane in lanes for box in cards)


def test_a_spec_sums_up_like_nodes_and_shows_learned_levels():
    assert "996 more" in pamkit.preset("pam", sub_topics=1000)._repr_html_()
    assert "learned by hdp" in pamkit.preset("hdp")._repr_html_()


@pytest.mark.parametrize(
    ("suffix", "opening"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("SVG", b"<?xml")]
)
def test_a_figure_is_the_same_each_time(model, tmp_path, suffix, opening):
    for name in "ab":
        model.figure(tmp_path / f"{name}.{suffix}")
    first, second = (path.read_bytes() for path in tmp_path.iterdir())
    assert first.startswith(opening)
    assert first == second


def test_a_branch_can_be_drawn_alone(model):
    top = model.node("super/1")
    names = {text.get_text() for text in model.figure(under=top).axes[0].texts}
    assert names & {node.id for node in model.nodes()} == {
        top.id,
        *(c.id for c in top.children[:3]),
    }


def test_words_stay_text(awkward, tmp_path, caplog):
    model, _ = awkward
    model.figure(tmp_path / "figure.svg")
    for svg in (tmp_path / "figure.svg").read_text("utf-8"), to_svg(lay_out(graph_of_model(model))):
        assert r"=$\frac$" in texts_of(svg)
    assert "<script" not in model._repr_html_()
    assert "<img" not in model._repr_html_()
    assert not caplog.text


def test_missing_letters_get_one_warning(tmp_path, caplog):
    levels = [{"name": "root", "size": 1}, {"name": "city", "nodes": ["東京"]}]
    spec = pamkit.Spec.from_dict({"levels": levels})
    spec.figure(tmp_path / "figure.png")
    assert caplog.text.count("lacks some letters") == 1


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("figure.docx", {}, "ends in .svg"),
        ("figure.png", {"font": "No Such"}, "knows no font"),
        ("figure.png", {"nodes": 0}, "at least 1"),
        ("figure.png", {"under": "super/7"}, "no node"),
    ],
)
def test_mistakes_are_named(model, tmp_path, name, options, message):
    with pytest.raises(pamkit.PamkitError, match=message):
        model.figure(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())
