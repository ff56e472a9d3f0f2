"""The graph prototype: the op as `REG_OP` declares it."""

from collections.abc import Iterator
from dataclasses import replace

from opgen.base.words import snake_case
from opgen.emit.banner import Banner
from opgen.emit.cpp_text import comment, literal, needs_limits
from opgen.emit.layout import bracketed, render
from opgen.emit.proto_doc import doc_comment, doxygen_comment
from opgen.model.definition import Definition
from opgen.model.derive_prototype import derive_prototype
from opgen.model.op import Value
from opgen.model.prototype import ProtoAttr, Prototype, PrototypeSettings, TensorType
from opgen.model.terms import SIDES, AttrType, ParamType
from opgen.model.vocabulary import END_MARKERS, enumerator

_INDENT = 4


def emit(definition: Definition, banner: Banner) -> str:
    prototype = derive_prototype(definition)
    settings = definition.prototype_settings
    dtype_attrs = {
        attr.name: definition.default_of(attr.name) for attr in definition.op.attrs if attr.type is AttrType.DTYPE
    }
    return render(
        "proto.h.j2",
        op=prototype.op,
        banner=banner,
        header=comment(_header(settings, banner)),
        about=comment(f"\\file {banner.file_name}\n\\brief The graph prototype of {prototype.op}."),
        notes=doxygen_comment(settings.notes),
        guard=f"OPS_OP_PROTO_INC_{snake_case(prototype.op).upper()}_H_",
        needs_limits=needs_limits(attr.default for attr in prototype.attrs),
        doc=doc_comment(definition, prototype),
        items=[*_tensors(prototype), *(_attr(attr, dtype_attrs.get(attr.name)) for attr in prototype.attrs)],
    )


def _tensors(prototype: Prototype) -> Iterator[str]:
    for side in SIDES:
        for tensor in prototype.side(side):
            macro = side.noun.upper()
            if tensor.param_type is not ParamType.REQUIRED:
                macro = f"{tensor.param_type.upper()}_{macro}"
            if tensor.tie:
                yield f'.{macro}({tensor.name}, "{tensor.tie}")'
            elif tensor.type:
                yield _typed(macro, tensor.name, tensor.type)
    for symbol, type_ in prototype.ties.items():
        if type_:
            # CANN compiles this type, unlike a tensor's, and C++ cannot put a group in a list.
            yield _typed("DATATYPE", symbol, TensorType(type_.dtypes) if len(type_.words) > 1 else type_)


def _typed(macro: str, name: str, type_: TensorType) -> str:
    words = [f"TensorType::{word}()" if word in type_.groups else enumerator(word) for word in type_.words]
    if type_.groups and len(words) == 1:
        return f".{macro}({name}, {words[0]})"
    return bracketed(f".{macro}({name}, TensorType({{", ([word] for word in words), "}))", _INDENT)


def _attr(attr: ProtoAttr, dtype_in_def: Value | None) -> str:
    """`dtype_in_def` is the default of the def's attribute of this name, if that is a dtype attribute."""
    assert attr.type is not None  # only a hand-written prototype has types that opgen does not know
    arguments = [[attr.name], ["Type" if attr.type is AttrType.DTYPE else attr.type.setter]]
    if attr.default is None:
        return bracketed(".REQUIRED_ATTR(", arguments, ")", _INDENT)
    if dtype_in_def is not None and attr.type is AttrType.INT:
        as_dtype = replace(attr, type=AttrType.DTYPE)
        if as_dtype.stated_default not in END_MARKERS or as_dtype.stated_default == dtype_in_def:
            attr = as_dtype
    default = attr.stated_default
    if attr.type is AttrType.DTYPE and isinstance(default, str):
        arguments.append([enumerator(default)])
    else:
        arguments.append(literal(default))
    return bracketed(".ATTR(", arguments, ")", _INDENT)


def _header(settings: PrototypeSettings, banner: Banner) -> str:
    if settings.has_project_header:
        return banner.project_header
    return banner.header if settings.header is None else settings.header
