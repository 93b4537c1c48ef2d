"""`compare`: from a study to its runs, and from those that are not yet done to the results."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from itertools import product
from pathlib import Path
from typing import Any

from pamkit.comparison import provenance
from pamkit.comparison.folds import Fold, split
from pamkit.comparison.jobs import Job, Outcomes, on_cluster, on_threads
from pamkit.comparison.results import Comparison, Run
from pamkit.comparison.store import Store
from pamkit.comparison.study import Study, read_study
from pamkit.corpus import as_corpus
from pamkit.engine.threads import thread_count
from pamkit.errors import PamkitError
from pamkit.evaluation.scoring import Metrics
from pamkit.files import PathLike
from pamkit.progress import bar, notices
from pamkit.sampling import signals


def compare(
    study: Any,
    corpus: Any,
    output: PathLike | None = None,
    *,
    grid: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    folds: int | None = None,
    seeds: int | Sequence[int] | None = None,
    sweeps: int | Sequence[int] | None = None,
    start: str | None = None,
    metrics: Metrics = None,
    threads: int | None = None,
    client: Any = None,
    progress: bool = False,
) -> Comparison:
    """Fit and score every model at every point of its grid, on every fold, with every seed.

    Args:
        study: A list of presets' names, specs or spec files; a study file; or the data of one.
        output: A folder for tables and figures. Results that it already holds are not run again.
        grid, folds, seeds, sweeps, start, metrics: These replace the study's keys of those names.
        threads: How many runs go at once; by default, one for each core.
        client: A Dask client, whose workers then do the runs.
    """
    if not isinstance(study, Study):
        given = {"grid": grid, "folds": folds, "seeds": seeds, "sweeps": sweeps, "start": start}
        study = read_study(study, {**given, "metrics": metrics})
    threads, parts = thread_count(threads), split(as_corpus(corpus), study.folds, study.fold_seed)
    store = None if output is None else Store(Path(output))
    runs, jobs = _plan(study, parts)

    outcomes = {run.key: kept for run in runs if store and (kept := store.read(run.key))}
    if outcomes:
        done = sum(run.key in outcomes for run in runs)
        notices.info(f"{done:,} of {len(runs):,} results are already in {output}.")
    for job in jobs:
        for stop in [stop for stop, key in job.keys.items() if key in outcomes]:
            del job.keys[stop]
    if jobs := [job for job in jobs if job.keys]:
        arriving = on_cluster(jobs, parts, client) if client else on_threads(jobs, parts, threads)
        shown = bar("Comparing", len(jobs), "runs", progress)
        with signals.terminate_as_interrupt(), closing(arriving), shown:
            for arrived in arriving:
                _receive(arrived, runs, store)
                outcomes |= arrived
                shown.update()

    comparison = Comparison([(run, outcomes[run.key]) for run in runs])
    if len(comparison.failures) == len(runs):
        raise PamkitError(f"every run failed. The first: {comparison.failures[0]}")
    if output is not None:
        comparison.write(output)
    return comparison


def _plan(study: Study, folds: list[Fold]) -> tuple[list[Run], list[Job]]:
    """Key each result by all that decides it. Results from the same chain share a job."""
    code = provenance.package_digest("pamkit")
    metrics = [
        [each.metric.name, each.options.model_dump_json(), provenance.offer_digest(each.metric)]
        for each in study.metrics
    ]
    texts = [
        [fold.training.fingerprint, fold.held_out.fingerprint, fold.held_out.summary.unknown_tokens]
        for fold in folds
    ]
    runs, jobs = [], dict[str, Job]()
    for configuration in study.configurations:
        spec, start = configuration.spec.to_dict(), configuration.start
        model = [code, provenance.spec_digests(configuration.spec), spec, start]
        for fold, seed in product(range(len(folds)), study.seeds):
            chain = provenance.digest([model, texts[fold], fold, seed])
            job = jobs.setdefault(chain, Job(spec, fold, seed, start, study.metrics, code))
            for sweeps in configuration.sweeps:
                job.keys[sweeps] = provenance.digest([chain, sweeps, metrics])
                runs.append(Run(configuration, sweeps, fold, seed, job.keys[sweeps]))
    return runs, list(jobs.values())


def _receive(arrived: Outcomes, runs: list[Run], store: Store | None) -> None:
    for key, outcome in arrived.items():
        if store:
            store.write(key, outcome)
    failed = (run for run in runs if run.key in arrived and arrived[run.key].error)
    if run := next(failed, None):
        notices.warning(f"{run.label}: {arrived[run.key].error}")
