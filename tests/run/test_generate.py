"""The calls that are generated from a shape rule."""

import gzip
import json
from pathlib import Path

import pytest
from support.meaning import json_lines
from support.workspace import spec

from opgen.base import limits
from opgen.model.shape_inference import output_shapes
from opgen.run.generate import generate_calls
from opgen.spec.build import read_spec


def generated(text, seed=0, number=None):
    """The calls for a spec, after checking that the rule accepts each."""
    definition = read_spec(text, Path("op.yaml"), {})
    assert definition.findings == ()
    result = generate_calls(definition, seed, number)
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


def test_they_do_not_depend_on_the_name_of_the_op():
    assert generated(spec("shapes: y = x")).calls == generated(spec("op: Other\nshapes: y = x")).calls


@pytest.mark.parametrize("number", [10, 60, 500])
def test_their_number_can_be_chosen(number):
    assert len(generated(spec("shapes: y = x"), number=number).calls) == number


def test_most_have_elements_and_sizes_that_differ():
    shapes = [call.inputs["x"].shape for call in generated(spec("shapes: |\n  x: [A, B, C]\n  y = x")).calls]
    assert sum(0 not in shape and len(set(shape)) == 3 for shape in shapes) > 0.6 * len(shapes)


@pytest.mark.parametrize("condition", ["N % 512 == 0", "x[-1] % 4096 == 0", "M % 512 == 0 and N % 512 == 0"])
def test_some_have_elements_if_the_rule_asks_for_large_sizes(condition):
    calls = generated(spec(f"shapes: |\n  x: [M, N]\n  assert {condition}\n  y = x")).calls
    assert any(0 not in call.inputs["x"].shape for call in calls)


def test_they_reach_the_limits_that_the_rule_states():
    calls = generated(spec("attrs: {n: int}\nshapes: |\n  assert 2 <= n <= 1000 and rank(x) <= 8\n  y = x")).calls
    assert {2, 1000} <= {call.attrs["n"] for call in calls}
    assert max(len(call.inputs["x"].shape) for call in calls) == 8


@pytest.mark.parametrize(
    "attr",
    [
        "{type: bool, default: true}",
        "{type: int, default: 7}",
        "{type: float, default: 1e-5}",
        "{type: string, default: a}",
        "{type: list_bool, default: [true]}",
        "{type: list_int, default: [1, 1]}",
        "{type: list_float, default: []}",
        "{type: list_list_int, default: [[0, 1]]}",
    ],
)
def test_an_attribute_that_the_rule_does_not_read_varies(attr):
    calls = generated(spec(f"attrs: {{a: {attr}}}\nshapes: y = x"), number=50).calls
    assert len({call.attrs["a"] for call in calls}) > 1


@pytest.mark.parametrize("seed", range(3))
def test_many_conditions_on_earlier_choices_are_met_together(seed):
    rule = """
    inputs: {x: T, w: T}
    attrs: {a: int, b: int, c: int}
    shapes: |
      y = x + w + [abs(a + b + c)]
      assert rank(x) == 3 and rank(w) == 2 and a == 3 and b == 2 and c == 4
    """
    assert generated(spec(rule), seed, number=25).calls


def test_an_attempt_with_too_many_values_for_the_rule_is_dropped(monkeypatch):
    monkeypatch.setattr(limits, "RULE_STEPS", 20_000)
    rule = """
    inputs: {x: int64}
    attrs: {is_long: bool}
    shapes: |
      if is_long:
          x: [6000]
      y = [len([value + 1 for value in values(x)])]
    """
    result = generated(spec(rule), number=3)
    assert result.calls and result.unreached == ["'is_long' true"]


def test_they_use_the_ranges_of_the_cases():
    calls = generated(spec("shapes: y = x\ncases: {a: {inputs: {x: {shape: [1], range: [1, 2]}}}}")).calls
    assert {call.inputs["x"].range for call in calls} == {(1, 2)}


def test_a_rule_that_accepts_nothing_gives_no_calls():
    assert generated(spec("shapes: |\n  assert rank(x) < 0\n  y = x")).calls == []


def test_recorded_rules_get_calls(reference_data):
    records = json_lines(gzip.decompress((reference_data / "recorded/shapes.jsonl.gz").read_bytes()).decode())[::6]
    assert [each["spec"]["op"] for each in records if not generated(json.dumps(each["spec"]), number=5).calls] == []
