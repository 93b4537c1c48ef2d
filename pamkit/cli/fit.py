"""Train a model, save it, and print its hierarchy."""

import argparse
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pamkit.cli.arguments import (
    add_corpus,
    add_json,
    add_quiet,
    add_sampling,
    add_spec,
    at_least,
    check_outputs,
    connected,
    read_corpus,
    read_spec,
    shows_progress,
)
from pamkit.cli.output import announcing_compilation, print_json
from pamkit.cli.topics import describe
from pamkit.errors import PamkitError

if TYPE_CHECKING:
    from pamkit.model import Model
    from pamkit.sampling import Chain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    add_corpus(parser)
    parser.add_argument(
        "-o",
        "--output",
        metavar="MODEL",
        help="where to save it (default: a new file here, named after the corpus and the spec)",
    )
    parser.add_argument(
        "--report",
        metavar="OUT.html",
        nargs="?",
        const=True,
        help="also write a report (default: a new file beside the model)",
    )
    add_json(parser)
    add_quiet(parser)
    sampling = parser.add_argument_group("sampling")
    sampling.add_argument(
        "--sweeps", metavar="N", type=at_least(0), help="passes over the corpus (default: 1000)"
    )
    add_sampling(sampling)
    sampling.add_argument("--start", choices=["clustered", "random"], help="(default: clustered)")
    sampling.add_argument(
        "--rounds",
        metavar="N",
        type=at_least(1),
        help="updates of the topics' counts in each sweep (default: 32)",
    )
    sampling.add_argument("--fixed-priors", action="store_true", help="learn no prior")
    sampling.add_argument(
        "--checkpoint", metavar="PATH", help="keep the chain here, and go on from it if it exists"
    )
    sampling.add_argument("--scheduler", metavar="ADDRESS", help="train on this Dask cluster")


def run(arguments: argparse.Namespace) -> int:
    from pamkit.progress import notices
    from pamkit.sampling import Interrupted, fit, signals

    spec = read_spec(arguments)
    _check_paths(arguments)
    given = {
        name: vars(arguments)[name] for name in ("sweeps", "seed", "threads", "start", "rounds")
    }
    with signals.terminate_as_interrupt(), announcing_compilation(), connected(arguments) as client:
        corpus = read_corpus(arguments)
        try:
            model = fit(
                spec,
                corpus,
                learn_priors=not arguments.fixed_priors,
                checkpoint=arguments.checkpoint,
                client=client,
                progress=shows_progress(arguments),
                **{name: value for name, value in given.items() if value is not None},
            )
        except Interrupted as stop:
            with signals.deferred():
                _keep(stop.chain, arguments)
            return 130
        with signals.deferred():
            path = _model_path(arguments)
            model.save(path)
            notices.info(f"Saved the model as {path}.")
        if report := _report_path(arguments, path):
            model.report(report, corpus=corpus)
            notices.info(f"Wrote the report to {report}.")
    _show(model, arguments, {"model": str(path), "report": report and str(report)})
    return 0


def _show(model: "Model", arguments: argparse.Namespace, files: dict[str, Any]) -> None:
    from pamkit.evaluation import diagnose
    from pamkit.model.outline import outline
    from pamkit.progress import notices

    warnings = diagnose(model)
    if arguments.json:
        print_json(files | {"warnings": warnings} | describe(model, model.nodes()))
    else:
        print(outline(model), flush=True)
    for warning in warnings:
        notices.warning(warning)


def _unused(path: Path) -> Path:
    """Return `path`, or if that exists the first of NAME-2, NAME-3, ... that does not."""
    names = (path.with_stem(f"{path.stem}-{number}") if number > 1 else path for number in count(1))
    return next(name for name in names if not name.exists())


def _model_path(arguments: argparse.Namespace) -> Path:
    """Return -o, or a name that is free now."""
    if arguments.output is not None:
        return Path(arguments.output)
    source = "sample" if arguments.corpus is None else Path(arguments.corpus).absolute().name
    corpus = source.partition(".")[0].strip("-")[:80] or "corpus"
    return _unused(Path(f"{corpus}-{Path(arguments.spec).stem[:80]}.pamkit"))


def _report_path(arguments: argparse.Namespace, model: Path) -> Path | None:
    if arguments.report is True:
        return _unused(model.with_name(f"{model.stem}.html"))
    return None if arguments.report is None else Path(arguments.report)


def _check_paths(arguments: argparse.Namespace) -> None:
    model = _model_path(arguments)
    check_outputs(arguments, model)
    report = _report_path(arguments, model)
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise PamkitError(
            f"--report takes a name that ends in .html, not {report}. If that is the corpus, put "
            "it before --report."
        )
    check_outputs(arguments, model, report, arguments.checkpoint)


def _keep(chain: "Chain", arguments: argparse.Namespace) -> None:
    """Save an interrupted fit's model, but never over a file that is there."""
    from pamkit.progress import notices

    path, reason = _model_path(arguments), ""
    if path.exists():
        reason = f", so as not to replace {path}"
        path = _unused(path.with_stem(f"{path.stem}-partial"))
    chain.model(samples=0).save(path)
    resume = " The same command goes on from the checkpoint." if arguments.checkpoint else ""
    notices.warning(
        f"Stopped after {chain.sweeps:,} sweeps. Saved the model so far as {path}{reason}.{resume}"
    )
