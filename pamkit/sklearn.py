"""A scikit-learn transformer."""

import numbers
from collections.abc import Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from scipy import sparse

from pamkit.arrays import Array, Floats
from pamkit.corpus import Corpus, as_corpus
from pamkit.corpus.columns import as_label, is_list
from pamkit.corpus.inputs import per_document
from pamkit.errors import CorpusError, require
from pamkit.evaluation import complete_documents
from pamkit.model.hierarchy import level_index
from pamkit.sampling import fit
from pamkit.spec import SpecLike, resolve

if not TYPE_CHECKING:
    require("sklearn", "pamkit.sklearn", "scikit-learn")

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

_ROWS_SEEN = 1000

Documents = Any
"""Texts, word lists, a `Corpus`, a dataframe with a text column, or a matrix of word counts."""


class TopicTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Fits a topic model, and turns documents into their proportions.

    Args:
        spec: A preset's name, a `Spec`, a path or a dict.
        settings: Changes to it, as with `--set`: `{"sub_topics": 40}` or `{"sub.size": 40}`.
        level: Whose branches become the features. None gives a feature for each topic.
        sweeps: Passes over the training documents.
        random_state: The seed.
        threads: How many to use; None for the machine's cores. Results do not depend on it.

    Attributes:
        model_: The fitted `Model`.
        components_: (features out, vocabulary) each feature's distribution over words.
    """

    def __init__(
        self,
        spec: SpecLike,
        settings: dict[str, Any] | None = None,
        *,
        level: str | None = None,
        sweeps: int = 300,
        random_state: Any = 0,
        threads: int | None = 1,
    ) -> None:
        self.spec, self.settings, self.level = spec, settings, level
        self.sweeps, self.random_state, self.threads = sweeps, random_state, threads

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = tags.input_tags.string = True
        tags.input_tags.categorical = True  # scikit-learn's one way to say "whole numbers"
        return tags

    def fit(self, X: Documents, y: Any = None) -> Self:  # noqa: N803
        """Fit the model. `y` is used only by a spec with an observed level, as the labels."""
        spec = resolve(self.spec, self.settings)
        if self.level is not None:
            level_index(tuple(level.name for level in spec.levels), self.level)
        if _is_matrix(X):
            counts = self._counts(X, reset=True)
            words = getattr(self, "feature_names_in_", [f"x{k}" for k in range(counts.shape[1])])
            corpus = Corpus.from_matrix(counts, list(words))
        else:
            corpus = as_corpus(X)
            for name in ("n_features_in_", "feature_names_in_"):
                self.__dict__.pop(name, None)
        if y is not None and any(level.observed for level in spec.levels):
            corpus = corpus.subset(slice(None))  # a copy, so that the caller's keeps its labels
            corpus.labels = list(map(as_label, per_document(y, "y", len(corpus))))
        seed = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        self.model_ = fit(spec, corpus, self.sweeps, int(seed), self.threads)
        return self

    def transform(self, X: Documents) -> Floats:  # noqa: N803
        """Return (documents, features). Training documents are inferred afresh, like any others."""
        documents = self._documents(X)
        return self.model_.transform(documents, self.level, self.threads)

    def score(self, X: Documents, y: Any = None) -> float:  # noqa: N803
        """Return the log-likelihood per token of half of each document, given its other half."""
        documents = self._documents(X)
        sums, tokens = complete_documents(self.model_, documents, threads=self.threads)
        if not tokens.sum():
            raise CorpusError("cannot score: no document has two words that the model knows")
        return float(sums.sum() / tokens.sum())

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the ids of the topics, or of the level's nodes."""
        return np.array([feature.id for feature in self._features()], object)

    @property
    def components_(self) -> Floats:
        return np.array([feature.word_probabilities for feature in self._features()])

    def _features(self) -> list[Any]:
        check_is_fitted(self, "model_")
        return self.model_.topics if self.level is None else self.model_.nodes(self.level)

    def _counts(self, matrix: Any, reset: bool) -> Any:
        counts = validate_data(self, matrix, reset=reset, accept_sparse="csr", dtype="numeric")
        check_non_negative(counts, type(self).__name__)
        return counts

    def _documents(self, data: Documents) -> Any:
        check_is_fitted(self, "model_")
        if hasattr(self, "n_features_in_"):
            return Corpus.from_matrix(self._counts(data, reset=False), self.model_.vocabulary)
        return data


def _is_matrix(data: Any) -> bool:
    """Tell counts from documents, which have strings somewhere."""
    if sparse.issparse(data):
        return True
    if isinstance(data, list | tuple):
        rows = data
    elif hasattr(data, "__array__"):
        head = np.asarray(data[:_ROWS_SEEN] if getattr(data, "shape", ()) else data)
        rows = np.atleast_1d(head).tolist()
    else:
        return False
    cells = chain.from_iterable(row if is_list(row) else [row] for row in rows)
    return not any(isinstance(cell, str | Mapping) or is_list(cell) for cell in cells)
