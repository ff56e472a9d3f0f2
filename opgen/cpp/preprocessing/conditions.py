"""The condition of an `#if`."""

import re
from collections.abc import Set

from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation.interpreter import constant
from opgen.cpp.evaluation.operators import truth
from opgen.cpp.lexer import IDENTIFIER
from opgen.cpp.preprocessing.macros import Macros

_DEFINED = re.compile(r"\bdefined\s*(?:\(\s*(\w+)\s*\)|(\w+))")


def holds(condition: str, macros: Macros, undefined: Set[str]) -> bool | None:
    """Evaluate a condition. The result is None if it depends on a name that the build may or may not define."""

    def is_defined(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        if name in macros.defined:
            return "1"
        return "0" if name in undefined else "__unknown"

    expanded = macros.expand(_DEFINED.sub(is_defined, condition))
    try:
        return truth(constant(IDENTIFIER.sub(lambda name: "0" if name[0] in undefined else name[0], expanded)))
    except (UnsupportedError, RecursionError):
        return None
