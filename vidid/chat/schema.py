"""An answer's JSON schema, in the part of the standard that OpenAI's strict mode and local servers all accept."""

from functools import cache
from typing import Any

import msgspec

Schema = dict[str, Any]


@cache
def strict_schema(answer: type) -> Schema:
    """The type may not hold itself, or a dict: strict mode must know every property."""
    schema = msgspec.json.schema(answer)
    return _strict(schema, schema.pop("$defs"))


def _strict(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    schema = {word: value for word, value in schema.items() if word not in {"$ref", "title", "default"}}
    if "enum" in schema:
        schema["type"] = "string" if isinstance(schema["enum"][0], str) else "integer"
    if "anyOf" in schema:
        schema["anyOf"] = [_strict(option, definitions) for option in schema["anyOf"]]
    if "prefixItems" in schema:  # a tuple, whose order strict mode cannot express
        schema["items"] = {"anyOf": schema.pop("prefixItems")}
    if "items" in schema:
        schema["items"] = _strict(schema["items"], definitions)
    if "properties" in schema:
        schema["properties"] = {name: _strict(field, definitions) for name, field in schema["properties"].items()}
        schema["required"] = list(schema["properties"])
        schema["additionalProperties"] = False
    return schema
