"""What a metric is given."""

from dataclasses import dataclass
from typing import Any

from pamkit.corpus import Corpus
from pamkit.errors import PamkitError
from pamkit.model import Model


class UnavailableError(PamkitError):
    """A metric lacks an input, as in `UnavailableError("needs labels")`.

    It is passed over, unless it was asked for by name.
    """


def encoded(model: Model, documents: Any) -> Corpus:
    """Return documents in the model's vocabulary, at no cost if they are its training corpus."""
    if isinstance(documents, Corpus) and documents.fingerprint == model.run.corpus:
        return documents
    return model.encoder.encode(documents)


@dataclass(frozen=True)
class Context:
    """The first argument of a metric. Reading an input that was not given ends the metric.

    Attributes:
        model: The model to score.
        seed: For anything random.
        threads: How many the metric may use.
    """

    model: Model
    seed: int = 0
    threads: int = 1
    _held_out: Corpus | None = None
    _reference: Corpus | None = None
    _truth: Model | None = None

    @property
    def held_out(self) -> Corpus:
        """The held-out documents in the model's vocabulary; `summary` counts what that lost."""
        if self._held_out is None:
            raise UnavailableError("needs held-out documents")
        return self._held_out

    @property
    def reference(self) -> Corpus:
        """The documents in which to count words: those given as such, or else the held-out ones."""
        return self.held_out if self._reference is None else self._reference

    @property
    def truth(self) -> Model:
        """The model that generated the corpus."""
        if self._truth is None:
            raise UnavailableError("needs the truth that the corpus was simulated from")
        return self._truth
