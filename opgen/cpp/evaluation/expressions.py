"""The evaluator's second layer: expressions."""

import re
from abc import abstractmethod
from contextlib import suppress
from typing import Any

from tree_sitter import Node

from opgen.cpp import syntax
from opgen.cpp.errors import UnsupportedError
from opgen.cpp.evaluation import operators, stdlib
from opgen.cpp.evaluation.library import GE_ENUMERATORS, PRIMITIVES
from opgen.cpp.evaluation.names import Names
from opgen.cpp.evaluation.operators import truth
from opgen.cpp.evaluation.scope import Function, Instance, Method, Overload, Scope
from opgen.cpp.evaluation.values import (
    AUTO,
    NUMBERS,
    Braces,
    Cursor,
    Dict,
    Native,
    Pointer,
    Ref,
    Type,
    UInt64,
    Unknown,
    Vector,
    read,
    type_of,
)
from opgen.cpp.lexer import IDENTIFIER, unquoted
from opgen.cpp.syntax import part, parts, text

_ENUMERATOR_LIST = re.compile(r"\{(?:\s*ge::\w+\s*,)*\s*ge::\w+[\s,]*\}")
_ARRAY_LENGTH = re.compile(r"sizeof\s*\((\w+)\)\s*/\s*sizeof\s*\((?:\1\[0\]|\*\1)\)")
_CASTS = ("static_cast", "const_cast")
_EFFECTS = ("call_expression", "assignment_expression", "update_expression", "subscript_expression")  # [] adds to a map


class Expressions(Names):
    @abstractmethod
    def invoke(self, callee: Any, args: list[Any]) -> Any: ...

    def value(self, node: Node, scope: Scope) -> Any:
        try:
            return read(self.evaluate(node, scope))
        except UnsupportedError as error:
            error.node = error.node or node
            raise

    def evaluate(self, node: Node, scope: Scope) -> Any:
        try:
            self.budget.spend()
            return self._evaluate(node, scope)
        except UnsupportedError as error:
            error.node = error.node or node
            raise

    def _evaluate(self, node: Node, scope: Scope) -> Any:
        match node.type:
            case "call_expression":
                return self._call(node, scope)
            case "field_expression":
                return self._member(node, scope)
            case "identifier" | "qualified_identifier" | "template_function" | "this":
                return self.resolve(node, scope)
            case "initializer_list":
                return self._braces(node, scope)
            case "string_literal" | "raw_string_literal" | "concatenated_string":
                return self._string(node, scope)
            case "number_literal":
                return operators.literal(text(node))
            case "true" | "false":
                return node.type == "true"
            case "null":
                return None
            case "primitive_type":
                return self.type(node, scope)
            case "parenthesized_expression" | "comma_expression":
                return [self.evaluate(child, scope) for child in parts(node)][-1]
            case "conditional_expression":
                return self._conditional(node, scope)
            case "unary_expression":
                return operators.unary(text(part(node, "operator")), self.value(part(node, "argument"), scope))
            case "binary_expression":
                return self._binary(node, scope)
            case "assignment_expression" | "update_expression":
                return self._assignment(node, scope)
            case "pointer_expression":
                return self._pointer(node, scope)
            case "subscript_expression":
                container, key = self.value(part(node, "argument"), scope), parts(part(node, "indices"))
                return stdlib.subscript(self, container, self.value(key[-1] if key else part(node, ""), scope))
            case "cast_expression":
                return self.cast(self.evaluate(part(node, "value"), scope), self.described(part(node, "type"), scope))
            case "compound_literal_expression":
                written = part(node, "type")
                type_ = (self.described if written.type == "type_descriptor" else self.type)(written, scope)
                items = self.evaluate(part(node, "value"), scope)
                self.site = node
                return self.convert(items, type_)
            case "lambda_expression":
                return self._lambda(node, scope)
        raise syntax.unsupported(node)

    def _braces(self, node: Node, scope: Scope) -> Braces:
        # Most of a def is lists of `ge::` enumerators, and those need no walk.
        if _ENUMERATOR_LIST.fullmatch(written := text(node)):
            items = Braces(map(GE_ENUMERATORS.get, IDENTIFIER.findall(written)[1::2]))
            if all(items):
                return items
        items, variables = Braces(), []
        for child in parts(node):
            items.append(item := self.evaluate(child, scope))
            if isinstance(item, Ref):
                variables.append((item, _glimpse(item)))
        # C++ reads each item in its turn, whereas these are read when the list meets its type.
        if any(_glimpse(ref) != seen for ref, seen in variables):
            raise UnsupportedError("an item of this list changes an earlier one")
        return items

    def _string(self, node: Node, scope: Scope) -> str:
        if node.type == "concatenated_string":
            return "".join(self._string(child, scope) for child in parts(node))
        if node.type == "identifier":
            raise Unknown(text(node), node).error()
        try:
            string = unquoted(text(node))
        except ValueError:
            raise UnsupportedError("this string is not plain UTF-8", node) from None
        return string.partition("\0")[0]

    def _conditional(self, node: Node, scope: Scope) -> Any:
        branches = part(node, "consequence"), part(node, "alternative")
        chosen, other = branches if truth(self.value(part(node, "condition"), scope)) else branches[::-1]
        result = self.evaluate(chosen, scope)
        if type(read(result)) in NUMBERS and self._has_no_effects(other):
            with suppress(UnsupportedError):  # the condition may be what guards it, as in `n ? 1 / n : 0`
                return operators.widened(result, self.value(other, scope))
        return result

    def _has_no_effects(self, node: Node) -> bool:
        children = parts(node)
        self.budget.spend(items=len(children))
        return node.type not in _EFFECTS and all(map(self._has_no_effects, children))

    def _binary(self, node: Node, scope: Scope) -> Any:
        if array := _ARRAY_LENGTH.fullmatch(text(node)):
            found = read(self.forced(scope.find(array[1], node.start_byte)))
            if isinstance(found, Vector) and found.type.name == "array":
                return UInt64(len(found))
        sign, left = text(part(node, "operator")), self.value(part(node, "left"), scope)
        if sign in ("&&", "and"):
            return truth(left) and truth(self.value(part(node, "right"), scope))
        if sign in ("||", "or"):
            return truth(left) or truth(self.value(part(node, "right"), scope))
        return operators.binary(sign, left, self.value(part(node, "right"), scope))

    def _assignment(self, node: Node, scope: Scope) -> Any:
        sign = text(part(node, "operator"))
        if node.type == "update_expression":
            target = self.evaluate(part(node, "argument"), scope)
            before = read(target)
            self.assign(target, operators.binary(sign[0], before, 1))
            return target if node.children[0].type == sign else before
        value = self.value(part(node, "right"), scope)
        target = self.evaluate(part(node, "left"), scope)
        self.site = node
        self.assign(target, value if sign == "=" else operators.binary(sign[:-1], read(target), value))
        return target

    def assign(self, target: Any, value: Any) -> None:
        """Containers and objects change in place, since references to them and their parts stay good."""
        if not isinstance(target, Ref):
            raise target.error() if isinstance(target, Unknown) else UnsupportedError("opgen cannot assign to this")
        old = target.peek()
        new = self.convert(value, type_of(old) if target.type == AUTO else target.type)
        if isinstance(old, Vector) and isinstance(new, Vector):
            old[:] = new
        elif isinstance(old, Instance) and isinstance(new, Instance):
            for ref, other in zip(old.fields().values(), new.fields().values(), strict=True):
                ref.holder[ref.key] = other.peek()
            old.base = new.base
        elif isinstance(old, Native):
            vars(old).update(vars(new))
        else:
            target.holder[target.key] = new

    def _pointer(self, node: Node, scope: Scope) -> Any:
        target = self.evaluate(part(node, "argument"), scope)
        if text(part(node, "operator")) == "*":
            return stdlib.dereference(read(target))
        if isinstance(target, Ref) and isinstance(target.holder, Vector):
            return Cursor(target.holder, target.key)
        return target if isinstance(target, Function | Unknown) else Pointer(target)

    def _member(self, node: Node, scope: Scope) -> Any:
        owner = self.evaluate(part(node, "argument"), scope)
        if text(part(node, "operator")) == "->":
            owner = stdlib.dereference(read(owner))
        owner, field = read(owner), part(node, "field")
        *_, last = syntax.segments(parts(field)[0] if field.type == "dependent_name" else field)
        assert last
        name = text(last.child_by_field_name("name") or last)
        if isinstance(owner, Vector) and owner.type.name == "pair" and name in ("first", "second"):
            return stdlib.item(owner, int(name == "second"))
        if not isinstance(owner, Instance):
            return Method(owner, name)
        found = self.forced(owner.own(name, node.start_byte))
        if found is None:
            raise UnsupportedError(f"opgen knows no member '{name}' of {owner.type}", field)
        arguments = last.child_by_field_name("arguments")
        return self.specialised(found, arguments, scope) if arguments else found

    def _call(self, node: Node, scope: Scope) -> Any:
        function, arguments = part(node, "function"), parts(part(node, "arguments"))
        if function.type == "template_function" and text(part(function, "name")) in _CASTS and len(arguments) == 1:
            wanted = next(iter(parts(part(function, "arguments"))), function)
            value = self.evaluate(arguments[0], scope)
            return value if text(wanted).endswith("&") else self.cast(value, self.described(wanted, scope))
        callee = PRIMITIVES.get(text(function)) if function.type == "identifier" else None
        callee = callee or self.value(function, scope)
        args = [self.evaluate(argument, scope) for argument in arguments]
        site = self.site = function.child_by_field_name("field") or function
        try:
            return self.construct(callee, args) if isinstance(callee, Type) else self.invoke(callee, args)
        except UnsupportedError as error:
            error.node = error.node or site
            raise

    def _lambda(self, node: Node, scope: Scope) -> Function:
        captured = Scope(scope)
        captures = [capture.strip() for capture in text(part(node, "captures"))[1:-1].split(",")]
        if any("=" in capture[1:] or capture == "*this" for capture in captures):
            raise syntax.unsupported(part(node, "captures"))
        for name in IDENTIFIER.findall(text(node)) if "=" in captures else captures:
            holder = next((outer for outer in scope.outwards() if name in outer.names), None)
            if holder and f"&{name}" not in captures and not isinstance(holder, Instance):
                ref = holder.names[name]
                if isinstance(ref, Ref) and name not in captured.names:
                    captured.names[name] = Ref(ref.type, [self.copy(ref.get())])
        signature = node.child_by_field_name("declarator")
        if signature and "mutable" in IDENTIFIER.findall(text(signature)):
            raise UnsupportedError("opgen cannot evaluate a mutable lambda", signature)
        parameters = parts(signature.child_by_field_name("parameters")) if signature else []
        return Function("", [Overload(node, parameters, captured)])


def _glimpse(ref: Ref) -> tuple[Any, int]:
    """Enough of a variable to tell later that it was assigned to or resized."""
    value = ref.peek()
    return value, len(value) if isinstance(value, Vector | Dict) else 0
