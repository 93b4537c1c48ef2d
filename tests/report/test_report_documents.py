import numpy as np
import pytest

import pamkit
from pamkit.report.prevalence import Groups, _intervals


def node_with(model, word):
    return next(node for node in model.nodes("sub") if word in node.top_words(4))


def test_best_documents_need_no_corpus(model):
    node = node_with(model, "whale")
    best = model.best_documents(node, 5)
    assert [(each.label, each.excerpt) for each in best] == [("sea", None)] * 5
    for each in best:
        assert each.id == f"doc-{each.row}"
        assert each.share == pytest.approx(model.doc_nodes("sub")[each.row, node.index - 3])


def test_a_shuffled_corpus_keeps_its_texts_with_its_rows(model, corpus):
    shuffled = corpus.subset([*np.roll(np.arange(120), 3), 120])
    assert np.array_equal(np.diff(shuffled.offsets), model.documents.lengths)
    best = model.best_documents(node_with(model, "whale"), 2, shuffled)
    assert best
    for each in best:
        assert "whale" in each.excerpt
        assert each.id == shuffled.ids[each.row]


def test_the_training_texts_without_labels_use_the_stored_proportions(model, corpus):
    node = node_with(model, "whale")
    [stored], [given] = (model.best_documents(node, 1, each) for each in (None, corpus.excerpts))
    assert (given.row, given.share, given.label) == (stored.row, stored.share, "sea")


def test_short_and_repeated_documents_do_not_win(model):
    long = "whale shark squid reef " * 10
    texts = ["whale shark", *[long] * 500, f"{long} price", "whale whale squid " * 9 + "cost", ""]
    best = model.best_documents(node_with(model, "whale"), 10, texts)
    assert [each.row for each in best] == [1, 502, 0]


def test_the_root_has_best_documents_only_by_its_own_topic(model, emitting):
    [best] = emitting.best_documents("root/0", 1)
    assert best.share == pytest.approx(emitting.doc_topic[best.row, 0])
    with pytest.raises(pamkit.PamkitError, match="no topic of its own"):
        model.best_documents("root/0")


def test_prevalence_is_the_mean_of_documents_with_words(model, corpus):
    rows = model.prevalence(corpus, "wave", "sub").rows()
    assert list(dict.fromkeys(row["group"] for row in rows)) == ["8", "9", "10"]
    assert [row["share"] for row in rows[:5]] == pytest.approx(
        model.doc_nodes("sub")[:120:3].mean(0)
    )
    assert all(row["documents"] == 40 for row in rows)
    assert all(0 <= row["low"] < row["share"] < row["high"] <= 1 for row in rows)
    assert model.prevalence(corpus.metadata["Wave"], level="sub").rows() == rows


def test_prevalence_by_label_is_the_default(model):
    table = model.prevalence()
    assert table["group"] == ["fruit", "fruit", "sea", "sea"]
    assert sorted(table["share"].round()) == [0, 0, 1, 1]
    assert str(table).splitlines()[1].split()[:2] == ["fruit", "super/0"]
    assert "<td>fruit</td>" in table._repr_html_()


def test_a_lone_document_has_no_interval_and_a_missing_value_no_group(model):
    rows = model.prevalence(["alone", *[None] * 60, *[2020.0] * 60]).rows()
    assert [(row["group"], row["documents"]) for row in rows[::2]] == [("2020", 59), ("alone", 1)]
    assert rows[-1]["low"] is rows[-1]["high"] is None


def test_intervals_cover_the_mean_of_skewed_shares():
    groups, size = 4000, 100
    shares = np.random.default_rng(0).beta(0.1, 0.9, (groups * size, 1))
    values = np.repeat(np.arange(groups), size).tolist()
    _, low, high = _intervals(Groups(values, np.ones(len(values), int)), shares, 0.95)
    assert np.mean((low < 0.1) & (high > 0.1)) == pytest.approx(
        0.95, abs=4 * np.sqrt(0.05 / groups)
    )


def test_mistakes_in_prevalence_are_named(model, corpus):
    for arguments, message in [
        ((corpus, "waves"), 'Did you mean "Wave"'),
        ((corpus, "country"), 'columns to group by are "Wave"'),
        ((None, "wave"), "give the corpus"),
        (("wave",), "pass a Corpus"),
        (([1, 2],), "121 values"),
        (([None] * 121,), "no document"),
        ((corpus, "wave", "subs"), 'Did you mean "sub"'),
    ]:
        with pytest.raises(pamkit.PamkitError, match=message):
            model.prevalence(*arguments)
