"""`opgen.infer_shapes`: the forms of a call, the eight specs' rules, and CANN's recorded answers."""

import gzip
import json
import re

import numpy as np
import pytest
from support.workspace import ROOT

import opgen


def infer(name, inputs, attrs=None):
    return opgen.infer_shapes(opgen.load(ROOT / "specs" / f"{name}.yaml"), inputs, attrs)


@pytest.mark.parametrize(
    ("name", "inputs", "attrs", "expected"),
    [
        ("broadcast_to", {"x": [3, 1], "shape": {"value": [-1, 2, -1, 0]}}, {}, {"y": [1, 2, 3, 0]}),
        ("broadcast_to", {"x": [3, 1], "shape": [3]}, {}, {"y": [-1, -1, -1]}),
        ("cast", {"x": [-2]}, {"dst_type": "fp16"}, {"y": [-2]}),
        ("distribute_barrier", {"x_ref": [5], "elastic_info": [8]}, {"group": "g", "world_size": 2}, {"x_ref": [5]}),
        (
            "dynamic_stitch",
            {"indices": [{"value": 6}, {"value": [[1]]}], "x": [[4], [1, 1, 4]]},
            {"N": 2},
            {"y": [7, 4]},
        ),
        ("dynamic_stitch", {"indices": [{"value": []}], "x": [[0, 4]]}, {}, {"y": [0, 4]}),
        ("dynamic_stitch", {"indices": [[2]], "x": [[2, 4]]}, {}, {"y": [-1, 4]}),
        ("matrix_diag", {"x": (2, np.int64(3))}, None, {"y": [2, 3, 3]}),
        ("matrix_diag", {"x": [-2]}, None, {"y": [-2]}),
        ("reduce_var", {"x": [4, 5]}, None, {"var": [], "mean": []}),
        ("reduce_var", {"x": [-1, 5]}, {"dim": (-1,), "keepdim": True}, {"var": [-1, 1], "mean": [-1, 1]}),
        ("rms_norm", {"x": [2, 3, 4], "gamma": [3, 4]}, None, {"y": [2, 3, 4], "rstd": [2, 1, 1]}),
        ("split", {"split_dim": {"value": np.array([-1])}, "x": [2, 6]}, {"num_split": 2}, {"y": [[2, 3], [2, 3]]}),
    ],
)
def test_the_rules_of_the_specs(name, inputs, attrs, expected):
    assert infer(name, inputs, attrs) == expected


@pytest.mark.parametrize(
    ("name", "inputs", "attrs"),
    [
        ("broadcast_to", {"x": [3], "shape": {"value": [1]}}, {}),
        ("broadcast_to", {"x": [1], "shape": {"value": [-2]}}, {}),
        ("broadcast_to", {"x": [1], "shape": [9]}, {}),
        ("distribute_barrier", {"x_ref": [5], "time_out": [2]}, {"group": "g", "world_size": 2}),
        ("dynamic_stitch", {"indices": [{"value": [-1]}], "x": [[1]]}, {}),
        ("dynamic_stitch", {"indices": [[1], [1]], "x": [[1, 2], [1, 3]]}, {"N": 2}),
        ("matrix_diag", {"x": []}, {}),
        ("reduce_var", {"x": [4, 5]}, {"dim": [1, -1]}),
        ("reduce_var", {"x": [4, 5]}, {"dim": [2]}),
        ("rms_norm", {"x": [2, 3], "gamma": [2]}, {}),
        ("split", {"split_dim": {"value": 0}, "x": [5]}, {"num_split": 2}),
    ],
)
def test_the_specs_reject_what_their_ops_do(name, inputs, attrs):
    with pytest.raises(opgen.ShapeError):
        infer(name, inputs, attrs)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"lists": []}, "inputs.lists: unknown input 'lists'; did you mean 'list'?"),
        ({"x": None}, "the input 'x' is missing"),
        ({"x": 3}, "inputs.x: this does not describe a tensor"),
        ({"x": np.ones(2, int)}, "inputs.x: this does not describe a tensor"),
        ({"x": [2, True]}, "inputs.x[1]: this is not a valid dimension"),
        ({"x": [2, -2]}, "inputs.x[1]: the dimension is out of range"),
        ({"x": [1] * 26}, "inputs.x: the rank exceeds"),
        ({"x": [2**63]}, "inputs.x[0]: the dimension is out of range"),
        ({"x": {"shpe": [2]}}, "did you mean 'shape'?"),
        ({"x": {"dtype": "int8"}}, "the tensor has no shape"),
        ({"x": {"shape": [2], "format": "NHCW"}}, "inputs.x.format: unknown format"),
        ({"x": {"shape": [2], "range": [1, 0]}}, "inputs.x.range: this is not a range"),
        ({"x": {"value": [[1], [2, 3]]}}, "the rows differ in length"),
        ({"x": {"value": [1, [2]]}}, "an element is not a number"),
        ({"x": {"value": [1, 2], "shape": [3]}}, "the value has 2 elements"),
        ({"x": {"value": [[1, 2]], "shape": [2, 1]}}, "the value has the shape [1, 2]"),
        ({"x": {"value": [1], "shape": [-1, -1]}}, "a tensor with a value must have a known shape"),
        ({"x": {"value": [128], "dtype": "int8"}}, "does not fit in int8"),
        ({"list": [2, 3]}, "'list' is dynamic"),
        ({"list": [{"value": [0.5]}]}, "inputs.list[0].value: the shape rule reads this tensor's values"),
        ({"n": 1.5}, "attrs.n: this is not a value of type int"),
        ({"n": None}, "the attribute 'n' is missing"),
    ],
)
def test_a_wrong_argument_is_named_and_is_no_shape_error(ws, change, message):
    path = ws.spec("""
        inputs: {x: T, list: {dtype: int64, param_type: dynamic}}
        attrs: {n: int}
        shapes: y = [v for t in list for v in values(t)]
    """)
    inputs = {"x": [2], "list": [], "n": 1} | change
    attrs = {"n": inputs.pop("n")}
    with pytest.raises(ValueError, match=re.escape(message)) as raised:
        opgen.infer_shapes(opgen.load(path), inputs, attrs)
    assert not isinstance(raised.value, opgen.ShapeError)


def test_attributes_have_the_values_that_cann_holds(ws):
    path = ws.spec("""
        attrs:
          implied: {type: int, optional: true, implied_default: 7}
          bare: {type: int, optional: true}
          to: {type: dtype, default: int64}
          eps: float
        shapes: y = [implied, bare, to, 1 if eps == 0.1 else 0]
    """)
    assert opgen.infer_shapes(opgen.load(path), {"x": []}, {"eps": 0.1}) == {"y": [7, 0, 9, 1]}


def test_a_spec_without_a_rule(ws):
    with pytest.raises(ValueError, match="has no shape rule"):
        opgen.infer_shapes(opgen.load(ws.spec()), {"x": [1]})


def test_every_recorded_answer(ws, reference_data):
    wrong = []
    calls = 0
    for line in gzip.decompress((reference_data / "recorded" / "shapes.jsonl.gz").read_bytes()).splitlines():
        record = json.loads(line)
        spec = opgen.load(ws.write("op.yaml", json.dumps(record["spec"])))
        for call in record["calls"]:
            calls += 1
            try:
                shapes = opgen.infer_shapes(spec, call["inputs"], call.get("attrs"))
            except opgen.ShapeError:
                shapes = None
            if shapes and "outputs" in call:  # some records leave out an output
                shapes = {name: shapes[name] for name in call["outputs"]}
            if shapes != call.get("outputs"):
                wrong.append((spec.op, call, shapes))
    assert wrong == []
    assert calls == 1211
