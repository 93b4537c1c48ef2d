"""How much a level's nodes say about the documents' labels."""

from collections.abc import Sequence

import numpy as np

from pamkit.arrays import Floats, Ints


def mutual_information(shares: Floats, lengths: Ints, labels: Sequence[str | None]) -> float:
    """Return the mutual information, in bits, of a token's node and its document's label.

    `shares` is (documents, nodes), as from `doc_nodes`. Tokens that pass through none of the nodes
    are left out, and so are documents without a label.
    """
    rows = {label: row for row, label in enumerate(dict.fromkeys([None, *labels]))}
    tokens = np.zeros((len(rows), shares.shape[1]))
    np.add.at(tokens, [rows[label] for label in labels], shares * lengths[:, None])
    return table_information(tokens[1:])


def table_information(table: Floats) -> float:
    """Return the mutual information, in bits, of the rows and columns of a table of counts."""
    return max(0.0, entropy(table.sum(axis=0)) + entropy(table.sum(axis=1)) - entropy(table))


def entropy(counts: Floats) -> float:
    """Return the entropy, in bits, of the distribution that is in proportion to `counts`."""
    chances = counts[counts > 0] / counts.sum()
    return float(-np.sum(chances * np.log2(np.maximum(chances, 1e-300))))
