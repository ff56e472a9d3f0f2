"""Put a hand-written prototype into a definition, and prove that opgen would write the same one."""

import re
from collections import Counter
from dataclasses import replace

from opgen.adopt.not_adopted import NotAdoptedError
from opgen.adopt.prototype_prose import with_prose
from opgen.base.words import listing
from opgen.emit import proto
from opgen.emit.banner import Banner
from opgen.model.definition import Definition, Port, Where
from opgen.model.derive_prototype import attr_of, param_type_of
from opgen.model.op import Attr, Column
from opgen.model.prototype import (
    AttrOverride,
    ProtoAttr,
    ProtoTensor,
    Prototype,
    PrototypeSettings,
    TensorOverride,
    first_difference,
)
from opgen.model.terms import SIDES, AttrType, Side
from opgen.siblings.prototype import PrototypeFile, read_prototype
from opgen.siblings.prototype_text import PrototypeComments, other_code, read_comments

_Pair = tuple[Port, ProtoTensor]


def adopt_prototype(definition: Definition, file: PrototypeFile, project_header: str) -> Definition:
    if file.unread:
        raise NotAdoptedError(f"a spec cannot express {file.unread[0]}")
    if code := other_code(file):
        raise NotAdoptedError(f"its file also contains other code: '{code}'")
    comments = read_comments(file)
    if "\ufffd" in "".join(comments):
        raise NotAdoptedError("its comments are not in UTF-8")

    prototype = file.prototype
    pairs = [pair for side in SIDES for pair in _pairs(definition, prototype, side)]
    definition = _with_shared_attr_keys(definition, prototype)
    settings = PrototypeSettings(
        header=comments.header or None,
        notes=comments.notes,
        ties=_ties(pairs),
        tensors=_tensor_overrides(pairs),
        attrs=_attr_overrides(definition, prototype),
        extra_dtypes=_extra_dtypes(pairs),
    )
    names = _names(definition, prototype, pairs)
    adopted = with_prose(replace(definition, prototype_settings=settings), comments.doc, names)
    header = project_header if definition.rendering.header is None else definition.rendering.header
    _prove(adopted, file, comments, Banner(header, "spec.yaml", file.path.name))
    return adopted


def _prove(adopted: Definition, file: PrototypeFile, comments: PrototypeComments, banner: Banner) -> None:
    text = proto.emit(adopted, banner)
    again = read_prototype(text, file.path, file.prototype.op, adopted.vocabulary)
    if again is None or again.unread:
        raise NotAdoptedError("the generated prototype could not be read back")
    if difference := first_difference(file.prototype, again.prototype):
        raise NotAdoptedError(difference)
    if _characters(comments) - _characters(read_comments(again)):
        raise NotAdoptedError("some of its comments would be lost")


def _characters(comments: PrototypeComments) -> Counter[str]:
    """Characters are counted, not words, because a long line of Chinese is wrapped between any two of them."""
    return Counter(re.sub(r"[@\\](li|brief)\b|\\n|[\s:*]", "", "\n".join(comments)))


def _pairs(definition: Definition, prototype: Prototype, side: Side) -> list[_Pair]:
    """A def's tensors are matched to the prototype's by position, so their names may differ."""
    ports, tensors = definition.ports_of(side), prototype.side(side)
    ours, theirs = [port.name for port in ports], [tensor.name for tensor in tensors]
    is_moved = any(name in ours and name != own for own, name in zip(ours, theirs, strict=False))
    if len(ours) != len(theirs) or is_moved:
        reason = f"its {side} are {listing(theirs) or 'none'}, and the def's are {listing(ours) or 'none'}"
        raise NotAdoptedError(reason)
    return list(zip(ports, tensors, strict=True))


def _names(definition: Definition, prototype: Prototype, pairs: list[_Pair]) -> dict[str, dict[str, str]]:
    own_attrs = {attr.name for attr in definition.op.attrs}
    names = {"attrs": {attr.name: attr.name for attr in prototype.attrs if attr.name in own_attrs}}
    for side in SIDES:
        names[side] = {tensor.name: port.name for port, tensor in pairs if port.side is side}
    return names


def _ties(pairs: list[_Pair]) -> dict[str, tuple[str, ...]]:
    symbols = {port.name: tensor.tie for port, tensor in pairs if tensor.tie}
    return {symbol: tuple(name for name in symbols if symbols[name] == symbol) for symbol in symbols.values()}


def _tensor_overrides(pairs: list[_Pair]) -> dict[tuple[Side, str], TensorOverride]:
    overrides = {}
    for port, tensor in pairs:
        override = TensorOverride(
            name=None if tensor.name == port.name else tensor.name,
            param_type=None if tensor.param_type is param_type_of(port) else tensor.param_type,
            without_dtypes=tensor.type.missing(port.dtypes) if tensor.type else (),
        )
        if override != TensorOverride():
            overrides[port.side, port.name] = override
    return overrides


def _extra_dtypes(pairs: list[_Pair]) -> dict[Where, Column]:
    """Tied tensors share their dtypes, so only the first of them needs the extra ones."""
    extra_dtypes = {}
    for port, tensor in pairs:
        group = [other for other, theirs in pairs if theirs.tie == tensor.tie] if tensor.tie else [port]
        known = {dtype for member in group for dtype in member.dtypes}
        if tensor.type and port is group[0]:
            extra_dtypes[port.where] = tuple(word for word in tensor.type.shortened().words if word not in known)
    return {where: words for where, words in extra_dtypes.items() if words}


def _with_shared_attr_keys(definition: Definition, prototype: Prototype) -> Definition:
    """Use `type: dtype` and `implied_default`. They do not change the def, and the reference and docs need them too."""
    theirs = {attr.name: attr for attr in prototype.attrs}
    attrs = []
    implied_defaults = {}
    for attr in definition.op.attrs:
        other = theirs.get(attr.name)
        is_dtype = other and other.type is AttrType.DTYPE
        own = _as_dtype(replace(attr, vocabulary=definition.vocabulary)) if is_dtype else attr
        attrs.append(own)
        if other is None or other.default is None or other.type is not own.type:
            continue
        if own.optional and own.default is None and other.stated_default != own.default_or_zero:
            implied_defaults[own.name] = other.stated_default
    return replace(definition, op=replace(definition.op, attrs=tuple(attrs)), implied_defaults=implied_defaults)


def _as_dtype(attr: Attr) -> Attr:
    names = attr.vocabulary.dtype_names
    if attr.type is AttrType.INT and attr.default is None:
        return replace(attr, type=AttrType.DTYPE)
    if attr.type is AttrType.INT and isinstance(attr.default, int) and attr.default in names:
        return replace(attr, type=AttrType.DTYPE, default=names[attr.default])
    return attr


def _attr_overrides(definition: Definition, prototype: Prototype) -> dict[str, AttrOverride | None]:
    own = {attr.name: attr for attr in definition.op.attrs}
    overrides: dict[str, AttrOverride | None] = {}
    for attr in prototype.attrs:
        if attr.type is AttrType.DTYPE and attr.optional and attr.stated_default not in definition.vocabulary.dtypes:
            raise NotAdoptedError(f"the default of {attr.name} is not a dtype")
        ours = attr_of(definition, own[attr.name]) if attr.name in own else ProtoAttr(attr.name, None, optional=False)
        override = _attr_override(ours, attr)
        if attr.name in own and own[attr.name].type is AttrType.DTYPE and override.default is not None:
            override = replace(override, type=attr.type)  # the default may be a number that is no dtype
        overrides[attr.name] = override
    usual_order = [name for name in own | overrides if name in overrides]
    if list(overrides) == usual_order:
        overrides = {name: override for name, override in overrides.items() if override != AttrOverride()}
    return overrides | {name: None for name in own if name not in usual_order}


def _attr_override(ours: ProtoAttr, theirs: ProtoAttr) -> AttrOverride:
    same_type = theirs.type is not None and theirs.type.registered is ours.type
    same_default = same_type and repr(ours.default) == repr(theirs.default)
    return AttrOverride(
        type=None if theirs.type is ours.type else theirs.type,
        optional=False if ours.optional and not theirs.optional else None,
        default=None if same_default else theirs.default,
    )
