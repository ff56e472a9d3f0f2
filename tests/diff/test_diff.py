"""What `diff` says, and when it fails."""

import pytest
from support.changes import changes
from support.workspace import BODY, cpp_def

OPTIONAL = "{dtype: T, param_type: optional}"
TWO = "inputs: {x: T, w: T}"
CHIPS = "aicore: [{socs: [ascend910b]}, {socs: [ascend950]%s}]"
TIED = "signatures: {'T, I': [%s]}\ninputs: {x: T, i: I}"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "op: Shift", "!op renamed from Scale"),
        (CHIPS % "", "", "!ascend950: chip removed"),
        ("", CHIPS % "", "ascend950: chip added"),
        (CHIPS % "", CHIPS % ", signatures: {T: [half, float, bf16]}", "ascend950: bfloat16 added for x, y"),
        ("", "signatures: {T: [float16]}", "!ascend910b: float32 removed for x, y"),
        ("", "signatures: {T: [float32, float16]}", "ascend910b: signatures reordered"),
        (
            "",
            "signatures: {T: [half, float], F: [ND, NCHW]}\ndefaults: {format: F}",
            "ascend910b: format NCHW added for x, y",
        ),
        (
            TIED % "[[half, float], [int8, bool]]",
            TIED % "[[half, float], int8], [half, bool]",
            "!ascend910b: 1 signature removed: (x=float32, i=bool, y=float32)",
        ),
        (TWO, "", "!input w removed"),
        ("", "inputs: {data: T}", "!input x renamed to data"),
        (TWO, "inputs: {w: T, x: T}", "!inputs reordered from x, w to w, x"),
        ("", TWO, "!required input w added"),
        ("", f"inputs: {{x: T, w: {OPTIONAL}}}\naclnn: false", "optional input w added"),
        ("", f"inputs: {{w: {OPTIONAL}, x: T}}\naclnn: false", "!optional input w added before x"),
        (f"inputs: {{x: {OPTIONAL}}}", "", "!input x is now required, not optional"),
        ("", f"inputs: {{x: {OPTIONAL}}}", "input x is now optional, not required"),
        ("", "inputs: {x: {dtype: T, scalar: true}}", "!input x: scalar set to true"),
        ("inputs: {x: {dtype: T, scalar_list: true}}", "", "!input x: scalar_list unset (was true)"),
        ("inputs: {x: {dtype: T, proto_extra_dtypes: int8}}", "", "!int8 removed for x in the prototype"),
        ("", "inputs: {x: {dtype: T, proto_extra_dtypes: int8}}", "int8 added for x in the prototype"),
        ("", "defaults: {auto_contiguous: true}", "input x: auto_contiguous set to true"),
        ("", "defaults: {unknown_shape_format: null}", "ascend910b: unknown_shape_format changed for x, y"),
        ("attrs: {a: int}", "attrs: {a: float}", "!type of attribute a changed from int to float"),
        ("attrs: {a: {type: int, default: 1}}", "attrs: {a: int}", "!attribute a is now required"),
        (
            "attrs: {a: {type: int, default: 1}}",
            "attrs: {a: {type: int, default: 2}}",
            "!default of a changed from 1 to 2",
        ),
        (
            "attrs: {a: {type: int, optional: true}}",
            "attrs: {a: {type: int, optional: true, implied_default: 1}}",
            "!default of a changed from 0 to 1",
        ),
        ("", "attrs: {a: {type: int, default: 1}}\naclnn: false", "optional attribute a added"),
        (
            CHIPS % "",
            CHIPS % ", config: {dynamic_format: false}",
            "ascend950: dynamicFormat.flag changed from true to false",
        ),
        ("aicpu: {user_defined: true}", "", "!aicpu: engine removed"),
        ("aicpu: {}", "", "!aicpu: engine removed"),
        ("hostcpu: {user_defined: false}", "", "!hostcpu: engine removed"),
        ("", "aicpu: {}", "aicpu: engine added"),
        ("aicpu: {user_defined: true}", "aicpu: {}", "aicpu: opInfo.userDefined changed from True to False"),
        ("aicpu: {}", "aicpu: {user_defined: true}", "aicpu: opInfo.userDefined changed from False to True"),
        (
            "aicore: []\naicpu: {}",
            "aicore: []\naicpu: {}\ninputs: {x: [float16]}",
            "!aicpu: float32 removed for x",
        ),
        ("", "enable_fall_back: true", "enable_fall_back set to true"),
        ("", "torch: return x", "PyTorch function added"),
        ("tolerance: exact", "tolerance: {half: exact}", "tolerance changed"),
        ("reference: return x", "reference: return -x", "reference function changed"),
        (
            "attrs: {n: int}\ncheck_support: {n: {max: 8}}",
            "attrs: {n: int}\ncheck_support: {n: {max: 4}}",
            "support check of n changed from [-inf, 8] to [-inf, 4]",
        ),
    ],
)
def test_one_change(ws, old, new, expected):
    assert changes(ws, ws.spec(old, name="old"), ws.spec(new, name="new")) == [expected]


@pytest.mark.parametrize(
    "restyled",
    [
        "signatures: {}\ninputs: {x: [half, DT_FLOAT]}\noutputs: {y: [fp16, fp32]}",
        "cpp: {tables: static, config_name: other}\nbrief: New words.\nheader: New licence.",
        "reference: |\n  # A comment.\n  return (x)",
        "attrs: {a: {type: dtype, default: int32}}",
    ],
)
def test_style_is_no_change(ws, restyled):
    shared = {"reference": "return x", "attrs": "{a: {type: int, default: 3}}"}
    kept = "".join(f"\n{key}: {value}" for key, value in shared.items() if not restyled.startswith(key))
    old = ws.spec("\n".join(f"{key}: {value}" for key, value in shared.items()), name="old")
    assert changes(ws, old, ws.spec(restyled + kept, name="new")) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("aicpu: {}", "hostcpu: {}", ["!aicpu: engine removed", "hostcpu: engine added"]),
        ("aicpu: {}", "aicpu: {user_defined: false}", []),
        ("", "aicpu: {}\ninputs: {x: [float16]}", ["!float32 removed for x", "aicpu: engine added"]),
    ],
)
def test_engines_of_an_op_without_chips(ws, old, new, expected):
    shared = "aicore: []\ndefaults: {format: ND, unknown_shape_format: ND}\n"
    assert changes(ws, ws.spec(shared + old, name="old"), ws.spec(shared + new, name="new")) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("this->AICPU();", "!aicpu: engine removed"),
        ('OpAICoreConfig empty; this->AICore().AddConfig("ascend950", empty);', "!ascend950: chip removed"),
    ],
)
def test_a_def_loses_a_target_that_has_no_settings(ws, line, expected):
    old, new = ws.write("old_def.cpp", cpp_def(BODY + line)), ws.write("new_def.cpp", cpp_def(BODY))
    assert changes(ws, old, new) == [expected]


def test_a_def_against_a_spec_as_text_and_markdown(ws):
    paths = (
        ws.write("scale_def.cpp", cpp_def(BODY)),
        ws.spec("defaults: {unknown_shape_format: null}\nsignatures: {T: [half, int8]}"),
    )
    assert ws.run("diff", *paths, status=1).stdout == (
        "Scale (specs/scale.yaml)\n  [breaking] ascend910b: float32 removed for x, y\n"
        "  ascend910b: int8 added for x, y\n\n"
        "2 changes, 1 breaking.\n"
    )
    assert ws.run("diff", *paths, "--format", "markdown", status=1).stdout == (
        "**2 changes, 1 breaking.**\n\n### Scale (specs/scale.yaml)\n\n"
        "- **Breaking:** ascend910b: float32 removed for x, y\n- ascend910b: int8 added for x, y\n"
    )


def test_a_broken_file_is_not_called_unchanged(ws):
    result = ws.run("diff", ws.spec(), ws.spec("inputs: {x: flaot}", name="new"), status=1)
    assert result.stdout.startswith("Left out\n  specs/new.yaml: unknown dtype 'flaot'\n")
