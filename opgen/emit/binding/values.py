"""The C++ variables of one function of a binding: the schema's arguments, and the def's inputs and attributes."""

from collections.abc import Sequence
from typing import NamedTuple

from typing_extensions import assert_never

from opgen.conventions.aclnn import CType
from opgen.conventions.torch_binding import Binding, Computed, Fixed, FromArgument, Output, Source
from opgen.conventions.torch_default import INPUT_TYPES, SCHEMA_TYPES
from opgen.conventions.torch_dtypes import TORCH_DTYPES
from opgen.conventions.torch_schema import Parameter, SchemaType
from opgen.emit import cpp_text, symint
from opgen.emit.binding import header
from opgen.emit.infershape.code import call, string
from opgen.emit.symint.effects import can_reject
from opgen.model.definition import Where
from opgen.model.dtype_inference import UNDEFINED
from opgen.model.op import Value
from opgen.shapes.interface import Type

# The usual macros declare or use these names. A variable of the same name would be replaced, or would hide theirs.
_MACRO_NAMES = """
    acl_call acl_stream cache_params cmd converted_params copied_params deterministicAlgorithmsStatus executor
    executor_addr getWorkspaceSizeFunc getWorkspaceSizeFuncAddr initMemAddr initMemFunc level opApiFuncAddr
    releaseMemAddr task_queue_enable unInitMemAddr unInitMemFunc workspace_addr workspace_size workspace_size_addr
    workspace_status workspace_tensor string ConvertType ConvertTypes Release kByte
"""

_DTYPE_CONSTANTS = {name: f"at::k{dtype.enumerator}" for name, dtype in TORCH_DTYPES.items()} | {UNDEFINED: "kNoDtype"}
_CPP_TYPES = {
    SchemaType.TENSOR: "at::Tensor",
    SchemaType.TENSORS: "at::TensorList",
    SchemaType.SCALAR: "at::Scalar",
    SchemaType.SCALARS: "at::ArrayRef<at::Scalar>",
    SchemaType.BOOL: "bool",
    SchemaType.BOOLS: "c10::List<bool>",
    SchemaType.INT: "int64_t",
    SchemaType.INTS: "at::IntArrayRef",
    SchemaType.SYM_INT: "c10::SymInt",
    SchemaType.SYM_INTS: "c10::SymIntArrayRef",
    SchemaType.FLOAT: "double",
    SchemaType.FLOATS: "at::ArrayRef<double>",
    SchemaType.STRING: "c10::string_view",
    SchemaType.DTYPE: "at::ScalarType",
}
_OPTIONAL_TYPES = {SchemaType.INTS: "at::OptionalIntArrayRef", SchemaType.SYM_INTS: "at::OptionalSymIntArrayRef"}
# The types that hold their items, where those above only point to them.
_OWNING_TYPES = {
    SchemaType.INTS: "std::vector<int64_t>",
    SchemaType.SYM_INTS: "std::vector<c10::SymInt>",
    SchemaType.FLOATS: "std::vector<double>",
    SchemaType.BOOLS: "std::vector<bool>",
    SchemaType.STRING: "std::string",
}
_COMPUTED_TYPES = {
    Type.INT: SchemaType.SYM_INT,
    Type.DTYPE: SchemaType.SYM_INT,
    Type.BOOL: SchemaType.BOOL,
    Type.FLOAT: SchemaType.FLOAT,
    Type.STRING: SchemaType.STRING,
    Type.INTS: SchemaType.SYM_INTS,
    Type.BOOLS: SchemaType.BOOLS,
    Type.FLOATS: SchemaType.FLOATS,
}
_FIXED_INPUT_TYPES = INPUT_TYPES | {CType.INT_ARRAY: SchemaType.INTS}  # a fixed value is never symbolic


class Variable(NamedTuple):
    name: str
    type: SchemaType
    optional: bool = False
    declaration: str = ""  # empty for an argument of the function
    can_reject: bool = False  # whether the declaration can raise an error
    owns_items: bool = False

    @property
    def as_int(self) -> str:
        """The value as an `int64_t`. A dtype is CANN's number."""
        if self.type is SchemaType.DTYPE:
            return call("CannDtype", self.name)
        return f"{self.name}.guard_int(__FILE__, __LINE__)" if self.type is SchemaType.SYM_INT else self.name


class Scope:
    """The variables of one function. Each function of a binding gives the schema's arguments the same names."""

    def __init__(self, binding: Binding) -> None:
        self.binding = binding
        self.op = f"{binding.settings.namespace}::{binding.schema.name}"
        self.names = symint.new_names(header.names() | frozenset(_MACRO_NAMES.split()))
        self.arguments = {each.name: self.names.take(each.name) for each in binding.schema.arguments}
        self.values = {where: self._variable(where, source) for where, source in binding.sources.items()}

    @property
    def parameters(self) -> list[str]:
        return [_declaration(each, self.arguments[each.name]) for each in self.binding.schema.arguments]

    @property
    def first_tensor(self) -> str | None:
        """The first argument that always is a tensor."""
        required = (each for each in self.binding.schema.arguments if not each.optional)
        return next((self.arguments[each.name] for each in required if each.type is SchemaType.TENSOR), None)

    @property
    def device(self) -> str:
        tensors = [self.arguments[each.name] for each in self.binding.schema.arguments if each.type.is_tensor]
        if tensors == [self.first_tensor]:
            return f"{self.first_tensor}.device()"
        return call("CommonDevice", string(self.op), *tensors)

    def argument(self, parameter: Parameter) -> Variable:
        return Variable(self.arguments[parameter.name], parameter.type, parameter.optional)

    def take_outputs(self, outputs: Sequence[Output]) -> dict[str, str]:
        """A new variable for each of these outputs."""
        return {each.port.name: self.names.take(each.port.name) for each in outputs}

    def _variable(self, where: Where, source: Source) -> Variable:
        match source:
            case FromArgument():
                return self._from_argument(where, source)
            case Computed(expression=expression, text=text):
                name = self._new_name(where)
                code = symint.value_code(expression, text, self.arguments, self.names)
                type_ = _COMPUTED_TYPES[expression.type]
                declaration = f"const {_owning_type(type_)} {name} = {code};"
                return Variable(
                    name, type_, declaration=declaration, can_reject=can_reject(expression), owns_items=True
                )
            case Fixed(value=value):
                return self._fixed(where, value)
            case _:
                assert_never(source)

    def _from_argument(self, where: Where, source: FromArgument) -> Variable:
        given = self.argument(source.argument)
        type_ = given.type
        if not given.optional:
            return given
        if type_ is SchemaType.DTYPE and source.if_none not in _DTYPE_CONSTANTS:
            name, number = self._new_name(where), self._literal(str(source.if_none), SchemaType.INT)
            code = f"{given.name}.has_value() ? CannDtype(*{given.name}) : {number}"
            return Variable(name, SchemaType.INT, declaration=f"const int64_t {name} = {code};")
        if source.if_none is not None:
            name, owning = self._new_name(where), _owning_type(type_)
            if type_ in _OWNING_TYPES:
                literal = self._literal(source.if_none, type_)
                default = owning + literal if type_.is_list else literal
                own = f"{owning}({given.name}->begin(), {given.name}->end())"
                code = f"{given.name}.has_value() ? {own} : {default}"
            else:
                code = f"{given.name}.value_or({self._literal(source.if_none, type_)})"
            return Variable(name, type_, declaration=f"const {owning} {name} = {code};", owns_items=True)

        if type_ is SchemaType.TENSORS:
            name = self._new_name(where)
            declaration = f"const at::TensorList {name} = {given.name}.value_or(at::TensorList());"
            return Variable(name, type_, declaration=declaration)
        return given

    def _fixed(self, where: Where, value: Value | None) -> Variable:
        name, type_ = self._new_name(where), self._def_type(where)
        if type_ is SchemaType.DTYPE:  # a name, or CANN's number
            word = self.binding.definition.vocabulary.dtype_names.get(value) if isinstance(value, int) else value
            type_, value = (type_, word) if word and word in _DTYPE_CONSTANTS else (SchemaType.INT, value)
        if value is not None:
            declaration = f"const {_owning_type(type_)} {name} = {self._literal(value, type_)};"
            return Variable(name, type_, declaration=declaration, owns_items=True)
        if type_ is SchemaType.TENSORS:
            return Variable(name, type_, declaration=f"const {_CPP_TYPES[type_]} {name};")
        return Variable(name, type_, optional=True, declaration=f"const std::optional<{_CPP_TYPES[type_]}> {name};")

    def _def_type(self, where: Where) -> SchemaType:
        for attr in self.binding.definition.op.attrs:
            if where == ("attrs", attr.name):
                return SCHEMA_TYPES[attr.type]
        types = {each.where: each.type for each in self.binding.function.arguments}
        return _FIXED_INPUT_TYPES.get(types.get(where), SchemaType.TENSOR)

    def _new_name(self, where: Where) -> str:
        name = where[-1]
        return self.names.take(f"{name}_value" if name in self.arguments else name)

    def _literal(self, value: Value, type_: SchemaType) -> str:
        if isinstance(value, tuple):
            return "{" + ", ".join(self._literal(item, type_) for item in value) + "}"
        if not isinstance(value, str):
            # An aclnn function takes a double, so a float has no suffix.
            return cpp_text.number(value).removesuffix("f").replace("<float>", "<double>")
        if type_ is SchemaType.STRING:
            return string(value)
        if type_ is SchemaType.DTYPE:
            return dtype_constant(value)
        return str(self.binding.definition.vocabulary.dtypes[value])  # a dtype that the schema takes as CANN's number


def dtype_constant(dtype: str | None) -> str:
    return _DTYPE_CONSTANTS[dtype or UNDEFINED]


def _owning_type(type_: SchemaType) -> str:
    return _OWNING_TYPES.get(type_) or _CPP_TYPES[type_]


def _declaration(parameter: Parameter, name: str) -> str:
    type_ = _CPP_TYPES[parameter.type]
    if parameter.optional:
        type_ = _OPTIONAL_TYPES.get(parameter.type, f"std::optional<{type_}>")
    if parameter.type in (SchemaType.TENSOR, SchemaType.SCALAR, SchemaType.BOOLS):
        return f"const {type_} &{name}"
    return f"{type_} {name}"
