"""Draw a fitted model, a spec or a preset as SVG, PDF or PNG."""

import argparse
from pathlib import Path

from pamkit.cli.arguments import add_quiet, add_spec, at_least, check_outputs, read_spec
from pamkit.errors import PamkitError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    [source] = (action for action in parser._actions if action.dest == "spec")
    source.metavar = "MODEL_SPEC_OR_PRESET"
    source.help = f"a file from `pamkit fit`, {source.help}"
    parser.add_argument(
        "-o", "--output", metavar="OUT.svg", required=True, help="ending in .svg, .pdf or .png"
    )
    parser.add_argument(
        "--nodes", metavar="N", type=at_least(1), help="draw the largest N (default: 150)"
    )
    parser.add_argument("--under", metavar="ID", help="only this node's branch, of a fitted model")
    parser.add_argument("--font", metavar="NAME", help="an installed font, for other scripts")
    add_quiet(parser)


def run(arguments: argparse.Namespace) -> None:
    from pamkit.progress import notices

    check_outputs(arguments, arguments.output)
    options = {"nodes": arguments.nodes, "font": arguments.font}
    if _is_model(Path(arguments.spec)):
        from pamkit.model import load

        if arguments.settings:
            raise PamkitError(f"--set changes a spec, but {arguments.spec} is a fitted model.")
        load(arguments.spec).figure(arguments.output, under=arguments.under, **options)
    elif arguments.under is not None:
        raise PamkitError("--under needs a fitted model.")
    else:
        read_spec(arguments).figure(arguments.output, **options)
    notices.info(f"Wrote {arguments.output}.")


def _is_model(path: Path) -> bool:
    from zipfile import is_zipfile

    return path.suffix.lower() == ".pamkit" or (path.is_file() and is_zipfile(path))
