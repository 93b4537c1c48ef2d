"""The keys of a spec, with the checks that need only one value at a time."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    SerializerFunctionWrapHandler,
    WithJsonSchema,
    WrapSerializer,
)

from pamkit import registry
from pamkit.hooks import Count, Learn, Offer, Options, Pattern, Prior, Process, Size
from pamkit.spec import limits
from pamkit.spec.mistakes import shown
from pamkit.spec.patterns import FullOptions

SEED_WEIGHT = 50.0
"""Pseudo-counts added to each seed word where the spec gives no `seed_weight`."""


@dataclass(frozen=True)
class Choice:
    """A pattern or a process: its name, and its validated options."""

    type: str
    options: Any


def _choose(kind: type[Offer], given: Any) -> Choice:
    """Read `{type: name, option: value, ...}`, or a bare name."""
    if isinstance(given, Choice):
        return given
    keys = dict(given) if isinstance(given, Mapping) else {"type": given}
    name = keys.pop("type", None)
    if not isinstance(name, str):
        raise ValueError(f"must name a {kind.kind}, as in {{type: NAME}}")
    return Choice(name, registry.find(kind, name).options.model_validate(keys))


def _write_choice(choice: Choice) -> dict[str, Any]:
    options = choice.options.model_dump(mode="json", by_alias=True, exclude_unset=True)
    return {"type": choice.type, **options}


_CHOICE = PlainSerializer(_write_choice), WithJsonSchema({})  # `schema` fills in the plugins
PatternChoice = Annotated[Choice, PlainValidator(partial(_choose, Pattern)), *_CHOICE]
ProcessChoice = Annotated[Choice, PlainValidator(partial(_choose, Process)), *_CHOICE]


def _check_name(name: str) -> str:
    if not name.strip() or any(letter < " " or "\ud800" <= letter <= "\udfff" for letter in name):
        raise ValueError(f"must be visible text on one line, not {name[:60]!a}")
    return name


def _check_level_name(name: str) -> str:
    if set(name) & set("/#.="):
        raise ValueError(f"must be free of / # . and =, which ids and settings use: {shown(name)}")
    return name


Name = Annotated[str, AfterValidator(_check_name)]


class Gate(Options):
    """A per-document beta-binomial that decides between emitting and going on."""

    stop: Prior = Field(description="Prior count for emitting from the node's own topic.")
    go: Prior = Field(description="Prior count for going on to a child.")


class LevelDistribution(Options):
    """Each root-to-leaf path has one corpus-wide multinomial over its emitting nodes."""

    prior: Prior = Field(description="Its symmetric Dirichlet parameter.")


class NodeKeys(Options):
    """The keys that a level sets for all its nodes, and that a node may override."""

    name: Name
    exits: Count | None = Field(
        None, description="Topics of a node's own, each one more dimension of its Dirichlet."
    )
    emits: bool | None = Field(
        None, description="Whether a node has a topic under the level_distribution."
    )
    gate: Gate | None = Field(None, description="With one exit: decide on it separately.")
    alpha: Prior | None = Field(None, description="Dirichlet parameter of each edge and exit.")
    exit_alpha: Prior | None = Field(None, description="In place of alpha, for the exits.")
    beta: Prior | None = Field(None, description="Symmetric Dirichlet over a topic's words.")
    seed_weight: Prior | None = Field(
        None, description=f"Pseudo-counts added to each seed word ({SEED_WEIGHT:g} if absent)."
    )


class Node(NodeKeys):
    """A named node."""

    seeds: tuple[Name, ...] | None = Field(None, description="Words that its topic favours.")


def _read_node(given: Any) -> Any:
    return given if isinstance(given, Mapping | Node | list) else {"name": given}


def _write_node(node: Node, write: SerializerFunctionWrapHandler) -> Any:
    return node.name if node.model_fields_set == {"name"} else write(node)


ListedNode = Annotated[Node, BeforeValidator(_read_node), WrapSerializer(_write_node)]


class Level(NodeKeys):
    """One level of the hierarchy."""

    name: Annotated[Name, AfterValidator(_check_level_name)]
    size: Size | None = Field(None, description="How many nodes it has.")
    learn: Learn = Field(
        ("alpha", "beta"), description="Which priors are learned from their starting values."
    )
    observed: bool = Field(False, description="Whether its nodes are the corpus's labels.")
    process: ProcessChoice | None = Field(
        None, description="In place of size: a prior that learns the level."
    )
    nodes: tuple[ListedNode, ...] | None = Field(
        None, max_length=limits.NODES, description="In place of size: its nodes, by name."
    )

    @property
    def needs_labels(self) -> bool:
        """Whether only a corpus can say which nodes it has."""
        return self.observed and not self.nodes


class Connection(Options):
    """Edges from the nodes of one level to those of another."""

    parent: Name = Field(alias="from", description="The parents' level.")
    child: Name = Field(alias="to", description="The children's level.")
    alpha: Prior | None = Field(None, description="Dirichlet parameter of each of these edges.")
    pattern: PatternChoice = Field(
        default_factory=lambda: Choice("full", FullOptions()),
        description="Which parent has which child; full if absent.",
    )


class PresetDocument(Options):
    """A spec that a preset builds."""

    preset: Name
    options: dict[str, Any] | None = None
