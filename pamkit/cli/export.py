"""Write a model as tables, GraphML or pyLDAvis, or its prevalence by a column.

OUT is a folder for the tables of nodes, edges, words and documents, or else a .graphml or .html
file. With --by it is one .csv or .parquet file. CORPUS adds its columns to the documents.
"""

import argparse
from pathlib import Path

from pamkit.cli.arguments import (
    add_corpus,
    add_model,
    add_quiet,
    at_least,
    check_outputs,
    has_corpus,
    read_for,
)
from pamkit.cli.output import announcing_compilation
from pamkit.errors import PamkitError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_corpus(parser, optional=True, preprocessing=False)
    parser.add_argument("-o", "--output", metavar="OUT", required=True, help="a folder or a file")
    tables = parser.add_argument_group("tables")
    tables.add_argument(
        "--to",
        choices=["csv", "parquet", "graphml", "pyldavis"],
        help="(default: by OUT's ending, or else csv)",
    )
    tables.add_argument(
        "--words", metavar="N", type=at_least(1), help="for each topic (default: 50)"
    )
    tables.add_argument("--long", action="store_true", help="a row for each document and node")
    prevalence = parser.add_argument_group("prevalence")
    prevalence.add_argument(
        "--by", metavar="COLUMN", help='write mean shares by this column of CORPUS, or by "label"'
    )
    prevalence.add_argument("--level", help="whose nodes (default: the one below the root)")
    add_quiet(parser)


def run(arguments: argparse.Namespace) -> None:
    from pamkit.model import load
    from pamkit.progress import notices

    files = _outputs(arguments)
    model = load(arguments.model)
    with announcing_compilation():
        corpus = read_for(model, arguments) if has_corpus(arguments) else None
        if arguments.by is not None:
            model.prevalence(corpus, arguments.by, arguments.level).write(arguments.output)
        else:
            words = {"words": arguments.words} if arguments.words else {}
            model.export(arguments.output, arguments.to, corpus, long=arguments.long, **words)
    notices.info(f"Wrote {', '.join(map(str, files))}.")


def _outputs(arguments: argparse.Namespace) -> list[Path]:
    """Check the options and the paths before any work, and return the files to be written."""
    from pamkit.report.export import targets
    from pamkit.report.tables import format_of

    output = Path(arguments.output)
    if arguments.by is None:
        if arguments.level is not None:
            raise PamkitError("--level goes with --by. The tables hold every level.")
        files = targets(output, arguments.to)[1]
    elif arguments.to or arguments.words or arguments.long:
        raise PamkitError("--to, --words and --long do not go with --by.")
    else:
        format_of(output)
        files = [output]
    check_outputs(arguments, *(files if output.is_dir() else [output]))
    return files
