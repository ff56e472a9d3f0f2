"""The graph prototype: the op as `REG_OP` declares it."""

from collections.abc import Iterator

from opgen.base.words import snake_case
from opgen.emit import prose
from opgen.emit.banner import Banner
from opgen.emit.cpp_text import comment, literal, needs_limits
from opgen.emit.layout import bracketed, render
from opgen.model.definition import Definition, Port
from opgen.model.op import Attr
from opgen.model.terms import AttrType, Side
from opgen.model.vocabulary import ENUMERATORS

_INDENT = 4


def emit(definition: Definition, banner: Banner) -> str:
    op = definition.op
    return render(
        "proto.h.j2",
        op=op.type,
        banner=banner,
        header=comment(banner.header),
        about=comment(f"\\file {banner.file_name}\n\\brief The graph prototype of {op.type}."),
        guard=f"OPS_OP_PROTO_INC_{snake_case(op.type).upper()}_H_",
        needs_limits=needs_limits(definition.default_of(attr.name) for attr in op.attrs),
        doc=list(_doc(definition)),
        items=[*(_tensor(definition, port) for port in definition.ports), *(_attr(definition, a) for a in op.attrs)],
    )


def _dtypes(definition: Definition, port: Port) -> list[str]:
    return list(dict.fromkeys(port.dtypes + definition.extras.proto_dtypes.get(port.where, ())))


def _tensor(definition: Definition, port: Port) -> str:
    macro = port.side.noun.upper()
    if port.is_dynamic:
        macro = f"DYNAMIC_{macro}"
    elif port.optional and port.side is Side.INPUTS:  # a prototype has no optional outputs
        macro = f"OPTIONAL_{macro}"
    if not port.dtypes:
        return f".{macro}({port.name}, TensorType::ALL())"
    dtypes = ([ENUMERATORS[dtype]] for dtype in _dtypes(definition, port))
    return bracketed(f".{macro}({port.name}, TensorType({{", dtypes, "}))", _INDENT)


def _attr(definition: Definition, attr: Attr) -> str:
    arguments = [[attr.name], [attr.type.setter]]
    if not attr.optional:
        return bracketed(".REQUIRED_ATTR(", arguments, ")", _INDENT)
    default = definition.default_of(attr.name)
    arguments.append([ENUMERATORS[str(default)]] if attr.type is AttrType.DTYPE else literal(default))
    return bracketed(".ATTR(", arguments, ")", _INDENT)


def _doc(definition: Definition) -> Iterator[str]:
    def item(name: str, facts: str, doc: str) -> list[str]:
        return comment(f"@li {name}: {facts} {_doxygen(doc)}", "    ")

    docs = definition.extras.docs
    sections: dict[str, list[str]] = {"Inputs": [], "Attributes": [], "Outputs": []}
    for port in definition.ports:
        facts = prose.tensor_facts(port._replace(dtypes=tuple(_dtypes(definition, port))))
        sections[port.side.title()] += item(port.name, facts, docs.get(port.where, ""))
    for attr in definition.op.attrs:
        facts = _doxygen(prose.attr_facts(definition, attr))
        sections["Attributes"] += item(attr.name, facts, docs.get(("attrs", attr.name), ""))
    yield from comment(f"@brief {_doxygen(definition.extras.brief) or definition.op.type}")
    for title, lines in sections.items():
        if lines:
            yield from [" *", f" * @par {title}:", *lines]


def _doxygen(text: str) -> str:
    """Text in which Doxygen finds no command."""
    return text.replace("\\", "\\\\").replace("@", "\\@")
