"""Saving and loading models."""

from collections.abc import Sequence

from pamkit.corpus import Preprocessing
from pamkit.model.parts import Documents, Parameters, Run

Parts = tuple[Parameters, Sequence[str], Preprocessing, Documents, Run, dict[str, str]]
