"""Cases and rows in formats whose stored shape is not the origin shape."""

import numpy as np
import pytest
from support.rows import rendered

import opgen
from opgen.model.blocked_formats import origin_positions, stored_shape

MATMUL = """
inputs: {x: T, w: {dtype: T, format: FRACTAL_NZ}}
shapes: |
  x: [M, K]
  w: [K, N]
  y = [M, N]
"""
REFERENCE = "reference: return x\n"


def unary(format_, case, dtypes="float16"):
    return f"""
signatures: {{T: [{dtypes}]}}
inputs: {{x: {{dtype: T, format: {format_}}}}}
outputs: {{y: {{dtype: T, format: {format_}}}}}
shapes: y = x
cases: {{a: {case}}}
"""


def layout(row, side, index=0):
    return [getattr(row, f"{side}_{column}")[index] for column in ("shapes", "formats", "ori_shapes", "ori_formats")]


@pytest.mark.parametrize("tensor", ["[3, 20, 70]", "{origin_shape: [3, 20, 70], format: FRACTAL_NZ}"])
def test_the_block_size_follows_the_dtype(ws, tensor):
    rows = rendered(ws, unary("FRACTAL_NZ", f"{{inputs: {{x: {tensor}}}}}", "float16, float32, int8, int64"))
    stored = [(3, 5, 2, 16, 16), (3, 5, 2, 16, 16), (3, 3, 2, 16, 32), (3, 18, 2, 16, 4)]
    for side in ("input", "output"):
        assert [layout(row, side) for row in rows] == [[shape, "FRACTAL_NZ", (3, 20, 70), "ND"] for shape in stored]


@pytest.mark.parametrize(
    ("tensor", "origin", "stored"),
    [
        ("[2, 17, 5, 33]", "NCHW", (2, 2, 5, 33, 16)),
        ("{origin_shape: [2, 17, 5, 33], origin_format: NHWC}", "NHWC", (2, 3, 17, 5, 16)),
    ],
)
def test_an_output_in_nc1hwc0_has_the_origin_format_of_the_input(ws, tensor, origin, stored):
    [row] = rendered(ws, unary("NC1HWC0", f"{{inputs: {{x: {tensor}}}}}"))
    assert layout(row, "input") == layout(row, "output") == [stored, "NC1HWC0", (2, 17, 5, 33), origin]


@pytest.mark.parametrize(
    "tensor",
    [
        "{shape: [3, 2, 16, 16], format: FRACTAL_NZ}",
        "{shape: [3, 2, 16, 16], origin_shape: [32, 48], format: FRACTAL_NZ}",
    ],
)
def test_a_rule_for_origin_shapes_runs_a_case_with_a_stored_shape(ws, tensor):
    outputs = "outputs: {y: {dtype: T, format: FRACTAL_NZ}}\n"
    case = f"{{inputs: {{x: [5, 32], w: {tensor}}}, outputs: {{y: {{shape: [3, 1, 16, 16], format: FRACTAL_NZ}}}}}}"
    row, _ = rendered(ws, f"{MATMUL}{outputs}reference: return x @ w\ncases: {{a: {case}}}")
    assert layout(row, "input", 1) == [(3, 2, 16, 16), "FRACTAL_NZ", (32, 48), "ND"]
    assert layout(row, "output") == [(3, 1, 16, 16), "FRACTAL_NZ", (5, 48), "ND"]
    ws.run("test")


def test_a_rule_that_accepts_the_stored_shape_gets_it(ws):
    [row] = rendered(ws, unary("FRACTAL_Z", "{inputs: {x: {shape: [9, 1, 16, 16], format: FRACTAL_Z}}}"))
    assert layout(row, "input") == layout(row, "output") == [(9, 1, 16, 16), "FRACTAL_Z"] * 2


def test_a_case_can_choose_the_block_size_of_an_input(ws):
    tensor = "{shape: [3, 1, 16, 8], origin_shape: [4, 20], format: FRACTAL_NZ, dtype: float32}"
    cases = f"cases: {{a: {{inputs: {{x: [2, 4], w: {tensor}}}}}, b: {{inputs: {{x: [2, 4], w: [4, 20]}}}}}}"
    rows = rendered(ws, MATMUL + cases)
    assert [row.input_shapes[1] for row in rows] == [(3, 1, 16, 8), (2, 1, 16, 16)]


def test_values_are_written_as_they_are_stored(ws):
    [row] = rendered(ws, unary("FRACTAL_NZ", "{inputs: {x: {value: [[1, 2, 3, 4, 5], [6, 7, 8, 9, 10]]}}}", "int64"))
    padding = [[0] * 4] * 14
    assert row.attributes["x"] == [[[[1, 2, 3, 4], [6, 7, 8, 9], *padding]], [[[5, 0, 0, 0], [10, 0, 0, 0], *padding]]]


def test_channels_are_split_into_blocks():
    image = np.arange(2 * 3 * 4 * 5).reshape(2, 3, 4, 5)
    expected = (
        np.pad(image, [(0, 0)] * 3 + [(0, 3)], constant_values=-1).reshape(2, 3, 4, 2, 4).transpose(0, 3, 1, 2, 4)
    )
    stored = stored_shape(image.shape, "NHWC", "NC1HWC0", 4)
    positions = [-1 if each is None else each for each in origin_positions(image.shape, "NHWC", "NC1HWC0", stored)]
    assert np.array_equal(np.reshape(positions, stored), expected)


@pytest.mark.parametrize(
    ("format_", "dtypes", "tensor", "reason"),
    [
        ("FRACTAL_NZ", "float16", "[7]", "'x' of rank 1"),
        ("NC1HWC0", "float16", "[2, 3]", "'x' of rank 2"),
        ("FRACTAL_NZ", "float4_e2m1", "[2, 3]", "cannot compute the stored shape"),
        ("FRACTAL_NZ", "float16", "{shape: [32, 48], format: FRACTAL_NZ}", "is not a stored shape"),
        ("FRACTAL_NZ", "int8, uint8", "{shape: [1, 1, 16, 16], format: FRACTAL_NZ}", "int8 has blocks of 32"),
        ("FRACTAL_NZ", "float16", "{origin_shape: [1, 2, 3, 4], format: FRACTAL_NZ, origin_format: NCHW}", "from NCHW"),
        ("NCHW", "float16", "{shape: [1, 2, 3, 4], format: NCHW, origin_format: NHWC}", "from NHWC to NCHW"),
        (
            "FRACTAL_Z",
            "float16",
            "{shape: [9, 1, 16, 16], format: FRACTAL_Z, origin_shape: [4, 4, 3, 3], origin_format: NCHW}",
            "the golden cannot convert 'x'",
        ),
    ],
)
def test_a_stored_shape_is_never_guessed(ws, format_, dtypes, tensor, reason):
    rows = rendered(ws, unary(format_, f"{{inputs: {{x: {tensor}}}}}", dtypes) + REFERENCE, warnings=[reason])
    assert not any(row.is_enabled for row in rows)


def test_the_origin_shape_from_the_rule_is_not_taken_for_a_stored_shape(ws):
    case = "{inputs: {x: [4, 4, 3, 3]}, outputs: {y: {shape: [9, 1, 16, 16], format: FRACTAL_Z}}}"
    changes = f"outputs: {{y: {{dtype: T, format: FRACTAL_Z}}}}\nshapes: y = x\ncases: {{a: {case}}}"
    rendered(ws, changes, warnings=["not its stored shape"])


@pytest.mark.parametrize(
    ("tensor", "message"),
    [
        ("{shape: [1, 1, 16, 16], origin_shape: [17, 3], format: FRACTAL_NZ}", "is not stored as"),
        ("{shape: [], origin_shape: [17, 3], format: FRACTAL_NZ}", "not a stored shape"),
        ("{shape: [2, 3], origin_shape: [3, 2]}", "differs from 'origin_shape'"),
        ("{shape: [1, 1, 16, 16], format: FRACTAL_NZ, origin_format: ND}", "no shape in its origin format"),
        ("{origin_shape: [2, 3], format: FRACTAL_Z}", "origin format of this FRACTAL_Z tensor"),
        ("{origin_shape: [2, 3], origin_format: NCWH}", "unknown format"),
    ],
)
def test_shapes_and_formats_must_describe_one_tensor(ws, tensor, message):
    ws.spec(unary("FRACTAL_NZ", f"{{inputs: {{x: {tensor}}}}}"))
    [finding] = [each for each in ws.findings("lint") if each["rule"] == "invalid-case"]
    assert message in finding["message"]


def test_infer_shapes_gives_the_rule_the_origin(ws):
    ws.spec("shapes: 'y = x if format(x) == \"NHWC\" else [0]'")
    spec = opgen.load(ws.root / "specs/scale.yaml")
    tensor = {"origin_shape": [-1, 5, 5, 3], "origin_format": "NHWC", "format": "NC1HWC0"}
    assert opgen.infer_shapes(spec, {"x": tensor}) == {"y": [-1, 5, 5, 3]}


def test_the_rule_and_the_reference_never_see_a_blocked_origin_format(ws):
    changes = unary("NC1HWC0", "{inputs: {x: [1, 2, 3, 4]}}").replace("shapes: y = x", "")
    ws.spec(
        changes + "shapes: 'y = x if format(x) != \"NC1HWC0\" else [0]'\n"
        "reference: |\n  assert format_of(x) in ('NCHW', 'NHWC', 'HWCN')\n  return x"
    )
    ws.run("test")
