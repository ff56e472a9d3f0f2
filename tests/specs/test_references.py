"""What this project's own reference functions compute."""

import math

import numpy as np
import pytest
from support.kit import dtype, generated
from support.meaning import json_lines
from support.workspace import ROOT

import opgen
from opgen.base.words import snake_case


def dtypes_of(name, tensor="x"):
    chips = opgen.load(ROOT / f"specs/{name}.yaml").registration()["socs"].values()
    return [
        (name, d) for d in sorted({d for c in chips for t in c["inputs"] if t["name"] == tensor for d in t["dtype"]})
    ]


def ints(*values):
    return np.array(values, np.int32)


def same_bits(actual, expected):
    return (actual.dtype, actual.shape, actual.tobytes()) == (expected.dtype, expected.shape, expected.tobytes())


MOVES = {
    "broadcast_to": lambda k, x: k(x, ints(2, -1))[1],
    "distribute_barrier": lambda k, x: k(x, group="g", world_size=2),
    "dynamic_stitch": lambda k, x: k([ints(*range(len(x)))[::-1]], [x[::-1]]),
    "matrix_diag": lambda k, x: k(x).diagonal(),
    "split": lambda k, x: np.concatenate(k(ints(0), x, num_split=2)),
}


@pytest.mark.parametrize(
    ("name", "word"), [pair for name in MOVES for pair in dtypes_of(name) or dtypes_of(name, "x_ref")]
)
def test_moving_data_keeps_every_bit_pattern(name, word):
    type_ = dtype(word)
    patterns = 2 if word == "bool" else 16 if "4" in word[:6] and type_.itemsize == 1 else 256
    raw = np.random.default_rng(0).integers(0, 256, (patterns, type_.itemsize), np.uint8)
    raw[:, -1] = np.arange(patterns)
    raw[::2, -2:-1] = 0xFF  # NaNs with payloads
    x = raw.view(type_).ravel()
    assert same_bits(MOVES[name](generated(name).reference, x), x)


def test_matrix_diag_does_not_spread_nan():
    y = generated("matrix_diag").reference(np.array([[np.nan, 2]], np.float32))
    np.testing.assert_array_equal(y, [[[np.nan, 0], [0, 2]]])


@pytest.mark.parametrize(
    ("shape", "target", "result"),
    [
        ((3,), (2, 3), (2, 3)),
        ((3, 1), (-1, -1, 4), (1, 3, 4)),
        ((1,), (0,), (0,)),
        ((), (), ()),
        ((), (1,) * 8, (1,) * 8),
    ],
)
def test_broadcast_to(shape, target, result):
    assert generated("broadcast_to").reference(np.ones(shape, np.float32), ints(*target)).shape == result


def test_dynamic_stitch_lets_the_last_duplicate_win_and_leaves_gaps_zero():
    y = generated("dynamic_stitch").reference([ints([3, 0], [0, 3]), ints(3)], [ints([1, 2], [3, 4]), ints(5)], N=2)
    assert y.tolist() == [3, 0, 0, 5]


def test_dynamic_stitch_keeps_the_tail_when_empty_and_takes_more_than_64_lists():
    stitch = generated("dynamic_stitch").reference
    assert stitch([ints()], [np.zeros((0, 5), np.float16)]).shape == (0, 5)
    assert stitch([ints(i) for i in range(65)], [ints(-i) for i in range(65)], N=65).tolist() == list(range(0, -65, -1))


@pytest.mark.parametrize("word", ["float16", "float32", "bfloat16"])
def test_reduce_var_works_in_float64_and_casts_once(word):
    x = (np.random.default_rng(1).normal(size=(4, 50, 3)) + 100).astype(dtype(word))
    var, mean = generated("reduce_var").reference(x, dim=[0, -2], keepdim=True)
    wide = x.astype(np.float64)
    assert same_bits(var, wide.var((0, 1), ddof=1, keepdims=True).astype(x.dtype))
    assert same_bits(mean, wide.mean((0, 1), keepdims=True).astype(x.dtype))


@pytest.mark.parametrize(
    ("x", "attrs", "var", "mean"),
    [
        ([1, 3], {}, 2, 2),
        ([1, 3], {"correction": 0}, 1, 2),
        ([1, 3], {"correction": 5}, math.inf, 2),
        ([1, 3], {"is_mean_out": False}, 2, None),
        (7, {"dim": [-1]}, math.nan, 7),
        ([], {"correction": -1}, math.nan, math.nan),
    ],
)
def test_reduce_var_edges(x, attrs, var, mean):
    np.testing.assert_equal(generated("reduce_var").reference(np.array(x, np.float32), **attrs), (var, mean))


def test_rms_norm_gives_two_dtypes():
    y, rstd = generated("rms_norm").reference(np.array([[3, 4]], np.float16), np.array([1, 2], np.float16), epsilon=3.5)
    assert same_bits(y, np.array([[0.75, 2]], np.float16))
    assert same_bits(rstd, np.array([[0.25]], np.float32))


@pytest.mark.parametrize("dst_type", [3, "int32", np.int32, np.dtype("int32")])
def test_cast_takes_its_dtype_from_the_attribute(dst_type):
    assert same_bits(generated("cast").reference(np.array([1.9, -1.9], np.float32), dst_type=dst_type), ints(1, -1))


def test_split_gives_a_list():
    parts = generated("split").reference(ints(-1), ints([1, 2], [3, 4]), num_split=2)
    assert [part.tolist() for part in parts] == [[[1], [3]], [[2], [4]]]


F = np.ones((2, 3), np.float32)


@pytest.mark.parametrize(
    ("name", "inputs", "attrs"),
    [
        ("broadcast_to", [F, ints(3)], {}),
        ("broadcast_to", [F, ints(2, 1)], {}),
        ("broadcast_to", [F, ints(-2, 2, 3)], {}),
        ("broadcast_to", [F, ints(*[1] * 7, 2, 3)], {}),
        ("distribute_barrier", [F], {"group": "g", "world_size": 1}),
        ("distribute_barrier", [F], {"group": "g", "world_size": 1025}),
        ("distribute_barrier", [F, ints(1, 2)], {"group": "g", "world_size": 2}),
        ("distribute_barrier", [F, None, ints(1)], {"group": "g", "world_size": 2}),
        ("dynamic_stitch", [[ints(0, -1)], [F]], {}),
        ("dynamic_stitch", [[ints(0)], [F]], {}),
        ("dynamic_stitch", [[ints(0, 1)], [F]], {"N": 2}),
        ("dynamic_stitch", [[ints(0, 1)] * 2, [F, F[:, :2]]], {"N": 2}),
        ("matrix_diag", [F[0, 0]], {}),
        ("reduce_var", [F], {"dim": [1, -1]}),
        ("reduce_var", [F], {"dim": [2]}),
        ("rms_norm", [F, F[:, 0]], {}),
        ("split", [ints(1), F], {"num_split": 2}),
    ],
)
def test_bad_shapes_and_values_raise(name, inputs, attrs):
    with pytest.raises(ValueError):
        generated(name).reference(*inputs, **attrs)


def recorded_array(stated):
    if isinstance(stated, list):
        return [recorded_array(item) for item in stated]
    if "values" not in stated:
        filling = np.ravel(stated.get("value_range", 0))[-1]
        return np.broadcast_to(np.array(filling).astype(dtype(stated["dtype"])), stated["shape"])
    values = [float(value) if isinstance(value, str) else value for value in stated["values"]]
    return np.array(values).astype(dtype(stated["dtype"])).reshape(stated["shape"])


def run_recorded(case, entry):
    inputs = {name: recorded_array(stated) for name, stated in case["inputs"].items() if stated}
    results = getattr(generated(snake_case(case["op"])), entry)(**inputs, **case.get("attrs", {}))
    return list(results) if isinstance(results, list | tuple) else [results]


@pytest.mark.parametrize("entry", ["reference", "golden"])
def test_recorded_values(reference_data, entry):
    cases = json_lines((reference_data / "recorded/kernel_values.jsonl").read_text())
    assert cases
    for case in cases:
        if case["outputs"] == "error":
            with pytest.raises(ValueError):
                run_recorded(case, entry)
            continue
        results = [result for result in run_recorded(case, entry) if result is not None]
        for result, expected in zip(results, map(recorded_array, case["outputs"]), strict=True):
            assert (result.dtype, result.shape) == (expected.dtype, expected.shape), case
            rtol = 1e-6 if case["op"] == "ReduceVar" else 0
            np.testing.assert_allclose(result.astype(np.float64), expected.astype(np.float64), rtol, err_msg=str(case))


def test_recorded_shapes(reference_data):
    cases = json_lines((reference_data / "recorded/kernel_shapes.jsonl").read_text())
    assert cases
    for case in cases:
        if case["output_shapes"] == "error":
            with pytest.raises((TypeError, ValueError)):
                run_recorded(case, "reference")
            continue
        for result, shape in zip(run_recorded(case, "golden"), case["output_shapes"], strict=False):
            assert result is None or list(result.shape) == shape, case
