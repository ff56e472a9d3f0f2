"""opgen's own sentences about a tensor or an attribute, for the prototype's comment."""

from opgen.base.words import value_text
from opgen.model.definition import Definition, Port
from opgen.model.op import Attr, Value
from opgen.model.terms import AttrType


def tensor_facts(port: Port) -> str:
    if port.is_dynamic:
        noun = "A list of tensors"
    elif port.optional:
        noun = "An optional tensor"
    else:
        noun = "A tensor"
    formats = f", in format {_either(port.formats)}" if port.formats not in ((), ("ND",)) else ""
    return f"{noun} of {_either(port.dtypes) if port.dtypes else 'any dtype'}{formats}."


def attr_facts(definition: Definition, attr: Attr) -> str:
    return describe_attr(attr, definition.default_of(attr.name))


def describe_attr(attr: Attr, default: Value) -> str:
    type_ = attr.type.replace("list_", "list of ")
    if not attr.optional:
        return f"A required {type_}."
    return f"An optional {type_}, {default if attr.type is AttrType.DTYPE else value_text(default)} by default."


def _either(words: tuple[str, ...]) -> str:
    *others, last = words
    return f"{', '.join(others)} or {last}" if others else last
