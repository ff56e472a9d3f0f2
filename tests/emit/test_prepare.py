"""The key `prepare`, as the function of that name and as the test kit's `customize_inputs`."""

import runpy

import numpy as np
import pytest

ROWS = """
    inputs: {x: T, from: int32, more: {dtype: T, param_type: dynamic}, bias: {dtype: T, param_type: optional}}
    attrs: {lambda: {type: int, default: 1}}
    reference: return x[from_]
    prepare: |
      x[0] = lambda_
      return x, np.abs(from_) % float(len(x)), [-each for each in more], bias
"""


@pytest.fixture
def build(ws):
    def build(changes):
        ws.spec(changes)
        ws.run("render")
        return runpy.run_path(str(ws.root / "generated/reference/scale_ref.py"))

    return build


def test_prepare_returns_copies_with_the_dtypes_of_the_inputs(build):
    zeros = np.zeros(3, np.float16)
    x, rows, [more], bias = build(ROWS)["prepare"](zeros, np.int32([-7, 5]), [zeros + 2], lambda_=4)
    assert (x.tolist(), rows.tolist(), more.tolist(), bias) == ([4, 0, 0], [1, 2], [-2, -2, -2], None)
    assert (x.dtype, rows.dtype) == (np.float16, np.int32)
    assert not zeros.any()


def test_the_kit_gets_its_inputs_back_in_the_shapes_that_it_gave(build):
    module = build(ROWS)
    customize = module["ScaleSpec"].customize_inputs
    assert module[module["__input__"]["kernel"]["scale"]] is customize
    case = {"lambda": 4, "input_ori_shapes": ((3,), (), ((),), None), "testcase_name": "first"}
    x, row, [more], bias = customize(np.zeros(3, np.float16), np.int32([-7]), [np.float16([2])], None, **case)
    assert (x.tolist(), row.tolist(), more.tolist(), bias) == ([4, 0, 0], [1], [-2], None)


@pytest.mark.parametrize("returned", ["x[:1], more", "None, more", "x, []", "x, more[0]", "x, [x[:1]]", "x"])
def test_prepare_can_change_only_values(build, returned):
    inputs = "inputs: {x: T, more: {dtype: T, param_type: dynamic}}"
    prepare = build(f"{inputs}\nreference: return x\nprepare: return {returned}".replace("prepare: ", "prepare: |\n  "))
    with pytest.raises(TypeError, match=r"can change only the values|must return x, more"):
        prepare["prepare"](np.ones(2), [np.ones(2)])


def test_prepare_can_ask_for_formats(build):
    module = build("""
        signatures: {T: [float16], F: [NCHW, NHWC]}
        inputs: {x: {dtype: T, format: F}}
        reference: return x
        prepare: return x * format_of(x).index("C")
    """)
    assert module["prepare"](np.ones(1), input_formats={"x": "NCHW"}) == [1]
    assert module["customize_inputs"](np.ones(1), input_ori_formats=("NHWC",)) == [3]


def test_an_input_can_be_named_prepare(build):
    module = build("inputs: {prepare: T, stored: T}\nreference: return stored\nprepare: return stored, prepare")
    assert module["customize_inputs"](np.ones(1), np.zeros(1)) == [0, 1]


@pytest.mark.parametrize(
    ("code", "rule"), [("return torch.abs(x)", "undefined-name"), ("return (", "invalid-reference")]
)
def test_the_code_is_checked(ws, code, rule):
    ws.spec(f"reference: return x\nprepare: {code}")
    assert ws.rules("lint") == [rule]
