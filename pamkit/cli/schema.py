"""Print the JSON Schema of a spec, with the installed plugins' options."""

import argparse

from pamkit.cli.output import print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--built-in", action="store_true", help="leave out other packages' plugins")


def run(arguments: argparse.Namespace) -> None:
    from pamkit import registry
    from pamkit.spec.schema import json_schema

    plugins = registry.plugins()
    if arguments.built_in:
        plugins = [each for each in plugins if each.distribution == registry.OWN_DISTRIBUTION]
    print_json(json_schema(plugins))
