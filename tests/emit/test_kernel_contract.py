"""What every generated kernel promises, whatever its body."""

import ast
import inspect
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import kit
from support.workspace import ROOT

HALF, SINGLE = np.ones(2, np.float16), np.ones(2, np.float32)


@pytest.fixture
def build(ws):
    def build(changes):
        ws.spec(changes)
        ws.run("render")
        return kit.load(Path(shutil.copy("generated/reference/scale_ref.py", "golden.py")))

    return build


def test_a_spec_without_a_body_gets_no_kernel(ws):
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
        kit.kernel("cast").reference(HALF, dst_type="int64")
    assert kit.kernel("cast").golden(HALF, dst_type=27)[0].dtype.name == "bfloat16"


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
    y, rstd = kit.kernel("rms_norm").golden(np.ones((1, 2)), np.ones(2), testcase_name="a", input_formats=["ND"])
    assert (y.dtype, rstd.dtype) == (np.float64, np.float64)
    assert [a.dtype for a in kit.kernel("rms_norm").golden(HALF, HALF)] == [np.float16, np.float32]


def test_golden_returns_a_flat_list_with_none_for_what_is_unwritten():
    var, mean = kit.kernel("reduce_var").golden(SINGLE, dim=(0,), is_mean_out=False)
    assert (var.tolist(), mean) == (0, None)
    assert len(kit.kernel("split").golden(np.zeros(1, np.int32), SINGLE, num_split=2)) == 2


def test_golden_restores_rank_zero():
    index, row = np.array([1], np.int32), np.array([5, 6], np.float32)
    [y] = kit.kernel("dynamic_stitch").golden([index], [row], N=1, input_ori_shapes=[[()], [(2,)]])
    assert y.tolist() == [[0, 0], [5, 6]]
    with pytest.raises(ValueError, match="at least one axis"):
        kit.kernel("matrix_diag").golden(row[:1], input_ori_shapes=[()])


def test_an_op_for_ai_cpu_takes_each_list_as_a_set(build):
    scale = build("inputs: {x: T, n: [int32, int64]}\naicore: []\naicpu: {}\nreference: return x * n.item()")
    assert scale.reference(SINGLE, np.int32(2)).dtype == np.float32


@pytest.mark.parametrize("path", sorted(ROOT.glob("generated/reference/*.py")), ids=lambda path: path.stem)
def test_kernels_are_python_3_8_and_import_only_numpy(path):
    tree = ast.parse(path.read_text(), feature_version=(3, 8))
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    assert {alias.name for node in imports for alias in node.names} == {"importlib", "numpy"}
