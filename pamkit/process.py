"""The public names for writing a level process. Compiled parts are in `pamkit.kernel`."""

from pamkit.engine.clusters import Clusters
from pamkit.engine.priors import log_dirichlet, log_gamma_draws, log_rising
from pamkit.engine.process import LevelProcess, Tree, Turn
from pamkit.engine.state import State
from pamkit.engine.tally import log_words

__all__ = [
    "Clusters",
    "LevelProcess",
    "State",
    "Tree",
    "Turn",
    "log_dirichlet",
    "log_gamma_draws",
    "log_rising",
    "log_words",
]
