"""Specs: a model's levels and connections, as read from YAML, JSON, Python or a preset."""

from pamkit.spec.parts import Choice, Connection, Gate, Level, LevelDistribution, Node
from pamkit.spec.settings import SpecLike, resolve
from pamkit.spec.spec import Spec, preset

__all__ = [
    "Choice",
    "Connection",
    "Gate",
    "Level",
    "LevelDistribution",
    "Node",
    "Spec",
    "SpecLike",
    "preset",
    "resolve",
]
