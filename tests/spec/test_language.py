"""What each part of the spec language registers."""

import pytest
from support.meaning import meaning
from support.workspace import columns

F16, F32, BF16 = "float16", "float32", "bfloat16"


def test_the_first_axis_and_the_first_cell_vary_fastest(ws):
    registration = ws.registered("""
        signatures:
          Index: [int32, int64]
          X, Y, Layout:
            - [[int8, int4], [float16, bfloat16], ND]
            - [hifloat8, float32, FRACTAL_NZ]
        inputs: {i: Index, x: {dtype: X, format: Layout}}
        outputs: {y: Y}
    """)
    assert columns(registration) == {
        "i": ["int32", "int64"] * 5,
        "x": ["int8", "int8", "int4", "int4"] * 2 + ["hifloat8"] * 2,
        "y": [F16] * 4 + [BF16] * 4 + [F32] * 2,
    }
    assert columns(registration, key="unknown_shape_format")["x"] == ["ND"] * 8 + ["FRACTAL_NZ"] * 2


def test_plain_lists_need_no_signatures_and_keep_their_repeats(ws):
    registration = ws.registered(
        "signatures: {}\ninputs: {x: [half, half, float], n: int32}\noutputs: {y: {follow: x}}"
    )
    assert columns(registration) == {"x": [F16, F16, F32], "n": ["int32"] * 3, "y": [F16, F16, F32]}


def test_crossed_lists_vary_faster_than_signatures_and_the_last_fastest(ws):
    registration = ws.registered("inputs: {x: T, i: {dtype_list: [int32, int64], format_list: [ND, NCHW]}}")
    assert columns(registration)["x"] == [F16] * 4 + [F32] * 4
    assert columns(registration)["i"] == ["int32", "int32", "int64", "int64"] * 2
    assert columns(registration, key="format")["i"] == ["ND", "NCHW"] * 4
    assert columns(registration, key="unknown_shape_format") == {"x": None, "i": None, "y": None}


@pytest.mark.parametrize(
    ("spelling", "dtype"),
    [
        *((spelling, F32) for spelling in ("float", "fp32", "DT_FLOAT", "DT_FLOAT32", "Float32")),
        *((spelling, BF16) for spelling in ("bf16", "ge::DT_BF16", "DT_BFLOAT16")),
        ("half", F16),
        ("float64", "double"),
    ],
)
def test_every_spelling_of_a_dtype_gives_canns_enumerator(ws, spelling, dtype):
    registration = ws.registered(
        f"signatures: {{T: '{spelling}'}}\ndefaults: {{format: format_nchw, param_type: OPTIONAL}}"
    )
    ws.run("render")
    assert meaning(ws.show("generated/op_host/scale_def.cpp")) == meaning(registration)
    assert (
        registration["inputs"][0] | {"dtype": [dtype], "format": ["NCHW"], "param_type": "optional"}
        == registration["inputs"][0]
    )


def test_defaults_give_way_to_a_tensors_keys_and_their_rivals(ws):
    registration = ws.registered("""
        defaults: {dtype: T, format: NCHW, auto_contiguous: true}
        inputs:
          x: {}
          listed: {dtype_list: [int8], format_list: [ND]}
          bare: {format: null, auto_contiguous: false}
        outputs: {y: {follow: x}}
    """)
    assert [sorted(set(t) - {"name", "param_type"}) for t in registration["inputs"] + registration["outputs"]] == [
        ["auto_contiguous", "dtype", "format", "unknown_shape_format"],
        ["auto_contiguous", "dtype_list", "format_list"],
        ["dtype"],
        ["follow"],
    ]


@pytest.mark.parametrize(
    ("written", "registered", "call"),
    [
        ("string", ("string", False, ""), ".AttrType(REQUIRED).String()"),
        ("{type: bool, default: false}", ("bool", True, False), ".AttrType(OPTIONAL).Bool(false)"),
        ("{type: int, optional: true, implied_default: 1}", ("int", True, 0), ".AttrType(OPTIONAL).Int()"),
        ("{type: int, default: 3, optional: false}", ("int", False, 3), ".AttrType(REQUIRED).Int(3)"),
        ("{type: dtype, default: int64}", ("int", True, 9), ".Int(ge::DT_INT64)"),
        ("{type: float, default: 1e-5}", ("float", True, 1e-5), ".Float(1e-05f)"),
        ("{type: float, default: 2}", ("float", True, 2.0), ".Float(2.0f)"),
        ("{type: float, default: .inf}", ("float", True, "inf"), "infinity()"),
        ("{type: string, default: NO}", ("string", True, "NO"), '.String("NO")'),
        ("{type: string, default: off}", ("string", True, "off"), '.String("off")'),
        ("{type: string, default: 1.10}", ("string", True, "1.10"), '.String("1.10")'),
        ("{type: string, default: True}", ("string", True, "True"), '.String("True")'),
        ("{type: int, default: 010}", ("int", True, 10), ".Int(10)"),
        ("{type: list_bool, default: [true, false]}", ("list_bool", True, [True, False]), ".ListBool({true, false})"),
        ("{type: list_list_int, default: [[1], [2, 3]]}", ("list_list_int", True, [[1], [2, 3]]), "({{1}, {2, 3}})"),
    ],
)
def test_attributes(ws, written, registered, call):
    [attr] = ws.registered(f"attrs: {{N: {written}}}")["attrs"]
    ws.run("render")
    assert (attr["name"], attr["type"], attr["optional"], attr["default"]) == ("N", *registered)
    assert call in ws.read("generated/op_host/scale_def.cpp")


def test_names_that_yaml_1_1_reads_as_bools_are_names(ws):
    assert list(columns(ws.registered("inputs: {on: T, no: T}\noutputs: {y: T, n: T}"))) == ["on", "no", "y", "n"]


def test_anchors_and_merge_keys(ws):
    registration = ws.registered("""
        inputs:
          x: &loose {dtype: T, param_type: optional}
          w: *loose
          b: {<<: *loose, dtype: int8}
    """)
    assert [(t["param_type"], t["dtype"][0]) for t in registration["inputs"]] == [
        ("optional", d) for d in (F16, F16, "int8")
    ]


def test_config_starts_from_the_six_flags(ws):
    registration = ws.registered("""
        aicore:
          - socs: ascend910b
            config: {dynamic_format: false, precision_reduce: null, opFile.value: 1.10, jitCompile.flag: false}
    """)
    assert registration["socs"]["ascend910b"]["config"] == {
        "dynamicCompileStatic.flag": "true",
        "dynamicFormat.flag": "false",
        "dynamicRankSupport.flag": "true",
        "dynamicShapeSupport.flag": "true",
        "needCheckSupport.flag": "false",
        "opFile.value": "1.10",
        "jitCompile.flag": "false",
    }


def test_a_chips_axes_stand_where_those_that_they_replace_stood(ws):
    registration = ws.registered("""
        signatures: {I: [int32, int64], T: [float16, float32]}
        inputs: {x: T, i: I}
        aicore:
          - {socs: [ascend910b], signatures: {T: [int8, bool]}}
          - socs: [ascend950]
            signatures: {Y: [int8, bool]}
            outputs: {y: Y}
    """)
    assert columns(registration)["x"] == ["int8", "int8", "bool", "bool"]
    assert columns(registration, "ascend950")["y"] == ["int8", "bool"] * 4
    assert columns(registration, "ascend950")["x"] == [F16] * 4 + [F32] * 4


def test_a_patch_keeps_what_it_does_not_name_and_carries_followers_along(ws):
    registration = ws.registered("""
        inputs: {x: {dtype: T, auto_contiguous: true, param_type: optional}}
        outputs: {y: {follow: x}}
        aicore: [{socs: [ascend910b], inputs: {x: {dtype: [int8, bool], format: NCHW}}}]
    """)
    [x], [y] = (registration["socs"]["ascend910b"][side] for side in ("inputs", "outputs"))
    assert (x["auto_contiguous"], x["param_type"]) == (True, "optional")
    assert (y["dtype"], y["format"]) == (["int8", "bool"], ["NCHW"] * 2)


def test_a_chip_with_other_signatures_does_not_repeat_a_bin_query_list_of_the_old_length(ws):
    ws.spec("""
        inputs: {x: {dtype: T, dtype_for_bin_query: [int8, int8]}}
        aicore: [{socs: [ascend910b], signatures: {T: [float16]}}]
    """)
    ws.run("render")
    assert ws.read("generated/op_host/scale_def.cpp").count("DataTypeForBinQuery") == 1


def test_an_op_may_declare_its_tensors_on_chips_alone(ws):
    registration = ws.registered("inputs: {}\noutputs: {}\naicore: [{socs: [ascend910b], inputs: {x: T}}]")
    assert (registration["inputs"], columns(registration)) == ([], {"x": [F16, F32]})


def test_an_op_for_ai_cpu_alone_has_sets_and_no_formats(ws):
    registration = ws.registered("inputs: {x: T, n: [int8, int32, int64]}\naicore: []\naicpu: {user_defined: true}")
    assert [set(tensor) for tensor in registration["inputs"]] == [{"name", "param_type", "dtype"}] * 2
    assert [len(tensor["dtype"]) for tensor in registration["inputs"]] == [2, 3]
    assert registration["aicpu"]["opInfo.userDefined"] == "True"


def test_sets_stand_for_lists_and_inside_them(ws):
    ws.write(
        "opgen.yaml", "sets: {floats: [half, fp32], wide: [floats, int8], a2: [ascend910b, new1]}\nextra_socs: [new1]"
    )
    registration = ws.registered("signatures: {T: [wide, bool]}\naicore: [{socs: a2}]")
    assert columns(registration, "new1")["x"] == [F16, F32, "int8", "bool"]
    assert ws.rules("lint") == []
