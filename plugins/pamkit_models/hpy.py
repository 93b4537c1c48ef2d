"""HPY-LDA: the HDP with Pitman-Yor processes on both floors, for power laws in topic use."""

from typing import TYPE_CHECKING, Any

from pydantic import Field

from pamkit import Spec
from pamkit.hooks import Options, Preset, Prior, Process, hookimpl
from pamkit_models.learned import (
    Discount,
    Initial,
    PresetOptions,
    ProcessOptions,
    flat,
    require_flat,
)

if TYPE_CHECKING:
    from pamkit.process import LevelProcess


class Floors(Options):
    alpha: Prior = Field(1.0, description="A document's concentration.")
    discount: Discount = Field(0.25, description="A document's discount.")
    gamma: Prior = Field(1.0, description="The corpus's concentration.")
    top_discount: Discount = Field(0.0, description="The corpus's discount.")
    initial: Initial = None


class LevelOptions(Floors, ProcessOptions):
    pass


class HpyOptions(Floors, PresetOptions):
    pass


def hpy(options: HpyOptions) -> dict[str, Any]:
    """Flat topics, as many as the corpus supports, with a long tail of rare ones."""
    return flat(options, "hpy", **options.model_dump(include=set(Floors.model_fields)))


def franchise(spec: Spec, level: int) -> "LevelProcess":
    """Topics served at the tables of a Pitman-Yor restaurant franchise."""
    from pamkit_models.samplers.franchise import Franchise

    return Franchise(spec, level)


def check(spec: Spec, level: int) -> None:
    require_flat(spec, "With a discount, a document is one restaurant and not a Dirichlet")


@hookimpl
def pamkit_presets() -> list[Preset]:
    return [Preset("hpy", HpyOptions, hpy)]


@hookimpl
def pamkit_processes() -> list[Process]:
    return [Process("hpy", LevelOptions, franchise, check)]
