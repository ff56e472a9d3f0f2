"""The call of the macro, with a named variable of the exact type for each argument of the aclnn function.

A macro casts the function to whatever it is given, so a wrong type would compile.
"""

from collections.abc import Mapping

from opgen.conventions.aclnn import Argument, CType
from opgen.conventions.torch_binding import Computed, Fixed, FromArgument, Output, Source
from opgen.conventions.torch_schema import SchemaType
from opgen.emit import symint
from opgen.emit.binding.values import Scope, Variable
from opgen.emit.infershape.code import Lines, call, string
from opgen.model.definition import Where
from opgen.model.op import Tensors
from opgen.model.terms import Side, Switch
from opgen.shapes.tree import StridesOf, walk

# The macros convert no `std::optional` to these types.
_WITHOUT_OPTIONAL_FORM = (CType.BOOL_ARRAY, CType.FLOAT_ARRAY, CType.SCALAR_LIST)
_STRIDE_POLICIES = frozenset({Switch.AUTO_CONTIGUOUS, Switch.IGNORE_CONTIGUOUS})


def launch_lines(scope: Scope, allocated: Mapping[str, str]) -> Lines:
    """`allocated` has the variable of each output that the binding allocates."""
    binding = scope.binding
    launch = _Launch(scope, allocated)
    passed = [launch.variable(argument, source) for argument, source in binding.passed]
    marks = [call("MarkWritten", scope.arguments[each.name]) + ";" for each in binding.schema.arguments if each.alias]
    return [*launch.lines, call(binding.settings.macro, binding.function.api, *passed) + ";", *marks]


class _Launch:
    def __init__(self, scope: Scope, allocated: Mapping[str, str]) -> None:
        self._scope = scope
        self._allocated = allocated
        computed = [each.expression for each in scope.binding.sources.values() if isinstance(each, Computed)]
        nodes = walk(tuple(computed))
        self._given_strides = {node.tensor.input.name for node in nodes if isinstance(node, StridesOf)}
        self.lines: Lines = []
        if any(variable.can_reject for variable in scope.values.values()):
            # The allocation has computed the same values, so no error is left that would show the arguments.
            self.lines.append(symint.call_declaration(scope.op, {}))

    def variable(self, argument: Argument, source: Source | Output) -> str:
        if isinstance(source, Output):
            return self._output(source)
        variable = self._scope.values[argument.where]
        if source == Fixed(None) and argument.type in _WITHOUT_OPTIONAL_FORM:
            self.lines.append(f"const std::optional<at::Tensor> {variable.name}; // a null pointer")
            return variable.name
        if argument.type is CType.STRING:
            return self._string(variable)
        if variable.declaration:
            self.lines.append(variable.declaration)
        if variable.type.is_tensor:
            return self._input(argument.where, source, variable)
        match argument.type:
            case CType.INT if variable.type is not SchemaType.INT:
                return self._declare("const int64_t ", variable, "int", variable.as_int)
            case CType.DOUBLE if variable.type is not SchemaType.FLOAT:
                return self._declare("const double ", variable, "double", f"static_cast<double>({variable.as_int})")
            case CType.INT_ARRAY:
                return self._int_array(variable)
            case CType.BOOL_ARRAY:
                array = self._declare("const auto ", variable, "items", call("BoolArray", variable.name))
                return self._declare("const at::ArrayRef<bool> ", variable, "array", array)
        return variable.name

    def _new_name(self, variable: Variable, suffix: str) -> str:
        return self._scope.names.take(f"{variable.name.rstrip('_').removesuffix('_value')}_{suffix}")

    def _declare(self, start: str, variable: Variable, suffix: str, code: str) -> str:
        name = self._new_name(variable, suffix)
        self.lines.append(f"{start}{name} = {code};")
        return name

    def _string(self, variable: Variable) -> str:
        """A macro that queues the call copies a `char *`, but not a `const char *`."""
        if variable.owns_items:
            text = variable.name
            self.lines.append(variable.declaration.removeprefix("const "))
        else:
            text = self._new_name(variable, "text")
            self.lines.append(f"std::string {text}({variable.name});")
        return self._declare("char *", variable, "chars", f"{text}.data()")

    def _int_array(self, variable: Variable) -> str:
        if variable.type is SchemaType.INTS and not variable.optional and not variable.owns_items:
            return variable.name
        items = f"*{variable.name}" if variable.optional else variable.name
        if variable.type is SchemaType.SYM_INTS:
            items = call("C10_AS_INTARRAYREF_SLOW", items)
        if not variable.optional:
            return self._declare("const at::IntArrayRef ", variable, "array", items)
        code = f"{variable.name}.has_value() ? std::make_optional({items}) : std::nullopt"
        return self._declare("const std::optional<at::IntArrayRef> ", variable, "array", code)

    def _input(self, where: Where, source: Source, variable: Variable) -> str:
        if not isinstance(source, FromArgument) or self._takes_strides(where, source.argument.name):
            return variable.name
        if source.argument.alias:
            self._check_contiguous(source.argument.name, variable.name)
            return variable.name
        if variable.type is SchemaType.TENSORS:
            tensors = self._declare("const auto ", variable, "contiguous", call("ContiguousTensors", variable.name))
            return self._declare("const at::TensorList ", variable, "list", tensors)
        code = call("ContiguousTensor", variable.name) if variable.optional else f"{variable.name}.contiguous()"
        return self._declare("const auto ", variable, "contiguous", code)

    def _output(self, output: Output) -> str:
        if output.argument:
            variable = self._scope.argument(output.argument)
            if not self._takes_strides(output.port.where, output.argument.name):
                self._check_contiguous(output.argument.name, variable.name)
            return variable.name
        variable = Variable(self._allocated[output.port.name], SchemaType.TENSOR)
        if output.port.is_dynamic:
            return self._declare("const at::TensorList ", variable, "list", variable.name)
        return variable.name

    def _check_contiguous(self, label: str, code: str) -> None:
        self.lines.append(call("CheckContiguous", string(self._scope.op), string(label), code) + ";")

    def _takes_strides(self, where: Where, argument: str) -> bool:
        """Whether the op can have a tensor that is not contiguous. Its def says so, or it is given the strides."""
        definition = self._scope.binding.definition
        views: list[Tensors] = [group.table for group in definition.shared_tables] or [definition.op]
        tensors = [view.find(Side(where[0]), where[1]) for view in views]
        has_policy = all(tensor.switches & _STRIDE_POLICIES for tensor in tensors if tensor)
        return has_policy or argument in self._given_strides
