"""Write a call in the form that `driver/request.h` reads.

A request is a line of words. A list is its length and then its items, and bytes are `x` and then their hex digits.
"""

import struct
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TypeVar

from opgen.base.widths import float32
from opgen.model.vocabulary import FORMATS, INTEGER_DTYPES, Vocabulary, dtype_bits
from opgen.shapes.call import AttrValue, Call, Element, TensorCase, members
from opgen.shapes.interface import Attribute, DeclaredTensor, Interface, Type

_Declared = TypeVar("_Declared", DeclaredTensor, Attribute)

# The dtype in which CANN stores an attribute, or the items of a list.
_STORED_AS = {
    Type.INT: "int64",
    Type.INTS: "int64",
    Type.SHAPES: "int64",
    Type.BOOL: "bool",
    Type.BOOLS: "bool",
    Type.FLOAT: "float32",
    Type.FLOATS: "float32",
}
_COMPLEX_PARTS = {"complex32": "float16", "complex64": "float32", "complex128": "double"}
_FLOAT16_OVERFLOW = 65520  # rounds to infinity


class RequestWriter:
    """Lays out the calls of one op. A position that the interface or the call leaves out is absent."""

    def __init__(self, interface: Interface, vocabulary: Vocabulary) -> None:
        self._inputs = _by_position(interface.inputs)
        self._outputs = _by_position(interface.outputs)
        self._attributes = _by_position(interface.attributes)
        self._dtypes = vocabulary.dtypes

    def line(self, call: Call, largest: Call) -> str:
        """`largest` has the upper bounds of the shapes, which only InferShapeRange sees."""
        inputs = [self._input(call, largest, each.name) if each else "0" for each in self._inputs]
        counts = [_output_count(call, each) for each in self._outputs]
        attributes = [self._attribute(call, each) for each in self._attributes]
        return f"{_list(inputs)} {_list(counts)} {_list(attributes)}\n"

    def output_slices(self, call: Call) -> dict[str, slice]:
        """Where the tensors of each output are among those of an answer."""
        slices = {}
        start = 0
        for output in self._outputs:
            end = start + _output_count(call, output)
            if output:
                slices[output.name] = slice(start, end)
            start = end
        return slices

    def _input(self, call: Call, largest: Call, name: str) -> str:
        pairs = zip(call.tensors_of(name), largest.tensors_of(name), strict=True)
        return _list([self._tensor(tensor, bound.shape) for tensor, bound in pairs])

    def _tensor(self, tensor: TensorCase, largest_shape: tuple[int, ...]) -> str:
        dtype = tensor.dtype or _usual_dtype(tensor)
        data = "0" if tensor.value is None else f"1 {_packed(tensor.value, dtype)}"
        shapes = f"{_list(tensor.shape)} {_list(largest_shape)}"
        return f"{self._dtypes[dtype]} {FORMATS[tensor.format or 'ND']} {shapes} {data}"

    def _attribute(self, call: Call, attribute: Attribute | None) -> str:
        """Its kind, the size of an item, and its rows."""
        if attribute is None or attribute.name not in call.attrs:
            return "absent 1 0"
        value = call.attrs[attribute.name]
        if attribute.type is Type.STRING:
            return f"one 1 1 {hex_word(str(value).encode())}00"

        rows: Sequence[AttrValue]
        if attribute.type is Type.SHAPES:
            kind, rows = "lists", members(value)
        else:
            kind, rows = "list" if isinstance(value, tuple | list) else "one", [value]
        dtype = _STORED_AS[attribute.type]
        return f"{kind} {_item_size(dtype)} {_list([_packed(self._numbers(row), dtype) for row in rows])}"

    def _numbers(self, value: AttrValue) -> list[Element]:
        if isinstance(value, tuple | list):
            return [number for item in value for number in self._numbers(item)]
        return [self._dtypes[value] if isinstance(value, str) else value]


def hex_word(data: bytes) -> str:
    return f"x{data.hex()}"


def _by_position(declared: Sequence[_Declared]) -> list[_Declared | None]:
    by_index = {each.index: each for each in declared}
    return [by_index.get(index) for index in range(max(by_index, default=-1) + 1)]


def _output_count(call: Call, output: DeclaredTensor | None) -> int:
    return call.output_counts.get(output.name, 1) if output else 1


def _list(items: Sequence[object]) -> str:
    return " ".join(map(str, (len(items), *items)))


def _usual_dtype(tensor: TensorCase) -> str:
    has_integers = tensor.value is not None and all(isinstance(element, int) for element in tensor.value)
    return "int64" if has_integers else "float32"


@cache
def _item_size(dtype: str) -> int:
    return max((dtype_bits(dtype) or 64) // 8, 1)


def _packed(elements: Iterable[Element], dtype: str) -> str:
    return hex_word(b"".join(_element_bytes(element, dtype) for element in elements))


def _element_bytes(element: Element, dtype: str) -> bytes:
    """The element as it lies in memory, after a cast to the dtype. It is zero in a dtype that host code cannot read."""
    if dtype in INTEGER_DTYPES:
        size = _item_size(dtype)
        return (int(element.real) % (1 << 8 * size)).to_bytes(size, "little")
    if dtype in _COMPLEX_PARTS:
        return _element_bytes(element.real, _COMPLEX_PARTS[dtype]) + _element_bytes(element.imag, _COMPLEX_PARTS[dtype])
    match dtype:
        case "bool":
            return struct.pack("?", element)
        case "double":
            return struct.pack("<d", element.real)
        case "float32":
            return struct.pack("<f", float32(element.real))
        case "float16":
            overflows = abs(element.real) >= _FLOAT16_OVERFLOW
            return struct.pack("<e", element.real * float("inf") if overflows else element.real)
        case "bfloat16":
            bits = int.from_bytes(_element_bytes(element, "float32"), "little")
            nearest_even = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
            return nearest_even.to_bytes(2, "little")
    return bytes(_item_size(dtype))
