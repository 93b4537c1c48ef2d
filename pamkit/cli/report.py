"""Write a model's report: one HTML file that works offline.

With CORPUS it also has each node's coherence, and quotes its best documents.
"""

import argparse
from pathlib import Path

from pamkit.cli.arguments import (
    add_corpus,
    add_model,
    add_quiet,
    check_outputs,
    has_corpus,
    read_for,
)
from pamkit.cli.output import announcing_compilation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_corpus(parser, optional=True, preprocessing=False)
    parser.add_argument("-o", "--output", metavar="OUT.html", required=True, help="the report")
    parser.add_argument("--title", help="the heading of the page")
    add_quiet(parser)


def run(arguments: argparse.Namespace) -> None:
    from pamkit.errors import PamkitError
    from pamkit.model import load
    from pamkit.progress import notices

    if Path(arguments.output).suffix.lower() not in (".html", ".htm"):
        raise PamkitError(f"cannot write {arguments.output}: a report's name ends in .html")
    check_outputs(arguments, arguments.output)
    model = load(arguments.model)
    with announcing_compilation():
        corpus = read_for(model, arguments) if has_corpus(arguments) else None
        model.report(arguments.output, corpus, title=arguments.title)
    quoting = "" if corpus is None else " It quotes documents from the corpus."
    notices.info(f"Wrote {arguments.output}.{quoting}")
