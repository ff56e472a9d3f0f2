"""A rule's expressions as C++ on `SymInt`. A helper rejects a call by throwing."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from typing_extensions import assert_never

from opgen.emit.infershape.code import Precedence, call, deferred, string
from opgen.emit.infershape.names import Names
from opgen.emit.infershape.scope import TYPE_NAMES as _INFERSHAPE_TYPE_NAMES
from opgen.emit.infershape.scope import int_literal, read_variables
from opgen.emit.symint.effects import can_constrain, can_reject
from opgen.model.vocabulary import DTYPES
from opgen.shapes import tree
from opgen.shapes.interface import Arity, Type
from opgen.shapes.tree import Expression, Function, Variable

TYPE_NAMES = _INFERSHAPE_TYPE_NAMES | {Type.FORMAT: "String"}

# The functions whose helper takes the same arguments.
_HELPERS = {
    Function.LEN: "Len",
    Function.PROD: "Prod",
    Function.SUM: "Sum",
    Function.ABS: "Abs",
    Function.ALL: "All",
    Function.ANY: "Any",
    Function.RANGE: "Range",
    Function.CEIL_DIV: "CeilDiv",
    Function.REDUCE: "Reduce",
    Function.REPLACE: "Replace",
    Function.REPLACE_SEVERAL: "Replace",
    Function.FLOOR: "Floor",
    Function.CEIL: "Ceil",
    Function.INT: "Truncate",
}
# The functions that take one list or several items, with the helper for a list.
_LIST_HELPERS = {Function.MIN: "MinOf", Function.MAX: "MaxOf", Function.BROADCAST: "Broadcast", Function.SAME: "Same"}


class Code(NamedTuple):
    text: str
    precedence: Precedence = Precedence.ATOM
    is_plain: bool = False  # whether it has one of C++'s or PyTorch's types, and so not the operators of a rule

    def as_operand(self, least: int) -> str:
        return self.text if self.precedence >= least else f"({self.text})"

    def negated(self) -> "Code":
        return Code(f"!{self.as_operand(Precedence.NOT)}", Precedence.NOT, self.is_plain)

    def decided(self) -> "Code":
        """A condition as a C++ bool."""
        return self if self.is_plain else Code(call("Holds", self.text), is_plain=True)


class ExpressionWriter:
    def __init__(self, arguments: Mapping[str, str], names: Names) -> None:
        self.arguments = arguments
        self.names = names
        self.variables: dict[Variable, str] = {}
        self.optional: set[Variable] = set()  # those that are a `std::optional`

    def text(self, expression: Expression) -> str:
        return self.code(expression).text

    def typed(self, expression: Expression) -> Code:
        code = self.code(expression)
        return Code(call(TYPE_NAMES[expression.type], code.text)) if code.is_plain else code

    def checked(self, condition: Expression) -> str:
        """A condition that must hold. Any false operand of an `and` rejects the call, so none has to be decided."""
        if isinstance(condition, tree.Logical) and condition.operator == "and":
            return self._joined("&&", [self.code(operand) for operand in condition.operands]).text
        return self.text(condition)

    def code(self, expression: Expression) -> Code:
        match expression:
            case tree.Constant():
                return _constant(expression)
            case tree.ReadVariable(variable=variable):
                name = self.variables[variable]
                return Code(call("Given", name) if variable in self.optional else name)
            case tree.ReadInput(input=tensor):
                return Code(call("ShapesOf" if tensor.arity is Arity.DYNAMIC else "Shape", self.arguments[tensor.name]))
            case tree.ReadAttribute():
                return self._attribute(expression)
            case tree.IsAbsent(input=tensor):
                name = self.arguments[tensor.name]
                return Code(f"{name}.empty()" if tensor.arity is Arity.DYNAMIC else f"IsAbsent({name})", is_plain=True)
            case tree.ValuesOf(tensor=reference):
                return Code(call(f"Values<{TYPE_NAMES[expression.type]}>", self._tensor(reference)))
            case tree.FormatOf(tensor=reference):
                return Code(call("Format", self._tensor(reference)))
            case tree.DtypeOf(tensor=reference):
                return Code(call("Dtype", self._tensor(reference)))
            case tree.StridesOf(tensor=reference):
                return Code(call("Strides", self._tensor(reference)))
            case tree.IsOmitted(attribute=attribute):
                return Code(call("IsAbsent", self.arguments[attribute.name]), is_plain=True)
            case tree.Negate(operand=operand):
                return Code(f"-{self.typed(operand).as_operand(Precedence.ATOM)}", Precedence.NEGATION)
            case tree.Arithmetic(operator="//" | "%" as sign, left=left, right=right):
                return Code(call("FloorDiv" if sign == "//" else "Modulo", self.text(left), self.text(right)))
            case tree.Arithmetic(operator=sign, left=left, right=right):
                precedence = Precedence.PRODUCT if sign in ("*", "/") else Precedence.SUM
                first, second = self._operands(left, right, as_floats=expression.type is Type.FLOAT)
                return Code(f"{first.as_operand(precedence)} {sign} {second.as_operand(precedence + 1)}", precedence)
            case tree.Comparison():
                return self._comparison(expression)
            case tree.Not(operand=operand):
                return self.code(operand).negated()
            case tree.Logical(operator=word, operands=operands):
                return self._logical(word, operands)
            case tree.Choice():
                return self._choice(expression)
            case tree.ListOf():
                return Code(self._list(expression))
            case tree.Repeat():
                return Code(call("Repeat", self.text(expression.items), self.text(expression.count)))
            case tree.Index():
                return Code(call("At", self.text(expression.items), self.text(expression.index)))
            case tree.Slice(items=items, start=start, stop=stop, step=step):
                bounds = ["std::nullopt" if end is None else self.text(end) for end in (start, stop)]
                return Code(call("Slice", self.text(items), *bounds, *([self.text(step)] if step else [])))
            case tree.Comprehension():
                return Code(self._loops(expression, expression.loops))
            case tree.FunctionCall():
                return Code(self._call(expression.function, expression.arguments))
            case _:
                assert_never(expression)

    def _attribute(self, node: tree.ReadAttribute) -> Code:
        name = self.arguments[node.attribute.name]
        if node.attribute.is_optional:
            name = call("Present", name)
        if node.attribute.is_dtype:
            return Code(call("Dtype", name))
        if node.type is Type.FLOAT:
            return Code(call("Float32", name))
        if node.type.item:
            return Code(call(f"ListFrom<{TYPE_NAMES[node.type]}>", name))
        return Code(name, is_plain=True)

    def _tensor(self, reference: tree.TensorReference) -> str:
        name = self.arguments[reference.input.name]
        return name if reference.position is None else call("At", name, self.text(reference.position))

    def _as_float(self, number: Expression) -> Code:
        return self.code(number) if number.type is Type.FLOAT else Code(call("ToFloat", self.text(number)))

    def _operands(self, left: Expression, right: Expression, *, as_floats: bool) -> tuple[Code, Code]:
        """At least one has the rule's type, so that the rule's operator applies."""
        if as_floats:
            return self._as_float(left), self._as_float(right)
        first, second = self.code(left), self.code(right)
        if not (first.is_plain and second.is_plain):
            return first, second
        return (first, self.typed(right)) if isinstance(left, tree.Constant) else (self.typed(left), second)

    def _comparison(self, node: tree.Comparison) -> Code:
        left, right = node.left, node.right
        if left.type.item:
            equal = Code(call("Equal", self.text(left), self.text(right)))
            return equal if node.operator == "==" else equal.negated()
        sides = self._operands(left, right, as_floats=Type.FLOAT in (left.type, right.type))
        least = Precedence.ATOM if left.type is Type.BOOL else Precedence.SUM  # compilers warn about `!a == b`
        text = f" {node.operator} ".join(side.as_operand(least) for side in sides)
        return Code(text, Precedence.COMPARISON, is_plain=left.type in (Type.STRING, Type.FORMAT))

    def _joined(self, sign: str, operands: Sequence[Code]) -> Code:
        text = f" {sign} ".join(operand.as_operand(Precedence.COMPARISON) for operand in operands)
        return Code(text, Precedence.LOGICAL, all(operand.is_plain for operand in operands))

    def _is_harmless(self, *operands: Expression) -> bool:
        """Whether they can be evaluated even where Python would skip them."""
        may_have_no_value = self.optional & read_variables(tree.walk(operands))
        return not (can_reject(*operands) or can_constrain(*operands) or may_have_no_value)

    def _logical(self, word: str, operands: Sequence[Expression]) -> Code:
        """The operators of `Bool` add no guard, but evaluate all their operands."""
        codes = [self.code(operand) for operand in operands]
        rest = operands[1:]
        if self._is_harmless(*rest) or all(code.is_plain for code in codes):
            return self._joined("&&" if word == "and" else "||", codes)
        result = codes[0]
        for operand, code in zip(rest, codes[1:], strict=True):
            first = result.decided() if can_constrain(operand) else result
            result = Code(call(word.title(), first.text, deferred(code.text)))
        return result

    def _choice(self, node: tree.Choice) -> Code:
        condition, arms = self.code(node.condition), (node.if_true, node.if_false)
        if node.type is Type.INT and self._is_harmless(*arms) and not condition.is_plain:
            return Code(call("Choose", condition.text, *map(self.text, arms)))
        if_true, if_false = (self.typed(arm).as_operand(Precedence.LOGICAL) for arm in arms)
        return Code(f"{condition.decided().as_operand(Precedence.LOGICAL)} ? {if_true} : {if_false}", Precedence.CHOICE)

    def _display(self, type_: Type, items: Sequence[Expression]) -> str:
        return f"{TYPE_NAMES[type_]}{{{', '.join(map(self.text, items))}}}"

    def _list(self, node: tree.ListOf) -> str:
        parts: list[str] = []
        for _, group in groupby(node.items, key=lambda item: isinstance(item, tree.Spread)):
            items = list(group)
            parts += [self.text(item.value) for item in items if isinstance(item, tree.Spread)]
            if singles := [item for item in items if not isinstance(item, tree.Spread)]:
                parts.append(self._display(node.type, singles))
        if len(node.items) == 1 and isinstance(node.items[0], tree.Spread):
            return call(TYPE_NAMES[node.type], *parts)
        return call("Concat", *parts) if len(parts) > 1 else parts[0] if parts else self._display(node.type, [])

    def _loops(self, node: tree.Comprehension, loops: Sequence[tree.Loop]) -> str:
        loop, result = loops[0], TYPE_NAMES[node.type]
        read = read_variables(tree.walk(node))
        targets, sources = list(loop.targets), [self.text(source) for source in loop.sources]
        if loop.position in read:
            targets.append(loop.position)
            sources.append(f"Range(Len({sources[0]}))")
        used = [target for target in targets if target in read]
        for target in used:
            self.variables[target] = (
                self.names.take_counter() if target is loop.position else self.names.take(target.name)
            )
        parameters = [
            f"const {TYPE_NAMES[each.type]} &{self.variables[each] if each in used else ''}" for each in targets
        ]

        body = self._loops(node, loops[1:]) if loops[1:] else self.typed(node.item).text
        if loop.conditions:
            kept = self._joined("&&", [self.code(condition).decided() for condition in loop.conditions])
            body = f"{kept.text} ? {body if loops[1:] else f'{result}{{{body}}}'} : {result}{{}}"
        for target in used:
            self.names.release(self.variables[target])
        return call(f"Collect<{result}>", f"[&]({', '.join(parameters)}) {{ return {body}; }}", *sources)

    def _call(self, function: Function, arguments: Sequence[Expression]) -> str:
        first = arguments[0]
        if function is Function.LEN and isinstance(first, tree.ReadInput):
            return call("Len" if first.type is Type.SHAPES else "Rank", self.arguments[first.input.name])
        if function in (Function.MIN, Function.MAX) and len(arguments) == 2:
            return call(function.value.title(), *map(self.text, arguments))
        if function in _LIST_HELPERS:
            items = self.text(first) if len(arguments) == 1 else f"{{{', '.join(map(self.text, arguments))}}}"
            return call(_LIST_HELPERS[function], items)
        if function is Function.CONTAINS:
            return call("Contains", self.text(arguments[1]), self.text(first))
        if function is Function.FLOAT32:
            return call("Float32", self._as_float(first).text)
        assert function is not Function.UNKNOWN  # such an op has no binding
        return call(_HELPERS[function], *map(self.text, arguments))


def _constant(constant: tree.Constant) -> Code:
    value = constant.value
    if constant.type is Type.DTYPE:
        return Code(f"{DTYPES[str(value)]} /* {value} */", is_plain=True)
    if isinstance(value, str):
        return Code(string(value), is_plain=True)
    name = f" /* {constant.name} */" if constant.name else ""
    if isinstance(value, float):
        return Code(call("Float", repr(value) + name))
    return Code(int_literal(value) + name, is_plain=True)
