"""A study as the user writes it, and the configurations that it stands for."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count, product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from pamkit import registry
from pamkit.errors import SpecError
from pamkit.evaluation.scoring import Chosen, choose
from pamkit.hooks import Count, Options, Preset, Size
from pamkit.sampling.fitting import SWEEPS
from pamkit.spec import Spec, resolve
from pamkit.spec.mistakes import KeyPath, SpecKeyError, shown, validate
from pamkit.spec.origin import Origin
from pamkit.spec.spec import read_document


def _as_list(given: Any) -> Any:
    given = given.tolist() if hasattr(given, "tolist") else given
    return list(given) if isinstance(given, list | tuple | range) else [given]


def _as_entry(given: Any) -> Any:
    """Let a name, a path or a spec stand for `{spec: ...}`."""
    return given if isinstance(given, Mapping) and "levels" not in given else {"spec": given}


Several = BeforeValidator(_as_list)
Filled = Field(min_length=1)
Grids = Annotated[list[dict[str, Annotated[list[Any], Filled, Several]]], Filled, Several]
Sweeps = Annotated[list[Count], Filled, Several]
Start = Literal["clustered", "random"]


class Entry(Options):
    """One of `models`. Its `grid`, `sweeps` and `start` replace the study's."""

    name: str | None = None
    group: str = ""
    preset: str | None = None
    spec: Any = None
    options: dict[str, Any] = Field(default_factory=dict)
    grid: Grids | None = None
    sweeps: Sweeps | None = None
    start: Start | None = None

    @model_validator(mode="after")
    def _has_one_model(self) -> Self:
        if (self.preset is None) == (self.spec is None):
            raise ValueError('a model needs either "preset" or "spec"')
        return self


class Written(Options):
    """The keys of a study file."""

    models: Annotated[list[Annotated[Entry, BeforeValidator(_as_entry)]], Filled]
    grid: Grids = Field(default_factory=lambda: [dict[str, list[Any]]()])
    folds: Size = 5
    fold_seed: Count = 0
    seeds: Annotated[list[Count], Filled, Several] = Field(default_factory=lambda: [0])
    sweeps: Sweeps = Field(default_factory=lambda: [SWEEPS])
    start: Start = "clustered"
    metrics: Any = None


@dataclass(frozen=True, eq=False)
class Configuration:
    """One model at one point of its grid."""

    group: str
    model: str
    point: dict[str, Any]
    start: str
    sweeps: list[int]  # rising; the chain is scored at each
    spec: Spec = field(repr=False)

    @property
    def label(self) -> str:
        """Its name in messages."""
        name = f"{self.group}: {self.model}" if self.group else self.model
        return f"{name} {spelled(self.point)}".strip()


@dataclass(frozen=True)
class Study:
    """Every configuration is run on every fold with every seed."""

    configurations: list[Configuration]
    folds: int
    fold_seed: int
    seeds: list[int]
    metrics: list[Chosen]


def spelled(point: Mapping[str, Any]) -> str:
    """Return options as in "super_topics=10 sub_topics=20"."""
    return " ".join(f"{key}={value}" for key, value in point.items())


def read_study(source: Any, overrides: Mapping[str, Any]) -> Study:
    """Check a study, and every spec in it. `overrides` replace its keys, also in each model."""
    data, origin = _document(source)
    overrides = {key: value for key, value in overrides.items() if value is not None}
    with Origin().locating():
        given = validate(Written, {"models": [""], **overrides})
        metrics = choose(given.metrics)
    with origin.locating():
        written = validate(Written, data)
        written = written.model_copy(update={key: getattr(given, key) for key in overrides})
        if "metrics" not in overrides:
            metrics = choose(written.metrics)
        configurations: list[Configuration] = []
        for position, entry in enumerate(written.models):
            entry = _overridden(entry, written, overrides)
            taken = {other.model for other in configurations if other.group == entry.group}
            configurations += _expand(entry, ("models", position), written, taken, origin)
    seeds = list(dict.fromkeys(written.seeds))
    return Study(configurations, written.folds, written.fold_seed, seeds, metrics)


def _document(source: Any) -> tuple[Any, Origin]:
    """Return the data of a study, given one, its file, or just its models."""
    if isinstance(source, list | tuple):
        return {"models": source}, Origin()
    data, origin = source, Origin()
    if isinstance(source, str | os.PathLike):
        if source in registry.offers(Preset) or source == Path(source).stem:
            return {"models": [source]}, origin
        data, origin = read_document(Path(source))
    if isinstance(data, Spec) or (isinstance(data, Mapping) and {"levels", "preset"} & set(data)):
        return {"models": [source]}, Origin()
    if not isinstance(data, Mapping):
        with origin.locating():
            found = "nothing" if data is None else shown(data)
            raise SpecKeyError((), f'a study begins with "models:", but found {found}.')
    return data, origin


def _overridden(entry: Entry, written: Written, overrides: Mapping[str, Any]) -> Entry:
    """Give way to the overrides. A model that is scored along the way keeps its earlier stops."""
    changes: dict[str, Any] = {key: None for key in ("grid", "start") if key in overrides}
    if "sweeps" in overrides:
        earlier = [stop for stop in sorted(entry.sweeps or ())[:-1] if stop < max(written.sweeps)]
        changes["sweeps"] = earlier + written.sweeps
    return entry.model_copy(update=changes)


def _expand(
    entry: Entry, path: KeyPath, written: Written, taken: set[str], origin: Origin
) -> Iterator[Configuration]:
    source = entry.spec if entry.preset is None else {"preset": entry.preset}
    if origin.file and isinstance(source, str) and source != Path(source).stem:
        source = Path(origin.file).parent / source
    base = _resolved(source, entry.options, path, {}, (*path, "spec" if entry.spec else "preset"))
    name = entry.name or _free_name(base, taken)
    if name in taken:
        raise SpecKeyError((*path, "name"), f'two models are named "{name}". Rename one.')
    sweeps = sorted(set(entry.sweeps or written.sweeps))
    first = Configuration(entry.group, name, {}, entry.start or written.start, sweeps, base)
    grids = entry.grid or written.grid
    points = {
        repr(sorted(zip(grid, values, strict=True))): (number, dict(zip(grid, values, strict=True)))
        for number, grid in enumerate(grids)
        for values in product(*grid.values())
    }
    for number, point in points.values():
        place: KeyPath = (*path, "grid") if entry.grid else ("grid",)
        place += (number,) if len(grids) > 1 else ()
        spec = _resolved(source, entry.options, path, point, place)
        yield replace(first, point=point, spec=spec)


def _resolved(
    source: Any, options: dict[str, Any], path: KeyPath, point: dict[str, Any], place: KeyPath
) -> Spec:
    """Return a model's spec; a mistake is put at the option that it names, or else at `place`."""
    try:
        return resolve(source, options | point)
    except SpecError as error:
        message = str(error)
        keys = {key: (*path, "options", key) for key in options}
        for key, where in (keys | {key: (*place, key) for key in point}).items():
            if message.startswith(prefix := f"setting {key}: "):
                message, place = message.removeprefix(prefix), where
        if point and place[0] == "grid":
            message = f"for {_free_name(resolve(source, options), set())}, {message}"
        raise SpecKeyError(place, message) from None


def _free_name(spec: Spec, taken: set[str]) -> str:
    name = Path(spec.origin.file).stem if spec.origin.file else spec.preset_name or "spec"
    candidates = (f"{name} ({number})" if number > 1 else name for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)
