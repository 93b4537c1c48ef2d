"""The checks between a spec's keys that need no graph."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from pamkit import registry
from pamkit.errors import did_you_mean
from pamkit.hooks import Process
from pamkit.spec.mistakes import KeyPath, SpecKeyError, calling, shown
from pamkit.spec.parts import Connection, Level, NodeKeys

if TYPE_CHECKING:
    from pamkit.spec.spec import Spec


def check_rules(spec: "Spec") -> None:
    """Raise the first mistake in the levels, or else in the connections."""
    if len(spec.levels) < 2:
        raise SpecKeyError(("levels",), "a spec needs a root level and at least one level below.")
    _check_distinct(spec.levels, "level", ("levels",))
    _check_root(spec.levels[0])
    for index, level in enumerate(spec.levels):
        path = ("levels", index)
        if index:
            _check_size(level, path)
        if level.observed and any(other.observed for other in spec.levels[:index]):
            raise SpecKeyError((*path, "observed"), "only one level can be observed.")
        if level.process and spec.level_distribution:
            message = '"process" cannot be combined with a level_distribution. Use "exits".'
            raise SpecKeyError((*path, "process"), message)
        _check_distinct(level.nodes or (), "node", (*path, "nodes"))
        _check_emission(spec, level, path)
        for position, node in enumerate(level.nodes or ()):
            _check_emission(spec, node, (*path, "nodes", position))
    levels = {level.name: level for level in spec.levels}
    for index, connection in enumerate(spec.all_connections):
        _check_connection(connection, levels, ("connections", index))


def check_processes(spec: "Spec") -> None:
    """Let each level's process refuse a spec that has no meaning for it."""
    for index, level in enumerate(spec.levels):
        if level.process and (check := registry.find(Process, level.process.type).check):
            with calling(f'process "{level.process.type}"', ("levels", index, "process")):
                check(spec, index)


def _check_distinct(named: Iterable[NodeKeys], kind: str, path: KeyPath) -> None:
    seen = set()
    for index, item in enumerate(named):
        if item.name in seen:
            message = f"there is already a {kind} named {shown(item.name)}."
            raise SpecKeyError((*path, index, "name"), message)
        seen.add(item.name)


def _check_root(root: Level) -> None:
    faults = {
        "size": root.size not in (None, 1),
        "nodes": root.nodes is not None and len(root.nodes) != 1,
        "process": root.process is not None,
        "observed": root.observed,
    }
    for key, faulty in faults.items():
        if faulty:
            message = "the first level is the root, one fixed node. Put {name: root} above it."
            raise SpecKeyError(("levels", 0, key), message)


def _check_size(level: Level, path: KeyPath) -> None:
    """A level has exactly one source for its nodes, except that observed ones may be listed."""
    given = [key for key in ("process", "nodes", "observed", "size") if getattr(level, key)]
    if not given:
        message = f'level "{level.name}" needs one of "size", "nodes", "observed" and "process".'
        raise SpecKeyError(path, message)
    if len(given) > 1 and given != ["nodes", "observed"]:
        message = f'"{given[0]}" decides the nodes of level "{level.name}". Remove "{given[-1]}".'
        raise SpecKeyError((*path, given[-1]), message)


def _check_emission(spec: "Spec", keys: NodeKeys, path: KeyPath) -> None:
    if keys.emits and not spec.level_distribution:
        message = '"emits" needs a level_distribution, such as {prior: 10}. Or use "exits: 1".'
        raise SpecKeyError((*path, "emits"), message)
    for key in ("exits", "gate"):
        if getattr(keys, key) and spec.level_distribution:
            message = f'"{key}" cannot be combined with a level_distribution. Use "emits: true".'
            raise SpecKeyError((*path, key), message)


def _check_connection(connection: Connection, levels: dict[str, Level], path: KeyPath) -> None:
    is_full = connection.pattern.type == "full"
    for key, name in (("from", connection.parent), ("to", connection.child)):
        if name not in levels:
            hint = did_you_mean(name, levels) or f" Levels: {', '.join(levels)}."
            raise SpecKeyError((*path, key), f"connection {key} unknown level {shown(name)}.{hint}")
        if levels[name].process and not is_full:
            message = f'level "{name}" is learned by a process, so its connections must be full.'
            raise SpecKeyError((*path, "pattern"), message)
    if connection.child == next(iter(levels)):
        message = f'a connection cannot lead to "{connection.child}": the first level is the root.'
        raise SpecKeyError((*path, "to"), message)
    if connection.parent == connection.child and is_full:
        message = (
            f'level "{connection.child}" fully connected to itself is a cycle. List the edges.'
        )
        raise SpecKeyError(path, message)
    if connection.alpha and levels[connection.child].process:
        message = f'nothing reads "alpha": the process of "{connection.child}" owns these priors.'
        raise SpecKeyError((*path, "alpha"), message)
