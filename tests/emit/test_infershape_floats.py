"""Floats, dtypes and `replace` with lists in the generated InferShape, which must agree with the evaluator."""

import itertools
import math
import platform

import pytest
from support import inference
from support.compiler import gcc
from support.inference import STAND_IN, Request

import opgen
from opgen.model.vocabulary import DTYPES
from opgen.shapes.call import Call, TensorCase
from opgen.shapes.evaluator import ShapeError, evaluate

SPEC = {
    "op": "Floats",
    "inputs": {"x": "T", "v": "V"},
    "signatures": {"T": ["int8", "float16"], "V": ["float32", "double", "float16"]},
    "outputs": {"y": "float32"},
    "attrs": {"mode": "string", "rates": "list_float", "to": "dtype", "axes": "list_int", "sizes": "list_int"},
    "aicore": [{"socs": ["ascend950"]}],
    "shapes": """\
if mode == "floor":
    r = floor(values(v)[0] * values(v)[1] + x[0])
elif mode == "ceil":
    r = ceil(values(v)[0] / values(v)[1] - 0.5)
elif mode == "int":
    r = int(-float32(values(v)[0] - values(v)[1]))
elif mode == "same":
    [a, a] = values(v)
    r = 1 if a > 0 else 0
elif mode == "lists":
    [_, first, *rest] = [1.0, *rates[::-1]] * 2
    r = sum([int(each * first / 3) for each in rest if each != 0.1])
elif mode == "dtype":
    r = (1 if dtype(x) == "int8" else 0) + (2 if to != dtype(v) else 0) + (4 if to in ("int8", "double") else 0)
else:
    r = 0
y = replace(x, axes, sizes) if mode == "replace" else [r if r >= 0 else -1 - r, 1 if r < 0 else 0]
""",
}
ATTRIBUTES = {"rates": (), "to": 0, "axes": (), "sizes": ()}
NUMBERS = [0.0, -0.0, 0.1, 1.0, -1.0, 2.5, -2.5, 2.0**24 + 1, 2.0**63, -(2.0**63), 3e38, math.inf, math.nan]


@pytest.fixture(scope="module")
def agreed(build_cache, tmp_path_factory):
    """Checks some calls, and gives the shape of `y` for each, or None if it is rejected."""
    folder = tmp_path_factory.mktemp("floats")
    program = inference.build(build_cache, folder, [SPEC])
    rule = opgen.load(folder / "Floats.yml")._definition.shapes

    def check(calls):
        answers = program.run([Request(SPEC, each) for each in calls])
        for each, answer in zip(calls, answers, strict=True):
            try:
                expected = evaluate(rule, each)
            except ShapeError:
                expected = None
            assert answer.outputs == expected, f"{each}\n{answer.log}"
            assert expected is None or answer.allocations == 0
        return [answer.outputs and answer.outputs["y"] for answer in answers]

    return check


def call(mode, x=(3,), values=None, x_dtype="int8", dtype="double", **attrs):
    inputs = {"x": TensorCase(x, dtype=x_dtype), "v": TensorCase((2,), values, dtype=dtype)}
    return Call(inputs, {"mode": mode, **ATTRIBUTES, **attrs})


@pytest.mark.parametrize("mode", ["floor", "ceil", "int", "same"])
def test_arithmetic_on_the_values_of_a_tensor(agreed, mode):
    pairs = [None, *itertools.product(NUMBERS, repeat=2)]
    shapes = agreed([call(mode, values=pair, dtype=dtype) for pair in pairs for dtype in ("float32", "double")])
    assert shapes[0] == [-1, -1]
    assert 0 < shapes.count(None) < len(shapes) - 2


def test_known_answers(agreed):
    calls = [
        call("floor", values=(0.7, 10.0)),
        call("floor", values=(0.7, 10.0), dtype="float32"),
        call("floor", values=(0.7, 10.0), x=(-1,)),
        call("floor", values=(1.0, 1.0), dtype="float16"),
    ]
    assert agreed(calls) == [[10, 0], [9, 0], [-1, -1], None]


def test_lists_of_floats(agreed):
    lists = [(), (6.0,), (0.1, 30.0), (math.nan, 1.0), (1e30, 2.0, 1e30)]
    assert agreed([call("lists", rates=rates) for rates in lists])[1:3] == [[14, 0], [310, 0]]


def test_dtypes(agreed):
    choices = itertools.product(["int8", "float16"], ["float32", "double"], ["float32", "int8", "double"])
    shapes = agreed([call("dtype", x_dtype=x, dtype=v, to=DTYPES[to]) for x, v, to in choices])
    assert {shape[0] for shape in shapes} == set(range(8))


def test_replace_with_several_axes(agreed):
    lists = [(), (0,), (2,), (3,), (1, -2), (-1, 0)]
    choices = itertools.product([(), (4, -1, 6), (-2,)], lists, [(), (7,), (7, 8)])
    assert [4, 8, 6] in agreed([call("replace", x=x, axes=axes, sizes=sizes) for x, axes, sizes in choices])


def test_a_product_is_never_fused_with_a_sum(tmp_path):
    flags = ["-O2", "-ffp-contract=fast", *(["-mfma"] if platform.machine() == "x86_64" else [])]
    path = inference.generate(tmp_path, SPEC | {"shapes": "y = [floor(x[0] * rates[0] + rates[1])]"})
    gcc(*flags, f"-I{STAND_IN}", "-S", path, "-o", tmp_path / "code.s")
    code = (tmp_path / "code.s").read_text()
    assert "mul" in code
    assert "fmadd" not in code
