"""Compare models by cross-validation, over a grid of options and seeds."""

import argparse
from typing import Any

from pamkit.cli.arguments import (
    add_corpus,
    add_json,
    add_quiet,
    at_least,
    connected,
    has_corpus,
    read_corpus,
    shows_progress,
)
from pamkit.cli.evaluate import add_metrics, read_metrics
from pamkit.cli.output import announcing_compilation, print_json
from pamkit.errors import PamkitError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "models", metavar="STUDY_OR_MODELS", nargs="+", help="a study file, or presets and specs"
    )
    add_corpus(parser)
    parser.add_argument(
        "-o",
        "--output",
        metavar="FOLDER",
        default="comparison",
        help="for tables and figures; runs that it holds are skipped (default: comparison)",
    )
    add_json(parser)
    add_quiet(parser)
    study = parser.add_argument_group("the study; each replaces the key in a study file")
    study.add_argument(
        "--grid", metavar="KEY=A,B", action="append", help="an option's values; repeatable"
    )
    study.add_argument("--folds", metavar="N", type=at_least(1), help="(default: 5)")
    study.add_argument("--seeds", metavar="A,B", help="the seeds themselves (default: 0)")
    study.add_argument("--sweeps", metavar="A,B", help="when to score a chain (default: 1000)")
    study.add_argument("--start", choices=["clustered", "random"], help="(default: clustered)")
    add_metrics(study)
    running = parser.add_argument_group("running")
    running.add_argument(
        "--threads", metavar="N", type=at_least(1), help="runs at once (default: one a core)"
    )
    running.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def run(arguments: argparse.Namespace) -> int:
    from pamkit.comparison import compare
    from pamkit.comparison.study import read_study
    from pamkit.progress import notices

    models = arguments.models
    if not has_corpus(arguments) and len(models) > 1:  # argparse gives `models` every name
        *models, arguments.corpus = models
    study = read_study(models if len(models) > 1 else models[0], _overrides(arguments))
    with announcing_compilation(), connected(arguments) as client:
        comparison = compare(
            study,
            read_corpus(arguments),
            arguments.output,
            threads=arguments.threads,
            client=client,
            progress=shows_progress(arguments),
        )
    if arguments.json:
        print_json({"means": comparison.means, "failures": comparison.failures})
    else:
        print(comparison.table(), flush=True)
    notices.info(f"The results are in {arguments.output}.")
    runs = comparison.runs
    for column, what in ("notices", "have notices"), ("error", "failed"):
        if count := sum(bool(row[column]) for row in runs):
            notices.warning(f"{count:,} of {len(runs):,} runs {what}; see runs.csv there.")
    return 1 if comparison.failures else 0


def _overrides(arguments: argparse.Namespace) -> dict[str, Any]:
    from pamkit.spec.documents import parse_yaml

    grid: dict[str, list[Any]] = {}
    for setting in arguments.grid or ():
        key, _, values = (part.strip() for part in setting.partition("="))
        if not (key and values):
            raise PamkitError(f'--grid takes KEY=A,B without spaces, not "{setting}".')
        grid.setdefault(key, []).extend(parse_yaml(f"[{values}]", f"--grid {key}"))
    lists = {
        name: parse_yaml(f"[{text}]", f"--{name}")
        for name in ("seeds", "sweeps")
        if (text := vars(arguments)[name]) is not None
    }
    plain = {"folds": arguments.folds, "start": arguments.start}
    return {"grid": grid or None, "metrics": read_metrics(arguments), **plain, **lists}
