"""Recognise a valid value without jsonschema, which takes longer to import and to run than a spec takes to read.

Nothing is refused here. Whatever does not pass, including a keyword that is not known, is left to jsonschema.
"""

import re
from functools import cache
from typing import Any

from opgen.yamldoc.document import Map, Seq

_Part = dict[str, Any]  # of a schema

_TYPE_NAMES = {
    Map: "object",
    dict: "object",
    Seq: "array",
    list: "array",
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    type(None): "null",
}
_KEYWORDS = frozenset({
    "$schema", "$defs", "title", "description", "examples",  # these have no effect
    "$ref", "type", "anyOf", "enum", "if", "then", "pattern", "minLength", "items", "minItems", "minimum", "maximum",
    "properties", "patternProperties", "additionalProperties", "propertyNames", "required", "minProperties",
})  # fmt: skip
_IS_TEXT = {"type": "string"}

_compiled = cache(re.compile)


def is_surely_valid(value: object, part: _Part | bool, root: _Part) -> bool:
    if isinstance(part, bool):
        return part
    if not _KEYWORDS.issuperset(part) or ("type" in part and not _has_type(value, part["type"])):
        return False
    if "enum" in part and not ((value is None or isinstance(value, str)) and value in part["enum"]):
        return False
    if "$ref" in part and not is_surely_valid(value, root["$defs"][part["$ref"].removeprefix("#/$defs/")], root):
        return False
    if "anyOf" in part and not any(is_surely_valid(value, choice, root) for choice in part["anyOf"]):
        return False
    may_apply = "then" in part and (isinstance(value, str) or part.get("if") != _IS_TEXT)
    if may_apply and not is_surely_valid(value, part["then"], root):
        return False

    if isinstance(value, str):
        is_long_enough = len(value) >= part.get("minLength", 0)
        return is_long_enough and ("pattern" not in part or _compiled(part["pattern"]).search(value) is not None)
    if isinstance(value, dict):
        return _mapping_passes(value, part, root)
    if isinstance(value, list):
        items = part.get("items", True)
        return len(value) >= part.get("minItems", 0) and all(is_surely_valid(item, items, root) for item in value)
    if isinstance(value, int | float):
        return not (value < part.get("minimum", value) or value > part.get("maximum", value))
    return value is None


def _has_type(value: object, types: str | list[str]) -> bool:
    name = _TYPE_NAMES.get(type(value))
    if isinstance(types, str):
        return name == types or (name == "integer" and types == "number")
    return name in types or (name == "integer" and "number" in types)


def _mapping_passes(mapping: dict[str, Any], part: _Part, root: _Part) -> bool:
    if len(mapping) < part.get("minProperties", 0):
        return False
    if "required" in part and not mapping.keys() >= set(part["required"]):
        return False
    properties, by_pattern = part.get("properties", {}), part.get("patternProperties")
    for key, value in mapping.items():
        if "propertyNames" in part and not is_surely_valid(key, part["propertyNames"], root):
            return False
        schemas = [properties[key]] if key in properties else []
        if by_pattern:
            schemas += [by_pattern[pattern] for pattern in by_pattern if _compiled(pattern).search(key)]
        for schema in schemas or [part.get("additionalProperties", True)]:
            if not is_surely_valid(value, schema, root):
                return False
    return True
