"""Generated C++, compiled against the recording stand-ins and run."""

import json

from support.meaning import meaning
from support.workspace import ALL_KINDS, ROOT

import opgen

NAMES = sorted(path.stem for path in ROOT.glob("specs/*.yaml"))


def verdicts(compiled, path, op, cases):
    """What a registered support check says to each set of attributes."""
    ask = f"""
        ge::AscendString result;
        bool passed = optiling::supportChecks.at("{op}")(ge::Operator{{ATTRS}}, result) == ge::GRAPH_SUCCESS;
        std::printf("[%s, %s]\\n", passed ? "true" : "false", result.text.c_str());
    """
    attrs = (", ".join(f'{{"{name}", {value}}}' for name, value in case.items()) for case in cases)
    main = "".join("{" + ask.replace("ATTRS", f"{{{text}}}") + "}" for text in attrs)
    return [(passed, reply["isSupported"], reply["reason"]) for passed, reply in compiled(path, main=main)[1:]]


def test_defs_register_what_the_specs_say(compiled):
    printed = compiled(*(ROOT / f"generated/op_host/{name}_def.cpp" for name in NAMES), isolated=True)
    for name, registration in zip(NAMES, printed, strict=True):
        assert registration == meaning(opgen.load(ROOT / f"specs/{name}.yaml").registration()), name


def test_support_check_of_dynamic_stitch(compiled):
    cases = [{"N": 0}, {"N": 1}, {"N": 64}, {"N": 65}, {}]
    yes, no = (True, "True", "CheckSupported success."), (False, "False", "attr out of range.")
    found = verdicts(compiled, ROOT / "generated/op_host/dynamic_stitch_def.cpp", "DynamicStitch", cases)
    assert found == [no, yes, yes, no, (False, "False", "GetAttr N error")]


def test_support_check_of_several_attributes(ws, compiled):
    ws.spec("""
        attrs: {size: int, rate: float}
        constants: {MOST: 5000000000}
        check_support: {size: {max: MOST}, rate: {min: 0.5}}
    """)
    ws.run("render")
    cases = [{"size": 5e9, "rate": 0.5}, {"size": 5e9 + 1, "rate": 1}, {"size": -1, "rate": 0.25}, {"size": 1}]
    found = verdicts(compiled, "generated/op_host/scale_def.cpp", "Scale", cases)
    assert [passed for passed, *_ in found] == [True, False, False, False]


def test_every_setter_compiles_and_registers(ws, compiled):
    path = ws.write("specs/everything.yaml", (ROOT / "tests/cases/everything.yaml").read_text())
    ws.write("opgen.yaml", ALL_KINDS)
    ws.run("render")
    definition, prototype = compiled("generated/op_host/everything_def.cpp", "generated/op_graph/everything_proto.h")
    assert definition == meaning(ws.show(path))
    assert meaning(ws.show("generated/op_host/everything_def.cpp")) == meaning(ws.show(path))
    assert prototype["op"] == "Everything"


def test_prototypes_declare_what_the_specs_say(compiled):
    printed = compiled(*(ROOT / f"generated/op_graph/{name}_proto.h" for name in NAMES))
    prototypes = {prototype["op"]: prototype["items"] for prototype in printed}
    floats = ["float16", "float32", "bfloat16"]
    assert len(prototypes) == len(NAMES)
    assert prototypes["ReduceVar"] == [
        ["INPUT", "x", floats],
        ["OUTPUT", "var", floats],
        ["OUTPUT", "mean", floats],
        ["ATTR", "dim", "ListInt", []],
        ["ATTR", "correction", "Int", 1],
        ["ATTR", "keepdim", "Bool", False],
        ["ATTR", "is_mean_out", "Bool", True],
    ]
    assert [item[:2] for item in prototypes["Split"]][2:] == [["DYNAMIC_OUTPUT", "y"], ["REQUIRED_ATTR", "num_split"]]
    assert prototypes["DynamicStitch"][0] == ["DYNAMIC_INPUT", "indices", ["int32"]]
    assert prototypes["DistributeBarrier"][1] == ["OPTIONAL_INPUT", "time_out", ["int32"]]


def test_prototype_has_the_dtypes_of_all_chips_and_the_extra_ones(ws, compiled):
    ws.write("opgen.yaml", ALL_KINDS)
    ws.spec("""
        inputs:
          x: {dtype: T, proto_extra_dtypes: [double, float16]}
        aicore:
          - socs: [ascend910b]
          - {socs: [ascend950], signatures: {T: [bfloat16]}}
    """)
    ws.run("render")
    assert compiled("generated/op_graph/scale_proto.h")[0]["items"] == [
        ["INPUT", "x", ["float16", "float32", "bfloat16", "double"]],
        ["OUTPUT", "y", ["float16", "float32", "bfloat16"]],
    ]
    assert "DT_DOUBLE" not in ws.read("generated/op_host/scale_def.cpp")


def test_extreme_defaults_arrive_as_typed(ws, compiled):
    defaults = {
        "int": [-(2**63), 2**63 - 1],
        "float": ["inf", "-inf", "nan", 1e-45, 3.4028235e38, 1],
        "list_int": [[], [0], [-(2**63), 1], [2, 5]],
        "list_float": [[0], [1, "inf"]],
        "list_bool": [[False], [True, False]],
        "list_list_int": [[], [[]], [[0]], [[2, 5]], [[1], [2]], [[], []]],
    }
    cases = [(type_, value) for type_, values in defaults.items() for value in values]
    ws.write("opgen.yaml", ALL_KINDS)
    ws.spec("attrs: " + json.dumps({f"a{i}": {"type": t, "default": value} for i, (t, value) in enumerate(cases)}))
    ws.run("render")
    expected = meaning([value for _, value in cases])
    definition, prototype = compiled("generated/op_host/scale_def.cpp", "generated/op_graph/scale_proto.h")
    assert [attr["default"] for attr in definition["attrs"]] == expected
    assert [item[3] for item in prototype["items"][2:]] == expected
    assert [attr["default"] for attr in meaning(ws.show("generated/op_host/scale_def.cpp"))["attrs"]] == expected
