"""Means over folds and seeds, with their standard errors."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from math import sqrt
from statistics import fmean

import numpy as np

from pamkit.comparison.study import Configuration


@dataclass(frozen=True)
class Mean:
    """One metric of one configuration. An error is None where there is too little to tell."""

    configuration: Configuration
    sweeps: int
    metric: str
    runs: int
    mean: float
    standard_error: float | None
    paired_error: float | None
    """The standard error once each fold's difficulty, common to all models, is taken out."""


Cell = tuple[Configuration, int, str]  # with sweeps and metric
ByFold = dict[int, float]


def means_of(values: Iterable[tuple[Cell, int, float]]) -> list[Mean]:
    """Summarise (cell, fold, value) triples.

    Seeds on one fold share its documents, so they are averaged first, and the error is that of
    the folds. Only with a single fold is it that of the seeds.
    """
    cells: dict[Cell, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for cell, fold, value in values:
        cells[cell][fold].append(value)
    folded = {cell: {fold: fmean(v) for fold, v in found.items()} for cell, found in cells.items()}
    paired, means = _paired_errors(folded), []
    for cell, found in cells.items():
        units = [*folded[cell].values()] if len(found) > 1 else next(iter(found.values()))
        runs = sum(map(len, found.values()))
        means.append(Mean(*cell, runs, fmean(units), _error(units), paired.get(cell)))
    return means


def _error(values: list[float]) -> float | None:
    return float(np.std(values, ddof=1)) / sqrt(len(values)) if len(values) > 1 else None


def _paired_errors(folded: dict[Cell, ByFold]) -> dict[Cell, float]:
    """Subtract each fold's mean over the cells that have the same metric and the same folds."""
    alike = defaultdict(list)
    for cell, found in folded.items():
        alike[cell[2], tuple(sorted(found))].append(cell)
    errors = {}
    for (_, folds), cells in alike.items():
        table = np.array([[folded[cell][fold] for fold in folds] for cell in cells])
        for cell, row in zip(cells, table - table.mean(axis=0), strict=True):
            if len(cells) > 1 and (error := _error(row.tolist())) is not None:
                # The mean that was subtracted held a part of this cell's own noise.
                errors[cell] = error * sqrt(len(cells) / (len(cells) - 1))
    return errors
