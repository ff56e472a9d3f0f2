"""A spec's attributes."""

from dataclasses import dataclass, field

from opgen.base.words import listing, suggest
from opgen.model.definition import Where
from opgen.model.op import Attr, Value
from opgen.model.terms import AttrType, ListKey
from opgen.model.vocabulary import Vocabulary
from opgen.spec.prose import Bilingual, read_prose
from opgen.spec.tensors import View
from opgen.spec.values import read_value
from opgen.yamldoc.node import Node


@dataclass
class Attrs:
    attrs: list[Attr] = field(default_factory=list)
    docs: dict[Where, Bilingual] = field(default_factory=dict)
    implied_defaults: dict[str, Value] = field(default_factory=dict)
    binds: dict[str, tuple[str, ...]] = field(default_factory=dict)


def read_attrs(spec: Node, views: list[View], vocabulary: Vocabulary) -> Attrs:
    result = Attrs()
    for name, node in spec["attrs"].entries():
        type_name = node.text() or node["type"].text()  # `axis: int` is short for `axis: {type: int}`
        if not type_name:  # it was invalid, and has been reported
            continue
        type_ = AttrType.of(type_name)
        attr = Attr(
            name,
            type_,
            optional=node["optional"].flag("default" in node),
            default=read_value(node, "default", type_, vocabulary),
            version=node["version"].integer(),
            comment=node["comment"].text_or_none(),
            vocabulary=vocabulary,
        )
        result.attrs.append(attr)
        if "doc" in node:
            result.docs["attrs", name] = read_prose(node["doc"])
        implied_default = _implied_default(node, attr)
        if implied_default is not None:
            result.implied_defaults[name] = implied_default
        if "binds" in node:
            result.binds[name] = _bound_outputs(node["binds"], attr, implied_default or attr.default, views)
    return result


def _implied_default(node: Node, attr: Attr) -> Value | None:
    value = read_value(node, "implied_default", attr.type, attr.vocabulary)
    if value is not None and ("default" in node or not attr.optional):
        message = "'implied_default' is only for an optional attribute that has no 'default'"
        hint = "keep one of the two defaults" if "default" in node else "add 'optional: true'"
        node["implied_default"].report("invalid-default", message, hint)
    return value


def _bound_outputs(binds: Node, attr: Attr, default: Value | None, views: list[View]) -> tuple[str, ...]:
    """The outputs whose dtype the attribute picks."""
    variable = binds.text()
    outputs = [tensor for view in views for tensor in view.tensors.outputs if ListKey.DTYPE in tensor.variables]
    bound = [tensor for tensor in outputs if tensor.variables[ListKey.DTYPE] == variable]
    choices = dict.fromkeys(dtype for tensor in bound for dtype in tensor.dtype or ())
    if attr.type is not AttrType.DTYPE:
        binds.report("invalid-binding", "only a dtype attribute can have 'binds'", "set its 'type' to dtype")
    elif not bound:
        variables = dict.fromkeys(tensor.variables[ListKey.DTYPE] for tensor in outputs)
        hint = suggest(variable, variables, "give the output its own variable")
        binds.report("invalid-binding", f"'{variable}' is not the dtype variable of an output", hint)
    elif default is not None and attr.optional and default not in choices:
        message = f"the default, {default}, is not a value of '{variable}'"
        binds.report("invalid-binding", message, f"choose from {listing(choices)}")
    return tuple(dict.fromkeys(tensor.name for tensor in bound))
