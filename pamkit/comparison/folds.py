"""Splitting a corpus for cross-validation."""

from dataclasses import dataclass

import numpy as np

from pamkit.corpus import Corpus, encode
from pamkit.engine.streams import generator_of
from pamkit.errors import CorpusError

SINGLE_SPLIT = 5
"""A study of one fold holds out one of this many parts."""


@dataclass(frozen=True)
class Fold:
    """`held_out` is in the vocabulary of `training`, which it had no part in choosing."""

    training: Corpus
    held_out: Corpus


def split(corpus: Corpus, folds: int, seed: int) -> list[Fold]:
    """Deal the documents to folds at random, each label's as evenly as possible."""
    parts, filled = folds if folds > 1 else SINGLE_SPLIT, np.diff(corpus.offsets) > 0
    if filled.sum() < parts:
        raise CorpusError(f"{filled.sum()} documents with words cannot be split into {parts} parts")
    labels = np.array([label or "" for label in corpus.labels or [""] * len(corpus)])
    order = np.lexsort((generator_of(seed, "folds").random(len(corpus)), labels, ~filled))
    part = np.argsort(order) % parts
    result = []
    for fold in range(folds):
        try:
            training = corpus.subset(part != fold, prune=True)
        except CorpusError as error:
            raise CorpusError(f"in the training part of fold {fold}, {error}") from None
        held_out = encode(corpus.subset(part == fold), training.vocabulary, training.preprocessing)
        result.append(Fold(training, held_out))
    return result
