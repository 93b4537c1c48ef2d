"""How much of each group's documents belongs to each node."""

import math
import re
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse, special

from pamkit.arrays import Bools, Floats, Ints
from pamkit.corpus import Corpus
from pamkit.corpus.columns import as_label, fold, quoted
from pamkit.corpus.inputs import per_document
from pamkit.errors import PamkitError, did_you_mean
from pamkit.progress import notices
from pamkit.report.documents import Collection
from pamkit.report.tables import Table

if TYPE_CHECKING:
    from pamkit.model import Model

MOST_GROUPS = 5000
_TINY = 1e-12


class Groups:
    """The documents that have both words and a value, by value."""

    def __init__(self, values: list[Any], lengths: Ints) -> None:
        labels = list(map(as_label, values))
        self.kept: Bools = np.array([label is not None for label in labels]) & (lengths > 0)
        rows = np.flatnonzero(self.kept)
        self.names = sorted({labels[row] or "" for row in rows.tolist()}, key=_natural)
        number = {name: k for k, name in enumerate(self.names)}
        group = np.array([number[labels[row] or ""] for row in rows.tolist()], np.int64)
        self.sizes = np.bincount(group, minlength=len(number))
        self._members = sparse.csr_array(
            (np.ones(len(rows)), (group, rows)), (len(number), len(labels))
        )

    def sums(self, values: Floats) -> Floats:
        """Add up the rows of each group."""
        return np.asarray(self._members @ values)


def _natural(name: str) -> tuple[Any, ...]:
    """Sort numbers by value, also inside a text: 9 before 10, and "wave 9" before "wave 10"."""
    number = float(name) if re.fullmatch(r"[-+]?\d+(\.\d+)?", name, re.ASCII) else math.inf
    return number, re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name


def prevalence(
    model: "Model", source: Any, by: str | None, level: str | None, confidence: float
) -> Table:
    """Return a row for each group and node; see `Model.prevalence`."""
    if not 0 < confidence < 1:
        raise PamkitError(f"confidence is between 0 and 1, such as 0.95, not {confidence}")
    level = model.levels[:2][-1] if level is None else level
    nodes = model.nodes(level)
    documents = Collection(model, source if isinstance(source, Corpus) else None)
    groups = Groups(_values(documents, source, by), documents.lengths)
    if not groups.names:
        raise PamkitError("no document has both words and a value to group by")
    if len(groups.names) > MOST_GROUPS:
        raise PamkitError(f"there are {len(groups.names):,} different values: bin them first")
    if left_out := np.count_nonzero(~groups.kept):
        notices.info(f"Documents left out for having no words or no value: {left_out:,}.")
    mean, low, high = _intervals(groups, documents.branch_shares(level), confidence)
    return Table(
        group=[name for name in groups.names for _ in nodes],
        node=[node.id for node in nodes] * len(groups.names),
        name=[node.name for node in nodes] * len(groups.names),
        documents=np.repeat(groups.sizes, len(nodes)),
        share=mean.ravel(),
        low=low.ravel(),
        high=high.ravel(),
    )


def _values(documents: Collection, source: Any, by: str | None) -> list[Any]:
    if source is not None and documents.corpus is None:
        if by is not None or isinstance(source, str):
            raise PamkitError('to group by a column, pass a Corpus: prevalence(corpus, by="year")')
        return per_document(source, "the values to group by", len(documents.ids))
    columns = {} if documents.corpus is None else dict(documents.corpus.metadata)
    if documents.labels is not None:
        if by is None:
            return documents.labels
        columns.setdefault("label", documents.labels)
    if by is not None and not isinstance(by, str):
        return per_document(by, "by", len(documents.ids))
    matching = [name for name in columns if by is not None and fold(name) == fold(by)]
    if matching:
        return columns[by if by in columns else matching[0]]
    cause = "the documents have no labels" if by is None else f'there is no column "{by}"'
    known = f" The columns to group by are {quoted(columns)}." if columns else ""
    if documents.corpus is None:
        known = " A model holds no other columns, so give the corpus too."
    raise PamkitError(f"{cause}.{did_you_mean(by or '', columns) or known}")


def _intervals(groups: Groups, shares: Floats, confidence: float) -> tuple[Floats, Floats, Floats]:
    """Return each group's mean and its Student interval, taken on the logit scale.

    Shares are skewed and bounded, and that scale leans the interval the right way and keeps it
    between 0 and 1. A group of one document has no interval.
    """
    sizes = groups.sizes[:, None]
    freedom = np.where(sizes > 1, sizes - 1, np.nan)
    mean = groups.sums(shares) / sizes
    error = np.sqrt(np.clip(groups.sums(shares**2) / sizes - mean**2, 0, None) / freedom)
    inside = np.clip(mean, _TINY, 1 - _TINY)
    reach = special.stdtrit(freedom, (1 + confidence) / 2) * error / (inside * (1 - inside))
    low, high = (special.expit(special.logit(inside) + sign * reach) for sign in (-1, 1))
    return mean, np.minimum(low, mean), np.maximum(high, mean)
