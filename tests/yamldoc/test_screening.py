"""The quick check for valid documents, compared with jsonschema."""

import copy
import random
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from support.workspace import ROOT

from opgen.spec.schema import spec_schema
from opgen.yamldoc.parser import parse
from opgen.yamldoc.screening import is_surely_valid

# A fixed set, so that the test does not grow with the library of specs.
SPECS = [ROOT / "tests/cases/everything.yaml", *sorted(ROOT.glob("tests/released/first/specs/*.yaml"))]
# Some of these are equal in Python and differ in JSON Schema, such as 1 and True.
VALUES = [
    None,
    True,
    False,
    0,
    1,
    1.0,
    1.5,
    -1,
    2**64,
    "",
    "1",
    "True",
    "two words",
    [],
    [[]],
    [1],
    ["T"],
    {},
    {"a": 1},
]
KEYS = ["typo", "1st", "dtype", "type", "socs", "default", "a.b"]


def plain(value):
    """A copy without positions, in which an anchor and its aliases are separate values."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value


def places(value):
    """Each container within a value, once with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def damage(rng, data):
    container, key = rng.choice(list(places(data)))
    kind = rng.choice(["replace", "move", "delete", "rename"])
    if kind == "replace":
        container[key] = copy.deepcopy(rng.choice(VALUES))
    elif kind == "move":
        source, source_key = rng.choice(list(places(data)))
        container[key] = copy.deepcopy(source[source_key])
    elif kind == "rename" and isinstance(container, dict):
        container[rng.choice(KEYS)] = container.pop(key)
    else:
        del container[key]


def test_the_screening_passes_good_specs_and_none_that_jsonschema_refuses():
    schema = spec_schema()
    stock = Draft202012Validator(schema)
    originals = [parse(path.read_text("utf-8"), Path(path.name)).data for path in SPECS]
    assert all(is_surely_valid(original, schema, schema) for original in originals)

    rng = random.Random(1)
    keywords = set()
    for _ in range(400):
        data = plain(rng.choice(originals))
        damage(rng, data)
        broken = {error.validator for error in stock.iter_errors(data)}
        assert not (broken and is_surely_valid(data, schema, schema)), data
        keywords |= broken
    assert keywords >= {"additionalProperties", "anyOf", "pattern", "required", "type"}


@pytest.mark.parametrize(
    "schema",
    [
        *({"type": name} for name in ("null", "boolean", "integer", "number", "string", "array", "object")),
        *({keyword: 1} for keyword in ("minLength", "minItems", "minProperties", "minimum", "maximum", "const")),
        {"enum": [1, "1", None]},
        {"items": {"type": "string"}},
        {"propertyNames": {"pattern": "^b"}},
        {"patternProperties": {"^a": {"type": "string"}}},
        {"patternProperties": {"^b": {}}, "additionalProperties": False},
        {"if": {"type": "string"}, "then": {"minLength": 2}},
        {"if": {"type": "string"}, "else": {"type": "array"}},
        {"if": {"type": "integer"}, "then": False},
    ],
)
def test_the_screening_passes_no_invalid_value(schema):
    invalid = [value for value in VALUES if not Draft202012Validator(schema).is_valid(value)]
    assert invalid
    assert [value for value in invalid if is_surely_valid(value, schema, schema)] == []
