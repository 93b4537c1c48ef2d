"""Saving a chain, and restoring it bit for bit."""

from dataclasses import dataclass, field

from pamkit.arrays import Ints


@dataclass(frozen=True)
class Settings:
    """With the spec and the corpus, these decide a chain's bits."""

    seed: int
    learn_priors: bool
    rounds: int
    start: str


@dataclass
class Progress:
    """How far a chain has come."""

    issued: Ints  # (levels,) how many node ids each learned level has given out
    sweeps: int = 0
    round: int = 0  # the next one, within the sweep
    trace: list[dict[str, float]] = field(default_factory=list)
