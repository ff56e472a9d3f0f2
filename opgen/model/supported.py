"""The signatures that an op supports on any chip, and which of them a call can use."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle

from opgen.base.widths import integer_range
from opgen.model.blocked_formats import ORIGIN_FORMATS, origin_format
from opgen.model.cases import UNDEFINED_DTYPE
from opgen.model.definition import Definition, Port, Where
from opgen.model.resolve import DtypeAndFormat, Signature
from opgen.model.terms import Side
from opgen.model.vocabulary import INTEGER_DTYPES
from opgen.shapes.call import Call, TensorCase, TensorOrList, are_integers, members


@dataclass(frozen=True)
class Supported:
    """A signature, with the tensors that it describes and the chips that have it."""

    types: Signature
    places: tuple[Where, ...]  # without a tensor that these chips lack
    socs: tuple[str, ...] = ()  # empty for an op that runs on a CPU only

    @cached_property
    def tensors(self) -> Mapping[Where, DtypeAndFormat]:
        return dict(zip(self.places, self.types, strict=True))


def supported_signatures(definition: Definition) -> list[Supported]:
    """Each distinct signature once, in order."""
    if not definition.op.socs:
        return _covering_signatures(definition.ports)
    chips: dict[tuple[Signature, tuple[Where, ...]], dict[str, None]] = {}
    for socs, table in definition.shared_tables:
        places = tuple((side, tensor.name) for side, tensor in table.tensors())
        for signature in table.signatures():
            chips.setdefault((signature, places), {}).update(dict.fromkeys(socs))
    return [Supported(signature, places, tuple(socs)) for (signature, places), socs in chips.items()]


def _covering_signatures(ports: list[Port]) -> list[Supported]:
    """On a CPU each list is a set. A few signatures use every entry, and tensors with equal lists stay equal."""
    ports = [port for port in ports if port.dtypes]
    size = max((max(len(port.dtypes), len(port.formats)) for port in ports), default=1)
    columns = [map(DtypeAndFormat, cycle(port.dtypes), cycle(port.formats or ("ND",))) for port in ports]
    places = tuple(port.where for port in ports)
    return [Supported(tuple(next(column) for column in columns), places) for _ in range(size)]


def fits(
    signature: Supported, definition: Definition, call: Call, outputs: Mapping[str, TensorOrList] | None = None
) -> bool:
    """Whether a signature agrees with all that a call states: dtypes, formats, values and bound attributes."""
    for side, entries in ((Side.INPUTS, call.inputs), (Side.OUTPUTS, outputs or {})):
        for name, entry in entries.items():
            type_ = signature.tensors.get((side, name))
            if type_ is None:
                if signature.socs:
                    return False
                continue
            for tensor in members(entry):
                if not _can_have(tensor, type_):
                    return False
    return all(call.attrs[name] in (dtype, UNDEFINED_DTYPE) for name, dtype in _bound_dtypes(signature, definition))


def with_signature(call: Call, signature: Supported, definition: Definition) -> Call:
    """The call with the signature's dtypes and formats on its inputs, and in the attributes that bind a dtype."""

    def with_type(name: str, tensor: TensorCase) -> TensorCase:
        type_ = signature.tensors.get((Side.INPUTS, name))
        if type_ is None:
            return tensor
        origin = tensor.format or type_.format
        if tensor.format is None and type_.format in ORIGIN_FORMATS:
            [port] = [port for port in definition.ports_of(Side.INPUTS) if port.name == name]
            origin = origin_format(type_.format, port.formats)
        return tensor.in_format(origin, tensor.stored_format or type_.format, type_.dtype)

    typed = call.with_each_tensor(with_type)
    if not definition.binds:
        return typed
    return replace(typed, attrs={**call.attrs, **dict(_bound_dtypes(signature, definition))})


def _bound_dtypes(signature: Supported, definition: Definition) -> Iterator[tuple[str, str]]:
    """Each attribute that binds a dtype, with the value that this signature needs."""
    for name, outputs in definition.binds.items():
        for output in outputs[:1]:
            if type_ := signature.tensors.get((Side.OUTPUTS, output)):
                yield name, type_.dtype


def _can_have_format(tensor: TensorCase, format_: str) -> bool:
    origin = tensor.format
    if tensor.stored_format not in (None, origin):
        return tensor.stored_format == format_
    # A kernel for ND takes a tensor in any plain layout, and the tensor keeps that as its origin format.
    if origin is None or format_ in (origin, "ND"):
        return True
    return tensor.stored_format is None and origin in ORIGIN_FORMATS.get(format_, ())


def _can_have(tensor: TensorCase, type_: DtypeAndFormat) -> bool:
    if tensor.dtype not in (None, type_.dtype) or not _can_have_format(tensor, type_.format):
        return False
    if tensor.value is None and tensor.range is None:
        return True
    if type_.dtype in INTEGER_DTYPES:
        if tensor.range:
            allowed = integer_range(type_.dtype)
            low, high = max(tensor.range[0], allowed.start), min(tensor.range[1], allowed.stop - 1)
            return low <= high and math.ceil(low) <= high
        return tensor.value is None or are_integers(tensor.value, type_.dtype)
    if type_.dtype == "bool":
        return all(element in (0, 1) for element in tensor.value or ())
    return not any(isinstance(element, bool) for element in tensor.value or ())
