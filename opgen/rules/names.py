"""Rules about the names of the op, its tensors and its attributes."""

import keyword

from opgen.base.words import is_identifier, pascal_case
from opgen.model.definition import Definition, Where
from opgen.model.vocabulary import CPP_KEYWORDS
from opgen.rules.problem import Problem, Problems

# CANN's build writes a Python function for each AI Core op, with the attributes as parameters. It refuses Python's
# keywords, except for the two newest, and the names that this function uses.
_RESERVED_ATTRIBUTES = frozenset(keyword.kwlist) - {"async", "await"} | {
    "__attrs__", "__inputs__", "__outputs__", "_build_args", "arg", "ascendc_src_dir", "ascendc_src_dir_ex",
    "ascendc_src_file", "attr", "bisheng", "bisheng_path", "code_channel", "compile_op", "custom_all_compile_options",
    "custom_all_compile_options_soc", "custom_compile_options", "custom_compile_options_soc", "get_code_channel",
    "get_current_build_config", "get_dtype_fmt_options", "get_kernel_source", "impl_mode", "isinstance", "op_info",
    "op_type", "options", "origin_func_name", "os", "result", "shutil", "soc_short", "soc_version", "src",
    "tikcpp_path",
}  # fmt: skip


def reserved_attributes(definition: Definition) -> Problems:
    if not definition.op.socs:
        return
    for attr in definition.op.attrs:
        if attr.name in _RESERVED_ATTRIBUTES and attr.name not in CPP_KEYWORDS:  # those are errors already
            message = f"CANN's build rejects an attribute named '{attr.name}'"
            hint = f"rename it, for example to '{attr.name}_value'"
            yield Problem("reserved-attribute", ("attrs", attr.name), message, hint)


def identifiers(definition: Definition) -> Problems:
    op = definition.op
    names: list[tuple[Where, str]] = [(("op",), op.type)]
    names += [(declared.where(), declared.tensor.name) for declared in definition.op.declared]
    names += [(("attrs", attr.name), attr.name) for attr in op.attrs]
    for where, name in names:
        if not is_identifier(name):
            hint = "use letters, digits and underscores, and do not start with a digit"
            yield Problem("invalid-name", where, f"'{name}' is not an ASCII identifier", hint)
        elif name in CPP_KEYWORDS:
            hint = f"CANN writes it into C++ unchanged, so rename it, for example to '{name}_value'"
            yield Problem("invalid-name", where, f"'{name}' is a C++ keyword", hint)


def op_name(definition: Definition) -> Problems:
    name = definition.op.type
    if name[:1].islower() or "_" in name:
        hint = f"CANN derives file and function names from it; write '{pascal_case(name)}'"
        yield Problem("op-name-style", ("op",), f"'{name}' is not in PascalCase", hint)


RULES = (identifiers, reserved_attributes, op_name)
