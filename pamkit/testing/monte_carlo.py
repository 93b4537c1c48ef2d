"""Comparing sampled means, with bounds that come from their own Monte Carlo error."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from pamkit.arrays import Floats

BATCHES = 40
FALSE_ALARMS = 1e-3
"""The chance that a correct sampler fails one comparison, however many statistics it has."""


def mean_and_error(samples: ArrayLike) -> tuple[Floats, Floats]:
    """Return the means of a chain's rows, and their standard errors from batch means."""
    rows = np.asarray(samples, float)
    batches = (
        rows[: len(rows) // BATCHES * BATCHES].reshape(BATCHES, -1, rows.shape[1]).mean(axis=1)
    )
    independent = rows.std(axis=0) / np.sqrt(len(rows))
    return rows.mean(axis=0), np.maximum(
        batches.std(axis=0, ddof=1) / np.sqrt(BATCHES), independent
    )


def assert_agree(
    samples: ArrayLike,
    expected: Mapping[str, float],
    expected_error: Sequence[float] | Floats | None = None,
) -> None:
    """Raise unless each column of successive samples has the expected mean, within its error.

    Without `expected_error` the expected values are exact probabilities, and the columns 0 or 1.
    """
    (mean, error), wanted = mean_and_error(samples), np.array([*expected.values()])
    count = len(np.asarray(samples))
    if expected_error is None:  # an event too rare to be seen has no spread of its own
        error = np.maximum(error, np.sqrt(np.abs(wanted * (1 - wanted)) / count))
    else:
        error = np.hypot(error, expected_error)
    impossible = (wanted == 0) & (mean != 0) & (expected_error is None)
    scores = np.where(impossible, np.inf, np.abs(mean - wanted) / (error + 1 / count))
    limit, worst = -stdtrit(BATCHES - 1, FALSE_ALARMS / 2 / len(wanted)), int(np.argmax(scores))
    if not scores[worst] <= limit:
        raise AssertionError(
            f"{[*expected][worst]}: sampled {mean[worst]:.4f}, expected {wanted[worst]:.4f}: "
            f"{scores[worst]:.1f} standard errors apart (the limit is {limit:.1f})"
        )
