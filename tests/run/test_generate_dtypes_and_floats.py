"""Calls, cases and CSV rows for rules that read dtypes and floats."""

import csv
import io
from pathlib import Path

from support.workspace import ALL_KINDS, spec

import opgen
from opgen.run.generate import generate_calls
from opgen.spec.build import read_spec

MASK = """\
signatures: {T: [float16, int8, int32]}
outputs: {y: uint8}
shapes: |
  x: [N]
  y = [ceil_div(N, 32 if dtype(x) == "int8" else 16)]
"""


def generated(changes, number=None):
    return generate_calls(read_spec(spec(changes), Path("op.yaml"), {}), number=number)


def test_calls_have_only_the_dtypes_of_one_signature_and_reach_each():
    result = generated(
        """
        signatures: {T: [float16, int8], Out: [int32, bool]}
        inputs: {x: T, w: T}
        outputs: {y: Out}
        attrs: {to: {type: dtype, binds: Out}}
        shapes: |
          y = [1 if dtype(x) == "int8" else 2, 1 if dtype(w) == "int8" else 2, 1 if to == "bool" else 2]
        """
    )
    seen = {(call.inputs["x"].dtype, call.inputs["w"].dtype, call.attrs["to"]) for call in result.calls}
    assert seen == {(x, x, to) for x in ("float16", "int8") for to in ("int32", "bool", "undefined")}
    assert result.unreached == []


def test_a_branch_for_a_dtype_that_no_signature_has_is_not_reached():
    result = generated("shapes: y = x if dtype(x) != 'int8' else []", number=20)
    assert [text.split()[-1] for text in result.unreached] == ["false"]


def test_float_values_reach_each_branch():
    result = generated(
        """
        inputs: {x: T, scales: float32}
        attrs: {factors: list_float}
        shapes: |
          x: [N, C, H, W]
          [batch, channels, up, across] = values(scales)
          assert batch == 1 and channels == 1
          [factor] = factors
          y = [N, 1 if factor == 0.3 else 2, floor(H * up) if up < 700.0 else 1, 1 if across < 0 else W]
        """
    )
    assert len(result.calls) > 100 and result.unreached == []


def test_a_reference_that_is_wrong_for_one_dtype_is_found(ws):
    right = "reference: return np.zeros(-(-len(x) // (32 if x.dtype == np.int8 else 16)), np.uint8)\n"
    ws.run("test", "--calls", 40, "--strict", ws.spec(MASK + right))
    assert ws.rules("test", "--calls", 40, ws.spec(MASK + right.replace("32", "16"))) == ["shape-mismatch"]


def test_a_reference_that_multiplies_in_32_bits_is_found(ws):
    resize = """\
inputs: {x: T, scale: float32}
shapes: |
  x: [N]
  scale: []
  y = [floor(10 * N * values(scale)[0])]
reference: return np.zeros(int(10 * len(x) * float(scale)), x.dtype)
"""
    ws.run("test", "--calls", 40, "--strict", ws.spec(resize))
    assert ws.rules("test", "--calls", 40, ws.spec(resize.replace("float(", "np.float32("))) == ["shape-mismatch"]


def test_a_case_without_a_dtype_must_be_right_for_each(ws):
    case = "cases: {wide: {inputs: {x: [64]}, outputs: {y: [4]}}}"
    [finding] = ws.findings("test", ws.spec(MASK + case))
    assert "(x: int8)" in finding["message"] and "give 'dtype'" in finding["hint"]
    ws.run("test", ws.spec(MASK + case.replace("[64]", "{shape: [64], dtype: int32}")))
    ws.run("test", ws.spec(f"{MASK}  assert dtype(x) == 'int32'\n{case}"))


def test_each_row_has_the_shape_for_its_dtype(ws):
    ws.write("opgen.yaml", ALL_KINDS)
    files = opgen.render(opgen.load(ws.spec(MASK + "cases: {wide: {inputs: {x: [64]}}}")))
    [text] = [text for name, text in files.items() if name.endswith(".csv")]
    shapes = {row["input_dtypes"]: row["output_shapes"] for row in csv.DictReader(io.StringIO(text))}
    assert shapes == {"('float16',)": "((4,),)", "('int8',)": "((2,),)", "('int32',)": "((4,),)"}
