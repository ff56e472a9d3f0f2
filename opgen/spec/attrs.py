"""A spec's attributes and their defaults."""

import math
from dataclasses import dataclass, field
from typing import Any

from opgen.base.widths import fits_float32, integer_range, short_float32
from opgen.base.words import listing, plain_spaces, suggest
from opgen.model.definition import Where
from opgen.model.op import Attr, Value
from opgen.model.vocabulary import DTYPES, canonical
from opgen.spec.tensors import View
from opgen.yamldoc.document import Document, Keys, Map, as_typed

_NOT_FINITE = {"inf": math.inf, "+inf": math.inf, "-inf": -math.inf, "nan": math.nan}
_DTYPES_BY_NUMBER = {number: name for name, number in DTYPES.items()}
_EXAMPLES = {"bool": "true or false", "int": "a whole number", "float": "a number, such as 1e-5 or .inf"}


@dataclass
class Attrs:
    attrs: list[Attr] = field(default_factory=list)
    docs: dict[Where, str] = field(default_factory=dict)
    implied_defaults: dict[str, Value] = field(default_factory=dict)
    binds: dict[str, tuple[str, ...]] = field(default_factory=dict)


class _BadValueError(Exception):
    """Its arguments are the place, the message and the hint."""


def read_attrs(document: Document, views: list[View]) -> Attrs:
    found = Attrs()
    for name, written in document.data.get("attrs", {}).items():
        stated = written if isinstance(written, dict) else {"type": written}
        if "type" not in stated:
            continue
        keys = ("attrs", name)
        type_ = stated["type"].lower()
        default, implied = (_default(document, stated, type_, keys, key) for key in ("default", "implied_default"))
        optional = stated.get("optional", "default" in stated)
        attr = Attr(name, type_, optional, default, int(stated.get("version") or 0), stated.get("comment"))
        found.attrs.append(attr)
        if "doc" in stated:
            found.docs[keys] = plain_spaces(stated["doc"])
        if implied is not None:
            found.implied_defaults[name] = implied
            if "default" in stated or not optional:
                message = "an implied default is for an optional attribute with no default in the def"
                hint = "keep one of the two defaults" if "default" in stated else "add 'optional: true'"
                document.report("invalid-default", (*keys, "implied_default"), message, hint)
        if "binds" in stated:
            found.binds[name] = _bound_outputs(document, attr, stated["binds"], implied or default, views)
    return found


def _default(document: Document, stated: Any, type_: str, keys: Keys, key: str) -> Value | None:
    if key not in stated:
        return None
    if type_ == "string" and isinstance(stated, Map) and not isinstance(stated[key], list):
        return as_typed(stated, key)
    return typed_value(document, type_, stated[key], (*keys, key))


def typed_value(document: Document, type_: str, value: Any, keys: Keys) -> Value | None:
    """A value of an attribute's type as the model holds it. Any other is reported."""
    try:
        return _value(type_, value, keys)
    except _BadValueError as error:
        document.leave_out("invalid-default", *error.args)
        return None


def _value(type_: str, value: Any, keys: Keys) -> Value:
    if type_.startswith("list_"):
        if not isinstance(value, list):
            raise _BadValueError(keys, f"a value of type {type_} is a list", f"write [{value}]")
        return tuple(_value(type_.removeprefix("list_"), item, (*keys, index)) for index, item in enumerate(value))
    match type_, value:
        case "bool", bool():
            return value
        case "int" | "float" | "dtype", bool():
            pass
        case "int", int() if value in integer_range("int64"):
            return value
        case "int", int():
            raise _BadValueError(keys, "the number does not fit in 64 bits", "use one from -2**63 to 2**63 - 1")
        case "float", int() | float() if fits_float32(value):
            return short_float32(value)
        case "float", int() | float():
            hint = "CANN's floats have 32 bits: use 0, .inf, or a size from 1.4e-45 to 3.4e38"
            raise _BadValueError(keys, "a 32-bit float cannot hold this number", hint)
        case "float", str() if value.lower() in _NOT_FINITE:
            return _NOT_FINITE[value.lower()]
        case "dtype", int() if value in _DTYPES_BY_NUMBER:
            return _DTYPES_BY_NUMBER[value]
        case "dtype", str():
            if dtype := canonical("dtype", value):
                return dtype
            raise _BadValueError(keys, f"unknown dtype '{value}'", suggest(value, DTYPES, "name a dtype"))
    hint = f"make the type list_{type_}" if isinstance(value, list) and type_ in _EXAMPLES else ""
    hint = hint or f"write {_EXAMPLES.get(type_, f'one {type_}')}"
    raise _BadValueError(keys, f"this is not a value of type {type_}", hint)


def _bound_outputs(
    document: Document, attr: Attr, variable: str, default: Value | None, views: list[View]
) -> tuple[str, ...]:
    """The outputs whose dtype the attribute picks."""
    typed = [
        (name, used, view.signatures.variables[used].column)
        for view in views
        for (side, name, key), used in view.variables.items()
        if (side, key) == ("outputs", "dtype")
    ]
    choices = list(dict.fromkeys(dtype for _, used, column in typed if used == variable for dtype in column))
    keys = ("attrs", attr.name, "binds")
    if attr.type != "dtype":
        document.report("invalid-binding", keys, "only a dtype attribute binds a variable", "make its type dtype")
    elif not choices:
        hint = suggest(variable, dict.fromkeys(used for _, used, _ in typed), "give the output a variable of its own")
        document.report("invalid-binding", keys, f"'{variable}' is not the dtype variable of an output", hint)
    elif default is not None and attr.optional and default not in choices:
        message = f"the default, {default}, is not a value of '{variable}'"
        document.report("invalid-binding", keys, message, f"choose from {listing(choices)}")
    return tuple(dict.fromkeys(name for name, used, _ in typed if used == variable))
