import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import pamkit
from pamkit.sklearn import TopicTransformer

SMALL = {"super_topics": 2, "sub_topics": 5}


@parametrize_with_checks([TopicTransformer("pam", SMALL, sweeps=2)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("first", [[], [CountVectorizer()]], ids=["texts", "counts"])
def test_a_pipeline_classifies(corpus, first):
    topics = TopicTransformer("pam", SMALL, level="super", sweeps=100)
    pipeline = make_pipeline(*first, topics, LogisticRegression())
    assert cross_val_score(pipeline, corpus.excerpts[:120], corpus.labels[:120], cv=2).mean() > 0.8


def test_a_grid_search_prefers_enough_topics(corpus):
    grid = {"settings": [{"topics": 1}, {"topics": 5}]}
    search = GridSearchCV(TopicTransformer("lda", sweeps=30), grid, cv=2).fit(list(corpus))
    assert search.best_params_ == {"settings": {"topics": 5}}
    assert -np.log(20) < search.best_score_ < 0


def test_every_form_of_the_same_texts_gives_the_same_features(corpus):
    texts = [None, *corpus.excerpts]
    topics = TopicTransformer("pam", SMALL, sweeps=5)
    expected = topics.fit_transform(texts)
    for form in pd.Series(texts), np.array(texts), pd.DataFrame({"text": texts, "year": 2020}):
        assert np.array_equal(topics.fit_transform(form), expected)
    frame = topics.set_output(transform="pandas").transform(texts)
    assert list(frame) == [topic.id for topic in topics.model_.topics]
    assert np.allclose(topics.components_, topics.model_.topic_word)


def test_y_labels_an_observed_level(corpus):
    levels = [{"name": "root", "size": 1}, {"name": "kind", "observed": True}]
    topics = TopicTransformer({"levels": levels}, sweeps=5).fit(corpus, ["a", "b"] * 60 + ["b"])
    assert topics.get_feature_names_out().tolist() == ["kind/a", "kind/b"]
    assert corpus.labels[0] == "fruit"


def test_weights_are_not_rounded_to_counts(corpus):
    with pytest.raises(pamkit.PamkitError, match="tf-idf"):
        make_pipeline(TfidfVectorizer(), TopicTransformer("lda")).fit(corpus.excerpts)
