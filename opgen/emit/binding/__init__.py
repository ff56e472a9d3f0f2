"""The PyTorch binding of an op: its schema, its Meta kernel, and the kernel that calls its aclnn function."""

import re
from collections.abc import Mapping, Sequence

from opgen.conventions.torch_binding import Binding, Output
from opgen.emit.banner import Banner
from opgen.emit.binding import header
from opgen.emit.binding.allocation import allocated_outputs, allocation_body, paragraphs, return_statement
from opgen.emit.binding.launch import launch_lines
from opgen.emit.binding.values import Scope
from opgen.emit.cpp_text import comment
from opgen.emit.infershape.code import Lines, call, indented, string, wrapped
from opgen.emit.layout import bracketed, fill, render

_SCHEMA_WIDTH = 88  # of each literal


def emit(binding: Binding, banner: Banner) -> str:
    op = binding.definition.op.type
    allocated = allocated_outputs(binding)
    allocate = meta = f"Allocate{op}Outputs" if allocated else f"Check{op}Arguments"
    run = f"Run{op}Kernel"

    scope = Scope(binding)
    functions = [_function(allocate, allocated, scope, allocation_body(scope))]
    if list(binding.returns) != allocated:
        meta = f"Run{op}Meta"
        scope = Scope(binding)
        functions.append(_function(meta, binding.returns, scope, _meta_body(scope, allocate)))
    scope = Scope(binding)
    functions.append(_function(run, binding.returns, scope, _kernel_body(scope, allocate)))

    about = f"\\file {banner.file_name}\n\\brief The PyTorch binding of {op}: {binding.python_name}."
    return render(
        "binding.cpp.j2",
        banner=banner,
        header=comment(banner.header),
        about=comment(about),
        includes=[each if each.startswith("<") else f'"{each}"' for each in binding.settings.includes],
        is_header=banner.file_name.endswith((".h", ".hpp")),
        version=header.VERSION,
        functions=functions,
        registration=_registration(binding, meta, run),
    )


def _meta_body(scope: Scope, allocate: str) -> Lines:
    variables = scope.take_outputs(allocated_outputs(scope.binding))
    return [_allocation(scope, allocate, variables), *_return(scope, variables)]


def _kernel_body(scope: Scope, allocate: str) -> Lines:
    variables = scope.take_outputs(allocated_outputs(scope.binding))
    guard = f"const c10::DeviceGuard {scope.names.take('guard')}({scope.device});"
    start = [guard, _allocation(scope, allocate, variables)]
    return paragraphs(start, launch_lines(scope, variables) + _return(scope, variables))


def _allocation(scope: Scope, allocate: str, variables: Mapping[str, str]) -> str:
    code = call(allocate, *scope.arguments.values()) + ";"
    names = ", ".join(variables.values())
    if len(variables) > 1:
        return f"auto [{names}] = {code}"
    return f"auto {names} = {code}" if variables else code


def _return(scope: Scope, variables: Mapping[str, str]) -> Lines:
    return return_statement([variables[each.port.name] for each in scope.binding.returns])


def _function(name: str, results: Sequence[Output], scope: Scope, body: Lines) -> str:
    start = fill([f"static {_result_type(results)}", f"{name}({scope.parameters[0]}"], 0, hang=0)
    *above, opening = start.removesuffix(scope.parameters[0]).split("\n")
    heading = bracketed(opening, ([each] for each in scope.parameters), ")", 0)
    return wrapped([*above, *heading.split("\n"), "{", *indented(body), "}"])


def _result_type(results: Sequence[Output]) -> str:
    types = ["std::vector<at::Tensor>" if each.port.is_dynamic else "at::Tensor" for each in results]
    if len(types) > 1:
        return f"std::tuple<{', '.join(types)}>"
    return types[0] if types else "void"


def _schema_literals(schema: str) -> str:
    """A long schema is broken between its arguments."""
    pieces = [""]
    for part in re.split(r"(?<=, )|(?=-> )", schema):
        if pieces[-1] and len(pieces[-1] + part) > _SCHEMA_WIDTH:
            pieces.append("")
        pieces[-1] += part
    return " ".join(map(string, pieces))


def _registration(binding: Binding, meta: str, run: str) -> str:
    name = string(binding.schema.name)
    body = [
        call("m.def", _schema_literals(str(binding.schema))) + ";",
        call("m.impl", name, "c10::DispatchKey::Meta", call("TORCH_FN", meta)) + ";",
        call("m.impl", name, "c10::DispatchKey::PrivateUse1", call("TORCH_FN", run)) + ";",
    ]
    return wrapped([f"TORCH_LIBRARY_FRAGMENT({binding.settings.namespace}, m)", "{", *indented(body), "}"])
