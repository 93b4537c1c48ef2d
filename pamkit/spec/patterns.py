"""The two patterns that belong to the spec language, offered as any plugin's are."""

import operator
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from pamkit.arrays import Ints
from pamkit.hooks import Options, Pattern, hookimpl
from pamkit.spec import limits
from pamkit.spec.mistakes import shown

Edge = tuple[int | str, int | str]


def as_edge(pair: Any) -> Edge:
    """Return a (parent, child) pair of indices or names, or refuse anything else."""
    if not isinstance(pair, list | tuple | np.ndarray) or len(pair) != 2:
        raise ValueError(f"an edge is [parent, child], not {shown(pair)}.")
    for end in pair:
        if isinstance(end, bool) or not isinstance(end, str | int | np.integer):
            raise ValueError(f"an edge's end is a node's index or name, not {shown(end)}.")
    parent, child = (str(end) if isinstance(end, str) else operator.index(end) for end in pair)
    return parent, child


class ExplicitOptions(Options):
    edges: tuple[Annotated[Edge, BeforeValidator(as_edge)], ...] = Field(
        max_length=limits.EDGES, description="[parent, child] pairs, by index or by name."
    )


class FullOptions(Options):
    pass


def full(parents: int, children: int, options: FullOptions) -> Ints:
    """Every parent has every child."""
    return np.indices((parents, children)).reshape(2, -1).T


def explicit(parents: int, children: int, options: ExplicitOptions) -> tuple[Edge, ...]:
    """The edges are listed."""
    return options.edges


@hookimpl
def pamkit_patterns() -> list[Pattern]:
    return [Pattern("full", FullOptions, full), Pattern("explicit", ExplicitOptions, explicit)]
