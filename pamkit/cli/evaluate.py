"""Score a model, on held-out documents if given, and check its convergence."""

import argparse
from typing import Any

from pamkit.cli.arguments import (
    add_corpus,
    add_json,
    add_model,
    add_quiet,
    add_sampling,
    has_corpus,
    read_for,
)
from pamkit.cli.output import announcing_compilation, print_json, print_table
from pamkit.errors import PamkitError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_corpus(parser, optional=True, preprocessing=False)
    add_metrics(parser)
    parser.add_argument("--truth", metavar="MODEL", help="the model that a corpus was drawn from")
    parser.add_argument(
        "--against",
        metavar="MODEL",
        action="append",
        default=[],
        help="a fit with another seed, to measure their agreement; repeatable",
    )
    add_sampling(parser)
    add_json(parser)
    add_quiet(parser)


def add_metrics(parser: argparse._ActionsContainer) -> None:
    """Declare `--metric`, which `read_metrics` reads."""
    parser.add_argument(
        "--metric",
        dest="metrics",
        metavar="NAME[.OPTION=VALUE]",
        action="append",
        help="a metric from `pamkit plugins`, as in coherence or coherence.words=20; repeatable "
        "(default: all that apply)",
    )


def read_metrics(arguments: argparse.Namespace) -> dict[str, dict[str, Any]] | None:
    """Return the options of each metric that was named, or None if none was."""
    from pamkit.spec.documents import parse_yaml

    metrics: dict[str, dict[str, Any]] = {}
    for given in arguments.metrics or ():
        key, equals, value = given.partition("=")
        name, _, option = key.rpartition(".") if equals else (key, "", "")
        if not name:
            raise PamkitError(f'--metric takes NAME or NAME.OPTION=VALUE, not "{given}".')
        options = metrics.setdefault(name, {})
        if equals:
            options[option] = parse_yaml(value, f"--metric {key}")
    return metrics or None


def run(arguments: argparse.Namespace) -> None:
    from pamkit.evaluation import agreement, diagnose, evaluate
    from pamkit.model import load
    from pamkit.progress import notices

    model, metrics = load(arguments.model), read_metrics(arguments)
    others = [load(path) for path in arguments.against]
    truth = None if arguments.truth is None else load(arguments.truth)
    held_out = read_for(model, arguments) if has_corpus(arguments) else None
    with announcing_compilation():
        options = {"truth": truth, "seed": arguments.seed, "threads": arguments.threads}
        scores = evaluate(model, held_out, metrics, **options)
    if others:
        by_level = agreement([model, *others])
        scores |= {f"agreement:{level}": value for level, value in by_level.items()}
    if arguments.json:
        print_json(scores)
    else:
        print_table([name, _spelled(value)] for name, value in scores.items())
    if held_out is None and metrics is None:
        notices.info("Give a CORPUS of held-out documents for perplexity and likelihood.")
    for warning in diagnose(model):
        notices.warning(warning)


def _spelled(value: float) -> str:
    return f"{value:,.0f}" if value.is_integer() or abs(value) >= 1e5 else f"{value:,.5g}"
