"""The arithmetic of Chinese restaurants, which every process here shares."""

import numpy as np
from numpy.typing import ArrayLike

from pamkit.arrays import Array, Floats, Ints
from pamkit.kernel import kernel, mix, uniform64
from pamkit.process import LevelProcess, State, log_gamma_draws, log_rising

SHAPE, RATE = 1.0, 0.1
"""The Gamma prior of every learned concentration."""

BOUNDS = (1e-12, 1e12)


@kernel
def _seat(
    weight: Floats, customers: Ints, times: Ints, key: int, stream: Ints, tables: Ints
) -> None:
    stream[0] = mix(key, 0)
    for index in range(len(weight)):
        opened = times[index] * (customers[index] > 0)
        for seated in range(1, customers[index]):
            chance = weight[index] / (weight[index] + seated)
            for _ in range(times[index]):
                opened += uniform64(stream) < chance
        tables[index] = opened


def draw_tables(weight: Floats, customers: Ints, times: Ints, rng: np.random.Generator) -> Ints:
    """Draw the tables that serve a dish of some weight to `customers` in `times` restaurants."""
    tables = np.zeros(len(weight), np.int64)
    _seat(weight, customers, times, int(rng.integers(1 << 62)), np.zeros(1, np.uint64), tables)
    return tables


def draw_concentration(
    mass: ArrayLike, customers: ArrayLike, tables: float, rng: np.random.Generator
) -> float:
    """Draw c from its prior times c ** tables / prod(rising(mass, customers)).

    Each restaurant's present `mass` is c plus what else it offers. The auxiliary variable is
    Escobar and West's (1995): w ~ Beta(mass, customers).
    """
    mass, customers = np.broadcast_arrays(np.atleast_1d(mass).astype(float), customers)
    mass, customers = mass[customers > 0], customers[customers > 0]
    own, rest = log_gamma_draws(mass, rng), np.log(rng.standard_gamma(customers))
    rate = RATE - (own - np.logaddexp(own, rest)).sum()
    return float(np.clip(rng.standard_gamma(SHAPE + tables) / rate, *BOUNDS))


def log_seating(
    sizes: Ints, customers: Ints, tables: Ints, concentration: float, discount: float = 0.0
) -> float:
    """Return the log probability that restaurants seat their customers at tables of given sizes."""
    customers, tables = customers[customers > 0], tables[customers > 0]
    opened = np.cumsum(np.log(concentration + discount * np.arange(tables.max(initial=1))))
    joined = log_rising(1 - discount, sizes[sizes > 0] - 1)
    return float(
        opened[tables - 1].sum() + joined.sum() - log_rising(concentration, customers).sum()
    )


def first_topics(initial: int | None, tokens: int) -> int:
    """Return how many topics to begin with: many, as they die more easily than they are born."""
    return initial or int(np.clip(np.sqrt(tokens) / 8, 4, 150))


def expect(array: Array, shape: tuple[int, ...], dtype: str, least: float, what: str) -> None:
    """Raise unless an array read from a file is as a process left it."""
    fits = array.shape == shape and array.dtype == dtype
    if not (fits and np.isfinite(array).all() and (array >= least).all()):
        raise ValueError(f"invalid {what}")


def expect_positive(process: LevelProcess, state: State, *names: str) -> None:
    """Raise unless some remembered numbers are positive."""
    for name in names:
        if not BOUNDS[0] <= process.recall(state, name) <= BOUNDS[1]:
            raise ValueError(f"invalid {name}")
