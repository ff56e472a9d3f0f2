"""The function that checks a call and allocates its outputs."""

import re
from collections.abc import Sequence
from dataclasses import replace

from opgen.conventions.torch_binding import Binding, Output
from opgen.conventions.torch_schema import SchemaType
from opgen.emit import symint
from opgen.emit.binding.dtypes import dtype_code
from opgen.emit.binding.values import Scope
from opgen.emit.infershape.code import Lines, call, string
from opgen.model.terms import Side
from opgen.shapes.tree import Assign, ReadInput, Rule

_PROSE = re.compile(r'"(?:\\.|[^"\\])*"|//.*')


def allocated_outputs(binding: Binding) -> list[Output]:
    return [output for output in binding.outputs if output.argument is None]


def allocation_body(scope: Scope) -> Lines:
    binding = scope.binding
    rule = binding.definition.shapes
    assert rule is not None
    allocated = allocated_outputs(binding)
    variables = scope.take_outputs(allocated)
    dtypes = dtype_code(scope)
    values = {where[-1]: variable.name for where, variable in scope.values.items()}
    shapes = symint.shape_code(_without_unchanged_outputs(rule), values, scope.names)

    given = [output for output in binding.outputs if output.argument and output.port.name in shapes.sizes]
    checks = [_check_given(output, shapes.sizes[output.port.name], scope) for output in given]
    allocations = []
    for output in allocated:
        name = output.port.name
        options = _options(dtypes.dtypes[name], scope)
        if output.shape:
            sizes = symint.sizes_code(name, output.shape.expression, output.shape.text, scope.arguments, scope.names)
        else:
            sizes = shapes.sizes[name]
        allocations.append(f"auto {variables[name]} = {call(_allocator(output), sizes, options)};")
    ending = checks + allocations + return_statement(list(variables.values()))

    body = paragraphs(dtypes.lines, shapes.lines, ending)
    return [symint.call_declaration(scope.op, scope.arguments), *_declarations(scope, body), *body]


def return_statement(variables: Sequence[str]) -> Lines:
    if len(variables) > 1:
        return [f"return {{{', '.join(variables)}}};"]
    return [f"return {variable};" for variable in variables]


def paragraphs(*groups: Lines) -> Lines:
    """The groups that have lines, with an empty line between them."""
    return [line for group in groups if group for line in ("", *group)][1:]


def _without_unchanged_outputs(rule: Rule) -> Rule:
    """An in-place output that keeps the shape of its input needs no check. Such outputs are set last."""
    body = list(rule.body)
    outputs = dict(zip(rule.results, rule.interface.outputs, strict=True))
    while body:
        match body[-1]:
            case Assign(targets=(target,), value=ReadInput(input=read)) if (
                target in outputs and outputs[target].name == read.name
            ):
                del body[-1], outputs[target]
            case _:
                break
    interface = replace(rule.interface, outputs=tuple(outputs.values()))
    return replace(rule, interface=interface, body=tuple(body), results=tuple(outputs))


def _declarations(scope: Scope, body: Lines) -> Lines:
    """The def's inputs and attributes that the body reads, and those that can reject the call."""
    used = set(re.findall(r"(?<![\w.:])\w+", _PROSE.sub("", "\n".join(body))))
    lines = []
    for variable in scope.values.values():
        if variable.declaration and variable.name in used:
            lines.append(variable.declaration)
        elif variable.can_reject:
            lines.append(f"[[maybe_unused]] {variable.declaration}")
    return lines


def _options(dtype: str, scope: Scope) -> str:
    tensor = scope.first_tensor
    if tensor is None:
        return f"at::device({scope.device}).dtype({dtype})"
    return f"{tensor}.options()" if dtype == f"{tensor}.scalar_type()" else f"{tensor}.options().dtype({dtype})"


def _allocator(output: Output) -> str:
    if output.port.is_dynamic:
        return "ZeroTensors" if output.zeroed else "EmptyTensors"
    return "at::zeros_symint" if output.zeroed else "at::empty_symint"


def _check_given(output: Output, sizes: str, scope: Scope) -> str:
    assert output.argument
    variable = scope.values.get((Side.INPUTS, output.port.name)) or scope.argument(output.argument)
    function = "CheckOutputs" if variable.type is SchemaType.TENSORS else "CheckOutput"
    return call(function, string(scope.op), string(output.argument.name), variable.name, sizes) + ";"
