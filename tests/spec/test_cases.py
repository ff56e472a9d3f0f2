"""Reading `cases` and `torch`, and matching cases with signatures."""

from pathlib import Path

import pytest
from support.workspace import spec

from opgen.model.supported import fits, supported_signatures, with_signature
from opgen.spec.build import read_spec

CAST = """
    signatures: {T: [float16, int8], Y: [float32, int32]}
    outputs: {y: Y}
    attrs: {to: {type: dtype, binds: Y}, mode: {type: string, default: a}}
    aicore: [{socs: [ascend910b]}, {socs: [mc62], signatures: {T: [float16]}}]
"""


def read(changes, base=""):
    definition = read_spec(spec(changes, spec(base)), Path("scale.yaml"), {})
    assert definition.findings == ()
    return definition


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("{inputs: {x: [2]}}", "float16>float32 int8>float32 float16>int32 int8>int32"),
        ("{inputs: {x: [2]}, attrs: {to: int32}}", "float16>int32 int8>int32"),
        ("{inputs: {x: {value: [300]}}}", "float16>float32 float16>int32"),
        ("{inputs: {x: {shape: [1], range: [0.2, 0.8]}}, outputs: {y: {value: [0.5]}}}", "float16>float32"),
        ("{inputs: {x: {shape: [1], dtype: int8, format: NCHW}}}", "int8>float32 int8>int32"),
    ],
)
def test_the_signatures_that_fit_a_case(case, expected):
    definition = read(f"cases: {{one: {case}}}", CAST)
    [case] = definition.testing.cases
    signatures = [each for each in supported_signatures(definition) if fits(each, definition, case.call, case.outputs)]
    calls = [with_signature(case.call, each, definition) for each in signatures]
    assert " ".join(f"{call.inputs['x'].dtype}>{call.attrs['to']}" for call in calls) == expected


def test_each_signature_has_its_chips():
    assert [each.socs for each in supported_signatures(read(CAST))] == [("ascend910b", "mc62"), ("ascend910b",)] * 2


def test_a_string_attribute_keeps_its_spelling_and_unknown_extents_are_not_runnable():
    [case] = read("cases: {one: {inputs: {x: [-1]}, attrs: {mode: 1.10}}}", CAST).testing.cases
    assert (case.call.attrs["mode"], case.given_attrs, case.is_runnable) == ("1.10", {"mode"}, False)


@pytest.mark.parametrize(
    ("changes", "rule", "at"),
    [
        ("cases: {a: {inputs: {x: [1], z: [2]}}}", "invalid-case", "[2]"),
        ("cases: {a: {inputs: {x: [1, -3]}}}", "invalid-case", "-3"),
        ("cases: {a: {inputs: {x: {shape: [1], dtype: int8}}}}", "invalid-case", "a:"),
        ("cases: {a: {inputs: {x: [1]}, outputs: {z: [2]}}}", "invalid-case", "[2]"),
        ("cases: {a: {inputs: {x: [1]}, outputs: {y: {shape: [1], range: [0, 1]}}}}", "invalid-case", "[0, 1]"),
        ("cases: {a: {inputs: {x: [1]}, outputs: {y: [1]}, fails: true}}", "invalid-case", "outputs"),
        ("cases: {a: {input: {x: [1]}}}", "unknown-key", "input"),
        ("torch: return np.abs(x)", "undefined-name", "np"),
    ],
)
def test_a_mistake_is_located(ws, changes, rule, at):
    ws.spec(changes)
    [finding] = ws.findings("lint")
    assert finding["rule"] == rule
    assert finding["source"][finding["column"] - 1 :].startswith(at)
