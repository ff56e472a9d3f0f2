"""Follow one path through an InferShape function."""

import re
from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from tree_sitter import Node

from opgen.cpp import syntax
from opgen.cpp.errors import UnsupportedError
from opgen.cpp.syntax import part, parts, text
from opgen.cpp.translation import dimensions, messages, terms
from opgen.cpp.translation.dimensions import Shape
from opgen.cpp.translation.expressions import Evaluator, converted, located, parameters_of, stored, type_name
from opgen.cpp.translation.library import Library
from opgen.cpp.translation.paths import Accepted, Path, Rejected
from opgen.cpp.translation.source import SourceFile
from opgen.cpp.translation.terms import Term
from opgen.cpp.translation.values import (
    FAILURE,
    SUCCESS,
    Cell,
    Handle,
    Pointer,
    Value,
    as_condition,
    as_index,
    as_integer,
    expect,
    pointee,
)
from opgen.shapes.interface import Interface, Type
from opgen.shapes.scope import given_names

_LOG = re.compile(r"(OPS?|GE)_?LOG_?[DIW]")
_ERROR_LOG = re.compile(r"OPS?_LOG_?E(_FOR_\w+|_WITH\w+)?|\w+_INNER_ERR_REPORT")
_NULL_CHECK = re.compile(r"OPS?_CHECK_NULL_WITH_CONTEXT")
_MOST_STEPS = 2000


@dataclass(frozen=True)
class _Exit:
    """A `return` with its value, or a `break`."""

    value: Value | None


class Run:
    def __init__(self, file: SourceFile, interface: Interface, path: Path, names: dict[str, str]) -> None:
        """`names` collects the code's name for each term that it keeps in a variable."""
        self._library = Library(interface)
        self._code = Evaluator(file, self._library, path, self._invoke)
        self._names = names
        self._index = Term(
            next(name for name in ("i", "j", "k", "i_") if name not in given_names(interface)), Type.INT, is_size=True
        )
        self._message: str | None = None
        self._steps = 0

    def outcome(self, function: Node) -> Accepted | Rejected:
        with located(function):
            status = self._code.call_named(function, [Cell(Pointer(Cell(Handle.CONTEXT)))])
            if as_index(status) != SUCCESS.number:
                return Rejected(self._message or "")
            outputs = {name: _finished(name, cell.value) for name, cell in self._library.outputs.items()}
            for broadcast in self._library.broadcasts:
                if not any(broadcast.text in shape.text for shape in outputs.values()):
                    raise UnsupportedError("a broadcast that is only a check")
        return Accepted(outputs)

    def _invoke(self, function: Node, arguments: list[Cell]) -> Value:
        if function.has_error:
            raise UnsupportedError("code that does not parse without its macros", syntax.first_error(function))
        variables = {}
        for parameter, argument in zip(parameters_of(function), arguments, strict=True):
            declared = syntax.declarator_of(parameter)
            if declared.name:
                is_shared = declared.reference
                variables[text(declared.name)] = (
                    argument if is_shared else Cell(stored(parameter, declared, argument.value))
                )
        callers, self._code.variables = self._code.variables, ChainMap(variables)
        exit_ = self._statement(part(function, "body"))
        self._code.variables = callers
        return exit_.value if exit_ and exit_.value is not None else Handle.NOTHING

    @contextmanager
    def _scope(self) -> Iterator[None]:
        outer = self._code.variables
        self._code.variables = outer.new_child()
        yield
        self._code.variables = outer

    def _block(self, statements: Sequence[Node]) -> _Exit | None:
        with self._scope():
            for statement in statements:
                if exit_ := self._statement(statement):
                    return exit_
        return None

    def _statement(self, node: Node) -> _Exit | None:
        with located(node):
            self._steps += 1
            if self._steps > _MOST_STEPS:
                raise UnsupportedError(f"code that runs more than {_MOST_STEPS} statements")
            match node.type:
                case "compound_statement" | "else_clause":
                    return self._block(parts(node))
                case "declaration":
                    self._declare(node)
                case "expression_statement":
                    return self._effect(parts(node)[0]) if parts(node) else None
                case "return_statement":
                    return _Exit(self._code.value(parts(node)[0]) if parts(node) else Handle.NOTHING)
                case "break_statement" if not self._code.loop:
                    return _Exit(None)
                case "if_statement":
                    holds = self._code.holds(part(node, "condition"))
                    branch = node.child_by_field_name("consequence" if holds else "alternative")
                    return self._block([branch]) if branch else None
                case "switch_statement":
                    return _after_break(self._switch(node))
                case "for_statement":
                    with self._scope():
                        return _after_break(self._for(node))
                case "for_range_loop":
                    return _after_break(self._for_each(node))
                case "using_declaration":
                    pass
                case _:
                    raise UnsupportedError(f"this {node.type.replace('_', ' ')}")
        return None

    def _declare(self, node: Node) -> None:
        type_ = type_name(part(node, "type"))
        for declared in map(syntax.declarator, node.children_by_field_name("declarator")):
            initial = declared.value
            if not declared.name or declared.function or syntax.specifiers(node) == {"static"}:
                raise UnsupportedError("")
            if initial is None:
                cell = Cell(Shape() if type_ == "Shape" and not declared.pointer else Handle.NOTHING)
            elif declared.reference:
                cell = self._code.cell(initial)
            elif initial.type == "argument_list":
                cell = Cell(self._library.function(type_, [self._code.value(each) for each in parts(initial)]))
            elif type_ == "string" and not self._code.may_write(initial):
                cell = Cell(self._string(initial))
            else:
                cell = Cell(stored(node, declared, self._code.value(initial)))
            self._code.variables[text(declared.name)] = cell
            if isinstance(cell.value, Term) and not self._code.loop:
                self._names.setdefault(cell.value.text, text(declared.name))

    def _string(self, node: Node) -> Value:
        try:
            return pointee(self._code.value(node))
        except UnsupportedError:
            return Handle.TEXT

    def _effect(self, node: Node) -> _Exit | None:
        if node.type == "assignment_expression":
            self._assign(part(node, "left"), text(part(node, "operator"))[:-1], self._code.value(part(node, "right")))
        elif node.type == "update_expression":
            self._assign(part(node, "argument"), text(part(node, "operator"))[0], terms.integer(1))
        elif node.type == "call_expression":
            return self._call(node)
        elif node.type == "cast_expression" and text(part(node, "type")) == "void":
            self._code.value(part(node, "value"))
        else:
            raise UnsupportedError("")
        return None

    def _assign(self, target: Node, sign: str, value: Value) -> None:
        if sign:
            value = terms.arithmetic(as_integer(self._code.value(target)), sign, as_integer(value))
        if target.type == "subscript_expression":
            cell = self._code.cell(part(target, "argument"))
            cell.value = expect(cell.value, Shape).with_dimension(self._code.index(target), as_integer(value))
            return
        if target.type != "pointer_expression" and text(target) not in self._code.variables:
            raise UnsupportedError("")
        cell = self._code.cell(target)
        if isinstance(cell.value, Term) and cell.value.type is Type.INT:
            value = as_integer(value)
        cell.value = converted(value, "Shape") if isinstance(value, tuple) else value

    def _call(self, node: Node) -> _Exit | None:
        name, arguments = text(part(node, "function")), parts(part(node, "arguments"))
        if name in self._code.file.macros:
            raise UnsupportedError(f"the macro '{name}'")
        if _ERROR_LOG.fullmatch(name):
            self._log_error(name, arguments)
        elif _NULL_CHECK.fullmatch(name) and arguments:
            if not self._code.decide(as_condition(self._code.value(arguments[-1])), node):
                return _Exit(FAILURE)
        elif name == "OP_LOGE_IF" and len(arguments) > 2:
            if self._code.holds(arguments[0]):
                self._log_error(name, arguments[2:])
                return _Exit(self._code.value(arguments[1]))
        elif not _LOG.fullmatch(name):
            self._code.value(node)
        return None

    def _log_error(self, macro: str, arguments: list[Node]) -> None:
        """The first message is the closest to the cause."""
        if self._message is None:
            self._message = messages.error_message(macro, arguments, self._code.constant_text)

    def _switch(self, node: Node) -> _Exit | None:
        subject = expect(self._code.value(part(node, "condition")), Term)
        cases = parts(part(node, "body"))
        labels = [case.child_by_field_name("value") for case in cases]
        start = labels.index(None) if None in labels else len(cases)
        for position, label in enumerate(labels):
            if label and self._code.decide(terms.compare(subject, "==", expect(self._code.value(label), Term)), label):
                start = position
                break
        pairs = zip(cases[start:], labels[start:], strict=True)
        return self._block([statement for case, label in pairs for statement in parts(case) if statement != label])

    def _for(self, node: Node) -> _Exit | None:
        """Only `for (T i = start; i < stop; ++i)`."""
        self._statement(part(node, "initializer"))
        condition, body = part(node, "condition"), part(node, "body")
        name = next(iter(self._code.variables.maps[0]), "")
        steps = (f"++{name}", f"{name}++")
        if not re.match(rf"{name}\s*<[^=<]", text(condition)) or text(part(node, "update")) not in steps:
            raise UnsupportedError("a loop that does not count up to a bound")
        counter = self._code.variables[name]
        start, stop = as_integer(counter.value), as_integer(self._code.value(part(condition, "right")))
        if start.number is None or stop.number is None:
            counter.value = self._index
            return self._every_turn(body, start, stop)
        while self._code.holds(condition):
            if exit_ := self._block([body]):
                return exit_
            counter.value = terms.plus(as_integer(counter.value), 1)
        return None

    def _for_each(self, node: Node) -> _Exit | None:
        """Only over a list that is written out."""
        name = text(syntax.declarator_of(node).name or node)
        for item in expect(self._code.value(part(node, "right")), tuple):
            with self._scope():
                self._code.variables[name] = Cell(item)
                exit_ = self._statement(part(node, "body"))
            if exit_:
                return exit_
        return None

    def _every_turn(self, body: Node, start: Term, stop: Term) -> _Exit | None:
        """Read the body once. It may check a dimension, and add one to each shape."""
        if self._code.loop:
            raise UnsupportedError("a loop inside a loop")
        cells = [cell for scope in self._code.variables.maps for cell in scope.values()]
        cells += [cell.value.target for cell in cells if isinstance(cell.value, Pointer)]
        before = {cell: cell.value for cell in (*cells, *self._library.outputs.values())}
        for cell, value in before.items():
            if isinstance(value, Shape) and value.promised_rank and value.filled == start:
                cell.value = value.until(self._index)
        at_start = {cell: cell.value for cell in before}
        known = dict(self._code.path.known)
        self._code.loop = dimensions.loop_clause(self._index, start, stop)
        questions = len(self._code.path.questions)
        exit_ = self._block([body])
        if exit_ and len(self._code.path.questions) == questions:
            raise UnsupportedError("a loop that returns in its first turn")
        self._code.loop, self._code.path.known = "", known
        for cell, value in before.items():
            if cell.value == at_start[cell]:
                cell.value = value
            elif not exit_:
                size = _added_size(at_start[cell], cell.value)
                cell.value = expect(value, Shape).extended(dimensions.run(size, self._index, start, stop))
        return exit_


def _added_size(before: Value, after: Value) -> Term:
    if isinstance(before, Shape) and isinstance(after, Shape) and after.parts and after.parts[:-1] == before.parts:
        return as_integer(after.parts[-1])
    raise UnsupportedError("a loop that does more than check or append dimensions")


def _after_break(exit_: _Exit | None) -> _Exit | None:
    return exit_ if exit_ and exit_.value is not None else None


def _finished(name: str, value: Value) -> Term:
    if not isinstance(value, Shape):
        raise UnsupportedError(f"a function that does not set the output '{name}'")
    if any((size.number or 0) < 0 for size in value.parts):
        raise UnsupportedError(f"a dimension of '{name}' that is unknown even if the inputs are known")
    return value.whole
