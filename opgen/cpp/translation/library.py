"""The functions of CANN, opbase and the standard library that can be translated."""

from collections.abc import Sequence

from opgen.cpp.errors import UnsupportedError
from opgen.cpp.translation import dimensions, terms
from opgen.cpp.translation.dimensions import Shape
from opgen.cpp.translation.terms import FALSE, TRUE, Term, term
from opgen.cpp.translation.values import (
    FAILURE,
    SUCCESS,
    Cell,
    Handle,
    Pointer,
    Tensor,
    Value,
    as_condition,
    as_index,
    as_integer,
    as_term,
    expect,
    pointee,
)
from opgen.model.vocabulary import DTYPES, ENUMERATORS, FORMATS
from opgen.shapes import tree
from opgen.shapes.interface import Arity, DeclaredTensor, Interface, Type
from opgen.shapes.scope import given_names, rule_name

CONSTANTS: dict[str, Value] = {
    "GRAPH_SUCCESS": SUCCESS,
    "SUCCESS": SUCCESS,
    "GRAPH_FAILED": FAILURE,
    "FAILED": FAILURE,
    "GRAPH_PARAM_INVALID": terms.integer(50331649),
    "UNKNOWN_DIM": terms.integer(-1),
    "UNKNOWN_DIM_NUM": terms.integer(-2),
    **{f"FORMAT_{name}": terms.string(name) for name in FORMATS},
    **{ENUMERATORS[name]: terms.string(name) for name in DTYPES},
}
VALUE_READERS = ("GetConstInt", "GetConstIntToShape", "GetValueToShape")  # they set their last argument
INTEGER_TYPES = frozenset({"int", "int32_t", "int64_t", "uint32_t", "uint64_t", "size_t", "long"})
_ATTRIBUTE_TYPES = {  # by the getter, or the argument of GetAttrPointer
    **dict.fromkeys(("GetInt", *INTEGER_TYPES), Type.INT),
    **dict.fromkeys(("GetBool", "bool"), Type.BOOL),
    **dict.fromkeys(("GetFloat", "float"), Type.FLOAT),
    **dict.fromkeys(("GetStr", "char"), Type.STRING),
    **dict.fromkeys(("GetListInt", "ContinuousVector", "TypedContinuousVector<int64_t>"), Type.INTS),
}


class Library:
    """One run's context. A call that is not listed here raises `UnsupportedError`."""

    def __init__(self, interface: Interface) -> None:
        self._interface = interface
        given = given_names(interface).items()
        self._attributes = {
            each.attribute.index: Term(name, each.type) for name, each in given if isinstance(each, tree.ReadAttribute)
        }
        self.outputs = {rule_name(each.name): Cell(Handle.NOTHING) for each in interface.outputs}
        self.broadcasts: list[Term] = []  # each is a check too

    def function(self, name: str, arguments: Sequence[Value]) -> Value:
        match name, [pointee(argument) for argument in arguments]:
            case "InferShape4Elewise", [Handle.CONTEXT]:
                self._output(0).target.value = self._shape_at(0)
            case "InferShape4Broadcast", [Handle.CONTEXT, *count]:
                shapes = [self._shape_at(index) for index in range(as_index(count[0]) if count else 2)]
                self._output(0).target.value = self._broadcast(shapes)
            case "InferShape4Reduce", [Handle.CONTEXT]:
                axes = _values(expect(pointee(self._input("GetInputTensor", 1)), Tensor))
                keep = as_term(pointee(self._attribute("bool", 0)))
                reduced = term(f"reduce({self._shape_at(0).whole}, {axes}, {keep})", Type.INTS, is_size=True)
                self._output(0).target.value = Shape((reduced,))
            case "BroadcastShape", [tuple(inputs), _] | [*inputs, _]:
                expect(arguments[-1], Pointer).target.value = self._broadcast([pointee(each) for each in inputs])
                return TRUE
            case _:
                return _pure_function(name, arguments)
        return SUCCESS

    def read_values(self, name: str, arguments: Sequence[Value], result: Cell) -> Value:
        """One of `VALUE_READERS`."""
        match name, [pointee(argument) for argument in arguments]:
            case "GetConstIntToShape" | "GetConstInt", [Handle.CONTEXT, index]:
                tensor = expect(pointee(self._input("GetInputTensor", as_index(index))), Tensor)
            case "GetValueToShape", [Tensor() as tensor]:
                pass
            case _:
                raise UnsupportedError(f"a call of '{name}'")
        elements = _values(tensor)
        result.value = dimensions.item(elements, terms.integer(0)) if name == "GetConstInt" else Shape((elements,))
        return TRUE

    def method(self, owner: Cell, name: str, template: str, arguments: Sequence[Value]) -> Value:
        match owner.value, name, arguments:
            case Handle.CONTEXT, "GetAttrs", []:
                return Pointer(Cell(Handle.ATTRIBUTES))
            case Handle.CONTEXT, "GetNodeName" | "GetNodeType", []:
                return Handle.TEXT
            case Handle.CONTEXT, "GetComputeNodeInputNum" | "GetComputeNodeOutputNum", []:
                tensors = self._interface.inputs if "Input" in name else self._interface.outputs
                if all(each.arity is Arity.REQUIRED for each in tensors):
                    return terms.integer(len(tensors))
            case Handle.CONTEXT, "GetOutputShape", [index]:
                return self._output(as_index(index))
            case Handle.CONTEXT, "GetDynamicInputShape", [index, position]:
                declared = _at(self._interface.inputs, as_index(index), "input")
                if declared.arity is Arity.DYNAMIC:
                    shapes = Term(rule_name(declared.name), Type.SHAPES)
                    is_null = terms.compare(terms.rank(shapes), "<=", terms.integer(as_index(position)))
                    return Pointer(Cell(_shape_of(f"{shapes.text}[{as_index(position)}]")), is_null)
            case Handle.CONTEXT, _, [index] if name.endswith(("InputShape", "InputTensor", "InputDesc")):
                return self._input(name, as_index(index))
            case Handle.ATTRIBUTES, _, [index] if (template or name) in _ATTRIBUTE_TYPES:
                return self._attribute(template or name, as_index(index))
            case Tensor() as tensor, _, []:
                return _tensor_method(tensor, name)
            case Term(type=Type.INTS) as items, "GetSize", []:
                return terms.rank(items)
            case Term(type=Type.INTS), "GetData", []:
                return Pointer(owner)
            case Term(type=Type.STRING) as text, "c_str", []:
                return text
            case Handle.NOTHING, "SetDimNum", [rank]:
                owner.value = Shape().resized(as_integer(rank))
                return Handle.NOTHING
            case Handle.NOTHING, "SetScalar", []:
                owner.value = Shape()
                return Handle.NOTHING
            case Handle.NOTHING, _, _:
                raise UnsupportedError(f"a call of '{name}' on a value that is not set yet")
            case Shape() as shape, _, _:
                return _shape_method(owner, shape, name, [as_integer(each) for each in arguments])
        raise UnsupportedError(f"a call of '{name}'")

    def _input(self, getter: str, index: int) -> Pointer:
        inputs = self._interface.inputs
        declared = _at(inputs, index, "input")
        if getter.startswith("GetInput"):
            earlier = [each for each in inputs if each.index < index]
            is_last = all(each.index <= index for each in inputs)
            shifts = [each for each in earlier if each.arity is not Arity.REQUIRED]
            if declared.arity is not Arity.REQUIRED and not is_last:
                shifts.append(declared)
            if shifts or len(earlier) != index:
                cause = f"'{shifts[0].name}'" if shifts else "an input that the spec lacks"
                raise UnsupportedError(f"{getter}({index}), whose meaning depends on how many tensors {cause} has")
        if declared.arity is Arity.DYNAMIC:
            raise UnsupportedError(f"{getter} on the dynamic input '{declared.name}'")
        name = rule_name(declared.name)
        is_null = term(f"{name} is None", Type.BOOL) if declared.arity is Arity.OPTIONAL else FALSE
        return Pointer(Cell(_shape_of(name) if getter.endswith("Shape") else Tensor(name)), is_null)

    def _shape_at(self, index: int) -> Shape:
        return expect(pointee(self._input("GetInputShape", index)), Shape)

    def _output(self, index: int) -> Pointer:
        outputs = self._interface.outputs
        if any(each.index <= index and each.arity is Arity.DYNAMIC for each in outputs):
            raise UnsupportedError("a dynamic output")
        return Pointer(self.outputs[rule_name(_at(outputs, index, "output").name)])

    def _attribute(self, read_as: str, index: int) -> Pointer:
        if index not in self._attributes:
            raise UnsupportedError(f"attribute {index}, which the op does not declare")
        attribute, type_ = self._attributes[index], _ATTRIBUTE_TYPES[read_as]
        if attribute.type is not type_:
            raise UnsupportedError(f"the attribute '{attribute.text}', which is {attribute.type}, read as {type_}")
        return Pointer(Cell(attribute))

    def _broadcast(self, shapes: Sequence[Value]) -> Shape:
        parts = [as_term(shape) for shape in shapes]
        if len(parts) > 1 and parts[0] in self.broadcasts:  # one call can take them all
            self.broadcasts.remove(parts[0])
            listed = [parts[0].text.removeprefix("broadcast(")[:-1], *(part.text for part in parts[1:])]
        else:
            listed = [part.text for part in parts]
        self.broadcasts.append(term(f"broadcast({', '.join(listed)})", Type.INTS, is_size=True))
        return Shape((self.broadcasts[-1],))


def _at(tensors: Sequence[DeclaredTensor], index: int, side: str) -> DeclaredTensor:
    for each in tensors:
        if each.index == index:
            return each
    raise UnsupportedError(f"{side} {index}, which the op does not declare")


def _shape_of(name: str) -> Shape:
    return Shape((Term(name, Type.INTS, is_size=True),))


def _values(tensor: Tensor) -> Term:
    return term(f"values({tensor.name})", Type.INTS)


def _pure_function(name: str, arguments: Sequence[Value]) -> Value:
    match name, [pointee(argument) for argument in arguments]:
        case "IsUnknownRank" | "IsUnknownShape", [Shape()]:
            return FALSE
        case "IsConstTensor", [Tensor()]:
            return as_condition(arguments[0])
        case "Shape", [Shape() as shape]:
            return shape
        case "Shape", [tuple(sizes)] | [*sizes]:
            return Shape(tuple(map(as_integer, sizes)))
        case "min" | "max", [Term(type=Type.INT) as left, Term(type=Type.INT) as right]:
            is_size = (any if name == "max" else all)((left.is_size, right.is_size))
            return term(f"{name}({left}, {right})", Type.INT, is_size=is_size)
        case "abs", [Term(type=Type.INT) as number]:
            return term(f"abs({number})", Type.INT, is_size=True)
        case "CeilDiv", [Term(is_size=True) as left, Term(is_size=True) as right] if right.number != 0:
            return term(f"ceil_div({left}, {right})", Type.INT, is_size=True)
        case "unlikely" | "likely", [_]:
            return as_condition(arguments[0])
        case "string", [Term(type=Type.STRING) as text]:
            return text
    raise UnsupportedError(f"a call of '{name}'")


def _tensor_method(tensor: Tensor, name: str) -> Value:
    match name:
        case "GetOriginShape":
            return _shape_of(tensor.name)
        case "GetShapeSize":
            return term(f"prod({tensor.name})", Type.INT, is_size=True)
        case "GetData":
            return Pointer(Cell(_values(tensor)))
        case "GetDataType":
            return term(f"dtype({tensor.name})", Type.STRING)
        case "GetOriginFormat":
            return term(f"format({tensor.name})", Type.STRING)
    raise UnsupportedError(f"a call of '{name}'")


def _shape_method(owner: Cell, shape: Shape, name: str, arguments: Sequence[Term]) -> Value:
    match name, arguments:
        case "GetDimNum", []:
            return shape.rank
        case "IsScalar", []:
            return terms.compare(shape.rank, "==", terms.integer(0))
        case "GetShapeSize", []:
            return term(f"prod({shape.whole})", Type.INT, is_size=shape.whole.is_size)
        case "GetDim", [index]:
            return shape.dimension(index)
        case "SetScalar", []:
            owner.value = Shape()
        case "SetDimNum", [rank]:
            owner.value = shape.resized(rank)
        case "SetDim", [index, size]:
            owner.value = shape.with_dimension(index, size)
        case "AppendDim", [size] if not shape.promised_rank:
            owner.value = shape.extended(size)
        case _:
            raise UnsupportedError(f"a call of '{name}'")
    return Pointer(owner)


def element(items: Value, index: Term) -> Value:
    """`items[index]`."""
    if isinstance(items, Shape):
        return items.dimension(index)
    if isinstance(items, tuple) and 0 <= as_index(index) < len(items):
        return items[as_index(index)]
    found = expect(expect(items, Pointer).target.value, Term)
    if found.type is not Type.INTS:
        raise UnsupportedError("")
    return dimensions.item(found, index)
