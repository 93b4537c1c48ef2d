"""hPAM 2 with several topics at a node (Mimno, Li and McCallum, 2007, section 2.5)."""

from typing import Any

from pydantic import Field

from pamkit.hooks import Preset, Size, hookimpl
from pamkit_models.finite import ThreeLevels, three_levels


class MultipleExitsOptions(ThreeLevels):
    exits: Size = Field(2, description="Topics of the root and of each super-topic.")


def multiple_exits(options: MultipleExitsOptions) -> dict[str, Any]:
    """As hpam2, with several topics at the root and at each super-topic."""
    return three_levels(options, exits=options.exits)


@hookimpl
def pamkit_presets() -> list[Preset]:
    return [Preset("multiple_exits", MultipleExitsOptions, multiple_exits)]
