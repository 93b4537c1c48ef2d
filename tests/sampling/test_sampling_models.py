"""What every kind of model owes its reader, also on awkward input."""

import numpy as np
import pytest

import pamkit
from pamkit import Corpus, PamkitError, hooks, registry

PRESETS = list(registry.offers(hooks.Preset))


@pytest.fixture(scope="module", params=PRESETS)
def fitted(request):
    corpus, _ = pamkit.simulate(pamkit.preset("pam", super_topics=3, sub_topics=8), 120, 30, 200)
    corpus = Corpus.from_tokens([[], *corpus, []])
    return pamkit.fit(request.param, corpus, 40, threads=1), corpus


def test_every_node_has_words_and_proportions_under_one_id(fitted):
    model, corpus = fitted
    assert list(model.graph) == [node.id for node in model.nodes()]
    for level in model.levels:
        shares = model.doc_nodes(level)
        assert shares.shape == (len(corpus), len(model.nodes(level)))
        assert (shares >= 0).all()
        assert (shares.sum(axis=1) < 1 + 1e-6).all()
    for node in model.nodes():
        assert model.node(node.id).word_probabilities.sum() == pytest.approx(1)
        assert node.own_share <= node.share + 1e-9
    assert sum(topic.share for topic in model.topics) == pytest.approx(1)


def test_documents_without_known_words_get_the_prior(fitted):
    model, _ = fitted
    new = model.transform([[], ["never", "seen"]])
    np.testing.assert_allclose([*new, model.doc_topic[-1]], [model.doc_topic[0]] * 3, atol=1e-6)
    drawn = model.draw_proportions(4000)
    np.testing.assert_allclose(drawn.sum(axis=1), 1)
    if model.run.preset != "ibp":  # there the prior is the mean alpha, not the mean proportions
        error = np.sqrt(new[0] * (1 - new[0]) / len(drawn))
        assert (np.abs(drawn.mean(axis=0) - new[0]) < 5 * error + 1e-3).all()


def test_five_word_texts_get_proportions_at_every_level(fitted):
    model, corpus = fitted
    texts = [" ".join(words[:5]) for words in corpus[1:20]]
    np.testing.assert_allclose(model.transform(texts).sum(axis=1), 1)
    for level in model.levels:
        sums = model.transform(texts, level).sum(axis=1)
        assert ((sums > 0) & (sums < 1 + 1e-9)).all()


def test_transform_agrees_with_the_training_proportions(fitted):
    model, corpus = fitted
    gaps = np.abs(model.transform(corpus) - model.doc_topic).sum(axis=1) / 2
    shuffled = np.abs(np.roll(model.doc_topic, 7, axis=0) - model.doc_topic).sum(axis=1) / 2
    assert gaps.mean() < shuffled.mean() / 2


def test_unknown_names_get_a_suggestion(fitted):
    model, _ = fitted
    with pytest.raises(PamkitError, match=f'Did you mean "{model.levels[-1]}"'):
        model.doc_nodes(model.levels[-1] + "s")
    with pytest.raises(PamkitError, match="no node"):
        model.node("nowhere/1")


@pytest.mark.parametrize("name", PRESETS)
@pytest.mark.parametrize("documents", [[["a"]], [["a", "a"], ["a"], []], [["a", "b"]] * 40])
def test_degenerate_corpora_fit(name, documents):
    model = pamkit.fit(name, Corpus.from_tokens(documents), 30, threads=1)
    assert np.isfinite(model.trace["log_likelihood"]).all()
    np.testing.assert_allclose(model.transform(documents).sum(axis=1), 1)


@pytest.mark.parametrize("name", PRESETS)
def test_a_simulated_truth_describes_its_corpus(name, tmp_path):
    corpus, truth = pamkit.simulate(name, documents=40, length=200, vocabulary=30, seed=3)
    topics = truth.token_topics()
    expected = np.bincount(topics, minlength=len(truth.topics)) @ truth.topic_word
    observed = np.bincount(corpus.words, minlength=30)
    assert (np.abs(observed - expected) < 5 * np.sqrt(expected) + 3).all()
    truth.save(tmp_path / "truth")
    assert pamkit.load(tmp_path / "truth").transform(corpus[:2]).shape == (2, len(truth.topics))
    assert truth.doc_topic.shape == (40, len(truth.topics))
    assert (pamkit.simulate(name, 40, 200, 30, seed=3)[0].words == corpus.words).all()


def test_transform_matches_the_exact_posterior_mean():
    corpus, _ = pamkit.simulate("lda", 50, 20, 6)
    model = pamkit.fit(pamkit.preset("lda", topics=3, alpha=0.5, learn=[]), corpus, 20, threads=1)
    first, second = model.topic_word[:, :2].T
    pairs = np.outer(first, second) * (0.5 + np.eye(3))
    exact = (0.5 + (pairs.sum(axis=0) + pairs.sum(axis=1)) / pairs.sum()) / 3.5
    found = np.vstack(
        [model.transform([list(model.vocabulary[:2])], seed=seed) for seed in range(200)]
    )
    assert (
        np.abs(found.mean(axis=0) - exact) < 4.5 * found.std(axis=0) / np.sqrt(200) + 1e-3
    ).all()
