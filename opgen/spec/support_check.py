"""The keys `constants` and `check_support`."""

import math
from collections.abc import Mapping

from opgen.base.widths import fits_float32, integer_range
from opgen.base.words import suggest
from opgen.model.definition import Bound
from opgen.model.op import Op
from opgen.model.terms import AttrType
from opgen.yamldoc.node import Node

_RULE = "invalid-support-check"


def read_constants(spec: Node) -> dict[str, float]:
    return {name: _checked_number(node) for name, node in spec["constants"].entries()}


def read_bounds(spec: Node, op: Op, constants: Mapping[str, float]) -> tuple[Bound, ...]:
    written = spec["check_support"]
    if written.is_empty:
        return ()
    if "check_support" in spec["cpp"]["callbacks"]:
        written.report(_RULE, "the op has two support checks", "remove this one or the one under 'cpp'")
    types = {attr.name: attr.type for attr in op.attrs if attr.type in (AttrType.INT, AttrType.FLOAT)}
    bounds = []
    for name, node in written.entries():
        bounds.append(Bound(name, _as_written(node["min"]), _as_written(node["max"])))
        if name not in types:
            node.report(_RULE, f"the op has no int or float attribute '{name}'", suggest(name, types), at_key=True)
            continue
        low, high = _end(node["min"], types[name], constants), _end(node["max"], types[name], constants)
        if low is not None and high is not None and low > high:
            node.report(_RULE, f"'min' ({low}) is greater than 'max' ({high})", "swap 'min' and 'max'")
    return tuple(bounds)


def _as_written(end: Node) -> float | str | None:
    return end.value if isinstance(end.value, int | float | str) else None


def _end(node: Node, type_: AttrType, constants: Mapping[str, float]) -> float | None:
    """The value of the `min` or the `max` of a range."""
    if not node.exists:
        return None
    name = node.text_or_none()
    if name is not None and name not in constants:
        hint = suggest(name, constants, "give a number, or add the name to 'constants'")
        node.report(_RULE, f"unknown constant '{name}'", hint)
        return None
    value = _checked_number(node) if name is None else constants[name]
    if type_ is AttrType.INT and isinstance(value, float):
        node.report(_RULE, "the limit of an int attribute must be an integer", "remove the fraction")
    return value


def _checked_number(node: Node) -> float:
    value = node.number()
    if isinstance(value, int):  # noqa: SIM108
        fits = value in integer_range("int64")
    else:
        fits = math.isfinite(value) and fits_float32(value)
    if not fits:
        node.leave_out("invalid-value", "the number is out of range", "use a 64-bit integer or a finite 32-bit float")
    return value
