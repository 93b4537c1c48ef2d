"""Hierarchical LDA (Blei, Griffiths, Jordan and Tenenbaum, 2004), on the nested CRP."""

from itertools import pairwise
from typing import TYPE_CHECKING, Any

from pydantic import Field

from pamkit import Spec
from pamkit.errors import SpecError
from pamkit.hooks import Preset, Prior, Process, hookimpl
from pamkit_models.learned import Initial, PresetOptions, ProcessOptions, learned_level, word_keys

if TYPE_CHECKING:
    from pamkit.process import LevelProcess


class LevelOptions(ProcessOptions):
    gamma: Prior = Field(1.0, description="How readily a document opens a new branch here.")
    alpha: Prior = Field(10.0, description="Dirichlet parameter of this level in a document.")


class HldaOptions(PresetOptions):
    depth: int = Field(3, ge=2, le=32, description="Levels in the tree; the root counts.")
    gamma: Prior = Field(1.0, description="How readily a document opens a new branch.")
    alpha: Prior = Field(10.0, description="Dirichlet parameter of each level in a document.")
    beta: Prior = Field(0.1, description="Symmetric Dirichlet over a topic's words.")
    initial: Initial = Field(None, description="How many children each node begins with.")


def hlda(options: HldaOptions) -> dict[str, Any]:
    """A tree of learned shape, in which each document keeps to one path."""
    root = {"name": "level0", "size": 1, "exits": 1, "alpha": options.alpha} | word_keys(options)
    keys = options.model_dump(include={"gamma", "alpha", "initial"})
    below = [learned_level(f"level{k}", options, "ncrp", **keys) for k in range(1, options.depth)]
    return {"levels": [root, *(level | {"exits": 1} for level in below[:-1]), below[-1]]}


def nested_crp(spec: Spec, level: int) -> "LevelProcess":
    """A tree over consecutive levels, with one path for each document."""
    from pamkit_models.samplers.tree import NestedCrp

    return NestedCrp(spec, level)


def check(spec: Spec, index: int) -> None:
    levels, reason = spec.levels, "In the nested CRP a document keeps to one path from root to leaf"
    if any(level.process is None or level.process.type != "ncrp" for level in levels[1:]):
        raise SpecError(f"{reason}, so every level below the root must be ncrp.")
    steps = {(above.name, below.name) for above, below in pairwise(levels)}
    if {(link.parent, link.child) for link in spec.all_connections} != steps:
        raise SpecError(f"{reason}, so no edge can skip a level.")
    root_node = [node for node in levels[0].nodes or () if node.exits is not None or node.gate]
    if root_node or any(level.exits != 1 or level.gate for level in levels[:-1]):
        raise SpecError(
            f"{reason} and mixes its topics, "
            "so give each level above the last exits: 1, and no gate."
        )
    if levels[index].alpha is not None or levels[index].exit_alpha is not None:
        raise SpecError(
            "The process sets this level's share of a document: put alpha among its options."
        )


@hookimpl
def pamkit_presets() -> list[Preset]:
    return [Preset("hlda", HldaOptions, hlda)]


@hookimpl
def pamkit_processes() -> list[Process]:
    return [Process("ncrp", LevelOptions, nested_crp, check)]
