"""Floats, dtypes and `replace` with several axes."""

import math

import pytest

import opgen

OP = """
signatures:
  T: [float16, int8]
  Real: [float32, double, float16]
inputs: {x: T, twin: T, single: float32, real: Real, index: int64}
attrs:
  scale: {type: float, default: 0.7}
  scales: {type: list_float, default: [0.1, 2]}
  kind: {type: dtype, default: int8}
constants: {TENTH: 0.1}
"""
INPUTS = {"x": [10, 3], "twin": [], "single": [2], "real": [1], "index": [2]}


@pytest.fixture
def infer(ws):
    def run(rule, attrs=None, **inputs):
        text = "\n".join(f"  {line}" for line in rule.split("\n"))
        spec = opgen.load(ws.spec(f"{OP}shapes: |\n{text}"))
        return opgen.infer_shapes(spec, INPUTS | inputs, attrs)["y"]

    return run


@pytest.mark.parametrize(
    ("rule", "inputs", "expected"),
    [
        ("y = [floor(7 / 2), ceil(7 / 2), int(7 / 2)]", {}, [3, 4, 3]),
        ("y = [-floor(-3.5), -ceil(-3.5), -int(-3.5), int(-(1 - 3.5) + 1)]", {}, [4, 3, 3, 3]),
        ("y = [int(x[0] * 0.7), int(x[0] * scale), int(float32(x[0] * scale))]", {}, [7, 6, 7]),
        ("y = [int(float32(16777217)), int(16777217.0)]", {}, [16777216, 16777217]),
        ("y = [floor(n * s) for n, s in zip(x, scales)]", {}, [1, 6]),
        ("y = [floor(10 * s) for s in values(single)]", {"single": {"value": [0.7, 2]}}, [6, 20]),
        ("y = [floor(10 * values(real)[0])]", {"real": {"value": [0.7], "dtype": "double"}}, [7]),
        ("y = [floor(10 * values(real)[0])]", {"real": {"value": [0.7], "dtype": "float32"}}, [6]),
        ("y = [floor(10 * s) for s in values(real)]", {"real": {"value": [0.7, 0.5]}}, [-1, 5]),
        ("y = [floor(0 * s) for s in values(single)]", {}, [-1, -1]),
        ("y = [floor(x[0] * scale), floor(x[1] * scale)]", {"x": [-1, 3]}, [-1, 2]),
        ("[TENTH, s] = values(single)\ny = [int(s)]", {"single": {"value": [0.1, 3]}}, [3]),
        ("s = 2.0 if x[0] > 1 else scale\ny = [int(s)]", {"x": [-1]}, [-1]),
        ("y = replace(x, [-1, 0], [5, 6])", {}, [6, 5]),
        ("y = replace(x, [0, 0], [5, 6])", {}, [6, 3]),
        ("y = replace(x, [], [])", {}, [10, 3]),
        ("y = replace(x, values(index), [5, 6])", {}, [-1, -1]),
        ("y = replace(x, [0], twin)", {"twin": [-2]}, [-1, 3]),
        ("floor = 2\nint = 3\ndtype = 4\ny = [floor, int, dtype, floor(int / floor)]", {}, [2, 3, 4, 1]),
    ],
)
def test_a_result(infer, rule, inputs, expected):
    assert infer(rule, **inputs) == expected


@pytest.mark.parametrize(
    ("condition", "inputs", "expected"),
    [
        ("scale == 0.7 and scale == seven and scale in (0.5, 0.7)", {}, 1),
        ("scales[0] == TENTH and any(each == 0.1 for each in scales)", {}, 1),
        ("16777217.0 == 16777216", {}, 1),
        ("scale * 1 == 0.7", {}, 0),
        ("1 / 10 == TENTH and tenth == 0.1", {}, 1),
        ("values(single)[0] == 0.1", {"single": {"value": [0.1]}}, 1),
        ("values(real)[0] == 0.1", {"real": {"value": [0.1], "dtype": "double"}}, 1),
        ("dtype(x) == 'int8'", {"x": {"shape": [], "dtype": "int8"}}, 1),
        ("dtype(x) in ('int8', 'bool')", {"x": {"shape": [], "dtype": "float16"}}, 0),
        ("dtype(x) == 'int8'", {}, -1),
        ("dtype(x) == 'int8'", {"twin": {"shape": [], "dtype": "int8"}}, 1),
        ("dtype(index) != 'int64'", {}, 0),
        ("kind == 'int8' and kind == 2 and dtype(single) != kind", {}, 1),
    ],
)
def test_a_comparison(infer, condition, inputs, expected):
    assert infer(f"seven = 0.7\ntenth = 1 / 10\ny = [1 if {condition} else 0]", **inputs) == [expected]


@pytest.mark.parametrize(
    ("rule", "scale", "reason"),
    [
        ("y = [floor(scale)]", math.nan, "nan cannot become an int"),
        ("y = [ceil(scale)]", math.inf, "inf cannot become an int"),
        ("y = [int(scale)]", 2.0**63, "does not fit in 64 bits"),
        ("y = [int(values(single)[0] / scale)]", -0.0, "division by zero"),
        ("y = replace(x, [0, 1], [1])", 1, "differ in length"),
        ("y = replace(x, [2], [1])", 1, "out of range"),
        ("assert dtype(x) == 'float16'\ny = x", 1, "x is int8"),
    ],
)
def test_a_rejected_call(infer, rule, scale, reason):
    with pytest.raises(opgen.ShapeError, match=reason):
        infer(rule, {"scale": scale}, x={"shape": [2, 3], "dtype": "int8"})


def test_values_of_another_float_dtype_are_not_read(infer):
    with pytest.raises(ValueError, match="not float32 or double"):
        infer("y = [int(values(real)[0])]", real={"value": [1.5], "dtype": "float16"})


@pytest.mark.parametrize(
    ("rule", "hint"),
    [
        ("y = [x[0], x[1] * scale]", "use 'floor', 'ceil', 'int' or '//'"),
        ("y = [floor(x[0])]", "it is an int already"),
        ("y = [int(x[0] > 1)]", "1 if condition else 0"),
        ("y = [int(max(scale, 1.0))]", "a if a > b else b"),
        ("y = replace(x, [0], 1)", "replace(shape, axes, sizes)"),
        ("assert scales == [1.0]", "compare their items"),
        ("assert dtype(x) == 'DT_INT8'", "did you mean 'int8'?"),
        ("assert kind == 'int33'", "did you mean 'int32'?"),
        ("assert dtype(x) == 2", 'a name such as "int32"'),
        ("assert dtype(x) < kind", "use '==' or '!='"),
    ],
)
def test_the_hint_for_a_mistake(ws, rule, hint):
    [finding] = ws.findings("lint", ws.spec(f"{OP}shapes: |\n  {rule}"))
    assert finding["rule"] == "invalid-shape-rule"
    assert hint in finding["hint"]
