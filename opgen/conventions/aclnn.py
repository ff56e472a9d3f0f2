"""The C functions that `op_build` declares for an op, such as `aclnnAddGetWorkspaceSize`.

They follow the op's own tensors, not a chip's overrides. An op that `op_build` rejects is described too, so that rules
can say what is wrong with it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from opgen.model.definition import Where
from opgen.model.op import Attr, Column, Op, Tensor
from opgen.model.resolve import as_sets
from opgen.model.terms import AttrType, ParamType, Side, Switch, Term
from opgen.model.vocabulary import INTEGER_DTYPES


class CType(Term):
    TENSOR = "const aclTensor *"
    MUTABLE_TENSOR = "aclTensor *"
    TENSOR_LIST = "const aclTensorList *"
    MUTABLE_TENSOR_LIST = "aclTensorList *"
    SCALAR = "const aclScalar *"
    SCALAR_LIST = "const aclScalarList *"
    BOOL_ARRAY = "const aclBoolArray *"
    INT_ARRAY = "const aclIntArray *"
    FLOAT_ARRAY = "const aclFloatArray *"
    BOOL = "bool"
    INT = "int64_t"
    DOUBLE = "double"
    STRING = "char *"


LAST_NAMES = ("workspaceSize", "executor")  # every function ends with these, after the op's arguments

_AFTER_UNDERSCORE = re.compile(r"_(.?)")
_ATTR_TYPES = {
    AttrType.BOOL: CType.BOOL,
    AttrType.INT: CType.INT,
    AttrType.FLOAT: CType.DOUBLE,
    AttrType.STRING: CType.STRING,
    AttrType.LIST_BOOL: CType.BOOL_ARRAY,
    AttrType.LIST_INT: CType.INT_ARRAY,
    AttrType.LIST_FLOAT: CType.FLOAT_ARRAY,
}


class Argument(NamedTuple):
    name: str  # in C
    type: CType | None  # None if op_build has no type for it
    where: Where  # the input, attribute or output that it passes
    optional: bool
    version: int  # of the first function that takes it
    is_input_array: bool = False  # a `value_depend` input that is passed as its values


class Function(NamedTuple):
    op: Op
    version: int
    values_as_tensors: bool = False  # whether it takes a `value_depend` input as a tensor, and not as an array

    @property
    def api(self) -> str:
        """The name that a caller's macro takes. It is also that of the function that runs the op."""
        version = f"V{self.version}" if self.version else ""
        return f"aclnn{self.op.type}{version}"

    @property
    def name(self) -> str:
        return self.api + ("TensorGetWorkspaceSize" if self.values_as_tensors else "GetWorkspaceSize")

    @property
    def arguments(self) -> list[Argument]:
        """The inputs, the attributes and then the outputs."""
        return [each for each in _arguments(self.op, self.values_as_tensors) if each.version <= self.version]

    @property
    def with_tensors(self) -> "Function | None":
        """The second function that an op with a `value_depend` input has."""
        return self._replace(values_as_tensors=True) if _has_values(self.op) else None


def functions(op: Op) -> list[Function]:
    """One for each version, in ascending order. The last takes all the arguments."""
    versions = {0} | {tensor.version for tensor in op.inputs} | {attr.version for attr in op.attrs}
    return [Function(op, version) for version in sorted(versions)]


def array_type(dtypes: Column) -> CType | None:
    """The type in which a `value_depend` input with these dtypes is passed, if there is one."""
    if set(dtypes) == {"float32"}:
        return CType.FLOAT_ARRAY
    if set(dtypes) == {"bool"}:
        return CType.BOOL_ARRAY
    return CType.INT_ARRAY if dtypes and INTEGER_DTYPES.issuperset(dtypes) else None


def attr_type(attr: Attr) -> CType | None:
    return _ATTR_TYPES.get(attr.type.registered)


def _arguments(op: Op, values_as_tensors: bool) -> Iterator[Argument]:
    in_place = {tensor.name for tensor in op.inputs} & {tensor.name for tensor in op.outputs}
    shapes_may_change = any(Switch.OUTPUT_SHAPE_DEPEND_ON_COMPUTE in tensor.switches for tensor in op.outputs)

    def argument(side: Side, tensor: Tensor) -> Argument:
        name = _camel_case(tensor.name)
        if tensor.name in in_place:
            name += "Ref"
        elif side is Side.OUTPUTS:
            name = "out" if len(op.outputs) == 1 else f"{name}Out"
        if tensor.param_type in (ParamType.OPTIONAL, ParamType.VIRTUAL):
            name += "Optional"
        type_ = _tensor_type(tensor, name, shapes_may_change)
        version = tensor.version if side is Side.INPUTS else 0
        return Argument(name, type_, (side, tensor.name), tensor.param_type.is_optional, version)

    # The dtypes of an array may come from `dtype_list` or `follow`.
    for tensor in as_sets(op).inputs if _has_values(op) else op.inputs:
        input_ = argument(Side.INPUTS, tensor)
        if tensor.value_depend and not values_as_tensors:
            input_ = input_._replace(type=array_type(tensor.dtype or ()), is_input_array=True)
        yield input_
    yield from map(_attr_argument, op.attrs)
    for tensor in op.outputs:
        output = argument(Side.OUTPUTS, tensor)
        if not output.name.endswith("Ref"):  # op_build goes by the name, so an optional in-place output stays
            yield output


def _has_values(op: Op) -> bool:
    return any(tensor.value_depend for tensor in op.inputs)


def _tensor_type(tensor: Tensor, name: str, shapes_may_change: bool) -> CType:
    if tensor.is_scalar:
        return CType.SCALAR if Switch.SCALAR in tensor.switches else CType.SCALAR_LIST
    if tensor.param_type is ParamType.DYNAMIC:
        return CType.MUTABLE_TENSOR_LIST if name.endswith("Ref") else CType.TENSOR_LIST
    return CType.MUTABLE_TENSOR if name.endswith("Ref") or shapes_may_change else CType.TENSOR


def _attr_argument(attr: Attr) -> Argument:
    name = _camel_case(attr.name)
    if attr.optional and (attr.type is AttrType.STRING or attr.type.item):  # these are passed as pointers
        name += "Optional"
    return Argument(name, attr_type(attr), ("attrs", attr.name), attr.optional, attr.version)


def _camel_case(name: str) -> str:
    """As op_build does it: a first underscore stays, and any other is replaced by the capital of what follows it."""
    return name[:1].lower() + _AFTER_UNDERSCORE.sub(lambda match: match[1].upper(), name[1:])
