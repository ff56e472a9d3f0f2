"""A stand-in for an op's attributes, and the conversion of their defaults."""

from dataclasses import replace

from tree_sitter import Node

from opgen.base.widths import short_float32
from opgen.cpp.cann.stand_in import StandIn
from opgen.cpp.evaluation import library
from opgen.cpp.evaluation.conversion import convert
from opgen.cpp.evaluation.interpreter import Interpreter
from opgen.cpp.evaluation.operators import integer
from opgen.cpp.evaluation.values import BOOL, FLOAT, INT64, STRING, Enumerator, Type, Value, Vector, mismatch
from opgen.model.op import Attr
from opgen.model.op import Value as AttrValue
from opgen.model.terms import AttrType

ATTR_TYPES = {type_.setter: type_.registered for type_ in AttrType}  # by setter

_SCALAR_TYPES = {AttrType.BOOL: BOOL, AttrType.INT: INT64, AttrType.FLOAT: FLOAT, AttrType.STRING: STRING}


class Attribute(StandIn, name="OpAttrDef", argument_counts=(1,)):
    def __init__(self, interpreter: Interpreter, site: Node, name: Value) -> None:
        super().__init__(interpreter, site)
        self.name = self.text(name)
        self.attr = Attr(self.name, AttrType.BOOL, vocabulary=interpreter.vocabulary)

    def call(self, method: str, args: list[Value], site: Node) -> Value:
        attr, dtype_names = self.attr, self.interpreter.vocabulary.dtype_names
        match method, args:
            case "AttrType", [option]:
                optional = self.word(option, library.OPTION) == "optional"
                self._update(replace(attr, optional=optional or attr.optional), site, "optional")
            case "Int", [Enumerator(type=library.DATA_TYPE) as dtype] if dtype.name or dtype.number in dtype_names:
                word = self.word_of(dtype, library.DATA_TYPE)
                self._update(replace(attr, type=AttrType.DTYPE, default=word), site, "type", "default")
            case _, [value] if method in ATTR_TYPES:
                default = attr_value(ATTR_TYPES[method], value, self.interpreter)
                self._update(replace(attr, type=ATTR_TYPES[method], default=default), site, "type", "default")
            case _, [] if method in ATTR_TYPES:
                if ATTR_TYPES[method] is not attr.type.registered:  # repeating the type keeps the default
                    attr = replace(attr, type=ATTR_TYPES[method], default=None)
                self._update(attr, site, "type", "default")
            case "Version", [version]:
                self._update(replace(attr, version=integer(version, "uint32")), site, "version")
            case "Comment", [comment]:
                self._update(replace(attr, comment=self.text(comment)), site, "comment")
            case _:
                return super().call(method, args, site)
        return self

    def _update(self, attr: Attr, site: Node, *changed_keys: str) -> None:
        self.attr = attr
        for key in changed_keys:
            self.sites[(key,)] = site


def attr_value(type_: AttrType, value: Value, interpreter: Interpreter) -> AttrValue:
    """Convert a C++ value to the value of an attribute of that type."""
    return _to_python(convert(interpreter, value, _cpp_type(type_)))


def _cpp_type(type_: AttrType) -> Type:
    if type_.item is None:
        return _SCALAR_TYPES[type_]
    return Type("vector", (_cpp_type(type_.item),))


def _to_python(value: Value) -> AttrValue:
    if isinstance(value, Vector):
        return tuple(map(_to_python, value))
    if isinstance(value, bool | str):
        return value
    if isinstance(value, float):
        return short_float32(value)
    if isinstance(value, int):
        return int(value)
    raise mismatch(value, "text")  # a null pointer converts to a string, but is not a valid default
