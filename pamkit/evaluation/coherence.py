"""Whether a node's top words occur in the same documents."""

from typing import Any

import numpy as np

from pamkit.arrays import Floats, Ints
from pamkit.corpus import Corpus
from pamkit.engine.threads import whole_number
from pamkit.evaluation.blocks import spans
from pamkit.evaluation.context import encoded
from pamkit.model import Model


def node_coherence(model: Model, corpus: Any, words: int = 10) -> dict[str, float]:
    """Return, by node id, the mean NPMI of the pairs among a node's top words, from -1 to 1.

    Two words co-occur if one document of `corpus` has both.
    """
    words, nodes = whole_number(words, "words", 2), model.nodes()
    index = {word: position for position, word in enumerate(model.vocabulary)}
    top = np.array([[index[word] for word in node.top_words(words)] for node in nodes])
    if top.shape[1] < 2:
        return {node.id: 0.0 for node in nodes}
    distinct, top = np.unique(top, return_inverse=True)
    first, second = (top[:, side] for side in np.triu_indices(top.shape[1], 1))
    alone, together = _document_shares(encoded(model, corpus), distinct, first, second)
    scores = _npmi(together, alone[first] * alone[second]).mean(axis=1)
    return {node.id: float(score) for node, score in zip(nodes, scores, strict=True)}


def _document_shares(
    corpus: Corpus, words: Ints, first: Ints, second: Ints
) -> tuple[Floats, Floats]:
    """Return the share of the nonempty documents with each word, and with each pair of them."""
    row_of = np.full(len(corpus.vocabulary), len(words))  # a last row for all the other words
    row_of[words] = np.arange(len(words))
    alone, together = np.zeros(len(words) + 1), np.zeros(first.shape)
    lengths = np.diff(corpus.offsets)
    for rows in spans(len(corpus), max(len(words), first.size // 8)):
        tokens = corpus.words[corpus.offsets[rows.start] : corpus.offsets[rows.stop]]
        present = np.zeros((len(alone), rows.stop - rows.start), bool)
        present[row_of[tokens], np.repeat(np.arange(present.shape[1]), lengths[rows])] = True
        bits = np.packbits(present, axis=1)
        alone += np.bitwise_count(bits).sum(axis=-1)
        together += np.bitwise_count(bits[first] & bits[second]).sum(axis=-1)
    documents = max(1, int(np.count_nonzero(lengths)))
    return alone / documents, together / documents


def _npmi(together: Floats, by_chance: Floats) -> Floats:
    """Return log(together / by_chance) / -log(together).

    Words that never meet have -1. A pair has 0 if the corpus can say nothing about it: one word
    is in no document, or both are in all.
    """
    scores = np.where((together == 0) & (by_chance > 0), -1.0, 0.0)
    usual = (together > 0) & (together < 1)
    scores[usual] = np.log(together[usual] / by_chance[usual]) / -np.log(together[usual])
    return scores
