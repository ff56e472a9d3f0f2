"""Whether code that an `#if` left out could change an op."""

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from tree_sitter import Node

from opgen.cpp import syntax
from opgen.cpp.lexer import IDENTIFIER, tokens
from opgen.cpp.preprocessing.macros import Flags


class LeftOut(NamedTuple):
    row: int  # where the code would have been
    code: str
    flags: Flags
    registers: bool  # it registers an op or a config


def affecting(blocks: Sequence[LeftOut], lines: Sequence[str], rows: Set[int]) -> Iterator[LeftOut]:
    """The blocks that could change what the code in `rows` does."""
    if not blocks:
        return
    used = set(tokens("\n".join(line for row, line in enumerate(lines) if row in rows)))
    is_run: dict[int, bool] = {}  # for each row inside a declaration, whether the op uses that declaration
    mutable: set[str] = set()
    runnable: set[str] = set()
    for item in syntax.top_level(syntax.parse("\n".join(lines))):
        span = range(item.start_point.row, item.end_point.row + 1)
        is_run |= dict.fromkeys(span[:-1], not rows.isdisjoint(span))
        if item.type != "declaration":
            runnable.update(_declared(item))
        elif not syntax.specifiers(item) & {"const", "constexpr"}:
            mutable.update(_declared(item))
    # An initialiser can change one of the op's variables directly, or through a function or a constructor.
    changeable = mutable & used
    if changeable:
        changeable |= runnable
    for block in blocks:
        matters = is_run[block.row] if block.row in is_run else _affects(block.code, used, changeable)
        if matters or block.registers:
            yield block


def _affects(code: str, used: Set[str], changeable: Set[str]) -> bool:
    """For code outside every function and class."""
    items = list(syntax.top_level(syntax.parse(code)))
    if any(name in used for item in items for name in _declared(item)):
        return True  # an overload, a specialisation, or a name that hides another
    run_at_start = [item for item in items if item.type in ("declaration", "expression_statement", "ERROR")]
    return any(not changeable.isdisjoint(IDENTIFIER.findall(syntax.text(item))) for item in run_at_start)


def _declared(item: Node) -> list[str]:
    """The names without their scopes and template arguments."""
    return [name.partition("<")[0].rpartition("::")[2].strip() for name in syntax.declared_names(item)]
