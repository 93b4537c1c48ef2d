"""hPAM 2 with private and public sub-topics (Mimno, Li and McCallum, 2007, section 2.5)."""

from collections.abc import Iterator
from itertools import chain, product
from typing import Any

from pydantic import Field

from pamkit.hooks import Count, Options, Pattern, Preset, Size, hookimpl
from pamkit_models.finite import ThreeLevels, three_levels


class Private(Options):
    private: Count = Field(1, description="Children that belong to each parent alone.")


class PrivatePublicOptions(Private, ThreeLevels):
    sub_topics: Size | None = Field(  # type: ignore[assignment]
        None, description="Nodes of the bottom level (20, or twice the private ones if more)."
    )


def edges(parents: int, children: int, options: Private) -> Iterator[tuple[int, int]]:
    """Each parent owns the next few children, and all parents share the rest."""
    owned = parents * options.private
    if owned > children:
        raise ValueError(
            f"{parents} parents with {options.private} private each need at least {owned} "
            f"children, not {children}."
        )
    private = ((child // options.private, child) for child in range(owned))
    return chain(private, product(range(parents), range(owned, children)))


def private_public(options: PrivatePublicOptions) -> dict[str, Any]:
    """As hpam2, but each super-topic has sub-topics of its own besides the shared ones."""
    owned = options.super_topics * options.private
    subs = options.sub_topics or max(20, 2 * owned)
    if subs < owned:
        raise ValueError(f"set sub_topics to at least super_topics x private, which is {owned}.")
    pattern = {"type": "private_public", "private": options.private}
    connections = [
        {"from": "root", "to": "super"},
        {"from": "super", "to": "sub", "pattern": pattern},
    ]
    return three_levels(options.model_copy(update={"sub_topics": subs}), exits=1) | {
        "connections": connections
    }


@hookimpl
def pamkit_presets() -> list[Preset]:
    return [Preset("private_public", PrivatePublicOptions, private_public)]


@hookimpl
def pamkit_patterns() -> list[Pattern]:
    return [Pattern("private_public", Private, edges)]
