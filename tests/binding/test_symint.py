"""Rules that are compiled for `SymInt` agree with the evaluator, on plain, backed and unbacked sizes."""

import math
import random
from dataclasses import replace
from pathlib import Path

import pytest

pytest.importorskip("torch")

import torch
from support.extension import load_library
from support.random_rules import INTERFACE, random_call, random_rule
from torch._dynamo.source import ConstantSource
from torch.fx.experimental.symbolic_shapes import DimDynamic, ShapeEnv
from torch.utils._sympy.interp import sympy_interp
from torch.utils._sympy.reference import PythonReferenceAnalysis

from opgen.base.widths import float32
from opgen.emit import symint
from opgen.emit.infershape.code import indented, wrapped
from opgen.model.vocabulary import DTYPES
from opgen.shapes.call import TensorCase
from opgen.shapes.checker import check_rule
from opgen.shapes.evaluator import ShapeError, evaluate

DRIVER = Path(__file__).with_name("symint_driver.h")
WRITTEN = {
    "broadcast": "y = broadcast(x, w)",
    "extremes": "y = [min(x[0], w[0]), max(x[0], 4), abs(x[0] - w[0])]",
    "division": "y = [ceil_div(x[0], 4), 9 + (3 - x[0]) // 2, (1 - x[0]) % 3, 9 + ceil_div(x[0], -2), x[0] // w[0]]",
    "floats": "y = [floor(x[0] * 0.7), ceil(x[0] / 4), 9 + int(2.5 - x[0]), ceil(x[0] * 0.1 * 10)]",
    "either": "assert x[0] == 3 or x[0] == w[0], 'x must fit w'\ny = x",
    "choice": "x: [a]\ny = [a if a < 4 else 4]",
    "branch": "if x[0] > 2:\n    y = x\nelse:\n    y = [1]",
    "absent": "bias: [k]\nhalf = k // 2\nassert half > 0\nx: [*_, k + 0]\ny = [k] if bias is not None else []",
}
RULES = [f"{text}\nys = [[], []]" for text in WRITTEN.values()]
RULES += [random_rule(random.Random(seed)) for seed in range(24)]


def function(number, text):
    names = symint.new_names()
    arguments = {each.name: f"given.{each.name}" for each in INTERFACE.inputs + INTERFACE.attributes}
    code = symint.shape_code(check_rule(text, INTERFACE), arguments, names)
    body = [
        symint.call_declaration("op", {"n": "given.n"}),
        *code.lines,
        f"return Flat({', '.join(code.sizes.values())});",
    ]
    return wrapped([f"Results Rule{number}(const Arguments &given)", "{", *indented(body), "}"])


def source():
    lines = [f"#include {name}" for name in (*symint.INCLUDES, "<torch/library.h>")]
    lines += ["namespace opgen_torch {", "int64_t CannDtype(at::ScalarType);", symint.header_code(), "}"]
    lines += [f'#include "{DRIVER.name}"', "namespace opgen_torch {"]
    lines += [function(number, text) for number, text in enumerate(RULES)]
    table = ", ".join(f"Rule{number}" for number in range(len(RULES)))
    return "\n".join([*lines, f"const std::vector<Results (*)(const Arguments &)> kRules = {{{table}}};", "}"])


@pytest.fixture(scope="module", autouse=True)
def library(build_cache, tmp_path_factory):
    main = tmp_path_factory.mktemp("symint") / "rules.cpp"
    main.write_text(source())
    load_library(build_cache, "symint", main, [DRIVER])


def as_torch_gives_it(call):
    """A plain tensor is ND, and a list of floats reaches the op with 32 bits."""

    def change(name, tensor):
        value = [float32(each) for each in tensor.value] if name == "scales" else tensor.value
        return replace(tensor, format="ND", value=value)

    return call.with_each_tensor(change)


def compiled(number, call, size=int):
    """The flat shapes. `size` gives what is passed for each size of an input."""
    ints, floats = [], []

    def add(items, to=ints):
        ints.append(len(items))
        to.extend(items)

    for declared in INTERFACE.inputs:
        tensors = call.tensors_of(declared.name)
        ints.append(len(tensors))
        for tensor in tensors:
            add(tensor.value or [], floats if declared.name == "scales" else ints)
            add([size(each) for each in tensor.shape])
            ints.append(DTYPES[tensor.dtype or "float32"])
    attrs = call.attrs
    ints += [attrs["n"], int(attrs["flag"])]
    add(attrs["axes"])
    floats.append(attrs["rate"])
    add([int(each) for each in attrs["masks"]])
    ints.append(len(attrs["table"]))
    for row in attrs["table"]:
        add(row)
    add(attrs["factors"], floats)
    return torch.ops.symint_test.run(number, [*ints, attrs["kind"]], floats, attrs["mode"])


def expected(number, call):
    """None if the call is rejected, or if a size depends on an absent input."""
    try:
        outputs = evaluate(check_rule(RULES[number], INTERFACE), call)
    except ShapeError:
        return None
    shapes = [*outputs["ys"], outputs["y"]]
    if any(size < 0 for shape in shapes for size in shape):
        return None
    return [size for shape in shapes for size in (*shape, -1)]


def outcome(number, call, size=int):
    try:
        return compiled(number, call, size)
    except RuntimeError as error:
        if not str(error).startswith("op: "):
            raise
        return None


class Sizes:
    """Makes a symbol for each size, and remembers what it stands for."""

    def __init__(self):
        self.env = ShapeEnv(duck_shape=False)
        self.values = {}

    def backed(self, value):
        name = ConstantSource(f"size{len(self.values)}")
        symbol = self.env.create_symbol(value, name, DimDynamic.DYNAMIC)
        if symbol.is_Symbol:
            self.values[symbol] = value
        return self.env.create_symintnode(symbol, hint=value)

    def unbacked(self, value):
        size = self.env.create_unbacked_symint()
        torch._check(size >= 0)
        self.values[size.node.expr] = value
        return size

    def of(self, results):
        return results and [each if isinstance(each, int) else each.node.expr.subs(self.values) for each in results]

    def pass_their_checks(self):
        checks = [check for checks in self.env.deferred_runtime_asserts.values() for check in checks]
        return all(check.expr.subs(self.values) for check in checks)


def has_huge_number(call):
    scales = [value for tensor in call.tensors_of("scales") for value in tensor.value]
    numbers = [call.attrs["n"], call.attrs["rate"], *call.attrs["factors"], *scales]
    return any(math.isfinite(number) and number and not 1e-9 < abs(number) < 1e9 for number in numbers)


def call_with(**shapes):
    call = as_torch_gives_it(random_call(random.Random(0)))
    inputs = {name: tensor for name, tensor in call.inputs.items() if name != "bias"}
    return replace(call, inputs=inputs | {name: TensorCase(shape) for name, shape in shapes.items()})


@pytest.mark.parametrize("number", range(len(RULES)))
def test_plain_sizes(number):
    rng = random.Random(number)
    for _ in range(40):
        call = as_torch_gives_it(random_call(rng))
        assert outcome(number, call) == expected(number, call), (RULES[number], call)


@pytest.mark.parametrize("number", range(len(RULES)))
def test_backed_sizes(number):
    rng = random.Random(number)
    for _ in range(6):
        call, sizes = as_torch_gives_it(random_call(rng)), Sizes()
        if not has_huge_number(call):  # a symbolic number does not overflow
            assert sizes.of(outcome(number, call, sizes.backed)) == expected(number, call), (RULES[number], call)


@pytest.mark.parametrize("name", ["broadcast", "extremes", "division", "floats", "either", "choice", "branch"])
@pytest.mark.parametrize("extent", [3, 7])
def test_unbacked_sizes(name, extent):
    number, call, sizes = list(WRITTEN).index(name), call_with(x=[extent], w=[extent]), Sizes()
    results = compiled(number, call, sizes.unbacked)
    assert isinstance(results[2], torch.SymInt)
    assert sizes.of(results) == expected(number, call)
    assert sizes.pass_their_checks()


@pytest.mark.parametrize(
    ("name", "x", "w"), [("broadcast", 2, 3), ("either", 2, 5), ("branch", 2, 2), ("division", 2, 0)]
)
def test_what_is_assumed_of_an_unbacked_size_is_checked(name, x, w):
    sizes = Sizes()
    compiled(list(WRITTEN).index(name), call_with(x=[x], w=[w]), sizes.unbacked)
    assert not sizes.pass_their_checks()


def test_torch_can_rebuild_a_choice_from_the_unbacked_size():
    """It does that to put the expression into a graph."""
    size = Sizes().unbacked(2)
    chosen = compiled(list(WRITTEN).index("choice"), call_with(x=[2]), lambda _: size)[2].node.expr
    assert sympy_interp(PythonReferenceAnalysis, {size.node.expr: size}, chosen).node.expr == chosen


def test_min_max_and_abs_add_no_guard():
    sizes = Sizes()
    compiled(list(WRITTEN).index("extremes"), call_with(x=[5], w=[9]), sizes.backed)
    assert sizes.env.guards == []


def test_a_rejection_has_the_condition_the_message_and_the_arguments():
    call = call_with(x=[2], w=[5])
    with pytest.raises(RuntimeError) as raised:
        compiled(list(WRITTEN).index("either"), call)
    assert str(raised.value) == f"op: 'x[0] == 3 or x[0] == w[0]' failed: x must fit w (n is {call.attrs['n']})"
