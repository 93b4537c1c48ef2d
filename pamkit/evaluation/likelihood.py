"""Two estimates of how well any model predicts new documents, with its topics held fixed."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pamkit.arrays import Array, Floats, Ints
from pamkit.corpus import Corpus
from pamkit.corpus.details import Details
from pamkit.corpus.pruning import summarise
from pamkit.corpus.tokens import Tokens
from pamkit.engine import documents
from pamkit.engine.clusters import one_blas_thread
from pamkit.engine.streams import key_of
from pamkit.evaluation.blocks import spans
from pamkit.evaluation.context import encoded
from pamkit.model import Model


def empirical_likelihoods(
    model: Model, held_out: Any, samples: int = 1000, seed: int = 0
) -> Floats:
    """Return each document's log-likelihood, by the method of Diggle and Gratton (1984).

    That is log mean_s prod_w (theta_s . phi_w) ^ n_w, for proportions theta_s drawn from the model.
    A document without known words has 0.
    """
    from scipy.special import logsumexp

    corpus = encoded(model, held_out)
    drawn, result = model.draw_proportions(samples, seed), np.zeros(len(corpus))
    with one_blas_thread():
        for rows in spans(len(corpus), samples):
            by_sample = np.zeros((rows.stop - rows.start, samples))
            for counts, word_topic in _by_words(model, _part(corpus, rows), max(drawn.shape)):
                by_sample += counts.tocsr() @ np.log(word_topic @ drawn.T)
            result[rows] = logsumexp(by_sample, axis=1) - np.log(samples)
    return np.minimum(result, 0)


def complete_documents(
    model: Model, held_out: Any, sweeps: int = 32, seed: int = 0, threads: int | None = None
) -> tuple[Floats, Ints]:
    """Predict half of each document from the proportions that the other half gives.

    Return each document's sum of log p(word | observed half), and its number of scored tokens.
    """
    corpus, topics = encoded(model, held_out), len(model.topics)
    result, lengths = np.zeros(len(corpus)), np.zeros(len(corpus), np.int64)
    for rows in spans(len(corpus), max(topics, 256)):
        observed, scored = halves(_part(corpus, rows), seed)
        proportions = model.transform(observed, threads=threads, sweeps=sweeps, seed=seed)
        lengths[rows] = np.diff(scored.offsets)
        for counts, word_topic in _by_words(model, scored, topics):
            entries = counts.tocoo()
            for some in spans(entries.nnz, 8 * topics):
                document, word = entries.row[some], entries.col[some]
                chance = np.einsum("ik,ik->i", proportions[document], word_topic[word])
                np.add.at(result[rows], document, entries.data[some] * np.log(chance))
    return np.minimum(result, 0), lengths


def halves(corpus: Corpus, seed: int) -> tuple[Corpus, Corpus]:
    """Split each document's tokens at random into observed and scored; an odd one is scored.

    The split is a function of the seed and the document's bag of words, so neither the order of
    its words nor the documents around it matter.
    """
    tokens = documents.sorted_tokens(corpus.words, corpus.offsets, 0)
    lengths = np.diff(corpus.offsets)
    owner = np.repeat(np.arange(len(corpus)), lengths)
    position = np.arange(len(owner)) - corpus.offsets[owner]
    keys = _scrambled(documents.content_keys(tokens) ^ np.uint64(key_of(seed, "halves")))
    order = np.lexsort((_scrambled(keys[owner] + position.astype(np.uint64)), owner))
    shuffled = Tokens(tokens.words[order], corpus.offsets, corpus.vocabulary)
    observed = position < lengths[owner] // 2
    return _wrapped(shuffled.where(observed), corpus), _wrapped(shuffled.where(~observed), corpus)


def _scrambled(keys: Array) -> Array:
    """Hash 64-bit integers, with the last step of SplitMix64."""
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
        keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(factor)
    return keys


def _part(corpus: Corpus, rows: slice) -> Corpus:
    return _wrapped(corpus.tokens.take(np.arange(rows.start, rows.stop)), corpus)


def _wrapped(tokens: Tokens, like: Corpus) -> Corpus:
    details = Details([""] * len(tokens))
    return Corpus(tokens, details, like.preprocessing, summarise(tokens))


def _by_words(model: Model, corpus: Corpus, width: int) -> Iterator[tuple[Any, Floats]]:
    """Yield (documents, words) counts and (words, topics) probabilities, some words at a time."""
    counts = corpus.counts().tocsc()
    present = np.flatnonzero(np.diff(counts.indptr))
    for some in spans(len(present), width):
        words = present[some]
        yield counts[:, words], np.ascontiguousarray(model.lexicon.topic_word(words).T)
