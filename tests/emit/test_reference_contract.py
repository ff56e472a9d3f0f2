"""What every generated reference file promises, whatever its body."""

import inspect
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import kit
from support.workspace import ROOT

from opgen.emit.python_helpers import parse_helpers

HALF, SINGLE = np.ones(2, np.float16), np.ones(2, np.float32)


@pytest.fixture
def build(ws):
    def build(changes):
        ws.spec(changes)
        ws.run("render")
        return kit.load(Path(shutil.copy("generated/reference/scale_ref.py", "golden.py")))

    return build


def test_a_spec_without_a_body_gets_no_reference_file(ws):
    ws.spec()
    ws.run("render")
    assert sorted(ws.files()) == ["generated/op_host/scale_def.cpp", "specs/scale.yaml"]


def test_the_body_is_never_run_by_opgen(ws):
    ws.spec("reference: open('ran', 'w')")
    ws.run("render")
    assert "ran" not in ws.files()


def test_reference_refuses_dtypes_that_no_chip_has(build):
    scale = build("""
        inputs: {x: T, w: T}
        aicore: [{socs: [ascend910b]}, {socs: [ascend950], signatures: {T: [int8]}}]
        reference: return x * w
    """)
    assert scale.reference(*[np.ones(1, np.int8)] * 2).dtype == np.int8
    with pytest.raises(TypeError, match="no signature for x=float16, w=float32"):
        scale.reference(HALF, SINGLE)
    with pytest.raises(TypeError, match="x=float64"):
        scale.reference(np.ones(1), np.ones(1))


def test_results_are_cast_fresh_and_writable_and_inputs_stay_as_they_were(build):
    scale = build("reference: |\n  x += 1\n  return np.broadcast_to(x.astype(np.float64), (3, 2))")
    for y in (scale.reference(HALF), *scale.golden(HALF)):
        assert y.dtype == np.float16 and y.flags.writeable and y.flags.owndata
    assert HALF.tolist() == [1, 1]


def test_an_ambiguous_output_keeps_a_fitting_dtype_and_never_takes_the_first(build):
    scale = build("""
        signatures: {T: [float16], Y: [int32, int64]}
        outputs: {y: Y}
        attrs: {to: string}
        reference: return x.astype(to)
    """)
    assert scale.reference(HALF, to="int64").dtype == np.int64
    with pytest.raises(TypeError, match="any of int32, int64"):
        scale.reference(HALF, to="int8")


def test_a_bound_attribute_must_name_a_dtype_of_the_signatures():
    with pytest.raises(TypeError, match="dst_type=int64"):
        kit.generated("cast").reference(HALF, dst_type="int64")
    assert kit.generated("cast").golden(HALF, dst_type=27)[0].dtype.name == "bfloat16"


def test_an_absent_optional_input_matches_any_signature(build):
    scale = build("""
        inputs: {x: T, bias: {dtype: int8, param_type: optional}}
        reference: return x if bias is None else x + bias
    """)
    assert scale.reference(HALF).tolist() == scale.golden(HALF, None)[0].tolist() == [1, 1]
    with pytest.raises(TypeError, match="x is required"):
        scale.reference(None)


def test_names_that_python_needs_gain_an_underscore(build):
    scale = build("""
        inputs: {from: T, np: T}
        attrs: {lambda: {type: float, default: 2}, kwargs: {type: int, default: 0}}
        reference: return from_ * np_ * lambda_ + kwargs_
    """)
    assert list(inspect.signature(scale.reference).parameters) == ["from_", "np_", "lambda_", "kwargs_"]
    assert scale.golden(HALF, HALF, **{"lambda": 3})[0].tolist() == [3, 3]


def test_names_of_builtins_do_not_disturb_the_module(build):
    scale = build("inputs: {list: T, map: T}\nattrs: {dtype: string, len: int}\nreference: return list + map + len")
    assert scale.golden(HALF, HALF, dtype="", len=1)[0].tolist() == [3, 3]


def test_golden_follows_widened_inputs_and_takes_the_kits_keywords():
    y, rstd = kit.generated("rms_norm").golden(np.ones((1, 2)), np.ones(2), testcase_name="a", input_formats=["ND"])
    assert (y.dtype, rstd.dtype) == (np.float64, np.float64)
    assert [a.dtype for a in kit.generated("rms_norm").golden(HALF, HALF)] == [np.float16, np.float32]


def test_golden_returns_a_flat_list_with_none_for_what_is_unwritten():
    var, mean = kit.generated("reduce_var").golden(SINGLE, dim=(0,), is_mean_out=False)
    assert (var.tolist(), mean) == (0, None)
    assert len(kit.generated("split").golden(np.zeros(1, np.int32), SINGLE, num_split=2)) == 2


def test_golden_restores_rank_zero():
    index, row = np.array([1], np.int32), np.array([5, 6], np.float32)
    [y] = kit.generated("dynamic_stitch").golden([index], [row], N=1, input_ori_shapes=[[()], [(2,)]])
    assert y.tolist() == [[0, 0], [5, 6]]
    with pytest.raises(ValueError, match="at least one axis"):
        kit.generated("matrix_diag").golden(row[:1], input_ori_shapes=[()])


def test_an_op_for_ai_cpu_takes_each_list_as_a_set(build):
    scale = build("inputs: {x: T, n: [int32, int64]}\naicore: []\naicpu: {}\nreference: return x * n.item()")
    assert scale.reference(SINGLE, np.int32(2)).dtype == np.float32


def test_a_tensor_may_have_the_name_of_any_helper(build):
    names = {"_compute", "_prepare", "_SIGNATURES", "reference", "golden"}
    for helper in parse_helpers((ROOT / "templates/reference_helpers.py").read_text("utf-8")):
        names |= helper.defines - {"np"}
    names = sorted(names)
    scale = build(f"""
        inputs: {json.dumps(dict.fromkeys(names, "T"))}
        attrs: {{to: {{type: dtype, default: float16}}}}
        reference: return {" + ".join(names)}
    """)
    arguments = dict.fromkeys(names, HALF)
    assert scale.reference(**arguments).tolist() == scale.golden(**arguments)[0].tolist() == [len(names)] * 2


@pytest.mark.parametrize("given", [np.float16, np.float64], ids=["as-declared", "widened"])
def test_golden_casts_integer_and_bool_outputs_to_their_declared_dtypes(build, given):
    scale = build("""
        outputs: {index: int32, count: uint8, mask: bool}
        reference: return np.argmax(x), x.sum(), x * 2
    """)
    index, count, mask = scale.golden(np.array([0, 2.75], given))
    assert (index.dtype, count.dtype, mask.dtype) == (np.int32, np.uint8, np.bool_)
    assert (index.tolist(), count.tolist(), mask.tolist()) == (1, 2, [False, True])


def test_golden_takes_an_integer_dtype_from_an_input_only_through_a_variable(build):
    scale = build("""
        signatures: {T: [float16], I: [int32]}
        inputs: {x: T, index: I}
        outputs: {same: I, count: int32}
        reference: return index, x.size
    """)
    assert [output.dtype for output in scale.golden(HALF, np.int64(1))] == [np.int64, np.int32]


def test_a_dynamic_input_must_be_a_list_and_may_be_absent(build):
    scale = build("inputs: {x: T, more: {dtype: T, param_type: dynamic}}\nreference: return x + sum(more)")
    assert scale.reference(HALF, (HALF, HALF)).tolist() == [3, 3]
    assert scale.reference(HALF, None).tolist() == [1, 1]
    with pytest.raises(TypeError, match="more is a list of arrays"):
        scale.reference(HALF, HALF)


def test_the_body_must_return_one_value_for_each_output(build):
    scale = build("outputs: {y: T, z: T}\nreference: return x")
    with pytest.raises(TypeError, match="the body must return y, z"):
        scale.reference(HALF)


@pytest.mark.parametrize("unset", [None, 28, "undefined", "max"])
def test_an_unset_dtype_attribute_reaches_the_body_as_none(build, unset):
    scale = build("attrs: {to: dtype}\nreference: return x + (to is None)")
    assert scale.reference(HALF, to=unset).tolist() == [2, 2]


def test_a_tensor_may_have_the_name_of_a_variable_of_the_generated_functions(build):
    names = ["TypeError", "shapes", "each", "y", "y_dtype", "is_widened", "TypeError_dtypes", "_cann_name", "_input"]
    scale = build(f"""
        inputs: {json.dumps(dict.fromkeys(names, "T"))}
        outputs: {{y: {{dtype: T, param_type: dynamic}}, from: float32}}
        reference: return [{" + ".join(names)}], each
    """)
    arguments = dict.fromkeys(names, HALF)
    [y], single = scale.reference(**arguments)
    assert (y.tolist(), single.dtype) == ([9, 9], np.float32)
    assert [output.dtype for output in scale.golden(**arguments)] == [np.float16, np.float32]
    with pytest.raises(TypeError, match="shapes=float32"):
        scale.reference(**arguments | {"shapes": SINGLE})


def test_the_error_of_an_op_with_one_signature_lists_what_would_be_accepted(build):
    scale = build("inputs: {x: T, n: int32, w: T}\nreference: return x")
    with pytest.raises(TypeError) as error:
        scale.reference(HALF, HALF, HALF)
    assert str(error.value).splitlines() == [
        "Scale has no signature for x=float16, n=float16, w=float16. It accepts:",
        "  x=w=float16|float32, n=int32",
    ]


def test_the_body_may_change_the_list_of_a_dynamic_input(build):
    scale = build("inputs: {x: {dtype: T, param_type: dynamic}}\nreference: return x.pop().astype(np.float64)")
    assert scale.golden([HALF])[0].dtype == np.float16


def test_long_names_are_wrapped(ws, build):
    inputs = {f"a_long_name_of_input_{number}": "T" for number in range(6)}
    outputs = {f"a_long_name_of_output_{number}": "float32" for number in range(6)}
    scale = build(f"inputs: {inputs}\noutputs: {outputs}\nreference: return [1] * 6\ntorch: return [1] * 6")
    assert scale.golden(*[HALF] * 6) == list(scale.reference(*[HALF] * 6)) == [1] * 6
    assert max(map(len, ws.read("generated/reference/scale_ref.py").splitlines())) <= 120


def test_golden_saturates_an_output_that_the_test_kit_turns_into_an_integer(build):
    scale = build("outputs: {y: T, n: int32}\nreference: return x * 300, 1")
    assert scale.golden(HALF, output_dtypes=("int8", "int32"))[0].tolist() == [127, 127]
