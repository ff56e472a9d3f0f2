"""The functions that a rule can call, and the types that they take."""

from typing import NamedTuple

from opgen.shapes.interface import Type
from opgen.shapes.tree import Function


class Signature(NamedTuple):
    parameters: tuple[Type, ...]
    result: Type
    repeats: bool = False  # whether the last parameter may be given more than once

    def types_for(self, count: int) -> tuple[Type, ...] | None:
        """The types of `count` arguments, if it takes that many."""
        extra = count - len(self.parameters)
        if extra < 0 or (extra > 0 and not self.repeats):
            return None
        return self.parameters + self.parameters[-1:] * extra


class Builtin(NamedTuple):
    function: Function
    usage: str
    signatures: tuple[Signature, ...]


_INT, _BOOL, _INTS, _SHAPES = Type.INT, Type.BOOL, Type.INTS, Type.SHAPES
_LENGTH = tuple(Signature((type_,), _INT) for type_ in (_INTS, Type.BOOLS, Type.FLOATS, _SHAPES))
_OF_INTS = (Signature((_INTS,), _INT),)
_OF_BOOLS = (Signature((Type.BOOLS,), _BOOL),)
_EXTREME = (*_OF_INTS, Signature((_INT, _INT), _INT, repeats=True))
_OF_SHAPES = (Signature((_SHAPES,), _INTS), Signature((_INTS, _INTS), _INTS, repeats=True))
_RANGE = (Signature((_INT,), _INTS), Signature((_INT, _INT), _INTS), Signature((_INT, _INT, _INT), _INTS))

BUILTINS = {
    "rank": Builtin(Function.LEN, "rank(shape)", _LENGTH[:1]),
    "len": Builtin(Function.LEN, "len(list)", _LENGTH),
    "prod": Builtin(Function.PROD, "prod(ints)", _OF_INTS),
    "sum": Builtin(Function.SUM, "sum(ints)", _OF_INTS),
    "min": Builtin(Function.MIN, "min(ints) or min(a, b, ...)", _EXTREME),
    "max": Builtin(Function.MAX, "max(ints) or max(a, b, ...)", _EXTREME),
    "abs": Builtin(Function.ABS, "abs(n)", (Signature((_INT,), _INT),)),
    "all": Builtin(Function.ALL, "all(n > 0 for n in x)", _OF_BOOLS),
    "any": Builtin(Function.ANY, "any(n == 0 for n in x)", _OF_BOOLS),
    "range": Builtin(Function.RANGE, "range(stop) or range(start, stop, step)", _RANGE),
    "ceil_div": Builtin(Function.CEIL_DIV, "ceil_div(a, b)", (Signature((_INT, _INT), _INT),)),
    "broadcast": Builtin(Function.BROADCAST, "broadcast(a, b, ...) or broadcast(shapes)", _OF_SHAPES),
    "same": Builtin(Function.SAME, "same(a, b, ...) or same(shapes)", _OF_SHAPES),
    "reduce": Builtin(Function.REDUCE, "reduce(shape, [axis, ...], keep)", (Signature((_INTS, _INTS, _BOOL), _INTS),)),
    "replace": Builtin(Function.REPLACE, "replace(shape, axis, size)", (Signature((_INTS, _INT, _INT), _INTS),)),
    "unknown": Builtin(Function.UNKNOWN, "unknown(most)", (Signature((_INT,), _INT),)),
}

FUNCTION_NAMES = (*BUILTINS, "zip", "values", "format")

# What to write in place of Python's functions that the language lacks.
REPLACEMENTS = {
    "enumerate": "write 'for i, n in zip(range(len(x)), x)'",
    "reversed": "write 'x[::-1]'",
    "list": "remove the call; tuples, ranges and generators are already lists",
    "tuple": "remove the call; a tuple is the same as a list",
    "int": "write '1 if condition else 0'",
    "bool": "write a comparison, such as 'n != 0'",
    "ceil": "write 'ceil_div(a, b)'",
    "floor": "write 'a // b'",
}
