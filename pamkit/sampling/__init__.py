"""Training: the start, the chain of sweeps, prior learning, and `fit`."""

from pamkit.sampling.chain import Chain
from pamkit.sampling.fitting import Interrupted, fit

__all__ = ["Chain", "Interrupted", "fit"]
