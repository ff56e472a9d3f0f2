"""Where `op_graph/*_proto.h` disagrees with its op."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.mark import marked_spec
from opgen.base.words import listing, value_text
from opgen.model.definition import Definition, Port, Where
from opgen.model.op import Attr, Value
from opgen.model.terms import SIDES
from opgen.rules.drift.common import HINT, compare_names, unreadable
from opgen.siblings.prototype import Declared, Prototype, read_prototype

_NOUNS = {"inputs": "input", "outputs": "output", "attrs": "attribute"}


class _Mismatch(NamedTuple):
    rule: str
    here: Where
    there: Location
    message: str


def prototype_drift(definition: Definition, folder: Path) -> Iterator[Finding]:
    for path in sorted(folder.glob("*_proto.h"), key=lambda path: (path.name != f"{definition.name}_proto.h", path)):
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


def _mismatches(definition: Definition, prototype: Prototype) -> Iterator[_Mismatch]:
    op = definition.op
    for side in SIDES:
        ports = definition.ports_of(side)
        names = [port.name for port in ports]
        yield from _names(side, names, prototype)
        for index, theirs in _pairs(names, prototype.parts[side]):
            yield from _tensor(ports[index], theirs)
    names = [attr.name for attr in op.attrs]
    # A kernel on a CPU asks for attributes by name, so its def lists any of them, or none.
    if op.socs or not set(names) <= {attr.name for attr in prototype.parts["attrs"]}:
        yield from _names("attrs", names, prototype)
    for index, theirs in _pairs(names, prototype.parts["attrs"]):
        if theirs.name == names[index]:
            yield from _attr(definition, op.attrs[index], theirs)


def _names(part: str, ours: list[str], prototype: Prototype) -> Iterator[_Mismatch]:
    theirs = prototype.parts[part]
    if difference := compare_names(_NOUNS[part], ours, [item.name for item in theirs], "prototype"):
        index, message = difference
        where = (part, ours[min(index, len(ours) - 1)]) if ours else ()
        there = theirs[index].location if index < len(theirs) else prototype.location
        yield _Mismatch("proto-names", where, there, message)


def _pairs(ours: list[str], theirs: list[Declared]) -> Iterator[tuple[int, Declared]]:
    """Match by name, or by position where each side has a name of its own there."""
    by_name = {item.name: item for item in theirs}
    for index, name in enumerate(ours):
        if name in by_name:
            yield index, by_name[name]
        elif len(ours) == len(theirs) and theirs[index].name not in ours:
            yield index, theirs[index]


def _tensor(port: Port, theirs: Declared) -> Iterator[_Mismatch]:
    subject, where = f"{_NOUNS[port.side]} '{port.name}'", (port.side, port.name)
    kind = "optional" if port.optional else port.param_type
    # A prototype has no optional outputs. It states them as plain ones.
    if kind != theirs.kind and (port.side, kind, theirs.kind) != ("outputs", "optional", "required"):
        message = f"{subject} is {kind} here, but {theirs.kind} in the prototype"
        yield _Mismatch("proto-optionality", (*where, "param_type"), theirs.location, message)
    if theirs.dtypes is not None and (missing := [dtype for dtype in port.dtypes if dtype not in theirs.dtypes]):
        message = f"the prototype lacks {listing(missing)} for {subject}"
        yield _Mismatch("proto-dtypes", (*where, "dtype"), theirs.location, message)


def _attr(definition: Definition, attr: Attr, theirs: Declared) -> Iterator[_Mismatch]:
    subject, where = f"attribute '{attr.name}'", ("attrs", attr.name)
    kind = "optional" if attr.optional else "required"
    if attr.type.registered != theirs.type:
        message = f"{subject} has the type {attr.type} here, but {theirs.type} in the prototype"
        yield _Mismatch("proto-attr-type", (*where, "type"), theirs.location, message)
    elif kind != theirs.kind:
        message = f"{subject} is {kind} here, but {theirs.kind} in the prototype"
        yield _Mismatch("proto-optionality", (*where, "optional"), theirs.location, message)
    elif theirs.default is not None:
        default = attr.registered(definition.default_of(attr.name))
        if not _same(default, theirs.default):
            message = (
                f"{subject} defaults to {value_text(default)} here, but {value_text(theirs.default)} in the prototype"
            )
            yield _Mismatch("proto-default", (*where, "default"), theirs.location, message)


def _same(ours: Value, theirs: Value) -> bool:
    """Floats may be rounded differently, as 1/6 and 0.16666666 are."""
    if isinstance(ours, tuple) and isinstance(theirs, tuple):
        return len(ours) == len(theirs) and all(map(_same, ours, theirs))
    if isinstance(ours, float) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=2e-7) or repr(ours) == repr(theirs)
    return ours == theirs
