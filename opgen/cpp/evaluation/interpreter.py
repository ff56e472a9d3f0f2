"""The state of evaluating one file. The other modules are functions that take it as their first argument."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tree_sitter import Node

from opgen.cpp import syntax
from opgen.cpp.errors import UnknownNameError, UnsupportedError
from opgen.cpp.evaluation.budget import Budget
from opgen.cpp.evaluation.scope import Class, Function, Lazy, Overload, Scope
from opgen.cpp.evaluation.sequencing import Accesses
from opgen.cpp.evaluation.values import Native, Operand, Ref, Value
from opgen.cpp.syntax import text
from opgen.model.vocabulary import BUILT_IN, Vocabulary

_MUTABLE_POINTER = re.compile(r"\*(?!\s*const\b)")


class Global(NamedTuple):
    name: str
    lazy: Lazy
    scope: Scope

    @property
    def is_variable(self) -> bool:
        return self.lazy.node.type in ("declaration", "field_declaration")

    @property
    def is_const(self) -> bool:
        """In `const char* p`, the variable itself can still change."""
        specifiers = syntax.specifiers(self.lazy.node)
        if not self.is_variable or "constexpr" in specifiers:
            return True
        return "const" in specifiers and not _MUTABLE_POINTER.search(text(self.lazy.node).partition("=")[0])


class CallFinding(NamedTuple):
    """A finding that only the order of calls shows, so the rules cannot find it in the model."""

    rule: str
    site: Node
    message: str
    hint: str


class Interpreter:
    def __init__(
        self, undecided: Sequence[int] = (), vocabulary: Vocabulary = BUILT_IN, *, has_flags: bool = False
    ) -> None:
        self.has_flags = has_flags  # whether a build flag could change any row. Only then do the rows of an op matter.
        self.undecided = undecided  # the rows where the preprocessor could not tell what the compiler sees
        self.vocabulary = vocabulary

        # What the file declares:
        self.globals: list[Global] = []  # variables and aliases in namespaces, in order
        self.classes: dict[Scope, Class] = {}  # by the scope of their members
        self.functions: dict[str, list[Function]] = {}  # those in namespaces, by unqualified name
        self.operators: dict[str, list[Overload]] = {}  # by sign

        # The code that is running:
        self.budget = Budget()
        self.accesses = Accesses(self.budget)
        self.depth = 0  # of calls
        self.site: Node | None = None  # the current declaration or call, for objects that record where they were made
        self.statics: dict[tuple[Node, tuple[Value, ...]], Ref] = {}  # by declarator and template arguments

        # For variables, and for functions with static variables, by their declaration:
        self.spoiled: dict[Node, UnsupportedError] = {}  # why an initialiser that may change it was not evaluated
        self.changed_by: dict[Node, set[range]] = {}  # the rows of the initialisers that may change it

        # What is collected for the current op:
        self.rows: set[range] = set()  # of the code that it depends on
        self.findings: list[CallFinding] = []
        self.configs: list[Native] = []  # every config that was made, to find changes that are never added

    def record_rows(self, node: Node) -> None:
        if self.has_flags:
            self.rows.add(range(node.start_point.row, node.end_point.row + 1))

    def depend_on(self, declaration: Node) -> None:
        if error := self.spoiled.get(declaration):
            raise error
        self.rows.update(self.changed_by.get(declaration, ()))

    def require_complete(self, node: Node) -> None:
        """Refuse code that is about to be evaluated, unless all of it is there and parsed."""
        if node.has_error:
            raise UnsupportedError("opgen cannot parse this", syntax.first_error(node))
        if any(node.start_point.row <= row < node.end_point.row for row in self.undecided):
            raise UnknownNameError("part of this depends on a build flag, or on a header that was not found", node)

    def declare_lazily(self, scope: Scope, name: str, node: Node, evaluate: Callable[[], Operand]) -> Lazy:
        lazy = Lazy(node, evaluate)
        scope.add(name, lazy, node.start_byte)
        self.globals.append(Global(name, lazy, scope))
        return lazy

    def force(self, found: Operand) -> Operand:
        """Evaluate a declaration if this is its first use."""
        if not isinstance(found, Lazy):
            return found
        self.depend_on(found.node)
        if found.evaluate:
            evaluate, found.evaluate = found.evaluate, None
            outer_rows, self.rows = self.rows, found.rows
            try:
                self.require_complete(found.node)
                self.record_rows(found.node)
                found.value = evaluate()
            except UnsupportedError as error:
                error.node = error.node or found.node
                found.evaluate = evaluate  # so that the next use is refused for the same reason
                raise
            finally:
                self.rows = outer_rows
        self.rows |= found.rows
        if found.value is None:
            raise UnsupportedError("this is used in its own definition")
        return found.value
