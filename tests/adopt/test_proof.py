"""`import` reads its own results back, so a fault in a writer cannot change a prototype or a README."""

# ruff: noqa: RUF001

import pytest
from support.workspace import BODY, cpp_def

from opgen.adopt import importer
from opgen.emit import proto

PROTO = "math/scale/op_graph/scale_proto.h"
PROTOTYPE = """\
#include "graph/operator_reg.h"
namespace ge {
/**
*@brief Multiplies by a rate.

*@par Inputs:
*x: The values.
*@attention Constraints:
*Rank 8 at most.
*/
REG_OP(Scale)
    .INPUT(x, TensorType({DT_FLOAT16, DT_FLOAT, DT_DOUBLE}))
    .OUTPUT(y, TensorType({DT_FLOAT16, DT_FLOAT}))
    .ATTR(rate, Float, 0.5)
    .OP_END_FACTORY_REG(Scale)
}
"""
README = """\
# Scale

| 产品 | 是否支持 |
|--|:-:|
| <term>Ascend 950PR/Ascend 950DT</term> | × |
| <term>Atlas A3 训练系列产品/Atlas A3 推理系列产品</term> | √ |
| <term>Atlas A2 训练系列产品/Atlas A2 推理系列产品</term> | √ |
| <term>Atlas 200I/500 A2 推理产品</term> | × |
| <term>Atlas 推理系列产品</term> | × |
| <term>Atlas 训练系列产品</term> | × |

<table>
  <tr><th>参数名</th><th>输入/输出/属性</th><th>描述</th><th>数据类型</th><th>数据格式</th></tr>
  <tr><td>x</td><td>输入</td><td>数值。</td><td>FLOAT、FLOAT16</td><td>ND</td></tr>
  <tr><td>y</td><td>输出</td><td>结果。</td><td>FLOAT、FLOAT16</td><td>ND</td></tr>
</table>
"""


@pytest.fixture(autouse=True)
def repo(ws):
    ws.write("math/scale/op_host/scale_def.cpp", cpp_def(BODY))
    ws.write(PROTO, PROTOTYPE)
    ws.write("math/scale/README.md", README)
    ws.run("init")


def spoil(monkeypatch, module, name, right, wrong):
    """Make a function that returns text write `wrong` for `right`."""
    function = getattr(module, name)

    def spoilt(*arguments, **keywords):
        text = function(*arguments, **keywords)
        assert right in text
        return text.replace(right, wrong)

    monkeypatch.setattr(module, name, spoilt)


@pytest.mark.parametrize(
    ("right", "wrong", "reason"),
    [
        ("[double]", "[int8]", "in the prototype, required input x (double, float16, float32) would become"),
        ("default: 0.5", "default: 0.25", "in the prototype, attribute rate (float, default 0.5) would become"),
        ("Multiplies", "Divides", "the comments of the prototype would change"),
        ("The values", "The keys", "the comments of the prototype would change"),
        ("Rank 8", "Rank 9", "the comments of the prototype would change"),
        ("also_on: [ascend910_93]", "", "the tables of the README would change"),
        ("结果", "数值", "the tables of the README would change"),
    ],
)
def test_a_spec_that_would_change_the_other_files_is_refused(ws, monkeypatch, right, wrong, reason):
    spoil(monkeypatch, importer, "spec_text", right, wrong)
    before = ws.files()
    finding = ws.findings("import", "--region", "math")[-1]
    assert finding["rule"] == "import-mismatch"
    assert reason in finding["message"]
    assert ws.files() == before


@pytest.mark.parametrize(
    ("right", "wrong", "reason"),
    [
        ("DT_DOUBLE", "DT_INT8", "input x (double, float16, float32) would become"),
        ("Rank 8 at most.", "", "some of its comments would be lost"),
        ("REG_OP(Scale)", "", "could not be read back"),
    ],
)
def test_a_prototype_that_would_be_rendered_differently_is_left_alone(ws, monkeypatch, right, wrong, reason):
    spoil(monkeypatch, proto, "emit", right, wrong)
    [finding] = ws.findings("import", "--region", "math")
    assert finding["rule"] == "not-adopted"
    assert reason in finding["message"]
    ws.run("render", "--force")
    assert ws.read(PROTO) == PROTOTYPE
