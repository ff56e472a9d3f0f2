"""Where `op_graph/*_proto.h` disagrees with its op."""

import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from opgen.base import files
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.mark import marked_spec
from opgen.base.words import listing, plural, value_text
from opgen.cpp.lexer import without_comments
from opgen.model.definition import Definition, Port, Where
from opgen.model.derive_prototype import param_type_of
from opgen.model.op import Attr, Value
from opgen.model.prototype import ProtoAttr, ProtoTensor
from opgen.model.terms import SIDES, ParamType
from opgen.rules.drift.common import HINT, compare_names, not_compared, unreadable
from opgen.rules.problem import subject
from opgen.siblings.folders import prototype_paths
from opgen.siblings.prototype import PrototypeFile, read_prototype

_REG_OP = re.compile(r"\bREG_OP\b")
_Part = TypeVar("_Part", ProtoTensor, ProtoAttr)


class _Mismatch(NamedTuple):
    rule: str
    here: Where
    there: Where
    message: str


class _Pair(NamedTuple):
    port: Port
    there: Where  # the same tensor in the prototype


def prototype_drift(definition: Definition, folder: Path) -> Iterator[Finding]:
    misnamed = None
    for path in prototype_paths(folder, definition.name):
        try:
            source = files.read_code(path)
        except OpgenError as error:
            yield unreadable(error)
            continue
        if prototype := read_prototype(source, path, definition.op.type, definition.vocabulary):
            if marked_spec(source) is None:
                hint = f"{HINT}, or let opgen write the prototype"
                for rule, where, there, message in _mismatches(definition, prototype):
                    yield Finding(rule, definition.locate_anywhere(where), message, hint, prototype.locate(there))
                yield from _unread_parts(prototype)
            return
        if path.name == f"{definition.name}_proto.h" and (start := _REG_OP.search(without_comments(source))):
            misnamed = Location.at_offset(path, source, start.start())
    if misnamed:
        op = definition.op.type
        reason = f"the file has no REG_OP({op}) that ends with OP_END_FACTORY_REG"
        yield not_compared(misnamed, reason, "check the op's name and the end of the chain")


def _unread_parts(file: PrototypeFile) -> Iterator[Finding]:
    hint = "check the spelling; opgen knows CANN's own names and constants, but not those of other headers"
    if unknown := file.unknown_dtypes:
        location = Location.at_offset(file.path, file.source, min(unknown.values()))
        reason = f"opgen does not know the {plural('dtype', len(unknown))} {listing(unknown)}"
        yield not_compared(location, reason, hint)
    for attr in file.prototype.attrs:
        if attr.type and attr.optional and attr.default is None:
            reason = f"cannot read the default of attribute '{attr.name}'"
            yield not_compared(file.locate(("attrs", attr.name)), reason, hint)


def _mismatches(definition: Definition, file: PrototypeFile) -> Iterator[_Mismatch]:
    # A name that moved from the inputs to the outputs shows in both lists, so all names make one finding.
    if names := list(_names(definition, file)):
        yield names[0]._replace(message="; ".join(mismatch.message for mismatch in names))
    yield from _tensors(definition, file)
    attrs = definition.op.attrs
    for index, theirs in _pairs([attr.name for attr in attrs], file.prototype.attrs):
        if theirs.name == attrs[index].name:
            yield from _attr(definition, attrs[index], theirs)


def _names(definition: Definition, file: PrototypeFile) -> Iterator[_Mismatch]:
    for side in SIDES:
        ours = [port.name for port in definition.ports_of(side)]
        yield from _names_of_part(side, ours, [tensor.name for tensor in file.prototype.side(side)])
    ours = [attr.name for attr in definition.op.attrs]
    theirs = [attr.name for attr in file.prototype.attrs]
    # A kernel on a CPU asks for attributes by name, so its def lists any of them, or none.
    if definition.op.socs or not set(ours) <= set(theirs):
        yield from _names_of_part("attrs", ours, theirs)


def _names_of_part(part: str, ours: list[str], theirs: list[str]) -> Iterator[_Mismatch]:
    if difference := compare_names((part,), ours, theirs, "prototype"):
        index, here, message = difference
        there = (part, theirs[index]) if index < len(theirs) else ()
        yield _Mismatch("proto-names", here, there, message)


def _pairs(ours: list[str], theirs: Sequence[_Part]) -> Iterator[tuple[int, _Part]]:
    """Match by name, or by position if the two names at that position are both unmatched."""
    by_name = {item.name: item for item in theirs}
    our_names = set(ours)
    for index, name in enumerate(ours):
        if name in by_name:
            yield index, by_name[name]
        elif len(ours) == len(theirs) and theirs[index].name not in our_names:
            yield index, theirs[index]


def _tensors(definition: Definition, file: PrototypeFile) -> Iterator[_Mismatch]:
    """Tensors that differ in the same way share one finding."""
    by_param_types: dict[tuple[ParamType, ParamType], list[_Pair]] = {}
    by_missing_dtypes: dict[frozenset[str], list[_Pair]] = {}
    for side in SIDES:
        ports = definition.ports_of(side)
        for index, theirs in _pairs([port.name for port in ports], file.prototype.side(side)):
            port = ports[index]
            pair = _Pair(port, (side, theirs.name))
            if param_type_of(port) is not theirs.param_type:
                by_param_types.setdefault((port.caller_param_type, theirs.param_type), []).append(pair)
            if theirs.type and (missing := theirs.type.missing(port.dtypes)):
                by_missing_dtypes.setdefault(frozenset(missing), []).append(pair)

    for (our_kind, their_kind), pairs in by_param_types.items():
        port, there = pairs[0]
        verb = "is" if len(pairs) == 1 else "are"
        message = f"{_subjects(pairs)} {verb} {our_kind} here, but {their_kind} in the prototype"
        yield _Mismatch("proto-optionality", (*port.where, "param_type"), there, message)
    for dtypes, pairs in by_missing_dtypes.items():
        port, there = pairs[0]
        in_order = [dtype for dtype in port.dtypes if dtype in dtypes]
        message = f"the prototype is missing {listing(in_order)} for {_subjects(pairs)}"
        yield _Mismatch("proto-dtypes", (*port.where, "dtype"), there, message)


def _subjects(pairs: list[_Pair]) -> str:
    return listing(subject(port.where) for port, _ in pairs)


def _attr(definition: Definition, attr: Attr, theirs: ProtoAttr) -> Iterator[_Mismatch]:
    where = ("attrs", attr.name)
    name = subject(where)
    their_type = theirs.type.registered if theirs.type else "another type"
    if attr.type.registered != their_type:
        message = f"{name} has the type {attr.type} here, but {their_type} in the prototype"
        yield _Mismatch("proto-attr-type", (*where, "type"), where, message)
    elif attr.optional != theirs.optional:
        kind, their_kind = ("optional", "required") if attr.optional else ("required", "optional")
        message = f"{name} is {kind} here, but {their_kind} in the prototype"
        yield _Mismatch("proto-optionality", (*where, "optional"), where, message)
    elif theirs.default is not None:
        default = attr.registered(definition.default_of(attr.name))
        if not _same(default, theirs.default):
            message = (
                f"{name} defaults to {value_text(default)} here, but {value_text(theirs.default)} in the prototype"
            )
            yield _Mismatch("proto-default", (*where, "default"), where, message)


def _same(ours: Value, theirs: Value) -> bool:
    """Floats may be rounded differently, as 1/6 and 0.16666666 are."""
    if isinstance(ours, tuple) and isinstance(theirs, tuple):
        return len(ours) == len(theirs) and all(map(_same, ours, theirs))
    if isinstance(ours, float) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=2e-7) or repr(ours) == repr(theirs)
    return ours == theirs
