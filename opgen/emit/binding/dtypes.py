"""The check of a call's dtypes against the signatures, and the dtype of each output that a binding allocates."""

from collections.abc import Sequence
from typing import NamedTuple

from opgen.conventions.torch_binding import FromArgument, Output, Signatures
from opgen.conventions.torch_schema import SchemaType
from opgen.emit.binding.values import Scope, dtype_constant
from opgen.emit.infershape.code import Lines, call, indented, string
from opgen.emit.layout import WIDTH, enclose, fill
from opgen.model.definition import Port
from opgen.model.dtype_inference import UNDEFINED, CopyOfInput, DtypeSource, FixedDtype, FromAttribute, LookupKey
from opgen.model.terms import Side

_BODY_INDENT = 4


class DtypeCode(NamedTuple):
    lines: Lines
    dtypes: dict[str, str]  # an expression for each allocated output


def dtype_code(scope: Scope) -> DtypeCode:
    lines: Lines = []
    dtypes: dict[str, str] = {}
    columns: dict[Port, str] = {}
    for port in scope.binding.signatures.columns:
        source = scope.binding.sources.get(port.where)
        if isinstance(source, FromArgument):
            columns[port] = _column(source.argument.name, scope.values[port.where].name)
    for output in scope.binding.outputs:
        name = output.port.name
        if output.argument:
            if (Side.INPUTS, name) not in scope.values:
                columns[output.port] = _column(output.argument.name, scope.arguments[output.argument.name])
        elif known := _known_dtype(output.dtype, scope):
            dtypes[name] = known
        elif argument := _dtype_argument(output.dtype, scope):
            dtypes[name] = scope.arguments[argument]
            columns[output.port] = _column(argument, dtypes[name])
        else:
            dtypes[name] = scope.names.take(f"{name}_dtype")
            lines.append(f"at::ScalarType {dtypes[name]} = {_requested_dtype(output, scope)};")
            lines += _check_is_defined(output.dtype, dtypes[name], scope)
            columns[output.port] = _column(name, f"&{dtypes[name]}")
    return DtypeCode(lines + _checks(columns, scope), dtypes)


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


def _dtype_argument(source: DtypeSource | None, scope: Scope) -> str | None:
    """The schema's argument that always has the dtype."""
    given = scope.binding.sources["attrs", source.attribute] if isinstance(source, FromAttribute) else None
    if isinstance(given, FromArgument) and given.argument.type is SchemaType.DTYPE and not given.argument.optional:
        return given.argument.name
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
    return [call("TORCH_CHECK", f"{dtype} != kNoDtype", string(f"{scope.op}: {source.attribute} needs a dtype")) + ";"]


def _checks(columns: dict[Port, str], scope: Scope) -> Lines:
    signatures = scope.binding.signatures
    lines = []
    for group in _independent_groups(list(columns), signatures):
        start = f"CheckDtypes({string(scope.op)}, {{{', '.join(columns[port] for port in group)}}},"
        rows = ([f"{{{', '.join(map(dtype_constant, row))}}}"] for row in _rows(group, signatures))
        table = enclose("{", rows, "});")
        if len(" ".join([start, *table])) <= WIDTH - _BODY_INDENT:
            lines.append(" ".join([start, *table]))
        else:
            filled = fill(table, 2 * _BODY_INDENT, hang=1).split("\n")
            lines += [start, *indented(line.removeprefix(" " * 2 * _BODY_INDENT) for line in filled)]
    return lines


def _rows(ports: Sequence[Port], signatures: Signatures) -> list[LookupKey]:
    places = [signatures.columns.index(port) for port in ports]
    return list(dict.fromkeys(tuple(row[place] for place in places) for row in signatures.rows))


def _independent_groups(ports: list[Port], signatures: Signatures) -> list[list[Port]]:
    """Groups of tensors whose dtypes combine freely with those of all others, so that each has its own short table."""

    def are_independent(left: list[Port], right: list[Port]) -> bool:
        return len(_rows(left + right, signatures)) == len(_rows(left, signatures)) * len(_rows(right, signatures))

    groups = []
    while ports:
        group, others = ports[:1], ports[1:]
        while not are_independent(group, others):
            # If no single tensor depends on the group, several do together.
            tied = [port for port in others if not are_independent(group, [port])] or others
            group, others = group + tied, [port for port in others if port not in tied]
        groups.append(sorted(group, key=ports.index))
        ports = others
    return groups
