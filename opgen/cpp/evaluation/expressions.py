"""The evaluator's third layer: expressions."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from opgen.cpp import syntax
from opgen.cpp.errors import LimitError, UnsupportedError
from opgen.cpp.evaluation import containers, operators
from opgen.cpp.evaluation.budget import check_size
from opgen.cpp.evaluation.inference import Inference
from opgen.cpp.evaluation.library import GE_ENUMERATORS, PRIMITIVES
from opgen.cpp.evaluation.names import parameters_of
from opgen.cpp.evaluation.operators import truth
from opgen.cpp.evaluation.scope import Function, Instance, Method, Overload, Scope
from opgen.cpp.evaluation.sequencing import Accesses
from opgen.cpp.evaluation.values import (
    AUTO,
    STRING,
    BitProxy,
    Braces,
    CArray,
    CString,
    Cursor,
    Dict,
    Enumerator,
    Native,
    Object,
    Operand,
    Pointer,
    Ref,
    StringLiteral,
    Type,
    UInt64,
    Unknown,
    Value,
    Vector,
    peek,
    read,
    type_of,
)
from opgen.cpp.lexer import IDENTIFIER, unquoted
from opgen.cpp.syntax import part, parts, text

_ENUMERATOR_LIST = re.compile(r"\{(?:\s*ge::\w+\s*,)*\s*ge::\w+[\s,]*\}")
_GE_NAME = re.compile(r"ge::(\w+)")
_ARRAY_LENGTH = re.compile(r"sizeof\s*\((\w+)\)\s*/\s*sizeof\s*\((?:\1\[0\]|\*\1)\)")
_CASTS = ("static_cast", "const_cast")


class Expressions(Inference):
    def __init__(self) -> None:
        super().__init__()
        self.accesses = Accesses(self.budget)

    @abstractmethod
    def bind(self, type_: Type, value: Operand, *, reference: bool) -> Ref: ...

    @abstractmethod
    def invoke(self, callee: Value, args: Sequence[Operand]) -> Operand: ...

    def value(self, node: Node, scope: Scope) -> Value:
        try:
            return read(self.evaluate(node, scope))
        except UnsupportedError as error:
            error.node = error.node or node
            raise

    def evaluate(self, node: Node, scope: Scope) -> Operand:
        try:
            self.budget.spend()
            self.record_rows(node)
            result = self._evaluate(node, scope)
        except UnsupportedError as error:
            error.node = error.node or node
            raise
        if isinstance(result, Ref):
            self.accesses.read(result)
        return result

    def operands(self, nodes: list[Node], scope: Scope) -> list[Operand]:
        """Evaluate expressions whose order is up to the compiler."""
        results: list[Operand] = []
        boundaries = [self.accesses.position]
        for node in nodes:
            results.append(self.evaluate(node, scope))
            boundaries.append(self.accesses.position)
        self.accesses.require_independent(boundaries)
        return results

    def _evaluate(self, node: Node, scope: Scope) -> Operand:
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
                string = self._string(node, scope)
                check_size(len(string))
                return StringLiteral(string)
            case "number_literal":
                return operators.literal(text(node))
            case "true" | "false":
                return node.type == "true"
            case "null":
                return None
            case "primitive_type":
                return self.type(node, scope)
            case "parenthesized_expression" | "comma_expression":
                operands = [self.evaluate(child, scope) for child in parts(node)]
                self.require_builtin_operator(",", *operands)
                return operands[-1]
            case "conditional_expression":
                return self._conditional(node, scope)
            case "unary_expression":
                sign, operand = text(part(node, "operator")), self.value(part(node, "argument"), scope)
                self.require_builtin_operator(sign, operand)
                return operators.unary(sign, operand)
            case "binary_expression":
                return self._binary(node, scope)
            case "assignment_expression" | "update_expression":
                return self._assignment(node, scope)
            case "pointer_expression":
                return self._pointer(node, scope)
            case "subscript_expression":
                return self._subscript(node, scope)
            case "cast_expression":
                return self.cast(
                    self.evaluate(part(node, "value"), scope), self.type_descriptor(part(node, "type"), scope)
                )
            case "compound_literal_expression":
                return self._compound_literal(node, scope)
            case "lambda_expression":
                return self._lambda(node, scope)
        raise syntax.unsupported(node)

    def _subscript(self, node: Node, scope: Scope) -> Ref:
        container = self.value(part(node, "argument"), scope)
        indices = parts(part(node, "indices"))
        if not indices:
            raise syntax.unsupported(node)
        return containers.subscript(self, container, self.value(indices[-1], scope))

    def _compound_literal(self, node: Node, scope: Scope) -> Value:
        type_node = part(node, "type")
        if type_node.type == "type_descriptor":
            type_ = self.type_descriptor(type_node, scope)
        else:
            type_ = self.type(type_node, scope)
        items = self.evaluate(part(node, "value"), scope)
        self.site = node
        return self.convert(items, type_)

    def _braces(self, node: Node, scope: Scope) -> Braces:
        # Most of a def is lists of `ge::` enumerators. Reading those from the text is faster than walking the tree.
        if _ENUMERATOR_LIST.fullmatch(source := text(node)):
            items = Braces(map(GE_ENUMERATORS.get, _GE_NAME.findall(source)))
            if all(items):
                return items
        items = Braces()
        snapshots: list[_Snapshot] = []
        for child in parts(node):
            item = self.evaluate(child, scope)
            items.append(item)
            if isinstance(item, Ref):
                snapshots.append(_snapshot(item))
        # C++ reads each item in turn, but opgen reads them later, when the list is converted to a type.
        if any(_snapshot(before.ref) != before for before in snapshots):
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

    def _conditional(self, node: Node, scope: Scope) -> Operand:
        chosen, other = part(node, "consequence"), part(node, "alternative")
        if not truth(self.value(part(node, "condition"), scope)):
            chosen, other = other, chosen
        result = self.evaluate(chosen, scope)
        try:
            return self._combine_branches(result, other, scope)
        except LimitError:
            raise
        except UnsupportedError as error:
            raise type(error)(f"opgen cannot determine the type of this branch of ?: ({error})", other) from None

    def _combine_branches(self, result: Operand, other: Node, scope: Scope) -> Operand:
        """The result of `?:` is a variable only if both branches are variables of the same type."""
        value = operators.decayed(peek(result))
        own = type_of(value)
        if isinstance(value, int | float | Enumerator) and (others := self.infer(other, scope)) != own:
            return self.convert(value, operators.common_type(own, others))
        if isinstance(value, CString) and self.infer(other, scope) == STRING:
            return self.convert(value, STRING)
        if not isinstance(result, Ref | Instance):
            return result
        if not self.is_lvalue(other, scope):
            return self.copy(operators.decayed(read(result)))
        if own == AUTO or (others := self.infer(other, scope)) == own:
            return result
        if isinstance(value, str):
            return value
        raise UnsupportedError(f"one branch is a {own}, and the other is a {others}")

    def _binary(self, node: Node, scope: Scope) -> Operand:
        if array := _ARRAY_LENGTH.fullmatch(text(node)):
            found = read(self.force(scope.find(array[1], node.start_byte)))
            if isinstance(found, Vector) and isinstance(found.type, CArray):
                return UInt64(len(found))
        start = self.accesses.position
        sign, left = text(part(node, "operator")), self.value(part(node, "left"), scope)
        if sign in ("&&", "and", "||", "or"):
            self.require_builtin_operator(sign, left, Unknown(text(part(node, "right")), node))
            if truth(left) == (sign in ("||", "or")):
                return truth(left)
            right = self.value(part(node, "right"), scope)
            self.require_builtin_operator(sign, left, right)
            return truth(right)
        middle = self.accesses.position
        right = self.value(part(node, "right"), scope)
        if sign not in ("<<", ">>"):
            self.accesses.require_independent([start, middle, self.accesses.position])
        self.require_builtin_operator(sign, left, right)
        if isinstance(left, Vector) and isinstance(right, Vector) and left and right:
            self.require_builtin_operator("==", left[0], right[0])
        return operators.binary(sign, left, right)

    def _assignment(self, node: Node, scope: Scope) -> Operand:
        sign = text(part(node, "operator"))
        if node.type == "update_expression":
            target = self.evaluate(part(node, "argument"), scope)
            before = read(target)
            self.require_builtin_operator(sign, target)
            self.require_builtin_operator(sign, target, 0)
            self.assign(target, operators.binary(sign[0], before, 1))
            return target if node.children[0].type == sign else before
        value = self.value(part(node, "right"), scope)
        target = self.evaluate(part(node, "left"), scope)
        self.site = node
        self.require_builtin_operator(sign, target, value)
        self.assign(target, value if sign == "=" else operators.binary(sign[:-1], read(target), value))
        return target

    def assign(self, target: Operand, value: Value) -> None:
        """Containers and objects change in place, because references to them and their parts stay valid."""
        if isinstance(target, Unknown):
            raise target.error()
        if not isinstance(target, Ref):
            raise UnsupportedError("opgen cannot assign to this")
        old = target.peek()
        new = self.convert(value, type_of(old) if target.type == AUTO else target.type)
        target.set(_overwritten(old, new))
        self.accesses.write(target)

    def _pointer(self, node: Node, scope: Scope) -> Operand:
        target = self.evaluate(part(node, "argument"), scope)
        self.require_builtin_operator(text(part(node, "operator")), target)
        if text(part(node, "operator")) == "*":
            return containers.dereference(read(target))
        if isinstance(target, Ref) and isinstance(target.holder, Vector):
            return Cursor(target.holder, target.index)
        return target if isinstance(target, Function | Unknown) else Pointer(target)

    def _member(self, node: Node, scope: Scope) -> Operand:
        owner = self.evaluate(part(node, "argument"), scope)
        if text(part(node, "operator")) == "->":
            owner = containers.dereference(read(owner))
        owner, field = read(owner), part(node, "field")
        last = syntax.last_segment(parts(field)[0] if field.type == "dependent_name" else field)
        name = text(last.child_by_field_name("name") or last)
        if isinstance(owner, Vector) and owner.type.name == "pair" and name in ("first", "second"):
            return containers.item(owner, 0 if name == "first" else 1)
        if isinstance(owner, Instance) and field.type == "qualified_identifier":
            owner = _named_base(owner, field)
        if not isinstance(owner, Instance):
            self.accesses.call(owner, name)
            return Method(owner, name)
        found = self.force(owner.own(name, node.start_byte))
        if found is None:
            raise UnsupportedError(f"opgen does not know the member '{name}' of {owner.type}", field)
        arguments = last.child_by_field_name("arguments")
        return self.specialise(found, arguments, scope) if arguments else found

    def _call(self, node: Node, scope: Scope) -> Operand:
        function, arguments = part(node, "function"), parts(part(node, "arguments"))
        if function.type == "template_function" and text(part(function, "name")) in _CASTS and len(arguments) == 1:
            target_type = next(iter(parts(part(function, "arguments"))), function)
            value = self.evaluate(arguments[0], scope)
            if not text(target_type).endswith("&"):
                return self.cast(value, self.type_descriptor(target_type, scope))
            declarator = syntax.declarator(target_type.child_by_field_name("declarator"))
            return self.bind(self.declared_type(part(target_type, "type"), declarator, scope), value, reference=True)
        if function.type == "identifier" and text(function) in PRIMITIVES:
            callee: Value = PRIMITIVES[text(function)]
        else:
            callee = self.value(function, scope)
        args = self.operands(arguments, scope)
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
        copied_names = IDENTIFIER.findall(text(node)) if "=" in captures else captures
        for name in copied_names:
            holder = next(
                (outer for outer in scope.outwards() if outer.declared(name, node.start_byte) is not None), None
            )
            if holder and f"&{name}" not in captures and not isinstance(holder, Instance):
                ref = holder.names.get(name)
                if isinstance(ref, Ref) and name not in captured.names and name not in holder.statics:
                    captured.names[name] = ref if isinstance(ref, BitProxy) else Ref(ref.type, [self.copy(ref.get())])
        signature = node.child_by_field_name("declarator")
        if signature and "mutable" in IDENTIFIER.findall(text(signature)):
            raise UnsupportedError("opgen cannot evaluate a mutable lambda", signature)
        return Function("", [Overload(node, parameters_of(signature), captured)])


def _overwritten(old: Value, new: Value) -> Value:
    """The new value, which is stored in the old container or object if there is one."""
    if isinstance(old, Vector) and isinstance(new, Vector):
        old[:] = [*map(_overwritten, old, new), *new[len(old) :]]
    elif isinstance(old, Instance) and isinstance(new, Instance):
        for ref, other in zip(old.fields().values(), new.fields().values(), strict=True):
            ref.set(_overwritten(ref.peek(), other.peek()))
        old.base = _overwritten(old.base, new.base)
    elif isinstance(old, Native):
        vars(old).update(vars(new))
    else:
        return new
    return old


def _named_base(owner: Instance, field: Node) -> Object:
    """The part of an object that `object.Base::member` means."""
    *_, qualifier, _ = syntax.segments(field)
    found: Value = owner
    while isinstance(found, Object):
        if qualifier and found.type.name == text(qualifier):
            return found
        if not isinstance(found, Instance):
            break
        found = found.base
    raise syntax.unsupported(field)


class _Snapshot(NamedTuple):
    """Enough of a variable to detect later that it was assigned to or resized."""

    ref: Ref
    value: Value
    size: int


def _snapshot(ref: Ref) -> _Snapshot:
    value = ref.peek()
    return _Snapshot(ref, value, len(value) if isinstance(value, Vector | Dict) else 0)
