"""Tensors that the test kit stores in a form of its own: blocked formats, uint1 and the types of en_dtypes."""

import numpy as np
import pytest
from support import kit

from opgen.model.blocked_formats import origin_positions, stored_shape


@pytest.fixture
def build(ws):
    def build(changes):
        ws.spec(changes)
        ws.run("render")
        return kit.load(ws.root / "generated/reference/scale_ref.py")

    return build


@pytest.fixture
def en_dtypes():
    return pytest.importorskip("en_dtypes")


def in_blocks(array, origin, stored, size):
    shape = stored_shape(array.shape, origin, stored, size)
    values = [0 if at is None else array.flat[at] for at in origin_positions(array.shape, origin, stored, shape)]
    return np.array(values, array.dtype).reshape(shape)


def blocked_case(shapes, origin, stored):
    formats = {f"{side}_formats": (stored,) for side in ("input", "output")}
    return formats | {f"{side}_ori_formats": (origin,) for side in ("input", "output")} | {"input_ori_shapes": shapes}


LAYOUTS = [
    ((17, 35), "ND", "FRACTAL_NZ"),
    ((2, 3, 5, 33), "ND", "FRACTAL_NZ"),
    ((0, 5), "ND", "FRACTAL_NZ"),
    ((2, 35, 3, 4), "NCHW", "NC1HWC0"),
    ((2, 3, 4, 35), "NHWC", "NC1HWC0"),
    ((2, 3, 35, 4), "HWCN", "NC1HWC0"),
]


@pytest.mark.parametrize(("shape", "origin", "stored"), LAYOUTS)
def test_the_code_sees_origin_shapes_and_the_kit_sees_blocks(build, shape, origin, stored):
    scale = build(f"""
        signatures: {{T: [float16]}}
        inputs: {{x: {{dtype: T, format: {stored}}}}}
        outputs: {{y: {{dtype: int8, format: {stored}}}}}
        reference: return np.flip(x) + x.ndim
        prepare: return np.flip(x) + 1
    """)
    x = np.random.default_rng(0).integers(100, size=shape).astype(np.float16)
    given, case = in_blocks(x, origin, stored, 8), blocked_case((shape,), origin, stored)
    [y] = scale.golden(given, **case)
    assert np.array_equal(y, in_blocks(np.flip(x) + x.ndim, origin, stored, 32))
    assert y.flags.c_contiguous
    [prepared] = scale.spec.customize_inputs(given, **case)
    assert np.array_equal(prepared, in_blocks(np.flip(x) + 1, origin, stored, 8))


def test_each_tensor_of_a_list_has_its_own_format(build):
    scale = build("""
        signatures: {T: [float16], F: [ND, FRACTAL_NZ]}
        inputs: {x: {dtype: T, format: F, param_type: dynamic}, w: {dtype: T, format: F, param_type: optional}}
        outputs: {y: {dtype: T, format: F, param_type: dynamic}}
        reference: return [each + 1 for each in x]
        prepare: return [each + 1 for each in x], w
    """)
    x = np.ones((2, 3), np.float16)
    given, case = (
        [x, in_blocks(x, "ND", "FRACTAL_NZ", 16)],
        blocked_case(((x.shape,), None), "ND", ("ND", "FRACTAL_NZ")),
    )
    for results in (scale.golden(given, None, **case), scale.spec.customize_inputs(given, None, **case)[0]):
        assert [each.tolist() for each in results] == [(2 * each).tolist() for each in given]


@pytest.mark.parametrize(
    ("dtypes", "asked", "size"),
    [
        ("float8_e5m2", "float32", 32),
        ("float16, int8", "float32", 16),
        ("float32, float8_e5m2", "float64", 16),
        ("float16, float8_e5m2", "float32", None),
    ],
)
def test_a_widened_output_keeps_its_block_size(build, dtypes, asked, size):
    outputs = "outputs: {y: {dtype: Y, format: FRACTAL_NZ}}"
    golden = build(f"signatures: {{T: [float16], Y: [{dtypes}]}}\n{outputs}\nreference: return x").golden
    case = blocked_case(None, "ND", "FRACTAL_NZ") | {"output_dtypes": (asked,), "golden_mode": "Promote"}
    if size is None:
        with pytest.raises(TypeError, match="block size"):
            golden(np.ones((2, 2)), **case)
    else:
        assert golden(np.ones((2, 2)), **case)[0].shape == (1, 1, 16, size)


def test_the_origin_format_of_nz_is_nd(build):
    scale = build("inputs: {x: {dtype: T, format: FRACTAL_NZ}}\noutputs: {y: string}\nreference: return format_of(x)")
    assert scale.reference(np.ones((2, 2), np.float16)) == "ND"


@pytest.mark.parametrize("dtypes", ["uint1", "uint1, uint8"])
def test_uint1_is_packed_from_the_lowest_bit(build, dtypes):
    golden = build(f"signatures: {{T: [float16], Y: [{dtypes}]}}\noutputs: {{y: Y}}\nreference: return x > 0").golden
    [y] = golden(np.float16([[1, 1, 0, 1, 0], [0, 0, 0, 0, 1]]), output_dtypes=("uint1",))
    assert (y.dtype, y.tolist()) == (np.uint8, [0b1011, 0b10])


def test_the_code_gets_uint1_with_its_shape(build):
    scale = build("inputs: {x: T, mask: uint1}\nreference: return x * mask\nprepare: return x, ~mask")
    inputs = np.ones((2, 5), np.float16), np.uint8([0b1011, 0b10])
    case = {"input_dtypes": ("float16", "uint1"), "input_ori_shapes": ((2, 5), (2, 5))}
    assert scale.golden(*inputs, **case)[0].tolist() == [[1, 1, 0, 1, 0], [0, 0, 0, 0, 1]]
    assert scale.spec.customize_inputs(*inputs, **case)[1].tolist() == [0b11110100, 0b01]


@pytest.mark.parametrize("name", ["float4_e2m1", "float4_e1m2", "float8_e8m0", "hifloat4"])
def test_small_floats_have_the_types_of_en_dtypes(build, en_dtypes, name):
    dtype = np.dtype(getattr(en_dtypes, name.replace("hifloat4", "float4_e1m2")))
    golden = build(f"outputs: {{y: {name}}}\nreference: return x").golden
    for case in ({}, {"output_dtypes": (name,)}):
        [y] = golden(np.float16([0.5, 1]), **case)
        assert (y.dtype, y.astype(np.float32).tolist()) == (dtype, [0.5, 1])


def test_inputs_of_en_dtypes_can_be_cast_and_keep_their_type(build, en_dtypes):
    scale = build("""
        signatures: {T: [float8_e8m0]}
        outputs: {y: bfloat16, same: float8_e8m0}
        reference: return x, x
        prepare: return x.astype(np.float32) * 2
    """)
    x, case = np.float32([0.5, 4]).astype(en_dtypes.float8_e8m0), {"input_dtypes": ("float8_e8m0",)}
    y, same = scale.golden(x, output_dtypes=("bfloat16", "float8_e8m0"), **case)
    assert (y.tolist(), same.dtype, same.tobytes()) == ([0.5, 4], x.dtype, x.tobytes())
    [doubled] = scale.spec.customize_inputs(x, **case)
    assert (doubled.dtype, doubled.astype(np.float32).tolist()) == (x.dtype, [1, 8])


def test_complex32_is_prepared_as_complex_numbers(build):
    scale = build("signatures: {T: [complex32]}\nreference: return x\nprepare: return x * 1j")
    [x] = scale.spec.customize_inputs(np.float16([[1, 2]]), input_dtypes=("complex32",))
    assert (x.dtype, x.tolist()) == (np.float16, [[-2, 1]])
