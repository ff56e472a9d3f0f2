"""The key `prototype`: what the graph prototype says that the def does not."""

from collections.abc import Sequence

from opgen.base.words import plain_spaces, suggest
from opgen.model.op import Attr
from opgen.model.prototype import AttrOverride, PrototypeSettings, TensorOverride
from opgen.model.terms import SIDES, AttrType, ParamType, Side
from opgen.model.vocabulary import Vocabulary
from opgen.spec.handling import read_header
from opgen.spec.lexicon import Lexicon
from opgen.spec.tensors import View
from opgen.spec.values import read_value
from opgen.yamldoc.node import Node


def read_prototype_settings(
    node: Node, views: Sequence[View], attrs: Sequence[Attr], project_header: str | None, vocabulary: Vocabulary
) -> PrototypeSettings:
    extra_dtypes = {where: dtypes for view in views for where, dtypes in view.proto_dtypes.items()}
    if not node.exists:
        return PrototypeSettings(extra_dtypes=extra_dtypes)
    tensors = dict.fromkeys((side, tensor.name) for view in views for side, tensor in view.tensors.tensors())
    own_attrs = {attr.name: attr for attr in attrs}
    return PrototypeSettings(
        extra_dtypes=extra_dtypes,
        header=read_header(node["header"], project_header),
        has_project_header=node["header"].value is None,
        notes=plain_spaces(node["notes"].text()),
        doc=plain_spaces(node["doc"].text()),
        ties=_ties(node["ties"], [name for _, name in tensors]),
        tensors=_tensors(node, list(tensors), vocabulary),
        attrs={name: _attr(name, entry, own_attrs, vocabulary) for name, entry in node["attrs"].entries()},
    )


def _ties(node: Node, names: list[str]) -> dict[str, tuple[str, ...]]:
    symbols: dict[str, str] = {}
    for symbol, members in node.entries():
        for member in members.items():
            name = member.text()
            if name not in names:
                member.report("unknown-tensor", f"the op has no tensor '{name}'", suggest(name, names))
            elif symbols.setdefault(name, symbol) != symbol:
                member.report("invalid-value", f"'{name}' is already tied to {symbols[name]}", "list it only once")
    return {symbol: tuple(members.texts()) for symbol, members in node.entries()}


def _tensors(
    node: Node, known: list[tuple[Side, str]], vocabulary: Vocabulary
) -> dict[tuple[Side, str], TensorOverride]:
    overrides = {}
    for side in SIDES:
        names = [name for own_side, name in known if own_side is side]
        for name, entry in node[side].entries():
            if name not in names:
                hint = suggest(name, names)
                entry.report("unknown-tensor", f"the op has no {side.noun} '{name}'", hint, at_key=True)
            param_type = entry["param_type"].text()
            overrides[side, name] = TensorOverride(
                name=entry["name"].text_or_none(),
                param_type=ParamType.of(param_type) if param_type else None,
                without_dtypes=Lexicon({}, vocabulary).column("dtype", entry["without_dtypes"]),
            )
    return overrides


def _attr(name: str, node: Node, own: dict[str, Attr], vocabulary: Vocabulary) -> AttrOverride | None:
    if name not in own and "type" not in node:
        hint = suggest(name, own, "to add it to the prototype, give it a 'type'")
        node.report("missing-key", f"the op has no attribute '{name}', and no 'type' is given", hint, at_key=True)
        return None
    if node.value is None:
        return None
    stated_type = AttrType.of(node["type"].text()) if "type" in node else None
    attr = Attr(name, stated_type, vocabulary=vocabulary) if stated_type else own[name]
    default = read_value(node, "default", attr.type, vocabulary)
    if default is not None and not node["optional"].flag(default=True):
        node["default"].report(
            "invalid-default", "a required attribute cannot have a default in a prototype", "remove it"
        )
    return AttrOverride(
        type=stated_type,
        optional=node["optional"].flag() if "optional" in node else None,
        default=None if default is None else attr.registered(default),
    )
