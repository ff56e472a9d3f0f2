"""msopgen's JSON, as msopgen takes it."""

import json

import pytest

X = {"name": "x", "format": ["ND"], "type": ["fp16"]}
OP = {"op": "Pool2DCustom", "input_desc": [X], "output_desc": [X | {"name": "y"}]}


def imported(ws, op, soc="ascend910b", name="op.json"):
    ws.run("import", ws.write(name, json.dumps([op])), "--soc", soc, "--strict")
    return ws.show("pool2_d_custom.yaml")


def test_extra_keys_nulls_and_an_empty_param_type(ws):
    tensor = X | {"param_type": "", "shape": [4], "ori_format": ["NCHW"]}
    registration = imported(ws, OP | {"note": "Pools.", "attr": None, "input_desc": [tensor]}, name="OP.JSON")
    assert registration["attrs"] == []
    assert registration["inputs"][0]["param_type"] == "required"
    assert ws.run("render").stdout == "wrote generated/op_host/pool2_d_custom_def.cpp\n"


@pytest.mark.parametrize(
    ("type_", "written", "value"),
    [
        ("float", "0.25f", 0.25),
        ("float", "-1e2F", -100.0),
        ("listFloat", "{1.f, .5f}", [1.0, 0.5]),
        ("int", "7LL", 7),
        ("int", "0x1f", 31),
        ("int", "010", 8),
        ("int", "-010L", -8),
        ("int", "-0X1Fll", -31),
        ("int", "0b101", 5),
        ("int", "1'000", 1000),
        ("int", "0", 0),
        ("float", "010", 8.0),
        ("float", "010.5", 10.5),
        ("float", "0x1.8p1", 3.0),
        ("float", "2f", 2.0),
        ("list_int", "{010, 0x10, -1}", [8, 16, -1]),
        ("list_int", ["010", 10], [8, 10]),
        ("list_int", "{}", []),
        ("list_int", {}, []),
        ("bool", 0, False),
        ("bool", "1", True),
        ("list_bool", [1, 0], [True, False]),
        ("string", "0.5f \U0001f600 \\ud83d\\ude00", "0.5f \U0001f600 \\ud83d\\ude00"),
    ],
)
def test_defaults(ws, type_, written, value):
    attr = {"name": "a", "param_type": "optional", "type": type_, "default_value": written}
    assert repr(imported(ws, OP | {"attr": [attr]})["attrs"][0]["default"]) == repr(value)


@pytest.mark.parametrize(
    ("type_", "written", "hint"),
    [
        ("int", "08", "write a decimal number"),
        ("int", "0o17", "write a decimal number"),
        ("list_int", 3, "write [3]"),
        ("list_bool", True, "write [true]"),
        ("list_list_int", 3, "write [[3]]"),
        ("list_int", 1.5, "write a list, such as [1, 2]"),
        ("list_int", {"a": 1}, "write a list, such as [1, 2]"),
        ("list_int", [[1]], "write an integer"),
        ("int", [1], "change the type to list_int"),
        ("int", [0.5], "write an integer"),
    ],
)
def test_the_hint_for_a_default_leads_to_one_that_is_accepted(ws, type_, written, hint):
    attr = {"name": "a", "param_type": "optional", "type": type_, "default_value": written}
    path = ws.write("op.json", json.dumps(OP | {"attr": [attr]}))
    assert f"help: {hint}" in ws.run("import", path, "--soc", "ascend910b", status=1).output


def test_compute_units(ws):
    registration = imported(ws, OP, "ai_core-Ascend910B1,ai_core-ascend910B4,Ascend310P3,ai_core-Ascend910_9391")
    assert sorted(registration["socs"]) == ["ascend310p", "ascend910_93", "ascend910b"]


@pytest.mark.parametrize(
    ("changes", "rule"),
    [
        ({"input_desc": [{"name": "x", "type": "fp16", "fromat": "NCHW"}]}, "unknown-key"),
        ({"input_desc": [{"name": "x", "type": "fp16", "layout": "NCHW"}]}, "unknown-key"),
        ({"input_desc": [X | {"paramType": "optional"}]}, "unknown-key"),
        ({"params": [{"name": "a", "type": "int"}]}, "unknown-key"),
        ({"attr": [{"name": "a", "type": "int", "value": 3}]}, "unknown-key"),
        ({"attr": [{"name": "a", "type": "bool", "default_value": 2}]}, "invalid-default"),
    ],
)
def test_a_slip_is_reported_and_nothing_is_written(ws, changes, rule):
    assert ws.rules("import", ws.write("op.json", json.dumps(OP | changes)), "--soc", "ascend910b") == [rule]
    assert list(ws.files()) == ["op.json"]


@pytest.mark.parametrize("command", ["lint", "show"])
def test_other_commands_point_to_import(ws, command):
    printed = ws.run(command, ws.write("op.json", json.dumps(OP)), status=1).stderr
    assert "only 'opgen import' reads msopgen's JSON" in printed
    assert "OP_ADD" not in printed


def with_default(text):
    """JSON in which `text` is the end of an attribute, on line 2."""
    return json.dumps(OP)[:-1] + ', "attr": [{"name": "a", "param_type": "optional", "type": "string",\n' + text + "}]}"


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ('"default_value": \u201csame\u201d', 18),
        ('"default_value": same // or valid', 18),
        ('"default_value"\uff1a"same"', 16),
        ('"default_value": "a\tb"', 20),
        ('// how to pad\n"default_value": "same"', 1),
    ],
)
def test_text_that_is_not_json_is_reported_where_it_is(ws, text, column):
    [finding] = ws.findings("import", ws.write("op.json", with_default(text)), "--soc", "ascend910b")
    assert (finding["rule"], finding["line"], finding["column"]) == ("yaml-syntax", 2, column)
    assert list(ws.files()) == ["op.json"]


def test_a_trailing_comma_is_allowed(ws):
    ws.run("import", ws.write("op.json", with_default('"default_value": "[a,]",\n')), "--soc", "ascend910b")
    assert ws.show("pool2_d_custom.yaml")["attrs"][0]["default"] == "[a,]"


@pytest.mark.parametrize("written", [" NCHW ", [" NCHW "]])
def test_spaces_around_a_format(ws, written):
    registration = imported(ws, OP | {"input_desc": [X | {"format": written}]})
    assert registration["inputs"][0]["format"] == ["NCHW"]
