"""Print a preset or a spec as YAML, to save and edit."""

import argparse

from pamkit.cli.arguments import add_json, add_spec, read_spec
from pamkit.cli.output import print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    spec = read_spec(arguments)
    if arguments.json:
        print_json(spec.to_dict())
    else:
        print(spec.to_yaml(), end="")
