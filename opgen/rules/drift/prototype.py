"""Where `op_graph/*_proto.h` disagrees with its op."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from opgen.base import files
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.mark import marked_spec
from opgen.base.words import listing, value_text
from opgen.model.definition import Definition, Port, Where
from opgen.model.derive_prototype import param_type_of
from opgen.model.op import Attr, Value
from opgen.model.prototype import ProtoAttr, ProtoTensor
from opgen.model.terms import SIDES
from opgen.rules.drift.common import HINT, compare_names, unreadable
from opgen.siblings.folders import prototype_paths
from opgen.siblings.prototype import PrototypeFile, read_prototype

_NOUNS = {"inputs": "input", "outputs": "output", "attrs": "attribute"}
_Part = TypeVar("_Part", ProtoTensor, ProtoAttr)


class _Mismatch(NamedTuple):
    rule: str
    here: Where
    there: Location
    message: str


def prototype_drift(definition: Definition, folder: Path) -> Iterator[Finding]:
    for path in prototype_paths(folder, definition.name):
        try:
            source = files.read_code(path)
        except OpgenError as error:
            yield unreadable(error)
            continue
        if prototype := read_prototype(source, path, definition.op.type):
            if marked_spec(source) is None:
                hint = f"{HINT}, or let opgen write the prototype"
                for rule, where, there, message in _mismatches(definition, prototype):
                    yield Finding(rule, definition.locate_anywhere(where), message, hint, there)
            return


def _mismatches(definition: Definition, file: PrototypeFile) -> Iterator[_Mismatch]:
    op, prototype = definition.op, file.prototype
    for side in SIDES:
        ports = definition.ports_of(side)
        names = [port.name for port in ports]
        yield from _names(side, names, [tensor.name for tensor in prototype.side(side)], file)
        for index, tensor in _pairs(names, prototype.side(side)):
            yield from _tensor(ports[index], tensor, file.locate((side, tensor.name)))
    names = [attr.name for attr in op.attrs]
    their_names = [attr.name for attr in prototype.attrs]
    # A kernel on a CPU asks for attributes by name, so its def lists any of them, or none.
    if op.socs or not set(names) <= set(their_names):
        yield from _names("attrs", names, their_names, file)
    for index, theirs in _pairs(names, prototype.attrs):
        if theirs.name == names[index]:
            yield from _attr(definition, op.attrs[index], theirs, file.locate(("attrs", theirs.name)))


def _names(part: str, ours: list[str], theirs: list[str], file: PrototypeFile) -> Iterator[_Mismatch]:
    if difference := compare_names(_NOUNS[part], ours, theirs, "prototype"):
        index, message = difference
        where = (part, ours[min(index, len(ours) - 1)]) if ours else ()
        there = file.locate((part, theirs[index]) if index < len(theirs) else ())
        yield _Mismatch("proto-names", where, there, message)


def _pairs(ours: list[str], theirs: Sequence[_Part]) -> Iterator[tuple[int, _Part]]:
    """Match by name, or by position where each side has a name of its own there."""
    by_name = {item.name: item for item in theirs}
    for index, name in enumerate(ours):
        if name in by_name:
            yield index, by_name[name]
        elif len(ours) == len(theirs) and theirs[index].name not in ours:
            yield index, theirs[index]


def _tensor(port: Port, theirs: ProtoTensor, there: Location) -> Iterator[_Mismatch]:
    subject, where = f"{_NOUNS[port.side]} '{port.name}'", (port.side, port.name)
    if param_type_of(port) is not theirs.param_type:
        kind = "optional" if port.optional else port.param_type
        message = f"{subject} is {kind} here, but {theirs.param_type} in the prototype"
        yield _Mismatch("proto-optionality", (*where, "param_type"), there, message)
    if theirs.type and (missing := theirs.type.missing(port.dtypes)):
        message = f"the prototype lacks {listing(missing)} for {subject}"
        yield _Mismatch("proto-dtypes", (*where, "dtype"), there, message)


def _attr(definition: Definition, attr: Attr, theirs: ProtoAttr, there: Location) -> Iterator[_Mismatch]:
    subject, where = f"attribute '{attr.name}'", ("attrs", attr.name)
    their_type = theirs.type.registered if theirs.type else "another type"
    if attr.type.registered != their_type:
        message = f"{subject} has the type {attr.type} here, but {their_type} in the prototype"
        yield _Mismatch("proto-attr-type", (*where, "type"), there, message)
    elif attr.optional != theirs.optional:
        kind, their_kind = ("optional", "required") if attr.optional else ("required", "optional")
        message = f"{subject} is {kind} here, but {their_kind} in the prototype"
        yield _Mismatch("proto-optionality", (*where, "optional"), there, message)
    elif theirs.default is not None:
        default = attr.registered(definition.default_of(attr.name))
        if not _same(default, theirs.default):
            message = (
                f"{subject} defaults to {value_text(default)} here, but {value_text(theirs.default)} in the prototype"
            )
            yield _Mismatch("proto-default", (*where, "default"), there, message)


def _same(ours: Value, theirs: Value) -> bool:
    """Floats may be rounded differently, as 1/6 and 0.16666666 are."""
    if isinstance(ours, tuple) and isinstance(theirs, tuple):
        return len(ours) == len(theirs) and all(map(_same, ours, theirs))
    if isinstance(ours, float) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=2e-7) or repr(ours) == repr(theirs)
    return ours == theirs
