"""Small builders for JSON Schemas.

A choice between shapes is written as a list of types and never as `oneOf`: each mistake then gives one error, at the
value that is wrong.
"""

import re
from collections.abc import Iterable

from opgen.yamldoc.validate import Schema

DIALECT = "https://json-schema.org/draft/2020-12/schema"
NAME = "[A-Za-z_][A-Za-z0-9_]*"
END = "$(?!\\n)"  # in Python, `$` alone also matches before a final line break
IDENTIFIER = {"type": "string", "pattern": f"^{NAME}{END}", "title": "an ASCII identifier"}


def typed(types: str | list[str], description: str, **keywords: object) -> Schema:
    return {"description": description, "type": types, **keywords}


def record(description: str, properties: Schema, **keywords: object) -> Schema:
    """A mapping with fixed keys."""
    return typed("object", description, properties=properties, additionalProperties=False) | keywords


def named(description: str, value: Schema) -> Schema:
    """A mapping whose keys the user chooses."""
    return typed("object", description, propertyNames=IDENTIFIER, additionalProperties=value)


def ref(name: str, description: str = "") -> Schema:
    schema = {"$ref": f"#/$defs/{name}"}
    if description:
        schema["description"] = description
    return schema


def one_of(words: Iterable[str], description: str, *, nullable: bool = False) -> Schema:
    """One of a few fixed words, in any letter case."""
    words = list(words)
    any_case = re.sub("[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", "|".join(words))
    choices = [{"enum": [*words, None] if nullable else words}, {"type": "string", "pattern": f"^({any_case}){END}"}]
    return {"description": description, "anyOf": choices}


def word_list(examples: Iterable[str], description: str, *, nullable: bool = False) -> Schema:
    """A word or a list of words. Editors offer the examples as completions."""
    word = {"type": "string", "examples": list(examples)}
    types = ["string", "array", "null"] if nullable else ["string", "array"]
    return word | typed(types, description, items=word)
