"""The `pamkit` command.

A command is a module of this package, named in `COMMANDS`. The first line of its docstring is its
help, `add_arguments(parser)` declares its arguments, and `run(arguments)` does the work. It imports
anything heavy inside `run`, so that `pamkit --help` is instant.
"""

import argparse
import importlib
import sys
from collections.abc import Sequence

from pamkit import __version__
from pamkit.cli.arguments import shows_progress
from pamkit.cli.output import discard, prepare_streams, showing_notices
from pamkit.errors import PamkitError, did_you_mean

COMMANDS = (
    "fit",
    "topics",
    "transform",
    "evaluate",
    "report",
    "figure",
    "export",
    "compare",
    "simulate",
    "show",
    "check",
    "plugins",
    "schema",
)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    prepare_streams()
    try:
        status = _run(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("pamkit: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:
        discard(sys.stdout)
        return 141
    except (PamkitError, OSError, MemoryError) as error:
        print(f"pamkit: {_describe(error)}", file=sys.stderr)
        return 1
    return status


def _run(argv: Sequence[str]) -> int:
    parser, commands = _parsers()
    try:
        if argv and argv[0] not in COMMANDS and (hint := did_you_mean(argv[0], COMMANDS)):
            parser.error(f'unknown command "{argv[0]}".{hint}')
        if argv and argv[0] in COMMANDS:  # only this way may flags come before an optional CORPUS
            arguments = commands[argv[0]].parse_intermixed_args(argv[1:])
        else:
            arguments = parser.parse_args(argv or ["--help"])
    except SystemExit as stop:
        return int(stop.code or 0)
    with showing_notices(quiet=not shows_progress(arguments)):
        return int(arguments.run(arguments) or 0)


def _parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    parser = argparse.ArgumentParser(
        prog="pamkit", description="Hierarchical topic models on any pachinko allocation DAG."
    )
    parser.add_argument("--version", action="version", version=f"pamkit {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = importlib.import_module(f"{__name__}.{name}")
        about = module.__doc__ or ""
        command = commands.add_parser(name, help=about.partition("\n")[0], description=about)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser, commands.choices


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return f"out of memory. {error}".strip()
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)
