"""Random inputs go through `prepare`."""

from importlib.util import find_spec

import pytest

LOOKUP = """\
inputs: {x: T, index: int32}
shapes: |
  x: [N]
  index: [M]
  assert N > 0
  y = index
reference: return x[index]
"""
PREPARE = "prepare: return x, index % len(x)\n"


def test_it_makes_random_inputs_valid(ws):
    assert "kernel-error" in ws.rules("test", ws.spec(LOOKUP))
    assert ws.rules("test", ws.spec(LOOKUP + PREPARE)) == []


@pytest.mark.skipif(find_spec("torch") is None, reason="PyTorch is not installed")
def test_pytorch_gets_the_prepared_inputs(ws):
    assert (
        ws.rules("test", ws.spec("shapes: y = x\nprepare: return abs(x)\nreference: return x\ntorch: return x.abs()"))
        == []
    )


def test_stated_values_are_kept(ws):
    case = "cases: {a: {inputs: {x: {value: [5, 6]}, index: [3]}, outputs: {y: {value: [6, 6, 6]}}}}"
    assert ws.rules("test", ws.spec(f"{LOOKUP}prepare: return x * 0, index * 0 + len(x) - 1\n{case}")) == []


def test_the_rule_reads_the_prepared_values(ws):
    text = """\
        inputs: {x: T, size: {dtype: int32, value_depend: required}}
        shapes: y = values(size)
        prepare: return x, size * 0 + 2
        reference: return np.zeros(size.ravel(), x.dtype)
        cases: {a: {inputs: {x: [1], size: {shape: [2], range: [-9, -1]}}, outputs: {y: [2, 2]}}}
    """
    assert [finding for finding in ws.findings("test", ws.spec(text)) if "case 'a'" in finding["message"]] == []


@pytest.mark.parametrize(
    ("code", "line", "words"),
    [
        ("y = x.nothing\n  return y, index", "  y = x.nothing", "'prepare' raised AttributeError"),
        ("y = x.reshape(999)\n  return y, index", "  y = x.reshape(999)", "'prepare' raised ValueError"),
        ("return x[None], index", "prepare: |", "does not fit the inputs"),
        ("return x", "prepare: |", "does not fit the inputs"),
    ],
)
def test_a_failure_is_located(ws, code, line, words):
    finding = ws.findings("test", ws.spec(f"{LOOKUP}prepare: |\n  {code}"))[0]
    assert (finding["rule"], finding["source"]) == ("kernel-error", line)
    assert words in finding["message"]


def test_it_can_reject_a_call(ws):
    code = "prepare: |\n  if len(x) == 1:\n    raise ValueError('too short')\n  return x, index % len(x)\n"
    case = "cases: {short: {inputs: {x: [1], index: [2]}, fails: true}}"
    assert ws.rules("test", ws.spec(LOOKUP + code + case)) == []


def test_a_reported_call_fails_again_as_a_case(ws):
    text = LOOKUP.replace("x[index]", "x[index + 1]") + PREPARE
    [first] = ws.findings("test", ws.spec(text))
    case = first["hint"].partition("'cases':")[2]
    [again] = ws.findings("test", ws.spec(f"{text}cases: {{{case}}}"))
    name = case.partition(":")[0].strip()
    assert again["message"] == first["message"].replace("a generated call", f"case '{name}'")
