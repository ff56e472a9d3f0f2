"""The memoised validator finds the same errors as stock jsonschema, whatever it has seen before."""

import copy
import random
from collections import Counter
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from support.workspace import ROOT

from opgen.spec.schema import spec_schema
from opgen.yamldoc.parser import parse
from opgen.yamldoc.validate import Validator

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
        # A value that passed in one place must still be checked in another.
        source, source_key = rng.choice(list(places(data)))
        container[key] = copy.deepcopy(source[source_key])
    elif kind == "rename" and isinstance(container, dict):
        container[rng.choice(KEYS)] = container.pop(key)
    else:
        del container[key]


def errors(validator, data):
    return Counter(
        (tuple(error.absolute_path), error.validator, error.message) for error in validator.iter_errors(data)
    )


@pytest.fixture
def memoised():
    # opgen's own messages are made from these errors, so the comparison is made before that step.
    return Validator(spec_schema())


def test_both_find_the_same_errors_in_damaged_specs(memoised):
    stock = Draft202012Validator(spec_schema())
    originals = [plain(parse(path.read_text("utf-8"), Path(path.name)).data) for path in SPECS]
    for original in originals:
        assert errors(memoised, original) == errors(stock, original) == Counter()

    rng = random.Random(1)
    keywords = set()
    for _ in range(250):
        data = copy.deepcopy(rng.choice(originals))
        for _ in range(rng.randint(1, 4)):
            damage(rng, data)
        expected = errors(stock, data)
        assert errors(memoised, data) == expected, data
        keywords.update(keyword for _, keyword, _ in expected)
    assert keywords >= {"additionalProperties", "anyOf", "pattern", "required", "type"}


def test_a_value_that_passed_does_not_excuse_a_similar_one(memoised):
    stock = Draft202012Validator(spec_schema())
    for value in VALUES * 2:
        data = {"op": "Scale", "brief": value, "inputs": {"x": {"scalar": value, "version": value, "dtype": value}}}
        assert errors(memoised, data) == errors(stock, data), value
