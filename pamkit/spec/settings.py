"""From whatever names a model, with the overrides of `--set`, to a spec."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pamkit import registry
from pamkit.errors import SpecError, did_you_mean
from pamkit.files import PathLike
from pamkit.hooks import Preset
from pamkit.spec.mistakes import KeyPath
from pamkit.spec.origin import Origin
from pamkit.spec.spec import Spec, build, names_preset, read_document

SpecLike = Spec | PathLike | Mapping[str, Any]


def resolve(source: SpecLike, settings: Mapping[str, Any] | None = None) -> Spec:
    """Return the spec that a Spec, a preset's name, a path or a dict stands for.

    A setting without a dot is a preset's option: `sub_topics`. One with dots is a path into the
    spec that starts at a level's name or a top-level key: `sub.size`, `sub.process.gamma`,
    `connections.1.alpha`. The value None removes a key. A preset wins over a file of its name.
    """
    options = {key: value for key, value in (settings or {}).items() if "." not in key}
    changes = {key: value for key, value in (settings or {}).items() if "." in key}
    data, origin = _document(source)
    if options and isinstance(source, Spec) and origin.options is not None:
        data = {"preset": origin.preset, "options": origin.options}
    if options and names_preset(data) and isinstance(data.get("options") or {}, Mapping):
        merged = {**(data.get("options") or {}), **options}
        data = {**data, "options": {k: v for k, v in merged.items() if v is not None}}
        origin = replace(origin, settings={("options", key): key for key in options})
    else:
        changes = options | changes
    spec = build(data, origin)
    return _change(spec, changes) if changes else spec


def _document(source: SpecLike) -> tuple[Any, Origin]:
    if isinstance(source, Spec):
        return source.to_dict(), source.origin
    if not isinstance(source, str | os.PathLike):
        return source, Origin()
    path = Path(source)
    if isinstance(source, str):
        presets = registry.offers(Preset)
        if source in presets:
            return {"preset": source}, Origin()
        if source == path.stem and not path.is_file():
            hint = did_you_mean(source, presets) or f" Presets: {', '.join(presets)}."
            raise SpecError(f'there is no preset or spec file named "{source}".{hint}')
    return read_document(path)


def _change(spec: Spec, changes: Mapping[str, Any]) -> Spec:
    data = spec.to_dict()
    changed = dict(spec.origin.settings)
    for key, value in changes.items():
        changed[_assign(data, _steps(spec, key), key, value)] = key
    return build(data, replace(spec.origin, options=None, settings=changed))


def _steps(spec: Spec, key: str) -> list[str]:
    """Split a setting's key, and put a level's position in place of its name."""
    first, *rest = key.split(".")
    levels = [level.name for level in spec.levels]
    if first in levels and rest:
        return ["levels", str(levels.index(first)), *rest]
    if first in Spec.model_fields:
        return [first, *rest]
    if not rest:
        raise SpecError(
            f"setting {key}: this spec is not a preset, so it has no options. "
            f"Name a level and its key, as in {levels[-1]}.size=40."
        )
    hint = did_you_mean(first, [*levels, *Spec.model_fields]) or f" Levels: {', '.join(levels)}."
    raise SpecError(f'setting {key}: unknown level "{first}".{hint}')


def _assign(data: dict[str, Any], steps: list[str], key: str, value: Any) -> KeyPath:
    """Set the value at the end of `steps`, making mappings on the way, and return its path."""
    holder: Any = data
    path: list[str | int] = []
    for step in steps:
        if path:
            holder = (
                holder.setdefault(path[-1], {}) if isinstance(holder, dict) else holder[path[-1]]
            )
        if isinstance(holder, dict):
            path.append(step)
        elif isinstance(holder, list) and step in map(str, range(len(holder))):
            path.append(int(step))
        else:
            raise SpecError(f'setting {key}: "{path[-1]}" has no entry "{step}".')
    if value is None and isinstance(holder, dict) and path[-1] in holder:
        del holder[path[-1]]
    else:
        holder[path[-1]] = value
    return tuple(path)
