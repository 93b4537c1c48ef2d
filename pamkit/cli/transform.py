"""Apply a model to new documents, and write their proportions as CSV."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from pamkit.cli.arguments import (
    add_corpus,
    add_model,
    add_quiet,
    add_sampling,
    batches_for,
    check_outputs,
)
from pamkit.cli.output import announcing_compilation
from pamkit.errors import PamkitError
from pamkit.files import atomic, csv_cell

if TYPE_CHECKING:
    from pamkit.model import Model

BATCH_DOCUMENTS, BATCH_CELLS = 10_000, 2_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    add_corpus(parser, preprocessing=False)
    parser.add_argument("-o", "--output", metavar="OUT.csv", help="(default: standard output)")
    parser.add_argument(
        "--level", help="a column for each of this level's branches, in place of each topic"
    )
    add_sampling(parser)
    add_quiet(parser)


def run(arguments: argparse.Namespace) -> None:
    from pamkit.model import load
    from pamkit.progress import notices
    from pamkit.sampling.signals import terminate_as_interrupt

    output = None if arguments.output == "-" else arguments.output
    check_outputs(arguments, output)
    if output is not None and Path(output).suffix.lower() not in (".csv", ".txt", ""):
        raise PamkitError(f"cannot write {output}: transform writes CSV, so end the name in .csv")
    model = load(arguments.model)
    with terminate_as_interrupt(), announcing_compilation():
        if output is None:
            _write(model, arguments, sys.stdout)
            return
        with (
            atomic(output) as draft,
            draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
        ):
            _write(model, arguments, file)
    notices.info(f"Wrote {output}.")


def _write(model: "Model", arguments: argparse.Namespace, file: TextIO) -> None:
    level = arguments.level
    columns = [each.id for each in (model.topics if level is None else model.nodes(level))]
    header, row = (
        ",".join(["id", *map(csv_cell, columns)]) + "\n",
        "%s" + ",%.7g" * len(columns) + "\n",
    )
    size = min(BATCH_DOCUMENTS, BATCH_CELLS // len(columns))
    for batch in batches_for(model, arguments, size):
        shares = model.transform(batch, level, arguments.threads, seed=arguments.seed).tolist()
        file.write(header)  # only now, so that a corpus that cannot be read prints nothing
        file.writelines(
            row % (id, *each) for id, each in zip(map(csv_cell, batch.ids), shares, strict=True)
        )
        header = ""
