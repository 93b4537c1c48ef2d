"""List the installed presets, patterns, processes and metrics, or the options of one."""

import argparse
import json
from typing import TYPE_CHECKING, Any

from pamkit.cli.arguments import add_json
from pamkit.cli.output import print_json, print_table
from pamkit.errors import PamkitError, did_you_mean

if TYPE_CHECKING:
    from pamkit.hooks import Offer

_HEADINGS = {
    "preset": "Presets",
    "pattern": "Patterns",
    "process": "Processes",
    "metric": "Metrics",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", nargs="?", help="show the options of this one")
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    from pamkit import registry

    plugins = registry.plugins()
    offers: list[dict[str, Any]] = [
        _describe(offer) | {"plugin": plugin.name, "distribution": plugin.distribution}
        for plugin in plugins
        for offer in plugin.offers
    ]
    problems = [
        {"plugin": plugin.name, "problem": problem}
        for plugin in plugins
        for problem in plugin.problems
    ]
    if arguments.name:
        names = [offer["name"] for offer in offers]
        if arguments.name not in names:
            hint = did_you_mean(arguments.name, names)
            raise PamkitError(f'no plugin offers "{arguments.name}".{hint}')
        offers = [offer for offer in offers if offer["name"] == arguments.name]
    if arguments.json:
        print_json({"offers": offers, "problems": problems})
    elif arguments.name:
        _print_options(offers)
    else:
        _print_overview(offers, problems)


def _describe(offer: "Offer") -> dict[str, Any]:
    from pydantic_core import to_jsonable_python

    options = [
        {
            "name": field.alias or name,
            "required": field.is_required(),
            "default": None
            if field.is_required() or field.default_factory
            else to_jsonable_python(field.default, fallback=str),
            "help": field.description or "",
        }
        for name, field in offer.options.model_fields.items()
    ]
    return {"kind": offer.kind, "name": offer.name, "help": offer.help, "options": options}


def _print_options(offers: list[dict[str, Any]]) -> None:
    for offer in offers:
        print(f"{offer['kind']} {offer['name']}: {offer['help']}")
        rows = []
        for option in offer["options"]:
            default = "" if option["default"] is None else json.dumps(option["default"])
            rows.append(
                [option["name"], "required" if option["required"] else default, option["help"]]
            )
        print_table(rows, indent=2)


def _print_overview(offers: list[dict[str, Any]], problems: list[dict[str, str]]) -> None:
    sections = {
        heading: [[offer["name"], offer["help"]] for offer in offers if offer["kind"] == kind]
        for kind, heading in _HEADINGS.items()
    }
    sections["Problems"] = [list(problem.values()) for problem in problems]
    for heading, rows in sections.items():
        if rows:
            print(heading)
            print_table(rows, indent=2)
            print()
    print("`pamkit plugins NAME` lists the options of one.")
