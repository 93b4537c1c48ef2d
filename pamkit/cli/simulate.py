"""Draw a corpus from a spec or preset, and keep the truth to score fits against."""

import argparse
import csv
import json
from pathlib import Path

from pamkit.cli.arguments import add_spec, read_spec
from pamkit.errors import PamkitError
from pamkit.files import atomic, check_writable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    parser.add_argument("-o", "--output", required=True, type=Path, help="a .jsonl or .csv file")
    parser.add_argument("--truth", metavar="MODEL", type=Path, help="save the true model here")
    sizes = {"documents": 500, "length": 100, "vocabulary": 2000, "seed": 0}
    for name, default in sizes.items():
        parser.add_argument(
            f"--{name}", metavar="N", type=int, default=default, help=f"({default})"
        )


def run(arguments: argparse.Namespace) -> None:
    from pamkit.progress import notices
    from pamkit.simulation import simulate

    spec, output = read_spec(arguments), arguments.output
    if output.suffix.lower() not in (".jsonl", ".csv"):
        raise PamkitError(f"cannot write {output}: its name must end in .jsonl or .csv")
    paths = [path for path in (output, arguments.truth) if path]
    if len({path.resolve() for path in [*paths, Path(arguments.spec)]}) <= len(paths):
        raise PamkitError("the spec, the corpus and the truth must be three different files")
    for path in paths:
        check_writable(path)
    sizes = arguments.documents, arguments.length, arguments.vocabulary
    corpus, truth = simulate(spec, *sizes, arguments.seed)

    fields = "id", "label", "text"
    rows = zip(corpus.ids, corpus.labels or (), map(" ".join, corpus), strict=True)
    with atomic(output) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        if output.suffix.lower() == ".csv":
            csv.writer(file).writerow(fields)
            csv.writer(file).writerows(rows)
        else:
            file.writelines(json.dumps(dict(zip(fields, row, strict=True))) + "\n" for row in rows)
    if arguments.truth:
        truth.save(arguments.truth)
    notices.info(f"Wrote {len(corpus):,} documents from {len(truth.topics):,} topics to {output}.")
