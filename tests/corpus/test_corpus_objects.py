"""Making a Corpus from Python objects, and using one."""

import pickle

import numpy as np
import pytest
from scipy import sparse

from pamkit.corpus import Corpus, as_corpus
from pamkit.corpus.sample import prose_of
from pamkit.errors import CorpusError

TEXTS = ["the red fox and red hen", "", "a blue whale", "red whale of note", "fox"]


def test_word_lists_are_taken_as_given():
    documents = [["the", "B", "the"], [], ["a", "7"]]
    corpus = Corpus.from_tokens(documents, labels=[1, None, "x"], ids=["007", "b", 3])
    assert list(corpus) == documents
    assert corpus.vocabulary == ["7", "B", "a", "the"]
    assert (corpus.words.dtype, corpus.offsets.dtype) == (np.int32, np.int64)
    assert (corpus.labels, corpus.ids) == (["1", None, "x"], ["007", "b", "3"])
    assert corpus.excerpts is None
    assert corpus.counts().toarray().tolist() == [[0, 1, 0, 2], [0, 0, 0, 0], [1, 0, 1, 0]]
    assert list(corpus) == documents
    assert repr(corpus) == "<Corpus of 3 documents, 5 tokens, 4 words, 2 labels>"


@pytest.mark.parametrize(
    ("make", "data", "found"),
    [
        (as_corpus, "one whole text", "one string"),
        (as_corpus, ["red", "fox", "."], "one flat list of words"),
        (as_corpus, np.array(["red", "fox"]), "one flat list of words"),
        (as_corpus, [["red"], "blue whale"], "in place of a word list"),
        (as_corpus, sparse.eye(2), "from_matrix"),
        (as_corpus, 7, "type int"),
        (Corpus.from_texts, "one whole text", "one string"),
        (Corpus.from_texts, [["red", "fox"]], "in place of a text"),
        (Corpus.from_tokens, ["red", "fox"], "in place of a word list"),
    ],
)
def test_the_wrong_shape_says_what_is_wanted(make, data, found):
    with pytest.raises(CorpusError, match=found) as caught:
        make(data)
    assert "a list of word lists" in str(caught.value)


def test_as_corpus_tells_its_inputs_apart():
    expected = [[], ["fox"], ["blue", "whale"]]
    texts = [None, "fox", "A blue whale"]
    for data in texts, iter(texts), {"body": texts}, [{"text": text} for text in texts], expected:
        assert list(as_corpus(data)) == expected
    assert list(Corpus.from_texts(["red", "fox"])) == [["red"], ["fox"]]


@pytest.mark.parametrize(
    ("module", "maker"), [("pandas", "DataFrame"), ("polars", "DataFrame"), ("pyarrow", "table")]
)
def test_dataframes(module, maker):
    columns = {"ID": [7, 8], "Label": [1.0, None], "answer": ["The red fox", None], "age": [3, 4]}
    frame = getattr(pytest.importorskip(module), maker)(columns)
    corpus = Corpus.from_frame(frame)
    assert list(corpus) == list(as_corpus(frame["answer"])) == [["red", "fox"], []]
    assert (corpus.ids, corpus.labels) == (["7", "8"], ["1", None])
    assert corpus.metadata == {"age": [3, 4]}


def test_matrices_and_bags_of_words():
    expected = [["z", "z", "a"], [], ["a"]]
    matrix = sparse.coo_matrix([[2, 1], [0, 0], [0, 1]])
    assert list(Corpus.from_matrix(matrix, np.array(["z", "a"]))) == expected
    assert list(Corpus.from_matrix(matrix.toarray(), {"a": 1, "z": 0})) == expected
    assert list(Corpus.from_gensim([[(0, 2), (1, 1)], [], [(1, 1)]], {0: "z", 1: "a"})) == expected


def test_a_gensim_dictionary():
    documents = [["fox", "fox", "red"], ["red"]]
    words = pytest.importorskip("gensim.corpora").Dictionary(documents)
    assert list(Corpus.from_gensim(map(words.doc2bow, documents), words)) == documents


def test_arrays_are_not_copied():
    words, offsets = np.array([1, 0], np.int32), np.array([0, 2], np.int64)
    corpus = Corpus.from_arrays(words, offsets, ["a", "b"])
    assert corpus.words is words
    assert corpus.offsets is offsets


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Corpus.from_arrays([2], [0, 1], ["a", "b"]), "from 0 to 1"),
        (lambda: Corpus.from_arrays([-1], [0, 1], ["a"]), "from 0 to 0"),
        (lambda: Corpus.from_arrays([0, 0], [0, 3, 2], ["a"]), "offsets must rise"),
        (lambda: Corpus.from_arrays([0.5], [0, 1], ["a"]), "integers"),
        (lambda: Corpus.from_arrays([0], [0, 1], ["a", "a"]), 'repeats "a"'),
        (lambda: Corpus.from_matrix([[0.3]], ["a"]), "tf-idf"),
        (lambda: Corpus.from_matrix([[1, 1]], ["a"]), "a column for each word"),
        (lambda: Corpus.from_matrix([[10**12]], ["a"]), "limit is 16,000,000 tokens"),
        (lambda: Corpus.from_tokens([["a"] * 16_000_001]), "limit is 16,000,000 tokens"),
        (lambda: Corpus.from_tokens([[(0, 1)]]), "from_gensim"),
        (lambda: Corpus.from_tokens([[], []]), "no words"),
        (lambda: Corpus.from_texts(TEXTS, labels=["x"]), "labels must be a list of 5"),
        (lambda: Corpus.from_texts(TEXTS).subset([5]), "cannot select from 5"),
    ],
)
def test_bad_values_are_refused(make, cause):
    with pytest.raises(CorpusError, match=cause):
        make()


def test_a_subset_keeps_the_vocabulary_and_details():
    corpus = Corpus.from_texts(TEXTS, list("abcde"), metadata={"n": range(5)}, min_documents=2)
    part = corpus.subset([3, 1, 0])
    assert list(part) == [["red", "whale"], [], ["red", "fox", "red"]]
    assert part.vocabulary == corpus.vocabulary
    assert (part.ids, part.labels, part.metadata) == (list("310"), list("dba"), {"n": [3, 1, 0]})
    assert part.excerpts == [TEXTS[3], "", TEXTS[0]]
    assert corpus[1:3].ids == corpus.subset([False, True, True, False, False]).ids == ["1", "2"]
    assert len(corpus.subset([])) == 0


def test_a_pruned_subset_equals_reading_those_documents_alone(monkeypatch):
    monkeypatch.setattr("pamkit.corpus.tokens.BLOCK_TOKENS", 50)
    words = np.random.default_rng(0).zipf(1.5, (700, 6))
    texts = [" the ".join(f"w{word}" for word in row[: row[0] % 7]) for row in words]
    part = Corpus.from_texts(texts).subset(range(400)).subset(range(0, 400, 3), prune=True)
    assert part.fingerprint == Corpus.from_texts(texts[:400:3]).fingerprint


def test_the_fingerprint_sees_every_change_and_survives_pickling():
    corpora = [
        Corpus.from_tokens([["a", "b"], []]),
        Corpus.from_tokens([["b", "a"], []]),
        Corpus.from_tokens([["a"], ["b"]]),
        Corpus.from_tokens([["a", "c"], []]),
        Corpus.from_tokens([["a", "b"], []], labels=["x", None]),
        Corpus.from_texts(TEXTS, tokeniser=lambda text: text.split()),
    ]
    copies = pickle.loads(pickle.dumps(corpora))
    assert len({corpus.fingerprint for corpus in corpora}) == len(corpora)
    assert [copy.fingerprint for copy in copies] == [corpus.fingerprint for corpus in corpora]


def test_the_sample_is_labelled_prose():
    sample = Corpus.sample()
    assert len(sample) == len(set(sample.ids)) > 2000
    assert {"scipy.stats", "networkx.algorithms", "numpy.polynomial"} <= set(sample.labels)
    assert {"graph", "polynomial", "distribution"} <= set(sample.vocabulary)


def test_docstring_boilerplate_is_left_out():
    docstring = """Add `x` up.

    Parameters
    ----------
    x : array_like
        The terms.

    Examples
    --------
    >>> total([1])
    """
    assert prose_of(docstring) == "Add up. The terms."
