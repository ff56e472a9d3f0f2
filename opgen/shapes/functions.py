"""The functions that a rule can call, and the checks of their calls and of comprehensions."""

import ast
from typing import NamedTuple

from opgen.base.words import count, suggest
from opgen.shapes import tree
from opgen.shapes.context import ExpressionContext, with_type
from opgen.shapes.interface import READABLE_FLOATS, Arity, Type
from opgen.shapes.scope import Scope
from opgen.shapes.tree import Expression, Function, TensorReference, Variable
from opgen.shapes.unsupported import advice_for


class Overload(NamedTuple):
    parameters: tuple[Type, ...]
    result: Type
    repeats: bool = False  # whether the last parameter may be given more than once
    function: Function | None = None  # if it is not the builtin's own

    def types_for(self, count: int) -> tuple[Type, ...] | None:
        """The types of `count` arguments, if it takes that many."""
        extra = count - len(self.parameters)
        if extra < 0 or (extra > 0 and not self.repeats):
            return None
        return self.parameters + self.parameters[-1:] * extra


class Builtin(NamedTuple):
    function: Function
    usage: str
    overloads: tuple[Overload, ...]


_INT, _BOOL, _INTS, _SHAPES = Type.INT, Type.BOOL, Type.INTS, Type.SHAPES
_LENGTH = tuple(Overload((type_,), _INT) for type_ in (_INTS, Type.BOOLS, Type.FLOATS, _SHAPES))
_OF_INTS = (Overload((_INTS,), _INT),)
_OF_BOOLS = (Overload((Type.BOOLS,), _BOOL),)
_EXTREME = (*_OF_INTS, Overload((_INT, _INT), _INT, repeats=True))
_OF_SHAPES = (Overload((_SHAPES,), _INTS), Overload((_INTS, _INTS), _INTS, repeats=True))
_RANGE = (Overload((_INT,), _INTS), Overload((_INT, _INT), _INTS), Overload((_INT, _INT, _INT), _INTS))
_ROUNDING = (Overload((Type.FLOAT,), _INT),)
_TO_FLOAT = (Overload((Type.FLOAT,), Type.FLOAT), Overload((_INT,), Type.FLOAT))
_REPLACE = (
    Overload((_INTS, _INT, _INT), _INTS),
    Overload((_INTS, _INTS, _INTS), _INTS, function=Function.REPLACE_SEVERAL),
)

_BUILTINS = {
    "rank": Builtin(Function.LEN, "rank(shape)", _LENGTH[:1]),
    "len": Builtin(Function.LEN, "len(list)", _LENGTH),
    "prod": Builtin(Function.PROD, "prod(ints)", _OF_INTS),
    "sum": Builtin(Function.SUM, "sum(ints)", _OF_INTS),
    "min": Builtin(Function.MIN, "min(ints) or min(a, b, ...)", _EXTREME),
    "max": Builtin(Function.MAX, "max(ints) or max(a, b, ...)", _EXTREME),
    "abs": Builtin(Function.ABS, "abs(n)", (Overload((_INT,), _INT),)),
    "all": Builtin(Function.ALL, "all(n > 0 for n in x)", _OF_BOOLS),
    "any": Builtin(Function.ANY, "any(n == 0 for n in x)", _OF_BOOLS),
    "range": Builtin(Function.RANGE, "range(stop) or range(start, stop, step)", _RANGE),
    "ceil_div": Builtin(Function.CEIL_DIV, "ceil_div(a, b)", (Overload((_INT, _INT), _INT),)),
    "broadcast": Builtin(Function.BROADCAST, "broadcast(a, b, ...) or broadcast(shapes)", _OF_SHAPES),
    "same": Builtin(Function.SAME, "same(a, b, ...) or same(shapes)", _OF_SHAPES),
    "reduce": Builtin(Function.REDUCE, "reduce(shape, [axis, ...], keep)", (Overload((_INTS, _INTS, _BOOL), _INTS),)),
    "replace": Builtin(Function.REPLACE, "replace(shape, axis, size) or replace(shape, axes, sizes)", _REPLACE),
    "floor": Builtin(Function.FLOOR, "floor(n * scale)", _ROUNDING),
    "ceil": Builtin(Function.CEIL, "ceil(n * scale)", _ROUNDING),
    "int": Builtin(Function.INT, "int(n * scale)", _ROUNDING),
    "float32": Builtin(Function.FLOAT32, "float32(n * scale)", _TO_FLOAT),
    "unknown": Builtin(Function.UNKNOWN, "unknown(most)", (Overload((_INT,), _INT),)),
}

FUNCTION_NAMES = (*_BUILTINS, "zip", "values", "format", "dtype")

# What to write in place of Python's functions that the language lacks.
_REPLACEMENTS = {
    "enumerate": "write 'for i, n in zip(range(len(x)), x)'",
    "reversed": "write 'x[::-1]'",
    "list": "remove the call; tuples, ranges and generators are already lists",
    "tuple": "remove the call; a tuple is the same as a list",
    "float": "write 'n * 1.0', or 'float32(n)' for 32 bits",
    "round": "write 'floor(v + 0.5)', which rounds a half up",
    "bool": "write a comparison, such as 'n != 0'",
}

# What to write where a function gets an argument of this type, and cannot take it.
_ARGUMENT_HINTS = {
    ("int", _BOOL): "write '1 if condition else 0'",
    **dict.fromkeys((("int", _INT), ("floor", _INT), ("ceil", _INT)), "remove the call; it is an int already"),
    ("min", Type.FLOAT): "write 'a if a < b else b', or round the float first",
    ("max", Type.FLOAT): "write 'a if a > b else b', or round the float first",
    ("abs", Type.FLOAT): "write '-v if v < 0 else v', or round the float first",
    ("ceil_div", Type.FLOAT): "write 'ceil(a / b)'",
}


def check_call(context: ExpressionContext, node: ast.Call, scope: Scope) -> Expression:
    if not isinstance(node.func, ast.Name):
        context.text.fail(node.func, *advice_for(node.func))
    name = node.func.id
    if name not in FUNCTION_NAMES:
        context.text.fail(node, f"unknown function '{name}'", _REPLACEMENTS.get(name) or suggest(name, FUNCTION_NAMES))
    if node.keywords:
        context.text.fail(node.keywords[0].value, "keyword arguments are not supported", "pass it by position")
    if name == "zip":
        return _zip(context, node, scope)
    if name == "format":
        return tree.FormatOf(Type.FORMAT, _tensor(context, node, name, scope))
    if name == "dtype":
        return tree.DtypeOf(Type.DTYPE, _tensor(context, node, name, scope))
    if name == "values":
        return _values(context, node, scope)
    return _builtin(context, node, name, scope)


def _values(context: ExpressionContext, node: ast.Call, scope: Scope) -> tree.ValuesOf:
    tensor = _tensor(context, node, "values", scope)
    if tensor.input.is_integer:
        return tree.ValuesOf(Type.INTS, tensor)
    if not any(dtype in READABLE_FLOATS for dtype in tensor.input.dtypes):
        message = (
            f"'{tensor.input.name}' is never an integer, float32 or double, so a shape rule cannot read its values"
        )
        context.text.fail(node, message, "use its shape, or give it one of these dtypes")
    return tree.ValuesOf(Type.FLOATS, tensor)


def _builtin(context: ExpressionContext, node: ast.Call, name: str, scope: Scope) -> tree.FunctionCall:
    builtin = _BUILTINS[name]
    arguments = [context.check(argument, scope) for argument in node.args]
    closest: tuple[Type, ...] = ()
    most_fitting = -1
    for overload in builtin.overloads:
        if types := overload.types_for(len(arguments)):
            converted = tuple(filter(None, map(with_type, arguments, types)))
            if len(converted) == len(arguments):
                return tree.FunctionCall(overload.result, overload.function or builtin.function, converted)
            if len(converted) > most_fitting:
                closest, most_fitting = types, len(converted)
    for argument_node, argument, wanted in zip(node.args, arguments, closest, strict=False):
        if with_type(argument, wanted) is None:
            message = f"this is {argument.type}, but '{name}' needs {wanted} here"
            hint = _ARGUMENT_HINTS.get((name, argument.type), f"write '{builtin.usage}'")
            context.text.fail(argument_node, message, hint)
    context.text.fail(node, f"'{name}' cannot take {count(len(arguments), 'argument')}", f"write '{builtin.usage}'")


def _tensor(context: ExpressionContext, node: ast.Call, name: str, scope: Scope) -> TensorReference:
    """The argument of `values`, `format` or `dtype`, which is a tensor and not just its shape."""
    arguments = [context.check(argument, scope) for argument in node.args]
    if len(arguments) == 1 and (tensor := tensor_reference(arguments[0], scope)):
        return tensor
    hint = f"write '{name}(x)'; for a dynamic input, write '{name}(x[0])' or '[{name}(t) for t in x]'"
    context.text.fail(node, f"'{name}' takes one input tensor", hint)


def tensor_reference(shape: Expression, scope: Scope) -> TensorReference | None:
    """The input tensor that this expression names, if it names one."""
    match shape:
        case tree.ReadInput(input=declared) if declared.arity is not Arity.DYNAMIC:
            return TensorReference(declared)
        case tree.Index(items=tree.ReadInput(Type.SHAPES, declared), index=tree.Constant() as position):
            return TensorReference(declared, position)
        case tree.ReadVariable(variable=variable):
            return scope.tensors.get(variable)
    return None


def _zip(context: ExpressionContext, node: ast.Call, scope: Scope) -> tree.Comprehension:
    """Outside a `for`, `zip(a, b)` is `[[i, j] for i, j in zip(a, b)]`."""
    if not node.args:
        context.text.fail(node, "'zip' cannot take 0 arguments", "write 'zip(a, b)'")
    sources = tuple(context.expect(argument, scope, Type.INTS) for argument in node.args)
    targets = tuple(Variable("item", Type.INT) for _ in sources)
    row = tree.ListOf(Type.INTS, tuple(tree.ReadVariable(Type.INT, target) for target in targets))
    return tree.Comprehension(Type.SHAPES, row, (tree.Loop(targets, sources, Variable("position", Type.INT), ()),))


def check_comprehension(
    context: ExpressionContext, node: ast.ListComp | ast.GeneratorExp, scope: Scope
) -> tree.Comprehension:
    scope = scope.for_comprehension()
    loops = tuple(_loop(context, generator, scope) for generator in node.generators)
    item = context.check(node.elt, scope)
    return tree.Comprehension(context.list_of(node.elt, item), item, loops)


def _loop(context: ExpressionContext, node: ast.comprehension, scope: Scope) -> tree.Loop:
    """One `for` with its conditions. Its variables are added to the scope."""
    if node.is_async:
        context.text.fail(node.target, "a shape rule cannot use 'async'", "remove it")
    match node.target, node.iter:
        case ast.Tuple(names) | ast.List(names), ast.Call(ast.Name("zip"), lists, []) if 0 < len(names) == len(lists):
            pass
        case ast.Tuple() | ast.List(), _:
            message = "a loop with several variables needs a 'zip' with one list for each variable"
            context.text.fail(node.target, message, "write 'for a, b in zip(x, y)', or use one name and index it")
        case _:
            names, lists = [node.target], [node.iter]

    sources = tuple(context.expect_list(each, scope) for each in lists)
    position = Variable("position", Type.INT)
    targets = []
    for name, source in zip(names, sources, strict=True):
        if not isinstance(name, ast.Name):
            context.text.fail(name, "a loop variable must be a name", "use one name, and index it")
        assert source.type.item
        target = Variable(name.id, source.type.item)
        targets.append(target)
        context.precisions.note(target, source)
        scope.loop_variables[name.id] = target
        if isinstance(source, tree.ReadInput) and source.input.arity is Arity.DYNAMIC:
            scope.tensors[target] = TensorReference(source.input, tree.ReadVariable(Type.INT, position))
    conditions = tuple(context.expect(condition, scope, Type.BOOL) for condition in node.ifs)
    return tree.Loop(tuple(targets), sources, position, conditions)
