"""What the presets and processes with learned levels have in common."""

from typing import Annotated, Any

from pydantic import Field

from pamkit import Spec
from pamkit.errors import SpecError
from pamkit.hooks import Learn, Options, Prior, Size

Discount = Annotated[float, Field(ge=0, lt=1)]
Initial = Annotated[
    Size | None,
    Field(
        description="How many nodes to begin with. It is no limit; by default the corpus decides."
    ),
]


class ProcessOptions(Options):
    learn: bool = Field(True, description="Whether the concentrations are learned.")
    initial: Initial = None


class PresetOptions(Options):
    beta: Prior = Field(0.05, description="Symmetric Dirichlet over a topic's words.")
    learn: Learn = Field(
        ("alpha",), description="What is learned: alpha (with every concentration) and beta."
    )


def learned_level(name: str, options: PresetOptions, process: str, **keys: Any) -> dict[str, Any]:
    """Return a level of topics that a process learns."""
    return {"name": name, "process": process_of(options, process, **keys)} | word_keys(options)


def process_of(options: PresetOptions, process: str, **keys: Any) -> dict[str, Any]:
    given = {key: value for key, value in keys.items() if value is not None}
    return {"type": process, **given} | ({} if "alpha" in options.learn else {"learn": False})


def word_keys(options: PresetOptions) -> dict[str, Any]:
    return {"beta": options.beta, "learn": list(options.learn)}


def flat(options: PresetOptions, process: str, **keys: Any) -> dict[str, Any]:
    """Return the spec of one learned level of topics under the root."""
    root = {"name": "root", "size": 1} | ({} if "alpha" in options.learn else {"learn": []})
    return {"levels": [root, learned_level("topic", options, process, **keys)]}


def require_flat(spec: Spec, reason: str) -> None:
    """Refuse a spec that is more than a root and one learned level."""
    root = spec.levels[0]
    if len(spec.levels) != 2:
        raise SpecError(
            f"{reason}, so its level must be the only one below the root. Use hdp here."
        )
    if root.exits or any(node.exits for node in root.nodes or ()):
        raise SpecError(f"{reason}, so the root cannot have exits beside it. Use hdp here.")
