"""Check a document with jsonschema, and turn each error into a finding."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from opgen.base.words import suggest
from opgen.yamldoc.document import Document, Keys
from opgen.yamldoc.screening import is_surely_valid

if TYPE_CHECKING:
    from jsonschema import ValidationError

Schema = dict[str, Any]

_TYPE_NAMES = {
    "object": "a mapping",
    "array": "a list",
    "string": "text",
    "boolean": "true or false",
    "integer": "an integer",
    "number": "a number",
    "null": "null",
}


class Validator:
    """Validates documents against one schema."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema

    def __call__(self, document: Document) -> None:
        """Report what is invalid and remove it, so that the rest can still be checked."""
        if is_surely_valid(document.data, self._schema, self._schema):
            return

        from jsonschema import Draft202012Validator  # importing it takes a fifth of a short run

        errors = list(Draft202012Validator(self._schema).iter_errors(document.data))
        errors.sort(key=lambda error: document.locate(tuple(error.absolute_path)))
        already_reported = set(document.left_out)
        invalid = [keys for error in errors for keys in _report(document, error)]
        document.left_out += [keys for keys in invalid if keys not in already_reported]
        for parent, key in [_owner(document.data, keys) for keys in invalid]:
            with suppress(KeyError):  # two errors in one value, or in one anchor
                del parent[key]


def _owner(data: Any, keys: Keys) -> tuple[dict[str, Any], str]:
    """The innermost mapping on the way to a value, and the key that contains the value."""
    owner: tuple[dict[str, Any], str] = ({}, "")
    for key in keys:
        if isinstance(key, str):
            owner = (data, key)
        data = data[key]
    return owner


def _report(document: Document, error: "ValidationError") -> Iterator[Keys]:
    """Report one of jsonschema's errors, and yield the values that it makes unusable."""
    keys: Keys = tuple(error.absolute_path)
    schema: Any = error.schema
    value: Any = error.instance
    subject = next((f"'{key}'" for key in reversed(keys) if isinstance(key, str)), "the file")
    if keys and isinstance(keys[-1], int):
        subject = f"an entry of {subject}"

    match error.validator:
        case "additionalProperties":
            patterns = schema.get("patternProperties", ())
            for key in value:
                if key not in schema["properties"] and not any(re.search(pattern, key) for pattern in patterns):
                    hint = _unknown_key_hint(key, schema["properties"])
                    document.report("unknown-key", (*keys, key), f"unknown key '{key}' in {subject}", hint, at_key=True)
                    yield (*keys, key)
            return
        case "required":
            for key in schema["required"]:
                if key not in value and (*keys, key) not in document.left_out:
                    hint = f"add '{key}'. {schema['properties'][key]['description']}"
                    document.report("missing-key", keys, f"{subject} has no '{key}'", hint)
        case "pattern" if "propertyNames" in error.schema_path:
            keys = (*keys, value)
            hint = "use letters, digits and underscores, and do not start with a digit"
            document.report("invalid-name", keys, f"'{value}' is not {schema['title']}", hint, at_key=True)
        case "pattern":
            rule = "invalid-name" if keys == ("op",) else "invalid-value"
            document.report(rule, keys, f"'{value}' is not {schema['title']}", f"make {subject} {schema['title']}")
        case "anyOf":
            hint = suggest(str(value), filter(None, schema["anyOf"][0]["enum"]))
            document.report("invalid-value", keys, f"{subject} cannot be {_describe(value)}", hint)
        case "type":
            types = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
            wanted = " or ".join(_TYPE_NAMES[name] for name in types if name != "null")
            hint = f"write {schema.get('title', wanted)}"
            if "string" in types and isinstance(value, int | float):
                hint = "put it in quotes if it is meant as text"
            elif "object" in types and keys[-1:] in (("inputs",), ("outputs",), ("attrs",)):
                hint = "write one 'name: ...' line for each, without dashes"
            document.report("wrong-type", keys, f"{subject} must be {wanted}, not {_describe(value)}", hint)
        case "minimum" | "maximum":
            hint = f"use a number from {schema['minimum']} to {schema['maximum']}"
            document.report("invalid-value", keys, f"{subject} is out of range", hint)
        case _:  # minItems, minLength and minProperties
            rule = "empty-list" if isinstance(value, list) else "invalid-value"
            document.report(rule, keys, f"{subject} is empty", "fill it in or remove it")
    yield keys


def _unknown_key_hint(key: str, properties: Schema) -> str:
    if "\xa0" in key:
        return "the key contains a no-break space; use plain spaces"
    for name, schema in properties.items():  # a value may be mistaken for a key, as in `optional: true`
        if any(key in choice.get("enum", ()) for choice in schema.get("anyOf", ())):
            return f"write '{name}: {key}'"
    return suggest(key, properties)


def _describe(value: object) -> str:
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    if isinstance(value, str):
        return repr(value if len(value) < 60 else value[:57] + "...")
    return "null" if value is None else str(value).lower()
