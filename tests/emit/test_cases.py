"""The CSV of cases, read and run the way CANN's test kit does it."""

import ast
import csv
import io
import math
import re
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import kit
from support.rows import CSV, evaluated, read_rows, rendered
from support.workspace import ROOT

import opgen
from opgen.model.case_table.kit import literal

ONE_CASE = "shapes: y = x\ncases:\n  rows: {inputs: {x: [2, 3]}}\n"
LIBRARY = sorted(path.stem for path in ROOT.glob("specs/*.yaml"))


def is_list(shape):
    return bool(shape) and isinstance(shape[0], tuple)


def make_array(shape, dtype, data_range, values):
    shape = shape or (1,)
    if dtype == "complex32":
        shape, dtype = (*shape, 2), "float16"
    if values is not None:
        return np.array(values, kit.dtype(dtype)).reshape(shape)
    low, high = (-2, 2) if data_range == (None, None) else data_range
    return np.random.default_rng(0).uniform(low, high, shape).astype(kit.dtype(dtype))


def check_against_golden(row, golden, input_names):
    attributes = dict(row.attributes)
    inputs = []
    for name, *entry in zip(input_names, row.input_shapes, row.input_dtypes, row.input_data_ranges, strict=True):
        shape, values = entry[0], attributes.pop(name, None)
        if shape is None:
            inputs.append(None)
        elif is_list(shape):
            inputs.append([make_array(*each) for each in zip(*entry, values or [None] * len(shape), strict=True)])
        else:
            inputs.append(make_array(*entry, values))
    with np.errstate(all="ignore"):
        results = golden(
            *inputs,
            **attributes,
            testcase_name=row.testcase_name,
            input_ori_shapes=row.input_ori_shapes,
            output_ori_shapes=row.output_ori_shapes,
            output_ori_formats=row.output_ori_formats,
            input_dtypes=row.input_dtypes,
            output_dtypes=row.output_dtypes,
            input_formats=row.input_formats,
            input_ori_formats=row.input_ori_formats,
            output_formats=row.output_formats,
        )

    expected = []
    for shape, dtype in zip(row.output_shapes, row.output_dtypes, strict=True):
        expected += zip(shape, dtype, strict=True) if is_list(shape) else [(shape, dtype)]
    for index, (array, (shape, dtype)) in enumerate(zip(flattened(results), expected, strict=True)):
        if array is None:  # the kit does not compare it
            continue
        if dtype == "complex32":
            shape, dtype = (*(shape or (1,)), 2), "float16"
        assert array.dtype == kit.dtype(dtype), row.testcase_name
        if index in row.output_shape_unknown_indexes:
            assert all(extent <= most for extent, most in zip(array.shape, shape, strict=True)), row.testcase_name
        else:
            assert (array.shape or (1,)) == (shape or (1,)), row.testcase_name


def flattened(results):
    if isinstance(results, list | tuple):
        return [array for item in results for array in flattened(item)]
    return [results]


def run_all(ws, rows, *input_names):
    golden = kit.load(ws.root / "generated/reference/scale_ref.py").golden
    for row in rows:
        check_against_golden(row, golden, input_names)


def first_of(entry):
    return entry if isinstance(entry, str) else entry[0]


@pytest.mark.parametrize("name", LIBRARY)
def test_the_golden_of_each_library_op_agrees_with_its_rows(name):
    rows = read_rows((ROOT / f"generated/cases/ttk_kernel_{name}_st.csv").read_text("utf-8"))
    assert len({row.testcase_name for row in rows}) == len(rows)
    golden = kit.generated(name).golden
    for soc, chip in opgen.load(ROOT / f"specs/{name}.yaml").registration()["socs"].items():
        on_chip = [row for row in rows if soc in map(str.lower, row.soc_series)]
        tensors = chip["inputs"] + chip["outputs"]
        written = {tuple(map(first_of, row.input_dtypes + row.output_dtypes)) for row in on_chip}
        assert written == set(zip(*(tensor["dtype"] for tensor in tensors), strict=True))
        for row in on_chip:
            check_against_golden(row, golden, [tensor["name"] for tensor in chip["inputs"]])


def test_signatures_and_cases_are_covered_without_their_product(ws):
    cases = "".join(f"  size{size}: {{inputs: {{x: [{size}]}}}}\n" for size in range(4))
    cases += "  unknown: {inputs: {x: [-1]}}\n  matrix: {inputs: {x: [2, 2]}, fails: true}\n"
    rows = rendered(ws, f"signatures: {{T: [float16, float32, int8]}}\nshapes: '[n] = x; y = x'\ncases:\n{cases}")
    assert [(*row.input_shapes[0], *row.input_dtypes) for row in rows] == [
        (0, "float16"),
        (1, "float16"),
        (1, "float32"),
        (1, "int8"),
        (2, "float16"),
        (3, "float16"),
    ]


@pytest.mark.parametrize(
    "addition", ["  more: {inputs: {x: [7]}}\n", "signatures: {T: [float16, int8, float32]}\n"], ids=["case", "dtype"]
)
def test_an_addition_adds_one_row_and_changes_no_other(ws, addition):
    before = rendered(ws, ONE_CASE)
    after = rendered(ws, ONE_CASE + addition)
    assert len(after) == len(before) + 1
    assert all(row in after for row in before)


def test_each_row_names_its_chips_and_each_case_runs_on_every_chip(ws):
    chips = """\
aicore:
  - socs: [ascend910b, kirinx90]
    signatures: {T: [float16, float32]}
  - socs: [ascend950]
    signatures: {T: [bfloat16, float32]}
"""
    rows = rendered(ws, chips + ONE_CASE + "  more: {inputs: {x: [7]}}\n")
    assert {row.input_dtypes[0]: set(row.soc_series) for row in rows} == {
        "float16": {"Ascend910B", "KirinX90"},
        "float32": {"Ascend910B", "KirinX90", "Ascend950"},
        "bfloat16": {"Ascend950"},
    }
    more = [row for row in rows if row.input_shapes == ((7,),)]
    assert {soc for row in more for soc in row.soc_series} == {"Ascend910B", "KirinX90", "Ascend950"}


def test_dynamic_absent_and_rank_0_tensors(ws):
    rows = rendered(
        ws,
        """
        inputs:
          x: T
          more: {dtype: T, param_type: dynamic}
          bias: {dtype: T, param_type: optional}
        outputs:
          y: T
          copies: {dtype: T, param_type: dynamic}
        shapes: |
          y = x
          copies = [x, x]
        reference: |
          return x + sum(each.sum() for each in more), [x, x]
        cases:
          bare: {inputs: {x: {value: 3}, more: []}}
          full: {inputs: {x: [2], more: [{value: [[1], [2]]}, {value: 5}, [0]], bias: [2]}}
        """,
    )
    bare, full, other = rows
    assert (bare.input_shapes, bare.attributes) == (((), None, None), {"x": 3})
    assert bare.output_shapes == ((), ((), ()))
    assert full.input_shapes == other.input_shapes == ((2,), ((2, 1), (), (0,)), (2,))
    assert full.attributes == {"more": [[[1], [2]], 5, []]}
    run_all(ws, rows, "x", "more", "bias")


def test_attributes_values_and_ranges(ws):
    rows = rendered(
        ws,
        """
        signatures: {T: [float32, uint8], Y: [int8, int32]}
        outputs: {y: Y}
        attrs:
          to: {type: dtype, binds: Y}
          limit: {type: float, default: 1}
        shapes: y = x
        reference: return x.astype(to)
        cases:
          ranged: {inputs: {x: {shape: [2], range: [-1.5, .inf]}}}
          special: {inputs: {x: {value: [-.inf, .nan, -0.0, 1.0e-8]}}, attrs: {to: int32, limit: .inf}}
        """,
    )
    assert {row.input_dtypes[0]: row.input_data_ranges[0] for row in rows[:-1]} == {
        "float32": (-1.5, math.inf),
        "uint8": (0, 255),
    }
    assert {row.output_dtypes[0]: row.attributes["to"] for row in rows} == {"int8": 2, "int32": 3}
    assert "limit" not in rows[0].attributes
    assert repr(rows[-1].attributes) == "{'to': 3, 'limit': inf, 'x': [-inf, nan, -0.0, 1e-08]}"
    run_all(ws, rows[-1:], "x")


def test_a_case_that_sets_a_binding_attribute_also_serves_the_other_dtypes(ws):
    rows = rendered(
        ws,
        """
        signatures: {T: [float32], Y: [int8, int32]}
        outputs: {y: Y}
        attrs: {to: {type: dtype, binds: Y}}
        shapes: y = x
        cases: {wide: {inputs: {x: [2]}, attrs: {to: int32}, outputs: {y: {value: [300, 400]}}}}
        """,
    )
    assert [(row.testcase_name[:-9], row.attributes, row.output_dtypes) for row in rows] == [
        ("scale_wide_float32", {"to": 3}, ("int32",)),
        ("scale_like_wide_float32", {"to": 2}, ("int8",)),
    ]


def test_a_chip_that_requires_an_input_does_not_run_a_case_without_it(ws):
    rows = rendered(
        ws,
        """
        inputs: {x: T, bias: {dtype: T, param_type: optional}}
        aicore:
          - socs: [ascend910b]
          - socs: [ascend950]
            inputs: {bias: {param_type: required}}
        shapes: y = x
        cases: {bare: {inputs: {x: [2]}}, full: {inputs: {x: [2], bias: [2]}}}
        """,
    )
    assert [row.soc_series for row in rows if None in row.input_shapes] == [("Ascend910B",)]


def test_an_op_on_a_cpu_has_rows_for_every_chip(ws):
    ws.write("specs/scale.yaml", "op: Scale\ninputs: {x: int8}\noutputs: {y: int8}\naicpu: {}\n" + ONE_CASE)
    ws.run("render")
    assert [(row.input_dtypes, row.soc_series) for row in read_rows(ws.read(CSV))] == [(("int8",), None)]


def test_complex32_values_are_pairs(ws):
    cases = "signatures: {T: [complex32]}\nshapes: y = x\ncases: {one: {inputs: {x: {value: [1, 2.5]}}}}"
    [row] = rendered(ws, cases)
    assert row.attributes == {"x": [[1, 0], [2.5, 0]]}


def test_a_data_dependent_shape_is_given_as_its_upper_bound(ws):
    rows = rendered(
        ws,
        """
        outputs: {parts: {dtype: T, param_type: dynamic}, y: T}
        shapes: |
          parts = [x, x]
          if len(x) > 0:
              y = [unknown(prod(x))]
          else:
              y = [1]
        reference: return [x, x], x[x > 0]
        cases: {rows: {inputs: {x: [2, 3]}}}
        """,
    )
    assert {(row.output_shapes[1], row.output_shape_unknown_indexes) for row in rows} == {((6,), (2,))}
    run_all(ws, rows, "x")


def test_without_a_rule_the_case_gives_the_shapes(ws):
    outputs = "outputs: {y: T, mask: {dtype: T, param_type: optional}}\n"
    rows = rendered(ws, outputs + "cases: {rows: {inputs: {x: [2, 3]}, outputs: {y: [6]}}}")
    assert {row.output_shapes for row in rows} == {((6,), None)}


@pytest.mark.parametrize(
    ("inputs", "attrs", "case", "warnings"),
    [
        ("axes: int64", "axis: int", "axes: {value: [0]}}, attrs: {axis: 1", ["'axis' with the input 'axes'"]),
        ("axis: int64", "axes: int", "axis: [1]}, attrs: {axes: 1", ["'axes' with the input 'axis'"]),
        ("k: int64", "k_in__: int", "k: [1]}, attrs: {k_in__: 1", ["'k_in__' with the input 'k'"]),
        ("axis: int64, axes: int64", "", "axis: {value: [0]}, axes: [1]", ["'axis' with the input 'axes'"]),
        ("axis: int64, axes: int64", "", "axis: {value: [0]}, axes: {value: [1]}", []),
    ],
)
def test_names_that_the_kit_confuses_are_reported(ws, inputs, attrs, case, warnings):
    changes = (
        f"inputs: {{x: T, {inputs}}}\nattrs: {{{attrs}}}\nshapes: y = x\ncases: {{a: {{inputs: {{x: [2], {case}}}}}}}"
    )
    rows = rendered(ws, changes, warnings=warnings)
    assert any(row.is_enabled for row in rows) == (not warnings)


def test_a_format_gets_a_case_that_suits_it(ws):
    rows = rendered(
        ws,
        """
        signatures: {F: [ND, NCHW, FRACTAL_NZ]}
        inputs: {x: {dtype: float16, format: F}}
        outputs: {y: {dtype: float16, format: F}}
        shapes: y = x
        cases:
          rows: {inputs: {x: [2, 3]}}
          image: {inputs: {x: [1, 2, 3, 4]}}
          blocks: {inputs: {x: {shape: [1, 1, 16, 16], format: FRACTAL_NZ}}}
          channels_last: {inputs: {x: {shape: [4, 3, 2, 1], format: NHWC}}}
        """,
    )
    written = {(*row.input_shapes, *row.input_formats, *row.input_ori_formats) for row in rows}
    assert written >= {
        ((2, 3), "ND", "ND"),
        ((1, 2, 3, 4), "NCHW", "NCHW"),
        ((1, 1, 16, 16), "FRACTAL_NZ", "FRACTAL_NZ"),
        ((4, 3, 2, 1), "ND", "NHWC"),
    }


@pytest.mark.parametrize(
    ("changes", "warning", "size"),
    [
        ("shapes: y = x\ncases: {a: {inputs: {x: {shape: [2], dtype: float16}}}}", "(x: float32, y: float32)", 1),
        ("cases: {a: {inputs: {x: [2]}}, b: {inputs: {x: [2]}, outputs: {y: [2]}}}", "shape of 'y' is not known", 2),
        ("cases: {a: {inputs: {x: [2]}}}", "shape of 'y' is not known", 0),
        ("shapes: y = x\ncases: {a: {inputs: {x: [-1]}}}", "cannot run any of the cases", 0),
        (ONE_CASE + "aicore: [{socs: [ascend910b, ascend999]}]", "runs on ascend999", 2),
        (ONE_CASE + "aicore: [{socs: [ascend999]}]", "runs on ascend999", 0),
        (ONE_CASE + "aicore: [{socs: [ascend950], config: {opInterface.value: exit()}}]", "not an identifier", 0),
        (ONE_CASE + "signatures: {T: [float16, qint8]}", "no rows with qint8", 1),
        (ONE_CASE + "inputs: {x: {dtype: T, format: FRACTAL_Z}}", "cannot compute the stored shape of 'x'", 0),
        (ONE_CASE + "aicore: [{socs: [ascend950], config: {opInterface.value: add}}]", "is not its type", 0),
        (ONE_CASE + "inputs: {x: {dtype: T, value_depend: required}}", "needs the value of 'x'", 0),
        (ONE_CASE + "inputs: {x: {dtype: T, value_depend: optional}}", "needs the value of 'x'", 0),
        (ONE_CASE + f"  big: {{inputs: {{x: {{value: {[[-1 / 3e9] * 80] * 80}}}}}}}", "limit of 131,072", 2),
        (
            "outputs: {y: {dtype: T, param_type: dynamic}}\ncases: {a: {inputs: {x: [2]}, outputs: {y: []}}}",
            "'y' with no tensors",
            0,
        ),
        (
            "inputs: {x: {dtype: T, param_type: dynamic}}\n"
            "cases: {a: {inputs: {x: [{value: [1]}, [1]]}, outputs: {y: [2]}}}",
            "all tensors of 'x' or for none",
            0,
        ),
    ],
    ids=lambda value: str(value)[:24],
)
def test_what_is_left_out_is_reported(ws, changes, warning, size):
    rows = rendered(ws, changes, warnings=[warning])
    assert sum(row.is_enabled for row in rows) == size
    assert rows[0].remark == "Generated by opgen from specs/scale.yaml. Do not edit."
    assert "cases-incomplete" in ws.rules("lint")


@pytest.mark.parametrize(
    ("project", "extra"),
    [("files: {def: '{name}.cpp'}", ""), ("version: 1", "skip: [cases]"), ("version: 1", "allow: [cases-incomplete]")],
)
def test_there_is_no_warning_if_the_file_is_not_written_or_the_spec_allows_it(ws, project, extra):
    ws.write("opgen.yaml", project)
    ws.spec(f"cases: {{a: {{inputs: {{x: [2]}}}}}}\n{extra}")
    assert ws.rules("lint") == []


@given(st.lists(st.sampled_from(["inf", "nan", "-0", "-", "'", '"', "\\", " ", ";=", "\t", "\n", ")"]) | st.text()))
def test_any_text_reaches_the_kit_unchanged(parts):
    text = "".join(parts)
    cell = literal({text: text})
    assert evaluated(cell) == ast.literal_eval(cell) == {text: text}
    assert cell.isascii()
    assert not re.search(r"[;=\t\r\n]", cell)


def test_text_is_neither_code_nor_a_formula(ws):
    ws.spec(
        """
        attrs: {mode: {type: string}}
        shapes: y = x
        cases:
          "=exit()": {inputs: {x: [2]}, attrs: {mode: "'+exit()+';=1+1"}}
          "@exit()": {inputs: {x: [2]}, attrs: {mode: utf-0 inf}}
        """,
        name=";=1+1,a/scale",
    )
    ws.run("render")
    text = ws.read(CSV)
    assert ";" not in text
    assert not any(cell.startswith(tuple("=+-@\t\r")) for row in csv.reader(io.StringIO(text)) for cell in row)
    rows = read_rows(text)
    assert all(row.testcase_name.isidentifier() for row in rows)
    assert {row.attributes["mode"] for row in rows} == {"'+exit()+';=1+1", "utf-0 inf"}
    with pytest.raises(SyntaxError):
        ast.parse(rows[0].remark)
    shutil.rmtree(ws.root / "specs/;=1+1,a")
    ws.spec(name="other")
    assert f"deleted {CSV}" in ws.run("render", "--prune").stdout


def test_a_stale_file_is_replaced_even_after_a_spreadsheet_saved_it(ws):
    rendered(ws, ONE_CASE)
    ws.write(CSV, "\ufeff" + ws.read(CSV).replace("\n", "\r\n"))
    assert ws.rules("check") == []
    ws.spec(ONE_CASE + "  more: {inputs: {x: [7]}}")
    assert ws.rules("check") == ["stale-output"]
    ws.run("render")
    assert ws.rules("check") == []


def test_the_file_is_an_orphan_once_the_cases_are_gone(ws):
    rendered(ws, ONE_CASE)
    copy = ws.write("generated/cases/copy.csv", ws.read(CSV))
    ws.spec("shapes: y = x")
    assert ws.rules("check") == ["orphaned-output"]
    ws.run("render", "--prune")
    assert [name for name in ws.files() if name.endswith(".csv")] == [copy.as_posix()]


@pytest.mark.parametrize(
    "text",
    [
        "testcase_name,op_name\nmine,scale\n",
        "testcase_name,remark\nmine,\ncopied,Generated by opgen from specs/scale.yaml. Do not edit.\n",
        "testcase_name,remark\nmine,手写\n".encode("gbk"),
    ],
)
def test_a_hand_written_file_is_not_replaced(ws, text):
    ws.write(CSV, text)
    before = ws.files()[CSV]
    ws.spec(ONE_CASE)
    assert ws.rules("render") == ["foreign-file"]
    assert ws.files()[CSV] == before
