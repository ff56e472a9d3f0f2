"""The reference file: a stand-alone Python module that is also the test kit's `golden.py`."""

import re
import textwrap

from opgen.base.words import snake_case
from opgen.conventions import python
from opgen.conventions.python import Argument, AttrArgument, Function
from opgen.emit import reference_functions
from opgen.emit.banner import Banner
from opgen.emit.layout import Atoms, bracketed, enclose, fill, render
from opgen.emit.python_helpers import helper_code
from opgen.emit.python_text import INDENT, comment, docstring_lines, indented, literal, prefixed, string
from opgen.emit.reference_body import Body
from opgen.emit.reference_tolerance import tolerance_code
from opgen.model.definition import Definition
from opgen.model.op import Column

_KEY_WIDTH = 80
_TORCH = re.compile(r"\btorch\b")


def emit(definition: Definition, banner: Banner) -> str:
    function = python.function_of(definition)
    code, torch_code = definition.testing.reference or "", definition.testing.torch
    bodies = {
        "reference": reference_functions.reference(function, code),
        "golden": reference_functions.golden(function, code),
    }
    kernels = {"_compute": _kernel("_compute", bodies["reference"], indented(code))}
    if torch_code is not None:
        bodies["torch_reference"] = reference_functions.torch_reference(function, torch_code)
        import_line = f"{INDENT}import torch\n\n" if _needs_torch(torch_code, function) else ""
        kernels["_compute_torch"] = _kernel(
            "_compute_torch", bodies["torch_reference"], import_line + indented(torch_code)
        )
    if (prepare_code := definition.testing.prepare) is not None:
        bodies["prepare"] = reference_functions.prepare(function, prepare_code)
        bodies["customize_inputs"] = reference_functions.customize_inputs(function, prepare_code)
        kernels["_prepare"] = _kernel("_prepare", bodies["prepare"], indented(prepare_code))

    used = {alias: name for body in bodies.values() for name, alias in body.globals.items()}
    imports, helpers = helper_code(frozenset(used.values()) - {*kernels, *bodies, "TypeError"}, definition.vocabulary)
    kit_names = [string(name) for name in _kit_names(definition)]
    return render(
        "reference.py.j2",
        op=function.op,
        banner=banner,
        header=comment(banner.header),
        imports=imports,
        golden_table=_kit_table("__golden__", kit_names, "golden"),
        input_table=_kit_table("__input__", kit_names, "customize_inputs"),
        spec_table=bracketed("__spec__ = {", [[f'{name}: "{function.op}Spec"'] for name in kit_names], "}", 0),
        kernels=kernels,
        heads={name: _head(name, body) for name, body in bodies.items()},
        bodies={name: "\n".join(body.lines) for name, body in bodies.items()},
        doc=_docstring(definition, function),
        tolerance=tolerance_code(definition),
        self_head=_self_head(function),
        signatures=_signatures(function) if "_check_dtypes" in used.values() else "",
        helpers=helpers,
        aliases={alias: name for alias, name in used.items() if alias != name},
    )


def _needs_torch(code: str, function: Function) -> bool:
    return "torch" not in function.names and "import torch" not in code.split("\n") and bool(_TORCH.search(code))


def _kit_names(definition: Definition) -> list[str]:
    """Every name under which the test kit may look for the op."""
    configs = [*(chip.config for chip in definition.op.socs.values()), *definition.op.cpus.values()]
    interfaces = [config.get("opInterface.value") for config in configs]
    names = [definition.name, snake_case(definition.op.type), *interfaces]
    return [name for name in dict.fromkeys(names) if name]


def _kit_table(table: str, kit_names: list[str], function: str) -> str:
    """How a test kit that does not read the class finds a function."""
    return bracketed(f'{table} = {{"kernel": {{', [[f'{name}: "{function}"'] for name in kit_names], "}}", 0)


def _kernel(name: str, caller: Body, code: str) -> str:
    parameters = [*caller.function.names, python.FORMAT_OF] if caller.reads_formats else caller.function.names
    return bracketed(f"def {name}(", [[parameter] for parameter in parameters], "):", 0) + "\n" + code


def _head(name: str, body: Body) -> str:
    function, for_kit = body.function, name not in ("reference", "prepare")
    keywords: list[Atoms] = []
    for attr in function.attrs:
        if attr.default is not None:
            keywords.append(prefixed(f"{attr.name}=", literal(attr.default)))
        elif for_kit and attr.name != attr.source.name:
            keywords.append([f"{attr.name}=None"])  # the kit's value arrives in kwargs
        else:
            keywords.append([attr.name])
    if body.reads_formats and not for_kit:
        keywords.append([f"{python.formats_keyword(function.names)}=None"])

    items = [[f"{each.name}=None" if each.can_be_omitted else each.name] for each in function.inputs]
    if keywords:
        items += [["*"], *keywords]
    if for_kit:
        items.append(["**kwargs"])
    return bracketed(f"def {name}(", items, "):", 0)


def _docstring(definition: Definition, function: Function) -> str:
    docs = definition.prose.docs
    arguments = {each.name: docs.get(each.source.where) for each in function.inputs}
    arguments |= {attr.name: docs.get(("attrs", attr.source.name)) for attr in function.attrs}
    results = {result.source.name: docs.get(result.source.where) for result in function.results}

    lines = docstring_lines(definition.prose.brief or f"Compute {function.op}.", len(INDENT))
    lines += _docstring_section("Args", arguments)
    lines += _docstring_section("Returns", results)
    return "\n".join(lines).lstrip()


def _docstring_section(title: str, entries: dict[str, str | None]) -> list[str]:
    if not entries:
        return []
    lines = ["", f"{INDENT}{title}:"]
    for name, doc in entries.items():
        lines += docstring_lines(f"{name}: {doc}" if doc else name, 2 * len(INDENT), hang=INDENT)
    return lines


def _self_head(function: Function) -> str:
    """The test kit passes nothing named `self` to a function. It does to a class whose `__call__` declares the name."""
    arguments: list[Argument] = [*function.inputs, *function.attrs]
    for argument in arguments:
        if argument.name == "self":
            default = argument.default if isinstance(argument, AttrArgument) else None
            parameter = prefixed("self=", ["None"] if default is None else literal(default))
            return bracketed(f"{INDENT}def __call__(", [["_instance"], parameter, ["**kwargs"]], "):", 0)
    return ""


def _signatures(function: Function) -> str:
    opening = "_SIGNATURES = ["
    rows = [enclose("{", [_cell(*cell) for cell in row.items()], "}") for row in function.signatures]
    return opening + f",\n{' ' * len(opening)}".join(fill(row, len(opening), 1) for row in rows) + "]"


def _cell(names: tuple[str, ...], dtypes: Column) -> Atoms:
    pieces = [" ".join(names)]
    if len(pieces[0]) > _KEY_WIDTH:
        pieces = textwrap.wrap(pieces[0], _KEY_WIDTH, drop_whitespace=False, break_long_words=False)
    *key, last = map(string, pieces)
    items = [[string(dtype)] for dtype in dtypes if dtype]
    return [*key, *prefixed(f"{last}: ", enclose("{", items, "}") if items else ["set()"])]
