"""The keys that shape the C++ text: `cpp`, `constants` and `check_support`."""

import math
from collections.abc import Mapping
from typing import Any

from opgen.base.widths import fits_float32, integer_range
from opgen.base.words import suggest
from opgen.model.definition import Bound, CppStyle, Where
from opgen.model.op import Column, Op
from opgen.model.vocabulary import CPP_KEYWORDS, ENUMERATORS, GE_NAMES, OPDEF_NAMES, SUPPORT_CHECK_NAMES
from opgen.spec.signatures import Axis
from opgen.spec.tensors import View
from opgen.yamldoc.document import Document, Keys

_TAKEN = CPP_KEYWORDS | OPDEF_NAMES
_TAKEN_BESIDE_GE = _TAKEN | GE_NAMES | SUPPORT_CHECK_NAMES | set(ENUMERATORS.values())


def read_style(document: Document, op: Op, axes: list[Axis], own: View, chips: Mapping[str, View]) -> CppStyle:
    cpp = document.data.get("cpp", {})
    tables = cpp.get("tables", "inline").lower()
    words, names = ({}, {}) if tables == "inline" else _tables(op, own, chips)
    style = CppStyle(
        tables=tables,
        table_words=words,
        table_names=names,
        config_name=cpp.get("config_name", CppStyle.config_name),
        includes=tuple(name if name[0] in '<"' else f'"{name}"' for name in cpp.get("includes", ())),
        preamble=cpp.get("preamble", ""),
        epilogue=cpp.get("epilogue", ""),
        callbacks=dict(cpp.get("callbacks", {})),
        constants=_constants(document),
        bounds=_bounds(document, op),
    )
    _check_names(document, op, style, axes)
    return style


def _tables(op: Op, own: View, chips: Mapping[str, View]) -> tuple[dict[str, Column], dict[Where, str]]:
    """A vector for each variable, and one more for each that a chip's overrides need with other values."""
    words = {name: variable.column for name, variable in own.signatures.variables.items()}
    names = dict(own.variables)
    for soc, view in chips.items():
        for (side, tensor, key), name in view.variables.items():
            if op.socs[soc].find("inputs" if side == "inputs" else "outputs", tensor):
                column = view.signatures.variables[name].column
                if words.get(name) != column:
                    name += f"_{soc}" if soc.isidentifier() else "_chip"
                while words.setdefault(name, column) != column:
                    name += "_"
                names["socs", soc, side, tensor, key] = name
    return words, names


def _check_names(document: Document, op: Op, style: CppStyle, axes: list[Axis]) -> None:
    """Refuse names that would hide or redeclare something in the def."""
    declared = {op.type}

    def declare(name: str, keys: Keys, taken: frozenset[str]) -> None:
        if name in taken or name in declared:
            message = f"'{name}' already means something in the def's C++"
            document.report("reserved-name", keys, message, "choose another name", at_key=keys[0] != "cpp")
        declared.add(name)

    if op.type in OPDEF_NAMES:
        document.report("reserved-name", ("op",), f"'{op.type}' already means something to CANN", "rename the op")
    declare(style.config_name, ("cpp", "config_name"), _TAKEN)
    for name in style.constants:
        declare(name, ("constants", name), _TAKEN_BESIDE_GE)
    if style.tables != "inline":
        for axis in axes:
            for name in axis.kinds:
                declare(name, axis.keys, _TAKEN_BESIDE_GE if style.tables == "anonymous" else _TAKEN)


def _constants(document: Document) -> dict[str, float]:
    constants = dict(document.data.get("constants", {}))
    for name, value in constants.items():
        _check_number(document, value, ("constants", name))
    return constants


def _check_number(document: Document, value: float, keys: Keys) -> None:
    if not (
        value in integer_range("int64") if isinstance(value, int) else math.isfinite(value) and fits_float32(value)
    ):
        hint = "use a whole number of 64 bits or a finite float of 32"
        document.report("invalid-value", keys, "the number is out of range", hint)


def _bounds(document: Document, op: Op) -> tuple[Bound, ...]:
    spec = document.data
    types = {attr.name: attr.type for attr in op.attrs if attr.type in ("int", "float")}
    written = spec.get("check_support", {})
    if written and "check_support" in spec.get("cpp", {}).get("callbacks", ()):
        message = "the op has two support checks"
        document.report("invalid-support-check", ("check_support",), message, "remove this or the one under 'cpp'")
    for name, bound in written.items():
        keys = ("check_support", name)
        if name not in types:
            message, hint = f"the op has no int or float attribute '{name}'", suggest(name, types)
            document.report("invalid-support-check", keys, message, hint, at_key=True)
            continue
        low, high = (_end(document, types[name], bound.get(end), (*keys, end)) for end in ("min", "max"))
        if low is not None and high is not None and low > high:
            message = f"no value lies between {low} and {high}"
            document.report("invalid-support-check", keys, message, "swap 'min' and 'max'")
    return tuple(Bound(name, bound.get("min"), bound.get("max")) for name, bound in written.items())


def _end(document: Document, type_: str, written: Any, keys: Keys) -> float | None:
    constants: Mapping[str, float] = document.data.get("constants", {})
    if isinstance(written, str) and written not in constants:
        hint = suggest(written, constants, "give a number, or add the name to 'constants'")
        document.report("invalid-support-check", keys, f"unknown constant '{written}'", hint)
        return None
    if isinstance(written, int | float):
        _check_number(document, written, keys)
    value: float | None = constants.get(written, written)
    if type_ == "int" and isinstance(value, float):
        document.report("invalid-support-check", keys, "an int is bounded by a whole number", "drop the fraction")
    return value
