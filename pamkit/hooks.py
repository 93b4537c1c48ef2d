"""The plugin contract: four hooks, and the records that they offer.

A plugin is a module or object with at least one of the hooks below, marked with `hookimpl`. It
is found through the entry-point group `pamkit`, or given to `pamkit.register`.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

import pluggy
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from pamkit.errors import did_you_mean

if TYPE_CHECKING:
    from pamkit.spec import Spec

hookimpl = pluggy.HookimplMarker("pamkit")
_hookspec = pluggy.HookspecMarker("pamkit")


def _refuse_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"must be a number, not {str(value).lower()}")
    return value


Count = Annotated[int, Field(ge=0), BeforeValidator(_refuse_boolean)]
Size = Annotated[int, Field(ge=1), BeforeValidator(_refuse_boolean)]
Prior = Annotated[
    float, Field(ge=1e-12, le=1e12, allow_inf_nan=False), BeforeValidator(_refuse_boolean)
]
Learn = Annotated[
    tuple[Literal["alpha", "beta"], ...],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
]


class Options(BaseModel):
    """Base of every class of options. Its fields supply validation, help and JSON Schema."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        """Report a misspelt key with a suggestion, ahead of the errors that follow from it."""
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, Mapping) else ():
            if key not in known:
                hint = did_you_mean(str(key), known) or f" Known: {', '.join(known) or 'none'}."
                raise PydanticCustomError("unknown_key", "{key}", {"key": str(key), "hint": hint})
        return given


@dataclass(frozen=True)
class Offer:
    """Something that a plugin offers under a name, with the class of its options."""

    kind: ClassVar[str]
    name: str
    options: type[Options]

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name):
            raise TypeError(f"a {self.kind} needs a name")
        if not (isinstance(self.options, type) and issubclass(self.options, Options)):
            raise TypeError(f'the options of "{self.name}" must subclass pamkit.hooks.Options')

    @property
    def help(self) -> str:
        """The first paragraph of the function's docstring, or else of the options'."""
        described = getattr(self, "function", None) or getattr(self, "factory", None)
        text = (described.__doc__ or self.options.__doc__ or "").strip()
        return " ".join(text.partition("\n\n")[0].split())


@dataclass(frozen=True)
class Preset(Offer):
    """`function(options)` returns a spec, or the dict that a user could have written."""

    kind = "preset"
    function: Callable[[Any], "Spec | Mapping[str, Any]"]


@dataclass(frozen=True)
class Pattern(Offer):
    """`function(parents, children, options)` turns two level sizes into edges.

    The edges are any iterable of (parent, child) indices, or an (edges, 2) array. The same
    arguments must give the same edges, so a random pattern has a seed among its options.
    """

    kind = "pattern"
    function: Callable[[int, int, Any], Iterable[Any]]


@dataclass(frozen=True)
class Process(Offer):
    """A prior that learns a level. `factory` makes its sampler.

    `check(spec, level_index)` may raise `SpecError` to refuse a combination that has no meaning.
    """

    kind = "process"
    factory: Callable[..., Any]
    check: Callable[["Spec", int], None] | None = None


@dataclass(frozen=True)
class Metric(Offer):
    """`function(context, options)` scores a fitted model."""

    kind = "metric"
    function: Callable[[Any, Any], Any]


@_hookspec
def pamkit_presets() -> Iterable[Preset]:
    """Offer named specs."""
    return ()


@_hookspec
def pamkit_patterns() -> Iterable[Pattern]:
    """Offer ways to connect two levels."""
    return ()


@_hookspec
def pamkit_processes() -> Iterable[Process]:
    """Offer priors that learn a level."""
    return ()


@_hookspec
def pamkit_metrics() -> Iterable[Metric]:
    """Offer scores of a fitted model."""
    return ()
