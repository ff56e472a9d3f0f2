"""What the test kit reads from a reference file, and the keywords that it passes."""

import inspect
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
from support import kit

from opgen.model import vocabulary

HALF, SINGLE = np.ones(2, np.float16), np.ones(2, np.float32)
PATH = "generated/reference/scale_ref.py"


@pytest.fixture
def build(ws):
    def build(changes):
        ws.spec(changes)
        ws.run("render")
        return kit.load(ws.root / PATH)

    return build


def test_the_kit_finds_the_op_under_each_of_its_names(build):
    scale = build("""
        op: Scale2D
        aicore:
          - socs: [ascend910b]
          - {socs: [ascend950], config: {opInterface.value: scale_apt}}
        reference: return x
    """)
    assert scale.names == ["scale", "scale2_d", "scale_apt"]


def test_tolerance_uses_the_kits_words(build):
    scale = build("signatures: {T: [float16, double]}\ntolerance: exact\nreference: return x")
    assert scale.spec.tolerance == {"float16": {"standard": "binary_equal"}, "float64": {"standard": "binary_equal"}}


def test_the_class_has_only_what_the_spec_states(build):
    assert {"tolerance", "third_party"}.isdisjoint(vars(build("reference: return x").spec))


TWO_FORMATS = """
    signatures: {T: [float16], F: [NCHW, NHWC]}
    inputs: {x: {dtype: T, format: F}, more: {dtype: T, param_type: dynamic}}
    outputs: {y: int32}
"""
ASKS_FOR_FORMATS = (
    TWO_FORMATS
    + """
    reference: return [format_of(item).find("C") for item in [x, *more]]
    torch: return torch.tensor([format_of(item).find("C") for item in [x, *more]])
"""
)


def test_reference_takes_formats_by_name_and_knows_an_inputs_only_format(build):
    scale = build(ASKS_FOR_FORMATS)
    assert scale.reference(HALF, [HALF], input_formats={"x": "NHWC"}).tolist() == [3, -1]
    formats = {"x": "NCHW", "more": ["CN", "NC"]}
    assert scale.reference(HALF, [HALF, HALF], input_formats=formats).tolist() == [1, 0, 1]
    with pytest.raises(TypeError, match="x can have several formats"):
        scale.reference(HALF, [])
    with pytest.raises(TypeError, match="Scale has no input w"):
        scale.reference(HALF, [], input_formats={"w": "ND"})


def test_golden_prefers_the_origin_format(build):
    golden = build(ASKS_FOR_FORMATS).golden
    assert golden(HALF, [HALF], input_formats=("NC1HWC0",), input_ori_formats=("NHWC", ("CN",)))[0].tolist() == [3, 0]
    assert golden(HALF, [HALF], input_formats=("NCHW",))[0].tolist() == [1, 1]


def test_format_of_refuses_what_is_not_an_input(build):
    with pytest.raises(TypeError, match="before converting"):
        build("reference: return format_of(x + 1)").reference(HALF)


@pytest.mark.parametrize(
    "changes",
    [
        "attrs: {format_of: {type: int, default: 2}}\nreference: return x * format_of",
        "reference: |\n  format_of = 2\n  return x * format_of",
    ],
)
def test_a_specs_own_format_of_keeps_its_meaning(build, changes):
    scale = build(changes)
    assert "input_formats" not in inspect.signature(scale.reference).parameters
    assert scale.reference(HALF).tolist() == [2, 2]


def test_the_keyword_for_formats_gives_way_to_an_attribute(build):
    scale = build("attrs: {input_formats: int}\nreference: return x * len(format_of(x)) + input_formats")
    assert scale.reference(HALF, input_formats=1, input_formats_={"x": "NCHW"}).tolist() == [5, 5]


def test_golden_casts_to_the_output_dtypes_of_the_case(build):
    golden = build("""
        signatures: {T: [float16], Y: [float16, float32]}
        outputs: {y: Y, parts: {dtype: Y, param_type: dynamic}}
        reference: return x.astype(np.float64), [x, x]
    """).golden
    outputs = golden(HALF, output_dtypes=("float32", ("bf16", "bf16")))
    assert [output.dtype.name for output in outputs] == ["float32", "bfloat16", "bfloat16"]
    assert [output.dtype.name for output in golden(HALF, output_dtypes=("fp32",))] == ["float32"] * 3


def test_an_output_is_held_like_an_input_of_the_same_dtype(build):
    golden = build("signatures: {T: [uint1]}\nreference: return ~x").golden
    [y] = golden(np.array([15], np.uint8), input_dtypes=("uint1",), output_dtypes=("uint1",))
    assert (y.dtype, y.tolist()) == (np.uint8, [240])


def test_complex32_comes_and_goes_as_pairs_of_float16(build):
    golden = build("signatures: {T: [float16, complex32]}\nreference: return np.flip(x) * x.ndim").golden
    pairs = np.array([[1, 2], [3, 4]], np.float16)
    for case in ({}, {"output_dtypes": ("complex32",)}):
        [y] = golden(pairs, input_dtypes=("complex32",), **case)
        assert (y.dtype, y.tolist()) == (np.float16, [[3, 4], [1, 2]])
    assert golden(pairs, input_dtypes=("float16",))[0].tolist() == [[8, 6], [4, 2]]
    assert golden(pairs[:1], input_dtypes=("complex32",), input_ori_shapes=((),))[0].tolist() == [0, 0]
    [widened] = golden(np.array([1j], np.complex64), input_dtypes=("complex64",), output_dtypes=("complex64",))
    assert widened.tolist() == [1j]


def test_an_attribute_can_ask_for_complex32(build):
    golden = build("""
        signatures: {T: [float16], Y: [float32, complex32]}
        outputs: {y: Y}
        attrs: {to: {type: dtype, binds: Y}}
        reference: return x.astype(to)
    """).golden
    assert golden(HALF, to=33)[0].tolist() == [[1, 0], [1, 0]]


def test_a_dtype_attribute_takes_every_spelling_that_a_spec_takes(build):
    reference = build("outputs: {y: string}\nattrs: {to: dtype}\nreference: return to.name").reference
    names = ["float", "fp32", "HALF", "fp16", "bf16", "fp64", "double", "float64", "bool", *vocabulary.NUMPY_NAMES]
    for spelling in [*names, *vocabulary.NUMPY_NAMES.values(), "DT_FLOAT", "ge::DT_BF16", "dt_int8"]:
        name = vocabulary.canonical("dtype", spelling)
        assert reference(HALF, to=spelling) == vocabulary.NUMPY_NAMES.get(name, name)
    assert kit.generated("cast").reference(HALF, dst_type="single").dtype == np.float32


def test_a_type_error_lists_what_would_be_accepted(build):
    scale = build("""
        signatures: {"T, S": [[[float16, float32], float32], [int8, int32]]}
        inputs: {x: T, w: T, s: S}
        reference: return x
    """)
    with pytest.raises(TypeError) as error:
        scale.reference(HALF, HALF, HALF)
    assert str(error.value).splitlines() == [
        "Scale has no signature for x=float16, w=float16, s=float16. It accepts:",
        "  x=w=float16|float32, s=float32",
        "  x=w=int8, s=int32",
    ]


@pytest.mark.parametrize("name", ["int4", "int8", "uint8", "int32", "int64", "uint64"])
def test_a_float_becomes_an_integer_by_truncation_and_saturation(build, name):
    scale = build(f"outputs: {{y: {name}}}\nreference: return x")
    limits = ml_dtypes.iinfo(kit.dtype(name))
    x = np.array([2.75, -2.75, np.nan, np.inf, -np.inf, limits.max + 1.0, -1e30], np.float32)
    expected = [2, max(-2, limits.min), 0, limits.max, limits.min, limits.max, limits.min]
    assert scale.reference(x).tolist() == scale.golden(x)[0].tolist() == expected
    assert scale.reference(np.float16(np.inf)).tolist() == limits.max


def test_an_integer_that_does_not_fit_wraps_around(build):
    assert build("outputs: {y: int8}\nreference: return [130, -129]").reference(HALF).tolist() == [-126, 127]


def test_pytorch_is_not_imported_to_run_golden(build):
    assert list(build("reference: return x\ntorch: return torch.abs(x)").spec.third_party) == ["torch"]
    script = f"import runpy, sys; runpy.run_path({PATH!r})['golden'](1.0); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_third_party_takes_the_kits_names_and_casts_its_results(build):
    torch = pytest.importorskip("torch")
    third_party = build("""
        signatures: {T: [float16], Y: [float32, bfloat16]}
        inputs: {x: T, from: {dtype: T, param_type: optional}}
        outputs: {y: Y, parts: {dtype: T, param_type: dynamic}}
        attrs: {to: {type: dtype, binds: Y}}
        reference: return x + from_, [x]
        torch: return (x + from_).double() + (to is torch.bfloat16), [x.float()]
    """).spec.third_party["torch"]
    x = torch.ones(2, dtype=torch.float16)
    y, [part] = third_party(**{"x": x, "from": x, "to": 27})
    assert (y.dtype, y.tolist(), part.dtype) == (torch.bfloat16, [3, 3], torch.float16)


@pytest.mark.parametrize("inputs", ["{self: T, x: T}", "{x: T, self: T}"])
def test_an_input_named_self_reaches_the_torch_body_through_a_class(build, inputs):
    x = pytest.importorskip("torch").ones(1)
    third_party = build(f"inputs: {inputs}\nreference: return self - x\ntorch: return self - x").spec.third_party
    call = third_party["torch"]().__call__
    assert list(inspect.signature(call).parameters) == ["self", "kwargs"]
    assert call(3 * x, x=x, input_formats=["ND", "ND"])[0].tolist() == [2]


def test_the_torch_body_can_ask_for_formats(build):
    x = pytest.importorskip("torch").ones(2)
    third_party = build(ASKS_FOR_FORMATS).spec.third_party["torch"]
    assert third_party(x, [x], input_ori_formats=("NHWC", "CN"))[0].tolist() == [3, 0]
