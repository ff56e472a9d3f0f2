"""The check of a call's dtypes against the signatures, and the dtype of each output that a binding allocates."""

from typing import NamedTuple

from opgen.conventions.torch_binding import Output
from opgen.conventions.torch_schema import SchemaType
from opgen.emit.binding.values import Scope, dtype_constant
from opgen.emit.infershape.code import Lines, call, indented, string
from opgen.emit.layout import enclose, fill
from opgen.model.definition import Port
from opgen.model.dtype_inference import UNDEFINED, CopyOfInput, DtypeSource, FixedDtype, FromAttribute
from opgen.model.terms import Side

_ROWS_INDENT = 8


class DtypeCode(NamedTuple):
    lines: Lines
    dtypes: dict[str, str]  # an expression for each allocated output


def dtype_code(scope: Scope) -> DtypeCode:
    lines: Lines = []
    dtypes: dict[str, str] = {}
    columns: dict[Port, str] = {}
    for port in scope.binding.signatures.columns:
        variable = scope.values.get(port.where)
        if variable and variable.type.is_tensor:
            columns[port] = _column(port.name, variable.name)
    for output in scope.binding.outputs:
        name = output.port.name
        if output.argument:
            if (Side.INPUTS, name) not in scope.values:
                columns[output.port] = _column(output.argument.name, scope.arguments[output.argument.name])
        elif known := _known_dtype(output.dtype, scope):
            dtypes[name] = known
        else:
            dtypes[name] = scope.names.take(f"{name}_dtype")
            lines.append(f"at::ScalarType {dtypes[name]} = {_requested_dtype(output, scope)};")
            lines += _check_is_defined(output.dtype, dtypes[name], scope)
            columns[output.port] = _column(name, f"&{dtypes[name]}")
    return DtypeCode(lines + _check(columns, scope), dtypes)


def _column(label: str, code: str) -> str:
    return f"{{{string(label)}, {code}}}"


def _known_dtype(source: DtypeSource | None, scope: Scope) -> str | None:
    """The dtype, if it needs neither the signatures nor a check against them."""
    match source:
        case FixedDtype(dtype=dtype):
            return dtype_constant(dtype)
        case CopyOfInput(input=copied):
            variable = scope.values[Side.INPUTS, copied.name]
            if variable.type is SchemaType.TENSOR:
                return f"{variable.name}.scalar_type()"
    return None


def _requested_dtype(output: Output, scope: Scope) -> str:
    """The dtype that an attribute asks for. Where there is none, the signatures decide."""
    source = output.dtype
    if not isinstance(source, FromAttribute):
        return dtype_constant(UNDEFINED)
    variable = scope.values["attrs", source.attribute]
    if variable.type is SchemaType.DTYPE:
        return variable.name
    return call("DtypeFromCann", variable.as_int)


def _check_is_defined(source: DtypeSource | None, dtype: str, scope: Scope) -> Lines:
    """As in InferDataType, an attribute can be `undefined` only if the inputs then determine the dtype."""
    if not isinstance(source, FromAttribute) or source.if_undefined:
        return []
    variable = scope.values["attrs", source.attribute]
    if variable.type is SchemaType.DTYPE and not variable.declaration:  # Python has no such value
        return []
    return [call("TORCH_CHECK", f"{dtype} != kNoDtype", string(f"{scope.op}: {source.attribute} needs a dtype")) + ";"]


def _check(columns: dict[Port, str], scope: Scope) -> Lines:
    if not columns:
        return []
    signatures = scope.binding.signatures
    places = [signatures.columns.index(port) for port in columns]
    rows = dict.fromkeys(", ".join(dtype_constant(row[place]) for place in places) for row in signatures.rows)
    start = f"CheckDtypes({string(scope.op)}, {{{', '.join(columns.values())}}},"
    table = fill(enclose("{", ([f"{{{row}}}"] for row in rows), "})"), _ROWS_INDENT, hang=1)
    return [start, *indented(line.removeprefix(" " * _ROWS_INDENT) for line in f"{table};".split("\n"))]
