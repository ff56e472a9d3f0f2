"""The signatures that a call from PyTorch can reach, and the dtypes that they give the outputs."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from opgen.conventions.torch_binding import FromArgument, Signatures, Source
from opgen.conventions.torch_dtypes import TORCH_DTYPES
from opgen.model.definition import Definition, Port, Where
from opgen.model.dtype_inference import (
    CopyOfInput,
    DtypeSource,
    FixedDtype,
    FromAttribute,
    InputReference,
    Lookup,
    LookupKey,
    dtype_source,
)
from opgen.model.terms import ParamType, Side


def torch_signatures(definition: Definition, sources: Mapping[Where, Source]) -> Signatures:
    inputs = [port for port in definition.ports_of(Side.INPUTS) if _is_tensor(sources[port.where])]
    columns = (*inputs, *definition.ports_of(Side.OUTPUTS))
    rows: dict[LookupKey, None] = {}
    lacking: dict[str, None] = {}
    for signature in _aclnn_signatures(definition):
        dtypes = {port: signature.get(port.where) for port in columns}
        unusable = {port: dtype for port, dtype in dtypes.items() if dtype and dtype not in TORCH_DTYPES}
        lacking |= dict.fromkeys(unusable.values())
        if all(port.side is Side.INPUTS and port.optional for port in unusable):
            rows[tuple(None if port in unusable else dtype for port, dtype in dtypes.items())] = None
    return Signatures(columns, tuple(rows), tuple(lacking))


def _is_tensor(source: Source) -> bool:
    """Whether the caller gives a tensor, or a list of tensors."""
    return isinstance(source, FromArgument) and source.argument.type.is_tensor


def output_dtype(definition: Definition, output: Port, signatures: Signatures) -> DtypeSource | None:
    """Like that of InferDataType, but it reads only the caller's tensors, and names only dtypes that PyTorch has."""
    tensors = {port.name for port in signatures.columns if port.side is Side.INPUTS}

    def narrowed(source: DtypeSource | None) -> DtypeSource | None:
        match source:
            case FromAttribute():
                return replace(source, allowed=None, if_undefined=narrowed(source.if_undefined))
            case CopyOfInput(input=copied) if copied.name in tensors:
                return source
            case Lookup(inputs=deciding, rows=rows) if tensors.issuperset(each.name for each in deciding):
                usable = {key: dtype for key, dtype in rows.items() if {*key, dtype} <= {*TORCH_DTYPES, None}}
                return Lookup(deciding, usable)
            case _:
                return _from_required_tensors(definition, output, signatures)

    return narrowed(dtype_source(definition, output))


def _aclnn_signatures(definition: Definition) -> Iterator[dict[Where, str]]:
    """aclnn passes a list of ints as int64, so a signature with other integers there is never chosen."""
    arrays = [
        port.where
        for port in definition.ports_of(Side.INPUTS)
        if "int64" in port.dtypes and (tensor := definition.op.find(Side.INPUTS, port.name)) and tensor.value_depend
    ]
    for group in definition.shared_tables:
        columns: dict[Where, tuple[str, ...]] = {
            (side, tensor.name): tensor.dtype for side, tensor in group.table.tensors() if tensor.dtype
        }
        for dtypes in dict.fromkeys(zip(*columns.values(), strict=False)):  # `unequal-lengths` is reported elsewhere
            signature = dict(zip(columns, dtypes, strict=True))
            if all(signature.get(where, "int64") == "int64" for where in arrays):
                yield signature


def _from_required_tensors(definition: Definition, output: Port, signatures: Signatures) -> DtypeSource | None:
    results = [str(dtype) for dtype in signatures.column(output)]
    if not TORCH_DTYPES.keys() >= set(results):  # a chip lacks the output
        return None
    if len(set(results)) == 1:
        return FixedDtype(results[0])
    columns = {
        InputReference(port.name, index, ParamType.REQUIRED): signatures.column(port)
        for index, port in enumerate(definition.ports_of(Side.INPUTS))
        if port in signatures.columns and port.caller_param_type is ParamType.REQUIRED
    }
    for reference, column in columns.items():
        if column == results:
            return CopyOfInput(reference)
    pairs = dict.fromkeys(zip(zip(*columns.values(), strict=True), results, strict=False))
    rows = dict(pairs.keys())
    return Lookup(tuple(columns), rows) if rows and len(rows) == len(pairs) else None
