"""A rule's expressions as C++.

The C++ values carry their own failures and have no side effects. So the order of evaluation does not matter, and an
operand that Python would skip can be computed and ignored, unless it is slow.
"""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from typing_extensions import assert_never

from opgen.emit.infershape.code import Lines, Precedence, braced, call, deferred, indented, string
from opgen.emit.infershape.scope import TYPE_NAMES, Scope, declaration, input_getter, int_literal, read_variables
from opgen.model.vocabulary import enumerator
from opgen.shapes import tree
from opgen.shapes.interface import Type
from opgen.shapes.tree import Expression, Function

# The functions whose helper takes the same arguments.
_HELPERS = {
    Function.LEN: "Len",
    Function.PROD: "Prod",
    Function.SUM: "Sum",
    Function.ABS: "Abs",
    Function.ALL: "All",
    Function.ANY: "Any",
    Function.CEIL_DIV: "CeilDiv",
    Function.REDUCE: "Reduce",
    Function.REPLACE: "Replace",
    Function.REPLACE_SEVERAL: "ReplaceSeveral",
    Function.FLOOR: "Floor",
    Function.CEIL: "Ceil",
    Function.INT: "Truncate",
    Function.UNKNOWN: "Unknown",
}
# The functions that take one list or several items, with the helper for two items.
_PAIR_HELPERS = {Function.MIN: "Min", Function.MAX: "Max", Function.BROADCAST: "Broadcast", Function.SAME: "Same"}
_MOST_NESTED_CALLS = 8


class _Code(NamedTuple):
    text: str
    precedence: Precedence = Precedence.ATOM

    def as_operand(self, least: int) -> str:
        return self.text if self.precedence >= least else f"({self.text})"

    def negated(self) -> "_Code":
        return _Code(f"!{self.as_operand(Precedence.NOT)}", Precedence.NOT)


class ExpressionWriter:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def text(self, expression: Expression) -> str:
        """A number or a bool may be a bare C++ literal."""
        return self._code(expression).text

    def texts(self, expressions: Sequence[Expression]) -> list[str]:
        return [self.text(expression) for expression in expressions]

    def parts(self, display: tree.ListOf) -> list[str]:
        return [
            call("Spread", self.text(item.value)) if isinstance(item, tree.Spread) else self.text(item)
            for item in display.items
        ]

    def _typed(self, expression: Expression) -> _Code:
        """Never a bare literal, to which C++ would apply its own operators."""
        if _is_literal(expression):
            return _Code(call(TYPE_NAMES[expression.type], self.text(expression)))
        return self._code(expression)

    def _code(self, expression: Expression) -> _Code:
        scope = self.scope
        match expression:
            case tree.Negate(operand=operand):
                return _Code(f"-{self._typed(operand).as_operand(Precedence.ATOM)}", Precedence.NEGATION)
            case tree.Arithmetic():
                return self._arithmetic(expression)
            case tree.Comparison():
                return self._comparison(expression)
            case tree.Not(operand=operand):
                return self._typed(operand).negated()
            case tree.Logical():
                return self._logical(expression)
            case tree.Constant(name=name):
                value = self._constant(expression)
                return _Code(value if name is None else scope.named_constant(name, expression.type, value))
            case tree.ReadVariable(variable=variable):
                return _Code(scope.variables[variable])
            case tree.ReadInput(input=parameter):
                return _Code(scope.input(parameter))
            case tree.ReadAttribute(attribute=attribute):
                return _Code(scope.attribute(attribute))
            case tree.IsAbsent(input=parameter):
                return _Code(call("IsAbsent", scope.input(parameter)))
            case tree.ValuesOf(tensor=reference):
                return _Code(
                    call(
                        "Values<Floats>" if expression.type is Type.FLOATS else "Values",
                        self._tensor(reference, "Tensor"),
                    )
                )
            case tree.FormatOf(tensor=reference):
                return _Code(call("Format", self._tensor(reference, "Desc")))
            case tree.DtypeOf(tensor=reference):
                return _Code(call("Dtype", self._tensor(reference, "Desc")))
            case tree.Choice():
                return _Code(self._choice(expression))
            case tree.ListOf():
                return _Code(call(f"ListOf<{TYPE_NAMES[expression.type]}>", *self.parts(expression)))
            case tree.Repeat():
                return _Code(call("Repeat", self.text(expression.items), self.text(expression.count)))
            case tree.Index():
                return _Code(call("At", self.text(expression.items), self.text(expression.index)))
            case tree.Slice():
                return _Code(self._slice(expression))
            case tree.Comprehension():
                return _Code(self._comprehension(expression))
            case tree.FunctionCall():
                return _Code(self._call(expression.function, expression.arguments))
            case tree.StridesOf() | tree.IsOmitted():
                raise AssertionError("only a binding's `pass` has these")
            case _:
                assert_never(expression)

    def _constant(self, constant: tree.Constant) -> str:
        value = constant.value
        if constant.type is Type.DTYPE:
            return f"ge::{enumerator(str(value))}"
        if isinstance(value, str):
            return f"ge::FORMAT_{value}" if constant.type is Type.FORMAT else string(value)
        return call("Float", repr(value)) if isinstance(value, float) else int_literal(value)

    def _tensor(self, reference: tree.TensorReference, part: str) -> str:
        """A position that is out of range gives a null pointer, which rejects the call."""
        position = "0"
        match reference.position:
            case tree.Constant(value=int(index)) if index < 0:
                position = f"{self.scope.input(reference.input)}.size - {-index}U"
            case tree.Constant() | tree.ReadVariable():
                position = self.text(reference.position)
        return input_getter(reference.input, part, position)

    def _arithmetic(self, node: tree.Arithmetic) -> _Code:
        sign, left, right = node.operator, node.left, node.right
        if sign in ("//", "%"):
            return _Code(call("FloorDiv" if sign == "//" else "Modulo", self.text(left), self.text(right)))
        precedence = Precedence.PRODUCT if sign in ("*", "/") else Precedence.SUM
        if node.type is Type.FLOAT:
            left_text = self._as_float(left).as_operand(precedence)
            return _Code(f"{left_text} {sign} {self._as_float(right).as_operand(precedence + 1)}", precedence)
        return self._binary(sign, left, right, precedence, least_on_left=precedence)

    def _binary(
        self, sign: str, left: Expression, right: Expression, precedence: Precedence, least_on_left: int
    ) -> _Code:
        left_code = self._typed(left) if _is_literal(right) else self._code(left)
        if left_code.precedence is Precedence.NOT:  # compilers warn about `!a == b`
            least_on_left = Precedence.ATOM
        right_text = self._code(right).as_operand(precedence + 1)
        return _Code(f"{left_code.as_operand(least_on_left)} {sign} {right_text}", precedence)

    def _comparison(self, node: tree.Comparison) -> _Code:
        sign, sides = node.operator, [node.left, node.right]
        if Type.FLOAT in (node.left.type, node.right.type):
            operands = [self._as_float(side).text for side in sides]
            if sign in ("<", "<=", ">", ">="):
                if sign.startswith(">"):
                    operands.reverse()
                return _Code(call("FloatAtMost" if sign.endswith("=") else "FloatLess", *operands))
            equal = call("Equal", *operands)
        elif node.left.type is Type.STRING:
            equal = call("StringEqual", *self.texts(sides))
        elif node.left.type.item:
            equal = call("Equal", *self.texts(sides))
        else:
            return self._binary(sign, node.left, node.right, Precedence.COMPARISON, least_on_left=Precedence.SUM)
        return _Code(equal) if sign == "==" else _Code(equal).negated()

    def _as_float(self, number: Expression) -> _Code:
        return self._code(number) if number.type is Type.FLOAT else _Code(call("ToFloat", self.text(number)))

    def _logical(self, node: tree.Logical) -> _Code:
        operands = node.operands
        if _is_slow(operands[1:]):
            # Halves, so that the calls are not nested deeply even in a long chain.
            middle = len(operands) // 2
            first, second = (
                half[0] if len(half) == 1 else tree.Logical(Type.BOOL, node.operator, half)
                for half in (operands[:middle], operands[middle:])
            )
            helper = "AndThen" if node.operator == "and" else "OrElse"
            return _Code(call(helper, self.text(first), deferred(self.text(second))))
        sign = "&&" if node.operator == "and" else "||"
        texts = [self._typed(operand).as_operand(Precedence.COMPARISON) for operand in operands]
        return _Code(f" {sign} ".join(texts), Precedence.LOGICAL)

    def _choice(self, node: tree.Choice) -> str:
        result, condition = TYPE_NAMES[node.type], self.text(node.condition)
        arms = (node.if_true, node.if_false)
        if _is_slow(arms):
            return call(f"ChooseLazily<{result}>", condition, *map(deferred, self.texts(arms)))
        return call(f"Choose<{result}>", condition, *self.texts(arms))

    def _slice(self, node: tree.Slice) -> str:
        bounds = ["Bound()" if end is None else self.text(end) for end in (node.start, node.stop)]
        if node.step is not None:
            bounds.append(self.text(node.step))
        return call("Slice", self.text(node.items), *bounds)

    def _comprehension(self, node: tree.Comprehension) -> str:
        result, items = TYPE_NAMES[node.type], self.scope.names.take("items")
        body = self._loops(node, items)
        self.scope.names.release(items)
        return call(f"Collect<{result}>", "\n".join(braced(f"[&]({result} &{items})", body)))

    def _loops(self, node: tree.Comprehension, items: str) -> Lines:
        scope = self.scope
        read = read_variables(tree.walk(node))
        local_names: list[str] = []

        def new_name(wanted: str) -> str:
            local_names.append(scope.names.take(wanted))
            return local_names[-1]

        lines: Lines = []
        depth = 0
        for loop in node.loops:
            opening: Lines = []
            sources = []
            for target, source in zip(loop.targets, loop.sources, strict=True):
                if is_name(source):
                    sources.append(self.text(source))
                else:
                    sources.append(new_name(f"each_{target.name}"))
                    opening.append(declaration(source.type, sources[-1], self.text(source)))
            scope.variables.update((target, new_name(target.name)) for target in loop.targets if target in read)
            index = scope.variables[loop.position] = scope.names.take_counter()
            local_names.append(index)
            opening.append(f"for (size_t {index} = 0; {call('HasNext', items, index, *sources)}; ++{index}) {{")
            for target, source_name in zip(loop.targets, sources, strict=True):
                if target in read:
                    opening += indented([declaration(target.type, scope.variables[target], f"{source_name}[{index}]")])
            for condition in loop.conditions:
                opening += indented(braced(f"if (!{call('Keeps', items, self.text(condition))})", ["continue;"]))
            lines += indented(opening, depth)
            depth += 1
        lines += indented([f"{items}.Append({self.text(node.item)});"], depth)
        for level in reversed(range(depth)):
            lines += indented(["}"], level)
        for name in local_names:
            scope.names.release(name)
        return lines

    def _call(self, function: Function, arguments: tuple[Expression, ...]) -> str:
        if function in _PAIR_HELPERS:
            return self._fold(function, arguments)
        if function is Function.CONTAINS:
            return call("Contains", self._typed(arguments[0]).text, self.text(arguments[1]))
        if function is Function.FLOAT32:
            return call("Float32", self._as_float(arguments[0]).text)
        if function is Function.RANGE:
            bounds = self.texts(arguments)
            return call("Range", *(["0", *bounds] if len(bounds) == 1 else bounds))
        return call(_HELPERS[function], *self.texts(arguments))

    def _fold(self, function: Function, arguments: tuple[Expression, ...]) -> str:
        helper = _PAIR_HELPERS[function]
        if 1 < len(arguments) <= _MOST_NESTED_CALLS:
            return reduce(lambda left, right: call(helper, left, right), self.texts(arguments))
        items = arguments[0]
        if len(arguments) > 1:
            items = tree.ListOf(Type.INTS if items.type is Type.INT else Type.SHAPES, arguments)
        if items.type is Type.INTS:
            return call("Extreme", helper, self.text(items))
        return call(f"{helper}All", self.text(items))


def is_name(expression: Expression) -> bool:
    return isinstance(expression, tree.ReadInput | tree.ReadAttribute | tree.ReadVariable)


def _is_literal(expression: Expression) -> bool:
    return isinstance(expression, tree.Constant) and expression.name is None and expression.type is not Type.FLOAT


def _is_slow(expressions: tuple[Expression, ...]) -> bool:
    """Whether any of these can build a list that is much longer than its operands."""
    for node in tree.walk(expressions):
        if isinstance(node, tree.Comprehension | tree.Repeat | tree.ValuesOf):
            return True
        if isinstance(node, tree.FunctionCall) and node.function is Function.RANGE:
            return True
    return False
