"""Recognise a valid value without jsonschema, which takes longer to import and to run than a spec takes to read.

Nothing is refused here. Whatever does not pass, including a keyword that is not known, is left to jsonschema.
"""

import re
from typing import Any

from opgen.yamldoc.document import Map, Seq

_TYPE_NAMES = {
    Map: {"object"},
    dict: {"object"},
    Seq: {"array"},
    list: {"array"},
    str: {"string"},
    bool: {"boolean"},
    int: {"integer", "number"},
    float: {"number"},
    type(None): {"null"},
}
_WITHOUT_EFFECT = {"$schema", "$defs", "title", "description", "examples", "then"}  # `then` is read with `if`
_SIZED_TYPES = {"minLength": str, "minItems": list, "minProperties": dict}


def is_surely_valid(value: object, part: dict[str, Any] | bool, root: dict[str, Any]) -> bool:
    if isinstance(part, bool):
        return part
    return all(_passes(value, keyword, part, root) for keyword in part if keyword not in _WITHOUT_EFFECT)


def _passes(value: Any, keyword: str, part: dict[str, Any], root: dict[str, Any]) -> bool:
    wanted = part[keyword]
    match keyword:
        case "type":
            return not _TYPE_NAMES.get(type(value), set()).isdisjoint([wanted] if isinstance(wanted, str) else wanted)
        case "$ref":
            return is_surely_valid(value, root["$defs"][wanted.removeprefix("#/$defs/")], root)
        case "pattern":
            return not isinstance(value, str) or re.search(wanted, value) is not None
        case "items":
            return not isinstance(value, list) or all(is_surely_valid(item, wanted, root) for item in value)
        case "properties" | "patternProperties" | "additionalProperties" | "propertyNames" | "required":
            return not isinstance(value, dict) or _mapping_passes(value, keyword, part, root)
        case "anyOf":
            return any(is_surely_valid(value, choice, root) for choice in wanted)
        case "enum":
            return isinstance(value, str | None) and value in wanted
        case "minLength" | "minItems" | "minProperties":
            return not isinstance(value, _SIZED_TYPES[keyword]) or len(value) >= wanted
        case "minimum":
            return isinstance(value, int | float) and value >= wanted
        case "maximum":
            return isinstance(value, int | float) and value <= wanted
        case "if":
            does_not_apply = wanted == {"type": "string"} and not isinstance(value, str)
            return does_not_apply or is_surely_valid(value, part.get("then", True), root)
    return False


def _mapping_passes(mapping: dict[str, Any], keyword: str, part: dict[str, Any], root: dict[str, Any]) -> bool:
    wanted = part[keyword]
    match keyword:
        case "required":
            return all(key in mapping for key in wanted)
        case "propertyNames":
            checks = [(key, wanted) for key in mapping]
        case "properties":
            checks = [(value, wanted[key]) for key, value in mapping.items() if key in wanted]
        case "patternProperties":
            checks = [(mapping[key], wanted[each]) for each in wanted for key in mapping if re.search(each, key)]
        case _:
            others = mapping.keys() - part.get("properties", ())
            patterns = part.get("patternProperties", ())
            checks = [(mapping[key], wanted) for key in others if not any(re.search(each, key) for each in patterns)]
    return all(is_surely_valid(value, schema, root) for value, schema in checks)
