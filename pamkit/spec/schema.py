"""The JSON Schema of a spec file, with the options of the installed plugins."""

from collections.abc import Iterable
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from pamkit import registry
from pamkit.hooks import Offer, Pattern, Preset, Process
from pamkit.spec.parts import Connection, Level
from pamkit.spec.spec import Spec

_PARTS = Spec, Level, Connection  # those with keys that pydantic cannot describe alone


class _Generator(GenerateJsonSchema):
    """Leaves out what would clutter an editor's hints: made-up titles and `null` as a choice."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        described = super().default_schema(schema)
        if described.get("default") is None:
            described.pop("default", None)
        return described


def json_schema(plugins: Iterable[registry.Plugin] | None = None) -> dict[str, Any]:
    """Return the schema for the given plugins, or for all that are installed."""
    plugins = registry.plugins() if plugins is None else plugins
    offers = [offer for plugin in plugins for offer in plugin.offers]
    presets, patterns, processes = (
        [offer for offer in offers if isinstance(offer, kind)]
        for kind in (Preset, Pattern, Process)
    )
    models: dict[Any, None] = dict.fromkeys(
        [*_PARTS, *(offer.options for offer in (*presets, *patterns, *processes))]
    )
    references, schema = models_json_schema(
        [(model, "validation") for model in models], schema_generator=_Generator
    )
    definitions = schema["$defs"]
    for definition in definitions.values():
        definition.pop("title", None)
    described = {
        model: definitions[reference["$ref"].rpartition("/")[2]]
        for (model, _), reference in references.items()
    }

    def choice(offers: Iterable[Offer]) -> dict[str, Any]:
        """`{type: name, option: value, ...}`, or the bare name where no option is required."""
        forms: list[dict[str, Any]] = []
        for offer in offers:
            options = described[offer.options]
            name = {"const": offer.name, "description": offer.help}
            keys = {"type": name, **options["properties"]}
            required = options.get("required", [])
            forms.append(options | {"properties": keys, "required": ["type", *required]})
            forms += [] if required else [name]
        return {"anyOf": forms} if forms else {"not": {}}

    listed, level, connection = (described[model] for model in _PARTS)
    connection["properties"]["pattern"] |= choice(patterns)
    level["properties"]["process"] |= choice(processes)
    nodes = level["properties"]["nodes"]
    nodes["items"] = {"anyOf": [{"type": "string"}, nodes["items"]]}
    listed["properties"]["$schema"] = {"type": "string"}

    from_preset = {
        "properties": {
            "$schema": {"type": "string"},
            "preset": {"anyOf": [{"const": p.name, "description": p.help} for p in presets]},
            "options": {"type": "object"},
        },
        "required": ["preset"],
        "additionalProperties": False,
        "allOf": [
            {
                "if": {"properties": {"preset": {"const": offer.name}}},
                "then": {"properties": {"options": references[offer.options, "validation"]}},
            }
            for offer in presets
        ],
    }
    return {
        "$schema": _Generator.schema_dialect,
        "title": "pamkit spec",
        "type": "object",
        "anyOf": [references[Spec, "validation"], from_preset],
        "$defs": definitions,
    }
