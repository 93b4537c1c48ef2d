"""Print a model's hierarchy, or give its nodes display names."""

import argparse
from typing import TYPE_CHECKING, Any

from pamkit.cli.arguments import add_json, add_model, at_least
from pamkit.cli.output import print_json
from pamkit.errors import PamkitError

if TYPE_CHECKING:
    from pamkit.model import Model, Node

WORDS = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    parser.add_argument(
        "--words", metavar="N", type=at_least(1), default=WORDS, help="for each node (default: 8)"
    )
    parser.add_argument(
        "--distinctive", action="store_true", help="prefer words that are rare elsewhere"
    )
    part = parser.add_mutually_exclusive_group()
    part.add_argument("--node", metavar="ID", help="only this node, its parents and its branch")
    part.add_argument("--level", help="only this level's nodes")
    part.add_argument("--all", action="store_true", help="also a large tree's smallest branches")
    parser.add_argument(
        "--name",
        dest="names",
        metavar="ID=NAME",
        action="append",
        default=[],
        help="save a display name in MODEL, or with ID= remove one; repeatable",
    )
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    from pamkit.model import load
    from pamkit.model.outline import outline
    from pamkit.progress import notices

    model = load(arguments.model)
    model.rename(dict(_naming(model, text) for text in arguments.names))
    chosen = [model.node(arguments.node)] if arguments.node else model.nodes(arguments.level)
    if arguments.names:
        model.save(arguments.model)
        notices.info(f"Saved the names in {arguments.model}.")
    if arguments.json:
        print_json(describe(model, chosen, arguments.words, arguments.distinctive))
    else:
        part = {"node": arguments.node, "level": arguments.level, "everything": arguments.all}
        print(outline(model, arguments.words, distinctive=arguments.distinctive, **part))


def _naming(model: "Model", text: str) -> tuple[str, str]:
    """Split ID=NAME. Either may hold an equals sign, as in a node for the label ">=50"."""
    if "=" not in text:
        raise PamkitError(f'--name takes ID=NAME, as in "{model.nodes()[-1].id}=Sports".')
    known = [node.id for node in model.nodes() if text.startswith(f"{node.id}=")]
    id = max(known, key=len, default=text.partition("=")[0])
    return id.strip(), text[len(id) + 1 :]


def describe(
    model: "Model", nodes: "list[Node]", words: int = WORDS, distinctive: bool = False
) -> dict[str, Any]:
    """Return some nodes, with their topics and the edges into and out of them, as plain data."""
    ids = {node.id for node in nodes}
    return {
        "levels": model.levels,
        "documents": len(model.documents.ids),
        "sweeps": model.run.sweeps,
        "nodes": [
            {key: getattr(node, key) for key in ("id", "name", "level", "share", "own_share")}
            | {"words": node.top_words(words, distinctive)}
            for node in nodes
        ],
        "topics": [
            {key: getattr(topic, key) for key in ("id", "node", "level", "share")}
            | {"words": topic.top_words(words, distinctive)}
            for node in nodes
            for topic in node.topics
        ],
        "edges": [
            {"parent": parent, "child": child, **values}
            for parent, child, values in model.graph.edges(data=True)
            if parent in ids or child in ids
        ],
    }
