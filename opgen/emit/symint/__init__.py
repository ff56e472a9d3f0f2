"""A shape rule as C++ on `c10::SymInt`, for a PyTorch binding. The helpers are in `templates/symint/`."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from opgen.emit.cpp_text import helper_names
from opgen.emit.infershape.code import Lines, call, string
from opgen.emit.infershape.names import Names
from opgen.emit.layout import read_parts
from opgen.emit.symint.expressions import ExpressionWriter
from opgen.emit.symint.statements import StatementWriter, evaluated
from opgen.shapes.tree import Expression, Rule

INCLUDES = (
    "<algorithm>",
    "<cmath>",
    "<functional>",
    "<numeric>",
    "<optional>",
    "<sstream>",
    "<stdexcept>",
    "<string>",
    "<string_view>",
    "<vector>",
    "<ATen/core/Tensor.h>",
)

# Each uses only those before it.
_PARTS = ("numbers.h", "floats.h", "lists.h", "shapes.h", "patterns.h", "arguments.h", "call.h")


class ShapeCode(NamedTuple):
    lines: Lines
    sizes: dict[str, str]  # for each output, an expression: a `SymDimVector`, or a vector of them if it is dynamic


@cache
def header_code() -> str:
    """The helpers. They go inside the header's namespace, after `CannDtype`."""
    return read_parts("symint", _PARTS)


def new_names(extra: frozenset[str] = frozenset()) -> Names:
    """The names of one function. They avoid those of the helpers, and the extra ones."""
    return Names(_helper_names() | extra | {"call", "opCall"})  # the macros that launch an op use `call`


@cache
def _helper_names() -> frozenset[str]:
    return helper_names(header_code())


def call_declaration(op: str, arguments: Mapping[str, str]) -> str:
    """It comes before the other code of this module. `arguments` has the C++ variable for each name in a message."""
    shown = ", ".join(f"{{{string(name)}, {variable}}}" for name, variable in arguments.items())
    return f"const Call opCall({string(op)}, {{{shown}}});"


def shape_code(rule: Rule, arguments: Mapping[str, str], names: Names) -> ShapeCode:
    """Check a call and compute its outputs' sizes. `arguments` has the C++ variable of each input and attribute."""
    writer = StatementWriter(rule, ExpressionWriter(arguments, names))
    lines = writer.body()
    sizes = {
        output.name: call("opCall.Sizes", string(output.name), writer.variables[result])
        for output, result in zip(rule.interface.outputs, rule.results, strict=True)
    }
    return ShapeCode(lines, sizes)


def sizes_code(output: str, shape: Expression, text: str, arguments: Mapping[str, str], names: Names) -> str:
    """The sizes of an output whose shape is a `pass` expression."""
    code = evaluated(shape, ExpressionWriter(arguments, names).typed(shape).text, text)
    return call("opCall.Sizes", string(output), code)


def value_code(expression: Expression, text: str, arguments: Mapping[str, str], names: Names) -> str:
    """A `pass` expression, as a `SymInt`, `bool`, `double`, `std::string` or a vector. A dtype is CANN's number."""
    return call("Passed", evaluated(expression, ExpressionWriter(arguments, names).typed(expression).text, text))
