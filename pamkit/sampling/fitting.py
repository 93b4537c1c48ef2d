"""`fit`: a chain, a progress bar, checkpoints, and the model at the end."""

import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tqdm import tqdm

from pamkit.corpus import as_corpus
from pamkit.corpus.summary import counted
from pamkit.engine.threads import whole_number
from pamkit.errors import ModelFileError, WorkerLostError
from pamkit.files import PathLike, check_writable
from pamkit.model import Model
from pamkit.progress import bar, notices
from pamkit.sampling import signals
from pamkit.sampling.chain import Chain, settle
from pamkit.sampling.checkpoint import Settings
from pamkit.spec import Spec, SpecLike, resolve

SWEEPS = 1000
CHECKPOINT_SECONDS = 2.0
CHECKPOINT_SHARE = 0.03
"""Checkpoints are at least that far apart, and take at most this part of the time."""

MOST_LOSSES = 5
"""How often a fit on a cluster goes back to its checkpoint before it gives up."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped a fit. `chain` holds the work done: `chain.model()` reads it."""

    def __init__(self, chain: Chain) -> None:
        super().__init__(f"stopped after {chain.sweeps} sweeps, kept in this exception's .chain")
        self.chain = chain


def fit(
    spec: SpecLike,
    corpus: Any,
    sweeps: int = SWEEPS,
    seed: int = 0,
    threads: int | None = None,
    *,
    start: str = "clustered",
    learn_priors: bool = True,
    rounds: int | None = None,
    checkpoint: PathLike | None = None,
    client: Any = None,
    progress: bool = False,
) -> Model:
    """Train a model. See `Chain` for most arguments; `threads` defaults to the machine's cores.

    With `checkpoint`, the chain is saved there as it goes, and a fit that finds the file goes on
    from it, to the same result.
    """
    spec, corpus, sweeps = resolve(spec), as_corpus(corpus), whole_number(sweeps, "sweeps", 0)
    if checkpoint is not None:
        check_writable(checkpoint)
    if empty := corpus.summary.empty_documents:
        notices.info(f"{counted(empty, 'empty document')} kept, with the prior")
    with ExitStack() as stack:
        stack.enter_context(signals.terminate_as_interrupt())
        shown = stack.enter_context(bar("Starting", sweeps, "sweeps", progress))
        if checkpoint is not None and Path(checkpoint).exists():
            chain = Chain.load(checkpoint, corpus, threads, client)
            wanted = settle(corpus, seed, learn_priors, rounds, start)
            _check_resumable(chain, spec, wanted, sweeps, checkpoint)
            notices.info(f"Going on from sweep {chain.sweeps} of {checkpoint}.")
        else:
            options: dict[str, Any] = {"rounds": rounds, "start": start, "client": client}
            chain = Chain(spec, corpus, seed, threads, learn_priors, **options)
        if checkpoint is None and client is not None:
            checkpoint = Path(stack.enter_context(TemporaryDirectory()), "checkpoint")
        for _ in range(MOST_LOSSES):
            try:
                return _run(chain, sweeps, checkpoint, shown)
            except WorkerLostError:
                assert checkpoint is not None
                chain = Chain.load(checkpoint, corpus, threads, client)
                notices.warning(f"A worker was lost. Going on from sweep {chain.sweeps}.")
        return _run(chain, sweeps, checkpoint, shown)


def _run(chain: Chain, sweeps: int, checkpoint: PathLike | None, shown: "tqdm[Any]") -> Model:
    try:
        shown.set_description("Sampling", refresh=False)
        shown.reset()
        shown.initial = shown.n = shown.last_print_n = chain.sweeps
        due = 0.0
        while chain.sweeps < sweeps:
            if checkpoint is not None and time.monotonic() >= due:
                due = _save(chain, checkpoint)
            chain.sweep()
            shown.update()
        if checkpoint is not None:
            chain.save(checkpoint)
        shown.set_description("Averaging")
        return chain.model()
    except KeyboardInterrupt:
        if checkpoint is not None:
            with signals.deferred():
                chain.save(checkpoint)
        raise Interrupted(chain) from None


def _save(chain: Chain, path: PathLike) -> float:
    """Save a checkpoint, and return the time at which the next is due."""
    began = time.monotonic()
    chain.save(path)
    return began + max(CHECKPOINT_SECONDS, (time.monotonic() - began) / CHECKPOINT_SHARE)


def _check_resumable(
    chain: Chain, spec: Spec, wanted: Settings, sweeps: int, path: PathLike
) -> None:
    remedy = "Give the same arguments, or another checkpoint file."
    if chain.spec.to_dict() != spec.to_dict():
        raise ModelFileError(f"{path} is a checkpoint of a different spec. {remedy}")
    for name, value in vars(chain.settings).items():
        if value != getattr(wanted, name):
            raise ModelFileError(f"{path} was made with {name}={value!r}. {remedy}")
    if chain.sweeps > sweeps:
        raise ModelFileError(
            f"{path} is already at sweep {chain.sweeps}, past the {sweeps} asked for."
        )
