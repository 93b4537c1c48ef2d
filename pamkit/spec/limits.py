"""How large a spec may be. Each limit is checked before the memory is taken."""

from pamkit.spec.mistakes import KeyPath, SpecKeyError

FILE_BYTES = 4_000_000
NESTING = 20  # lists and mappings inside one another
ALIASED_VALUES = 100_000  # values that YAML aliases may repeat
LEVELS = 32
NODES = 20_000
TOPICS = 20_000
EDGES = 2_000_000
DEPTH = 32  # nodes on the longest path
PATHS = 200_000  # from the root to a leaf, under a level distribution


def check_limit(count: float, limit: int, what: str, path: KeyPath) -> None:
    """Refuse a spec that has more than `limit` of `what`."""
    if count > limit:
        raise SpecKeyError(path, f"too many {what}: the limit is {limit:,}.")
