"""Arguments that several commands share."""

import argparse
from typing import TYPE_CHECKING

from pamkit.errors import SpecError

if TYPE_CHECKING:
    from pamkit.spec import Spec


def add_json(parser: argparse.ArgumentParser) -> None:
    """Declare `--json`."""
    parser.add_argument("--json", action="store_true", help="print JSON, for programs")


def add_spec(parser: argparse.ArgumentParser) -> None:
    """Declare SPEC_OR_PRESET and `--set`, which `read_spec` reads."""
    parser.add_argument(
        "spec",
        metavar="SPEC_OR_PRESET",
        help="a YAML or JSON file, or a name from `pamkit plugins`",
    )
    parser.add_argument(
        "--set",
        dest="settings",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="change a preset's option (sub_topics=40) or a level's key (sub.size=40); repeatable",
    )


def read_spec(arguments: argparse.Namespace) -> "Spec":
    """Return the spec that SPEC_OR_PRESET and `--set` describe. A value is written as in YAML."""
    from pamkit.spec import resolve
    from pamkit.spec.documents import parse_yaml

    settings = {}
    for setting in arguments.settings:
        key, _, value = (part.strip() for part in setting.partition("="))
        if not (key and value):
            raise SpecError(f'--set takes KEY=VALUE without spaces, not "{setting}".')
        settings[key] = parse_yaml(value, f"setting {key}")
    return resolve(arguments.spec, settings)
