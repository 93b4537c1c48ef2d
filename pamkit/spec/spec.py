"""The spec itself, and every way to make one."""

import json
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field, PrivateAttr

from pamkit import registry
from pamkit.errors import PamkitError
from pamkit.files import PathLike, atomic
from pamkit.hooks import Options, Preset
from pamkit.spec import documents, limits
from pamkit.spec.mistakes import SpecKeyError, calling, shown, validate
from pamkit.spec.origin import Origin
from pamkit.spec.parts import Connection, Level, LevelDistribution, PresetDocument
from pamkit.spec.rules import check_processes, check_rules

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.figure import Figure

_FIRST_KEYS = ("name", "size", "observed", "process")


class Spec(Options):
    """A topic model on a directed acyclic graph: its levels and how they are connected."""

    levels: tuple[Level, ...] = Field(
        max_length=limits.LEVELS, description="Top to bottom. The first is the root, of size 1."
    )
    connections: tuple[Connection, ...] | None = Field(
        None, description="All of them. If absent, each level is fully connected to the next."
    )
    level_distribution: LevelDistribution | None = Field(
        None, description="A token walks to a leaf, and then chooses which node on its path emits."
    )
    _origin: Origin = PrivateAttr(default_factory=Origin)

    @classmethod
    def read(cls, path: PathLike) -> "Spec":
        """Read a JSON file (by its suffix) or a YAML file."""
        return build(*read_document(Path(path)))

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Spec":
        """Make a spec from the data that a file would hold."""
        return build(data, Origin())

    @classmethod
    def from_graph(cls, graph: "nx.DiGraph[Any]", exits: int = 0) -> "Spec":
        """Make a spec from any DAG whose edges lead from parents to children.

        The levels are `root`, `level1`, `level2`, ... by a node's longest distance from the top.
        Several roots get a common one. Every node with children has `exits` topics of its own.
        Node attributes that are keys of a node, and an edge's `alpha`, are kept.
        """
        from pamkit.spec.graphs import graph_to_dict

        return cls.from_dict(graph_to_dict(graph, exits))

    @property
    def origin(self) -> Origin:
        """The file, preset and settings that it came from."""
        return self._origin

    @property
    def preset_name(self) -> str | None:
        """The preset that built it, for display."""
        return self._origin.preset

    @property
    def all_connections(self) -> tuple[Connection, ...]:
        """The listed connections, or else a full one from each level to the next."""
        if self.connections is not None:
            return self.connections
        return tuple(
            Connection.model_validate({"from": parent.name, "to": child.name})
            for parent, child in pairwise(self.levels)
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the keys that were set, as plain JSON data."""
        data = self.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude_none=True)
        data["levels"] = [
            {key: level[key] for key in _FIRST_KEYS if key in level} | level
            for level in data["levels"]
        ]
        return data

    def to_yaml(self) -> str:
        """Return the text of a YAML file."""
        return documents.to_yaml(self.to_dict())

    def write(self, path: PathLike) -> None:
        """Write a JSON file (by its suffix) or a YAML file, atomically."""
        if documents.is_json(Path(path)):
            text = json.dumps(self.to_dict(), indent=2, ensure_ascii=False) + "\n"
        else:
            text = self.to_yaml()
        with atomic(path) as draft:
            draft.write_text(text, encoding="utf-8")

    def figure(
        self, path: PathLike | None = None, *, nodes: int | None = None, font: str | None = None
    ) -> "Figure":
        """Return the graph as a matplotlib figure, and write it to any .svg, .pdf or .png path."""
        from pamkit.report.figure import draw
        from pamkit.report.graph import graph_of_spec

        return draw(graph_of_spec(self), path, nodes, font)

    def _repr_html_(self) -> str:
        from pamkit.report.notebook import spec_html

        return spec_html(self)


def preset(name: str, /, **options: Any) -> Spec:
    """Return the spec that a preset builds, as in `preset(name, sub_topics=40)`."""
    return Spec.from_dict({"preset": name, "options": options})


def read_document(path: Path) -> tuple[Any, Origin]:
    """Return a file's data, not yet validated, and its origin."""
    content = documents.read_bytes(path)
    parse = documents.parse_json if documents.is_json(path) else documents.parse_yaml
    return parse(content, str(path)), Origin(str(path), content)


def names_preset(data: Any) -> bool:
    """Whether a document is of the form `{preset, options}`."""
    return isinstance(data, Mapping) and ("preset" in data or "options" in data)


def build(data: Any, origin: Origin) -> Spec:
    """Validate a document, and find every mistake that can be known without a corpus."""
    from pamkit.compiler.expand import preview  # the compiler imports this module

    if isinstance(data, Mapping):  # editors find a JSON file's schema under "$schema"
        data = {key: value for key, value in data.items() if key != "$schema"}
    if names_preset(data):
        data, origin = _run_preset(data, origin)
    with origin.locating():
        if not isinstance(data, Mapping):
            found = "nothing" if data is None else shown(data)
            raise SpecKeyError((), f'a spec begins with "levels:" or "preset:", but found {found}.')
        spec = validate(Spec, data)
        spec._origin = origin
        check_rules(spec)
        check_processes(spec)
    preview(spec)
    return spec


def _run_preset(data: Mapping[str, Any], origin: Origin) -> tuple[Any, Origin]:
    with origin.locating():
        for key in data:
            if key not in ("preset", "options") and "preset" in data:
                raise SpecKeyError(
                    (str(key),),
                    f'{shown(key)} cannot stand beside "preset". Put options under "options", or '
                    "start a spec of your own from `pamkit show`.",
                )
        document = validate(PresetDocument, data)
        try:
            offer = registry.find(Preset, document.preset)
        except PamkitError as error:
            raise SpecKeyError(("preset",), str(error)) from None
    given = document.options or {}
    origin = replace(origin, preset=offer.name, options=given)
    with origin.locating():
        options = validate(offer.options, given, ("options",))
        with calling("building it", ("options",)):
            built = offer.function(options)
    return (built.to_dict() if isinstance(built, Spec) else built), origin
