"""The body of InferDataType."""

from collections.abc import Sequence

from opgen.emit.cpp_text import line_comment
from opgen.emit.infershape.code import Lines, braced, indented, string
from opgen.emit.infershape.names import Names
from opgen.emit.infershape.scope import input_getter
from opgen.model.dtype_inference import CopyOfInput, DtypeSource, FixedDtype, FromAttribute, InputReference, Lookup
from opgen.model.vocabulary import enumerator
from opgen.shapes.interface import Interface


def infer_dtype_body(interface: Interface, sources: Sequence[DtypeSource], needed: set[str]) -> Lines:
    """Adds the helpers that the code uses to `needed`."""
    needed.update(["Fail", "SetDataType"])
    writer = _SourceWriter(interface, needed)
    lines: Lines = []
    for output, source in zip(interface.outputs, sources, strict=True):
        lines += ["", *line_comment(f"{output.name} has {_description(source)}.")]
        dtype = writer.expression(source, lines)
        failure = f"return Fail(context, {string(f'setting the dtype of {output.name}')}, {string(_reason(source))});"
        lines += braced(f"if (!SetDataType(context, {output.index}, {dtype}))", [failure])
    return lines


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


def _reason(source: DtypeSource) -> str:
    match source:
        case FromAttribute(attribute=name):
            return f"the attribute {name} gives no dtype"
        case Lookup(inputs=inputs):
            return f"no signature fits {', '.join(each.name for each in inputs)}"
        case CopyOfInput() | FixedDtype():
            return "a tensor is absent"


class _SourceWriter:
    def __init__(self, interface: Interface, needed: set[str]) -> None:
        self.interface = interface
        self.needed = needed
        self.names = Names()

    def expression(self, source: DtypeSource, lines: Lines) -> str:
        """The dtype, or DT_UNDEFINED if there is none. The declarations that it needs are added to `lines`."""
        match source:
            case FromAttribute(index=index, if_undefined=fallback):
                self.needed.add("DataTypeAttribute")
                otherwise = f", {self.expression(fallback, lines)}" if fallback else ""
                return f"DataTypeAttribute(context, {self.interface.attributes[index].index}{otherwise})"
            case CopyOfInput(input=copied):
                return self._dtype_of(copied)
            case FixedDtype(dtype=dtype):
                return _enumerator(dtype)
            case Lookup(inputs=inputs, rows=rows):
                if not rows:
                    return _enumerator(None)
                self.needed.add("LookUp")
                table = self.names.take("signatures")
                entries = [f"{{{', '.join(map(_enumerator, [*key, dtype]))}}}," for key, dtype in rows.items()]
                lines += [f"static const ge::DataType {table}[][{len(inputs) + 1}] = {{", *indented(entries), "};"]
                return f"LookUp({table}, {{{', '.join(map(self._dtype_of, inputs))}}})"

    def _dtype_of(self, reference: InputReference) -> str:
        return input_getter(self.interface.inputs[reference.index], "DataType")


def _enumerator(dtype: str | None) -> str:
    return "ge::DT_UNDEFINED" if dtype is None else f"ge::{enumerator(dtype)}"
