"""The prototype that follows from a definition."""

from dataclasses import replace

from opgen.model.definition import Definition, Port
from opgen.model.op import Attr
from opgen.model.prototype import (
    ANY_DTYPE,
    AttrOverride,
    ProtoAttr,
    ProtoTensor,
    Prototype,
    TensorOverride,
    TensorType,
)
from opgen.model.terms import AttrType, ParamType, Side


def derive_prototype(definition: Definition) -> Prototype:
    ties = {name: symbol for symbol, names in definition.prototype_settings.ties.items() for name in names}
    tied_words: dict[str, list[str]] = {}
    for port in definition.ports:
        if port.name in ties:
            tied_words.setdefault(ties[port.name], []).extend(_dtype_words(definition, port))

    def tensor(port: Port) -> ProtoTensor:
        override = _override(definition, port)
        tie = ties.get(port.name)
        words = tied_words[tie] if tie else _dtype_words(definition, port)
        type_ = TensorType(tuple(words) or (ANY_DTYPE,)).shortened()
        return ProtoTensor(override.name or port.name, override.param_type or param_type_of(port), type_, tie)

    return Prototype(
        definition.op.type,
        inputs=tuple(map(tensor, definition.ports_of(Side.INPUTS))),
        outputs=tuple(map(tensor, definition.ports_of(Side.OUTPUTS))),
        attrs=_attrs(definition),
    )


def param_type_of(port: Port) -> ParamType:
    if port.is_dynamic:
        return ParamType.DYNAMIC
    if port.optional and port.side is Side.INPUTS:  # a prototype has no optional outputs
        return ParamType.OPTIONAL
    return ParamType.REQUIRED


def attr_of(definition: Definition, attr: Attr) -> ProtoAttr:
    """An attribute of the def, as the prototype has it if nothing overrides it."""
    default = attr.registered(definition.default_of(attr.name)) if attr.optional else None
    return ProtoAttr(attr.name, attr.type.registered, attr.optional, default, definition.vocabulary)


def _override(definition: Definition, port: Port) -> TensorOverride:
    return definition.prototype_settings.override_of(port.side, port.name)


def _dtype_words(definition: Definition, port: Port) -> list[str]:
    left_out = _override(definition, port).without_dtypes
    words = port.dtypes + definition.prototype_settings.extra_dtypes.get(port.where, ())
    return [word for word in words if word not in left_out]


def _attrs(definition: Definition) -> tuple[ProtoAttr, ...]:
    overrides = definition.prototype_settings.attrs
    own = {attr.name: attr_of(definition, attr) for attr in definition.op.attrs}
    if not overrides:
        return tuple(own.values())
    names = list(overrides) if own.keys() <= overrides.keys() else list({**own, **overrides})
    attrs = []
    for name in names:
        override = overrides.get(name, AttrOverride())
        if override is not None:
            attr = _overridden(own.get(name, ProtoAttr(name, None, optional=False)), override)
            attrs.append(replace(attr, vocabulary=definition.vocabulary))
    return tuple(attrs)


def _overridden(attr: ProtoAttr, override: AttrOverride) -> ProtoAttr:
    type_ = override.type or attr.type or AttrType.INT
    optional = override.optional
    if optional is None:
        optional = attr.optional or override.default is not None
    if not optional:
        return ProtoAttr(attr.name, type_, optional=False)
    if override.default is not None:
        return ProtoAttr(attr.name, type_, optional=True, default=override.default)
    if attr.optional and attr.type is type_.registered:
        return replace(attr, type=type_)
    return ProtoAttr(attr.name, type_, optional=True, default=Attr(attr.name, type_.registered).default_or_zero)
