"""The calls that are generated from a shape rule."""

import gzip
import json
from pathlib import Path

from support.meaning import json_lines
from support.workspace import spec

from opgen.model.shape_inference import output_shapes
from opgen.run.generate import generate_calls
from opgen.spec.build import read_spec


def generated(text, seed=0):
    """The calls for a spec, after checking that the rule accepts each."""
    definition = read_spec(text, Path("op.yaml"), {})
    assert definition.findings == ()
    result = generate_calls(definition, seed)
    for call in result.calls:
        output_shapes(definition.shapes, definition, call)
    return result


def test_they_reach_rank_0_empty_tensors_and_both_states_of_an_optional_input():
    calls = generated(spec("inputs: {x: T, w: {dtype: T, param_type: optional}}\nshapes: y = x")).calls
    shapes = [call.inputs["x"].shape for call in calls]
    assert () in shapes and any(0 in shape for shape in shapes) and any(len(shape) > 2 for shape in shapes)
    assert {"w" in call.inputs for call in calls} == {True, False}


MATMUL = """
    inputs: {x: T, w: T, order: int64}
    attrs: {mode: string}
    shapes: |
      x: [*batch, M, K]
      w: [K, 2 * M]
      assert K % 16 == 0 and len(values(order)) == rank(x)
      if mode == "plain":
          y = [x[axis] for axis in values(order)]
      elif format(x) == "NCHW":
          y = [M] if K > 1000000 else []
      else:
          assert mode == "other"
          y = w
"""


def test_they_meet_patterns_and_asserts_and_take_each_branch_that_they_can():
    result = generated(spec(MATMUL))
    assert {(call.attrs["mode"], call.inputs["x"].format) for call in result.calls} >= {
        ("plain", None),
        ("other", "NCHW"),
        ("other", "ND"),
    }
    assert result.unreached == ["a condition in 'y = [M] if K > 1000000 else []' true"]


def test_they_depend_on_the_seed_alone():
    text = spec("shapes: y = x")
    assert generated(text).calls == generated(text).calls != generated(text, seed=1).calls


def test_they_use_the_ranges_of_the_cases():
    calls = generated(spec("shapes: y = x\ncases: {a: {inputs: {x: {shape: [1], range: [1, 2]}}}}")).calls
    assert {call.inputs["x"].range for call in calls} == {(1, 2)}


def test_a_rule_that_accepts_nothing_gives_no_calls():
    assert generated(spec("shapes: |\n  assert rank(x) < 0\n  y = x")).calls == []


def test_recorded_rules_get_calls(reference_data):
    records = json_lines(gzip.decompress((reference_data / "recorded/shapes.jsonl.gz").read_bytes()).decode())[::6]
    assert [each["spec"]["op"] for each in records if not generated(json.dumps(each["spec"])).calls] == []
