"""The value of an attribute, as a spec writes it."""

from opgen.model.op import Value
from opgen.model.terms import AttrType
from opgen.model.values import InvalidValueError, attr_value
from opgen.model.vocabulary import Vocabulary
from opgen.yamldoc.node import Node


def read_value(holder: Node, key: str, type_: AttrType, vocabulary: Vocabulary) -> Value | None:
    """The value under a key of a mapping. It is None if the key is absent, or if the value is reported as invalid."""
    if key not in holder:
        return None
    node = holder[key]
    if type_ is AttrType.STRING and not (node.is_list or node.is_mapping):
        return holder.spelling(key)
    return typed_value(node, type_, vocabulary)


def typed_value(node: Node, type_: AttrType, vocabulary: Vocabulary) -> Value | None:
    """A value as the model stores it. One of another type is reported."""
    try:
        return attr_value(node.value, type_, node.keys, vocabulary)
    except InvalidValueError as error:
        node.document.leave_out("invalid-default", error.keys, error.message, error.hint)
        return None
