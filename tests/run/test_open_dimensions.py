"""In a static call, only `unknown(most)` leaves a dimension open."""

import pytest

CASE = "cases: {a: {inputs: {x: {value: [1, 2, -3]}}}}"


def errors(ws, text):
    return [finding for finding in ws.findings("test", ws.spec(text)) if finding["rule"] != "not-tested"]


@pytest.mark.parametrize(
    "shape", ["[unknown(prod(x))]", "[prod(x) - unknown(prod(x))]", "[2 * unknown(prod(x)) - unknown(1)]"]
)
def test_a_dimension_within_its_bound_passes(ws, shape):
    assert errors(ws, f"shapes: y = {shape}\nreference: return x[x > 0]\n{CASE}") == []


def test_the_bound_is_checked(ws):
    [finding] = errors(ws, f"shapes: y = [unknown(1)]\nreference: return x[x > 0]\n{CASE}")
    assert finding["rule"] == "shape-mismatch"
    assert finding["message"].endswith("the shape [2], but the shape rule allows at most the shape [1]")


@pytest.mark.parametrize("shape", ["[N, 1]", "[N, unknown(1)]", "[unknown(N), 1]", "[1] * N"])
def test_a_name_that_only_an_absent_input_sets_is_no_excuse(ws, shape):
    inputs = "inputs: {x: T, bias: {dtype: T, param_type: optional}}"
    rule = f"shapes: |\n  x: [3]\n  bias: [N]\n  assert bias is None\n  y = {shape}"
    [finding] = errors(ws, f"{inputs}\n{rule}\nreference: return x[:, None]\n{CASE}")
    assert finding["rule"] == "shape-mismatch"
    assert "only unknown(most) may leave a dimension open" in finding["message"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("shapes: y = [1] * unknown(1)\nreference: return np.zeros([1, 1], x.dtype)", "at most the rank 1"),
        (
            "outputs: {y: {dtype: T, param_type: dynamic}}\nshapes: y = [x] * unknown(1)\nreference: return [x, x]",
            "at most 1 tensor",
        ),
        ("shapes: y = [unknown(1) - 2]\nreference: return x.ravel()", "rejects the call when unknown(most) is 0"),
    ],
)
def test_a_bound_holds_wherever_it_is_used(ws, text, words):
    [finding] = errors(ws, f"{text}\n{CASE}")
    assert words in finding["message"]
