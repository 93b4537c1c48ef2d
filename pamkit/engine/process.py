"""What a plugin writes to have a level learned: the base class of level processes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from pamkit import registry
from pamkit.arrays import Bools, Floats, Ints
from pamkit.engine.state import State
from pamkit.engine.tally import Tally
from pamkit.hooks import Process
from pamkit.spec import Spec

if TYPE_CHECKING:
    from pamkit.engine.clusters import Clusters


class Tree(NamedTuple):
    """A hierarchy among nodes that are sampled side by side, under the root. Each has one topic."""

    parent: Ints  # (nodes,) -1 for the root and for nodes not in use
    edge_alpha: Floats  # (nodes,) of the edge from the parent
    exit_alpha: Floats  # (nodes,)


@dataclass(frozen=True)
class Turn:
    """What a process is given when it is asked to act."""

    rng: np.random.Generator
    learn: bool  # whether concentrations may change
    tally: Tally  # of the paths as they are


class LevelProcess:
    """A prior over a level's nodes and the edges into them.

    An instance holds only its options. Whatever changes lives in the `State`: in `alpha`,
    `open_edges` and `memory`, so that saving, resuming and freezing need no code here. The methods
    are listed in the order of a chain's life, and only `update` is required.
    """

    spans: ClassVar[bool] = False
    """Whether one instance serves consecutive levels that name this process."""

    own_step: ClassVar[bool] = False
    """Whether `sample` replaces the kernel's token step. Such a process runs on one machine."""

    ties_alpha: ClassVar[bool] = False
    """Whether the edges into each level share one alpha, which pamkit then learns."""

    move_period: int = 0
    """How many sweeps lie between calls of `move`; 0 for none."""

    def __init__(self, spec: Spec, level: int) -> None:
        self.spec, self.level = spec, level
        self.levels = [level]

    def options_of(self, level: int) -> Any:
        choice = self.spec.levels[level].process
        assert choice is not None
        return choice.options

    @property
    def options(self) -> Any:
        """The validated options of the first level."""
        return self.options_of(self.level)

    def named(self, what: str) -> str:
        """Return a key for `state.memory`. A shared array of one number appears in the trace."""
        return f"{what}:{self.spec.levels[self.level].name}"

    def recall(self, state: State, what: str) -> float:
        """Return a number that `remember` stored, or before that the option of the same name."""
        stored = state.memory.shared.get(self.named(what))
        return float(getattr(self.options, what) if stored is None else stored.item())

    def remember(self, state: State, what: str, value: float) -> None:
        state.memory.shared[self.named(what)] = np.array([value])

    def arrange(self, spec: Spec) -> Spec:
        """Return the spec whose graph is sampled, if that differs from the user's; see `tree`."""
        return spec

    def first_size(self, level: int, documents: int, tokens: int) -> int:
        """Return how many nodes a level begins with, at least two."""
        return 16

    def start(self, state: State, turn: Turn, clusters: "Clusters | None") -> None:
        """Set up, once the tokens are spread over the first nodes. `update` follows.

        `clusters` can group documents by their words; it is None for a random start.
        """

    def sample(self, state: State, documents: Ints, key: int) -> None:
        """With `own_step`: resample some documents, keeping paths and counts in step.

        A sweep is one or more calls with the same key, and must not depend on where it is cut.
        """
        raise NotImplementedError

    def move(self, state: State, rng: np.random.Generator) -> None:
        """Every `move_period` sweeps: change many tokens' paths at once, then `state.recount()`."""

    def update(self, state: State, turn: Turn) -> None:
        """Resample whatever the process owns, between sweeps. `state.publish` follows."""
        raise NotImplementedError

    def in_use(self, state: State, has_tokens: Bools) -> Bools:
        """Return which nodes are shown. A node that is not loses its id for good."""
        return has_tokens

    def log_prior(self, state: State) -> float:
        """Return the log probability of what the process owns, for the trace.

        With `own_step` this includes the tokens' paths; otherwise pamkit adds their term.
        """
        return 0.0

    def tree(self, state: State) -> Tree | None:
        """Return the hierarchy that users see, if `arrange` flattened it."""
        return None

    def mean_alpha(self, state: State, alpha: Floats) -> None:
        """Change `alpha` to what a model should store: the prior of the average document."""

    def check(self, state: State) -> None:
        """Raise `ValueError` unless `state.memory`, read from a file, is safe to use."""

    def freeze(self, frozen: State) -> None:
        """Prepare a saved model's graph and counts for new documents; `publish` follows."""

    def reopen(self, batch: State, key: int, fresh: bool) -> None:
        """Redraw the open edges of new documents before a sweep of the kernel.

        If `fresh`, their tokens have no paths yet. A document's random stream must come from
        `key` and its entry of `batch.tokens.keys` alone.
        """

    def infer(self, batch: State, sweeps: int, key: int) -> Floats | None:
        """Return the topic proportions of new documents, or None to have the kernel sample them."""
        return None

    def draw_documents(self, frozen: State, weights: Floats, rng: np.random.Generator) -> None:
        """Redraw the process's part of `weights`, (documents, dimensions), for new documents.

        They come as Dirichlet draws under the frozen alphas, with each urn summing to 1.
        """

    def imagine(self, state: State, rng: np.random.Generator) -> None:
        """Draw what the process owns from its prior, for documents that have no paths yet.

        For simulation. The documents' proportions are then drawn from the Dirichlets that `alpha`
        and `open_edges` describe, unless the process gives each token its path here.
        """
        raise NotImplementedError(f"{type(self).__name__} cannot be simulated")


def processes_of(spec: Spec) -> list[LevelProcess]:
    """Return a spec's processes, from the top down."""
    found: list[LevelProcess] = []
    for index, level in enumerate(spec.levels):
        if level.process is None:
            continue
        above = spec.levels[index - 1].process
        if above is not None and above.type == level.process.type and found[-1].spans:
            found[-1].levels.append(index)
        else:
            found.append(registry.find(Process, level.process.type).factory(spec, index))
    return found
