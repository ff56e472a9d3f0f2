"""The body of InferDataType."""

from collections.abc import Iterable, Sequence

from typing_extensions import assert_never

from opgen.emit.cpp_text import line_comment
from opgen.emit.infershape.code import Lines, call, indented, string
from opgen.emit.infershape.names import Names
from opgen.emit.infershape.scope import input_getter
from opgen.model.dtype_inference import (
    CopyOfInput,
    DtypeSource,
    FixedDtype,
    FromAttribute,
    InputReference,
    Lookup,
    LookupKey,
)
from opgen.model.vocabulary import enumerator
from opgen.shapes.interface import Interface


def infer_dtype_body(interface: Interface, sources: Sequence[DtypeSource]) -> Lines:
    writer = _SourceWriter(interface)
    for output, source in zip(interface.outputs, sources, strict=True):
        writer.lines += ["", *line_comment(f"{output.name} has {_description(source)}.")]
        arguments = [str(output.index), string(output.name), writer.expression(source), string(_reason(source))]
        writer.lines.append(call("OPGEN_SET_DTYPE", *arguments) + ";")
    return writer.lines


def _description(source: DtypeSource) -> str:
    match source:
        case FromAttribute(attribute=name, if_undefined=fallback):
            otherwise = f", or if that is undefined, {_description(fallback)}" if fallback else ""
            return f"the dtype in the attribute {name}{otherwise}"
        case CopyOfInput(input=copied):
            return f"the dtype of {copied.name}"
        case FixedDtype(dtype=dtype):
            return f"the dtype {dtype}"
        case Lookup(inputs=inputs):
            return f"the dtype that the signatures give for {', '.join(each.name for each in inputs)}"
        case _:
            assert_never(source)


def _reason(source: DtypeSource) -> str:
    match source:
        case FromAttribute(attribute=name):
            return f"the attribute {name} gives no dtype that is allowed for these inputs"
        case Lookup(inputs=inputs):
            return f"no signature fits {', '.join(each.name for each in inputs)}"
        case CopyOfInput(input=copied):
            return f"{copied.name} has no dtype"
        case FixedDtype():
            return "the node lacks this output"
        case _:
            assert_never(source)


class _SourceWriter:
    def __init__(self, interface: Interface) -> None:
        self.interface = interface
        self.names = Names()
        self.lines: Lines = []

    def expression(self, source: DtypeSource) -> str:
        """The dtype, or DT_UNDEFINED if there is none. The tables that it needs are added to `lines`."""
        match source:
            case FromAttribute():
                return self._from_attribute(source)
            case CopyOfInput(input=copied):
                return self._dtype_of(copied)
            case FixedDtype(dtype=dtype):
                return _enumerator(dtype)
            case Lookup(inputs=inputs, rows=rows):
                table = [(*key, dtype) for key, dtype in rows.items()]
                return self._look_up("signatures", table, map(self._dtype_of, inputs))
            case _:
                assert_never(source)

    def _from_attribute(self, source: FromAttribute) -> str:
        index = str(self.interface.attributes[source.index].index)
        dtype = call("DataTypeAttribute", "context", index)
        if allowed := source.allowed:
            dtype = self._look_up("allowed", allowed.rows, [*map(self._dtype_of, allowed.inputs), dtype])
        if source.if_undefined is None:
            return dtype
        return f"IsUndefinedAttribute(context, {index}) ? {self.expression(source.if_undefined)} : {dtype}"

    def _look_up(self, wanted_name: str, rows: Sequence[LookupKey], given: Iterable[str]) -> str:
        if not rows:
            return _enumerator(None)
        table = self.names.take(wanted_name)
        entries = [f"{{{', '.join(map(_enumerator, row))}}}," for row in rows]
        self.lines += [f"static const ge::DataType {table}[][{len(rows[0])}] = {{", *indented(entries), "};"]
        return f"LookUp({table}, {{{', '.join(given)}}})"

    def _dtype_of(self, reference: InputReference) -> str:
        return input_getter(self.interface.inputs[reference.index], "DataType")


def _enumerator(dtype: str | None) -> str:
    return "ge::DT_UNDEFINED" if dtype is None else f"ge::{enumerator(dtype)}"
