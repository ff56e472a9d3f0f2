"""A pass means that the attributes and the data had an effect. What had none is reported."""

import pytest

ALPHA = "attrs: {alpha: {type: float, default: 1.0}}\nshapes: y = x\n"
MODE = "attrs: {mode: {type: string, default: a}}\n"


def findings(ws, changes):
    return [(each["rule"], each["message"]) for each in ws.findings("test", ws.spec(changes), "--calls=100")]


@pytest.mark.parametrize(
    "changes",
    [
        ALPHA + "reference: return x * (1 / alpha)",
        ALPHA + "reference: |\n  assert 0 < alpha <= 1\n  return x * alpha",
        MODE + "shapes: y = x\nreference: |\n  return {'a': x, 'b': -x}[mode]",
        MODE + "shapes: |\n  assert mode == 'a'\n  y = x\nreference: return x",
        "attrs: {pair: {type: list_int, default: [1, 2]}}\nshapes: y = x\nreference: |\n  a, b = pair\n  return x * a",
        "attrs: {n: {type: int, default: 2}}\nshapes: y = x\nreference: return x * (6 // n)",
        MODE + "reference: return -x if mode == 'b' else x\ncases: {one: {inputs: {x: [3]}}}",
    ],
)
def test_a_right_reference_may_raise_for_a_value_that_was_guessed(ws, changes):
    assert findings(ws, changes) == []


@pytest.mark.parametrize(
    "changes",
    [
        ALPHA + "reference: return x.nothing if alpha < 0 else x",
        ALPHA + "reference: return x * alpha if x.ndim < 3 else [][0]",
        MODE + "shapes: y = x\nreference: return [][0] if mode == 'rare' else x",
        MODE + "reference: return [][0] if mode == 'rare' else x\ncases: {one: {inputs: {x: [3]}}}",
        "attrs: {n: {type: int, default: 1}}\nshapes: y = x\nreference: return [][0] if n == 2 else x",
    ],
)
def test_a_guess_does_not_excuse_a_fault(ws, changes):
    assert [rule for rule, _ in findings(ws, changes)] == ["kernel-error"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (ALPHA + "reference: |\n  assert alpha == 1\n  return x", "alpha had its default value 1.0 in every call"),
        (ALPHA + "reference: |\n  assert alpha == 1 or not x.size\n  return x", "alpha had its default value"),
        ("shapes: |\n  x: [M, N]\n  assert N % 9999991 == 0\n  y = x\nreference: return x", "x was empty in every"),
        ("shapes: y = [0]\nreference: return x.ravel()[:0]", "only empty outputs"),
        (
            "shapes: y = x\nreference: |\n  if x.size and x.itemsize == 2: raise ValueError\n  return x",
            "only empty tensors were accepted for 1 signature",
        ),
    ],
)
def test_what_had_no_effect_is_not_tested(ws, changes, message):
    [(rule, text)] = findings(ws, changes)
    assert rule == "not-tested"
    assert message in text


@pytest.mark.parametrize(
    ("guard", "is_reported"),
    [
        ("not -rank < axis < rank", True),
        ("not -rank <= axis < rank", False),
        ("x.size and x.ravel()[-1] > 1", False),  # the rule sees neither data
        ("x.itemsize == 2 and rank == 3", False),  # nor dtypes
        ("scale < 0", False),  # and it does not read this attribute
    ],
)
def test_the_rule_and_the_reference_must_agree_on_which_shapes_are_valid(ws, guard, is_reported):
    changes = f"""\
attrs: {{axis: int, scale: {{type: float, default: 1.0}}}}
shapes: |
  assert -rank(x) <= axis < rank(x)
  y = x
reference: |
  rank = x.ndim
  if {guard}:
      raise ValueError("no")
  return x
"""
    skipped = ("not-tested", "a generated call was skipped: the reference raised ValueError: no")
    assert findings(ws, changes) == ([skipped] if is_reported else [])


@pytest.mark.parametrize("seed", range(5))
def test_a_rule_that_is_wrong_only_for_some_negative_steps_fails(ws, seed):
    changes = """\
attrs: {first: int, step: {type: int, default: 1}}
shapes: |
  x: [L]
  assert step != 0
  start = max(0, min(first + L if first < 0 else first, L - 1 if step < 0 else L))
  y = [min(L, ceil_div(L - start if step > 0 else start + 1, abs(step)))]
reference: return x[first::step]
"""
    assert ws.rules("test", ws.spec(changes), f"--seed={seed}") == ["shape-mismatch"]


@pytest.mark.parametrize(
    ("bodies", "rule", "message"),
    [
        ("reference: return x\ntorch: return x * alpha", "torch-mismatch", "y is"),
        ("reference: return x\ntorch: return x.reshape(1).reshape(x.shape)", "not-tested", "PyTorch rejected"),
        ("reference: return x\ntorch: |\n  assert alpha == 1\n  return x", "not-tested", "alpha had its default"),
    ],
)
def test_pytorch_must_see_other_attributes_and_most_calls(ws, bodies, rule, message):
    pytest.importorskip("torch")
    assert any(found == rule and message in text for found, text in findings(ws, ALPHA + bodies))
