"""Check a spec, and count its nodes, edges and topics."""

import argparse
from typing import TYPE_CHECKING, Any

from pamkit.cli.arguments import add_json, add_spec, read_spec
from pamkit.cli.output import print_json, print_table

if TYPE_CHECKING:
    from pamkit.spec import Spec

_COUNTS = ("nodes", "edges", "topics")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    levels = _count(read_spec(arguments))
    total = {
        key: None if any(row[key] is None for row in levels) else sum(row[key] for row in levels)
        for key in _COUNTS
    }
    if arguments.json:
        print_json({"levels": levels, **total})
        return
    print(f"{arguments.spec} is a valid spec.\n")
    rows = [
        [row["name"], *("?" if row[key] is None else row[key] for key in _COUNTS)]
        for row in (*levels, {"name": "total", **total})
    ]
    print_table([["level", "nodes", "edges out", "topics"], *rows])
    if None in total.values():
        print("\n? depends on the corpus.")


def _count(spec: "Spec") -> list[dict[str, Any]]:
    """Return a row for each level, with None for a count that depends on the corpus."""
    from pamkit.compiler.expand import preview

    dag = preview(spec)
    unknown = {level.name for level in spec.levels if level.process or level.needs_labels}
    above_unknown = {link.parent for link in spec.all_connections if link.child in unknown}
    rows = []
    for index, level in enumerate(spec.levels):
        row: dict[str, Any] = {"name": level.name, **dict.fromkeys(_COUNTS)}
        if level.name not in unknown:
            row["nodes"] = len(level.nodes or ()) or level.size or 1
            if dag:
                row["topics"] = int(dag.topics[dag.nodes_of(index)].sum())
            if dag and level.name not in above_unknown:
                row["edges"] = int((dag.level[dag.parent] == index).sum())
        rows.append(row)
    return rows
