"""IBP-LDA: each document uses the topics that it takes from a three-parameter Indian buffet."""

from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, model_validator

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


class Dishes(Options):
    eta: Prior = Field(5.0, description="The mean number of topics open in a document.")
    delta: float = Field(1.0, gt=-1, le=1e12, description="The concentration; more than -sigma.")
    sigma: Discount = Field(0.1, description="The exponent of the power law in topic use.")
    alpha: Prior = Field(0.5, description="Dirichlet parameter of each open topic.")
    initial: Initial = None

    @model_validator(mode="after")
    def _check_delta(self) -> Self:
        if self.delta + self.sigma <= 0:
            raise ValueError("needs delta to be more than -sigma")
        return self


class LevelOptions(Dishes, ProcessOptions):
    pass


class IbpOptions(Dishes, PresetOptions):
    pass


def ibp(options: IbpOptions) -> dict[str, Any]:
    """Flat topics, where one that few documents use can still fill those documents."""
    return flat(options, "ibp", **options.model_dump(include=set(Dishes.model_fields)))


def buffet(spec: Spec, level: int) -> "LevelProcess":
    """A document's open topics are its row of an Indian buffet."""
    from pamkit_models.samplers.buffet import Buffet

    return Buffet(spec, level)


def check(spec: Spec, level: int) -> None:
    require_flat(spec, "A document's one row of the buffet is all the topics that it can use")


@hookimpl
def pamkit_presets() -> list[Preset]:
    return [Preset("ibp", IbpOptions, ibp)]


@hookimpl
def pamkit_processes() -> list[Process]:
    return [Process("ibp", LevelOptions, buffet, check)]
