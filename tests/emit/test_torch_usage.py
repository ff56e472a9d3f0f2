"""`show` and the docs page say how to call an op from PyTorch."""

import ast

import pytest

PROJECT = "files: {docs: '{name}.md', binding: '{name}_torch.cpp'}\nbinding: {namespace: my_ops, prefix: npu_}\n"
NO_CORE = "it runs on no AI Core, so op_build writes no aclnn function"
PAGE = "scale.md"


@pytest.mark.parametrize(
    ("changes", "call", "schema"),
    [
        (
            "attrs: {axis: {type: int}, eps: {type: float, default: 0.5}}\nshapes: y = x",
            "y = torch.ops.my_ops.npu_scale(x, axis=axis)",
            "my_ops::npu_scale(Tensor x, *, int axis, float eps=0.5) -> Tensor",
        ),
        (
            "outputs: {x: T}\nshapes: assert len(x) == 2",
            "torch.ops.my_ops.npu_scale(x)",
            "my_ops::npu_scale(Tensor(a!) x) -> ()",
        ),
    ],
)
def test_the_call_and_the_schema(ws, changes, call, schema):
    ws.write("opgen.yaml", PROJECT)
    path = ws.spec(changes)
    assert ws.run("show", path).stdout.endswith(f"\nPyTorch\n  {call}\n  {schema}\n")
    ws.run("render")
    assert f"```python\n{call}\n```" in ws.read(PAGE)
    assert f"```text\n{schema}\n```" in ws.read(PAGE)


def test_a_long_call_is_wrapped(ws):
    ws.write("opgen.yaml", PROJECT)
    inputs = ", ".join(f"input_number_{number}: T" for number in range(12))
    ws.spec(f"inputs: {{x: T, {inputs}}}\nshapes: y = x")
    ws.run("render")
    section = ws.read(PAGE).partition("## PyTorch")[2].partition("## Shapes")[0]
    assert max(map(len, section.splitlines())) <= 120
    [statement] = ast.parse(section.split("```")[1].removeprefix("python")).body
    assert len(statement.value.args) == 13


@pytest.mark.parametrize(
    ("changes", "ending"),
    [
        ("shapes: y = x\nskip: [binding]", ""),
        ("shapes: y = x\naicore: []\naicpu: {}", f"  no binding: {NO_CORE}\n"),
    ],
)
def test_no_call_is_given_without_a_binding(ws, changes, ending):
    ws.write("opgen.yaml", PROJECT)
    assert ws.run("show", ws.spec(changes)).stdout.partition("\nPyTorch\n")[2] == ending
    ws.run("render")
    assert "torch.ops" not in ws.read(PAGE)
