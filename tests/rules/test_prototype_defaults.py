"""A float default may be rounded differently in the prototype, but it may not be another number."""

import pytest

PROTO = """\
REG_OP(Scale)
    .INPUT(x, TensorType::ALL())
    .OUTPUT(y, TensorType::ALL())
    .ATTR(rate, {})
    .OP_END_FACTORY_REG(Scale)
"""


@pytest.mark.parametrize(
    ("ours", "theirs", "rules"),
    [
        ("float, default: 0.16666667", "Float, 0.16666666", []),  # neighbours in float32
        ("float, default: 0.16666667", "Float, 0.1666666", ["proto-default"]),
        ("float, default: 1e-12", "Float, 0.0", ["proto-default"]),
        ("list_float, default: [1, 0.16666667]", "ListFloat, {1.0, 0.16666666}", []),
        ("list_float, default: [1, 0.16666667]", "ListFloat, {1.0, 0.1666666}", ["proto-default"]),
    ],
)
def test_floats_may_differ_only_by_rounding(ws, ours, theirs, rules):
    spec = ws.spec(f"attrs: {{rate: {{type: {ours}}}}}")
    ws.write("scale/op_graph/scale_proto.h", PROTO.format(theirs))
    assert ws.rules("lint", ws.write("scale/op_host/scale.yaml", ws.read(spec))) == rules
