"""Comparing models over a grid of options, folds and seeds."""

from pamkit.comparison.comparing import compare
from pamkit.comparison.results import Comparison

__all__ = ["Comparison", "compare"]
