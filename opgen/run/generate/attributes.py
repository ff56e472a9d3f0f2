"""Random values of attributes."""

from collections.abc import Sequence
from typing import cast

from typing_extensions import assert_never

from opgen.model.cases import UNDEFINED_DTYPE
from opgen.model.op import Attr, Value
from opgen.model.terms import AttrType, Side
from opgen.run.generate.choices import Chooser, Shape

_POSITIVE_FLOATS = (0.125, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0)  # exact in 32 bits, as CANN stores them
_OTHER_FLOATS = (0.0, -0.5, -1.0, -2.5)
_LARGEST_EPSILON = 0.01
_LARGEST_FLOAT = 100  # a larger factor makes 16-bit results overflow
_LARGEST_INT = 1 << 16


def choose_attribute(chooser: Chooser, attr: Attr, earlier: Sequence[Shape], *, is_read: bool) -> Value:
    """A rule cannot check an attribute that it does not read, so that one more often keeps a value that is known."""
    if attr.name in chooser.definition.binds:
        return UNDEFINED_DTYPE
    known = chooser.hints.known(attr)
    if not known:
        return _new_value(chooser, attr, attr.type, earlier)
    example = chooser.rng.choice(known)
    if not chooser.chance(0.65 if is_read or attr.type is AttrType.BOOL else chooser.boldness):
        return example
    if isinstance(example, tuple) and example and chooser.chance(0.4 if is_read else 0.8):
        return _like(chooser, attr, attr.type, example, earlier)
    return _new_value(chooser, attr, attr.type, earlier)


def _like(chooser: Chooser, attr: Attr, type_: AttrType, example: Value, earlier: Sequence[Shape]) -> Value:
    """A value with the example's lengths, and some other items."""
    if type_.item:
        return tuple(_like(chooser, attr, type_.item, item, earlier) for item in cast(tuple[Value, ...], example))
    if chooser.chance(0.3):
        return example
    if type_ is AttrType.INT and chooser.chance(0.7):
        return cast(int, example) + chooser.rng.choice([-1, 1, 1, 2])
    return _new_value(chooser, attr, type_, earlier)


def _new_value(chooser: Chooser, attr: Attr, type_: AttrType, earlier: Sequence[Shape]) -> Value:
    match type_:
        case AttrType.BOOL:
            return chooser.chance(0.5)
        case AttrType.INT:
            return _int(chooser, attr, earlier)
        case AttrType.FLOAT:
            return _float(chooser, attr)
        case AttrType.STRING:
            return _string(chooser, attr)
        case AttrType.DTYPE:
            outputs = chooser.definition.ports_of(Side.OUTPUTS)
            dtypes = [dtype for port in outputs for dtype in port.dtypes]
            return chooser.rng.choice([*dtypes, *chooser.hints.dtypes] or ["float32"])
        case AttrType.LIST_INT:
            if chooser.hints.lists and chooser.chance(0.4):
                return chooser.rng.choice(chooser.hints.lists)
            return tuple(chooser.ints(chooser.length(earlier), earlier))
        case AttrType.LIST_FLOAT if attr.name in chooser.hints.read_attributes:
            return tuple(chooser.floats(chooser.length(earlier)))
        case AttrType.LIST_BOOL | AttrType.LIST_FLOAT | AttrType.LIST_LIST_INT:
            assert type_.item
            return tuple(_new_value(chooser, attr, type_.item, earlier) for _ in range(chooser.length(earlier)))
        case _:
            assert_never(type_)


def _int(chooser: Chooser, attr: Attr, earlier: Sequence[Shape]) -> int:
    mentioned = [*chooser.hints.compared_with(attr.name), *chooser.hints.known(attr)]
    numbers = [each for each in mentioned if type(each) is int and abs(each) <= _LARGEST_INT]
    if numbers and chooser.chance(0.3):
        return chooser.near(chooser.rng.choice(numbers))
    return chooser.integer(earlier)


def _float(chooser: Chooser, attr: Attr) -> float:
    bounds = [each for each in chooser.hints.compared_with(attr.name) if not isinstance(each, str)]
    if bounds and chooser.chance(0.4):
        return chooser.rng.choice(bounds) * chooser.rng.choice([1.0, 1.0, 0.5, 2.0])
    candidates = [*_POSITIVE_FLOATS, *(each for each in chooser.hints.floats if 0 < each <= _LARGEST_FLOAT)]
    known = chooser.hints.known(attr)
    # A tiny number keeps a divisor above zero. Without that, right results differ by any amount.
    is_epsilon = any(isinstance(each, float) and 0 < each < _LARGEST_EPSILON for each in known)
    if known and not is_epsilon and chooser.chance(0.3):
        return chooser.rng.choice(_OTHER_FLOATS)
    return chooser.rng.choice(candidates)


def _string(chooser: Chooser, attr: Attr) -> str:
    named = [each for each in chooser.hints.compared_with(attr.name) if isinstance(each, str)]
    if named and chooser.chance(0.8):
        return chooser.rng.choice(named)
    return chooser.rng.choice([*chooser.hints.words, "other", "another"])
