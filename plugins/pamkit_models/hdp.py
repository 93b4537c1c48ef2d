"""The hierarchical Dirichlet process (Teh, Jordan, Beal and Blei, 2006), on any level."""

from typing import TYPE_CHECKING, Any

from pydantic import Field

from pamkit import Spec
from pamkit.errors import SpecError
from pamkit.hooks import Preset, Prior, Process, hookimpl
from pamkit_models.learned import Initial, PresetOptions, ProcessOptions, flat

if TYPE_CHECKING:
    from pamkit.process import LevelProcess


class LevelOptions(ProcessOptions):
    alpha: Prior = Field(1.0, description="A document's total concentration on the level's nodes.")
    gamma: Prior = Field(1.0, description="Concentration of the level's own sticks.")
    concentration: Prior = Field(
        1.0, description="Under several parents: how closely each one's sticks follow the level's."
    )


class HdpOptions(PresetOptions):
    alpha: Prior = Field(1.0, description="A document's total concentration.")
    gamma: Prior = Field(1.0, description="Concentration of the corpus's sticks.")
    initial: Initial = None


def hdp(options: HdpOptions) -> dict[str, Any]:
    """Flat topics, as many as the corpus supports."""
    return flat(options, "hdp", alpha=options.alpha, gamma=options.gamma, initial=options.initial)


def sticks(spec: Spec, level: int) -> "LevelProcess":
    """As many nodes as the corpus supports, shared by all documents and all parents."""
    from pamkit_models.samplers.sticks import Sticks

    return Sticks(spec, level)


def check(spec: Spec, index: int) -> None:
    level = spec.levels[index]
    above = {link.parent for link in spec.all_connections if link.child == level.name}
    parents = [other for other in spec.levels if other.name in above]
    single = len(parents) == 1 and (parents[0].size or len(parents[0].nodes or ())) == 1
    if single and level.process and "concentration" in level.process.options.model_fields_set:
        raise SpecError(
            '"concentration" ties the sticks of several parents, but there is only one.'
        )


@hookimpl
def pamkit_presets() -> list[Preset]:
    return [Preset("hdp", HdpOptions, hdp)]


@hookimpl
def pamkit_processes() -> list[Process]:
    return [Process("hdp", LevelOptions, sticks, check)]
