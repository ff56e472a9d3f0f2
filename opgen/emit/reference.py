"""The reference file: a stand-alone Python module that is also the test kit's `golden.py`."""

from dataclasses import dataclass

from opgen.base.words import snake_case
from opgen.conventions import python
from opgen.conventions.python import AttrArgument, InputArgument, SignatureTable, signature_table
from opgen.emit.banner import Banner
from opgen.emit.layout import Atoms, bracketed, enclose, render
from opgen.emit.python_helpers import boilerplate
from opgen.emit.python_text import (
    INDENT,
    comment,
    dict_assignment,
    docstring_lines,
    indented,
    literal,
    prefixed,
    string,
)
from opgen.model import grid
from opgen.model.definition import Definition, Port
from opgen.model.op import Attr, Column
from opgen.model.terms import AttrType, Side

# The helpers that the template calls in every reference file.
_COMMON_HELPERS = frozenset(
    {"_Op", "_Tensor", "_new_call", "_numpy_dtype", "_restore_ranks", "_run_golden", "_run_reference"}
)
# Where the test kit names a dtype differently.
_KIT_DTYPES = {"double": "float64"}


@dataclass(frozen=True)
class _Parameters:
    """The parameters of a reference function, under their Python names."""

    inputs: list[InputArgument]
    attrs: list[AttrArgument]

    @property
    def names(self) -> list[str]:
        return [argument.name for argument in self.inputs] + [argument.name for argument in self.attrs]


@dataclass(frozen=True)
class _TorchCode:
    """The parts of a reference file that come from the spec's `torch`."""

    compute: str
    imports: bool  # false if a parameter hides the module
    body: str
    reads_formats: bool
    entry: str
    entry_call: str
    runner: str


def emit(definition: Definition, banner: Banner) -> str:
    inputs = definition.ports_of(Side.INPUTS)
    outputs = definition.ports_of(Side.OUTPUTS)
    parameters = _parameters(definition)
    table = signature_table(definition)
    dtype_attrs = [attr for attr in definition.op.attrs if attr.type is AttrType.DTYPE]
    body = definition.testing.reference or ""
    reads_formats = python.uses_format_of(body, parameters.names)
    torch = _torch_code(definition, parameters)
    any_body_reads_formats = reads_formats or (torch is not None and torch.reads_formats)
    has_complex32 = any("complex32" in port.dtypes for port in definition.ports)
    has_integer_output = any("int" in dtype for port in outputs for dtype in port.dtypes)
    cast = "_cast_saturating" if has_integer_output else "_cast"

    helpers = _COMMON_HELPERS | {cast}
    if dtype_attrs:
        helpers |= {"_apply_dtype_attr"}
    if any_body_reads_formats:
        helpers |= {"_add_format_of", "_kit_formats"}
    if has_complex32:
        helpers |= {"_join_complex32", "_with_complex32_pairs"}
    if torch:
        helpers |= {"_in_torch", "_run_for_kit"}

    reference_signature = _signature(parameters, for_kit=False)
    reference_arguments = _arguments(parameters, for_kit=False)
    if reads_formats:
        keyword = python.formats_keyword(parameters.names)
        if not parameters.attrs:
            reference_signature.append(["*"])
        reference_signature.append([f"{keyword}=None"])
        reference_arguments.append([keyword])

    kit_names = [string(name) for name in _kit_names(definition)]
    return render(
        "reference.py.j2",
        op=definition.op.type,
        banner=banner,
        header=comment(banner.header),
        golden_table=bracketed('__golden__ = {"kernel": {', [[f'{name}: "golden"'] for name in kit_names], "}}", 0),
        spec_table=bracketed("__spec__ = {", [[f'{name}: "{definition.op.type}Spec"'] for name in kit_names], "}", 0),
        compute=_body_head("_compute", parameters, reads_formats=reads_formats),
        body=indented(body),
        reference=bracketed("def reference(", reference_signature, "):", 0),
        reference_call=bracketed("return _reference(", reference_arguments, ")", len(INDENT)),
        golden=_kit_entry("golden", parameters),
        golden_call=_kit_call("_golden", parameters),
        torch=torch,
        tolerance={_KIT_DTYPES.get(dtype, dtype): rule.value for dtype, rule in definition.testing.tolerance.items()},
        reads_formats=reads_formats,
        only_formats=_only_formats(inputs) if any_body_reads_formats else None,
        has_complex32=has_complex32,
        cast=cast,
        doc=_docstring(definition, parameters, outputs),
        rows=[_row(row) for row in table.rows],
        tensors={
            "inputs": [_tensor(port, table) for port in inputs],
            "outputs": [_tensor(port, table) for port in outputs],
        },
        dtype_attrs=[_apply_dtype_attr(definition, attr, table) for attr in dtype_attrs],
        boilerplate=boilerplate(helpers, definition.vocabulary),
    )


def _kit_names(definition: Definition) -> list[str]:
    """Every name under which the test kit may look for the op."""
    configs = [*(chip.config for chip in definition.op.socs.values()), *definition.op.cpus.values()]
    interfaces = [config.get("opInterface.value") for config in configs]
    names = [definition.name, snake_case(definition.op.type), *interfaces]
    return [name for name in dict.fromkeys(names) if name]


def _torch_code(definition: Definition, parameters: _Parameters) -> _TorchCode | None:
    body = definition.testing.torch
    if body is None:
        return None
    reads_formats = python.uses_format_of(body, parameters.names)
    runner = python.unused("_torch_reference", parameters.names)
    return _TorchCode(
        compute=_body_head("_compute_torch", parameters, reads_formats=reads_formats),
        imports="torch" not in parameters.names,
        body=indented(body),
        reads_formats=reads_formats,
        entry=_kit_entry("torch_reference", parameters),
        entry_call=_kit_call(runner, parameters),
        runner=runner,
    )


def _body_head(function: str, parameters: _Parameters, *, reads_formats: bool) -> str:
    names = [*parameters.names, python.FORMAT_OF] if reads_formats else parameters.names
    return bracketed(f"def {function}(", [[name] for name in names], "):", 0)


def _kit_entry(function: str, parameters: _Parameters) -> str:
    return bracketed(f"def {function}(", [*_signature(parameters, for_kit=True), ["**kwargs"]], "):", 0)


def _kit_call(function: str, parameters: _Parameters) -> str:
    return bracketed(f"return {function}(", [*_arguments(parameters, for_kit=True), ["kwargs"]], ")", len(INDENT))


def _only_formats(inputs: list[Port]) -> str:
    """The table of the inputs that can have only one format, so that a caller need not state it."""
    formats = {port.name: port.formats or ("ND",) for port in inputs}
    return dict_assignment("_ONLY_FORMATS", {name: names[0] for name, names in formats.items() if len(names) == 1})


def _parameters(definition: Definition) -> _Parameters:
    arguments = python.arguments(definition)
    return _Parameters(
        inputs=[argument for argument in arguments if isinstance(argument, InputArgument)],
        attrs=[argument for argument in arguments if isinstance(argument, AttrArgument)],
    )


def _signature(parameters: _Parameters, *, for_kit: bool) -> list[Atoms]:
    items = [[f"{each.name}=None" if each.can_be_omitted else each.name] for each in parameters.inputs]
    if parameters.attrs:
        items.append(["*"])
    for attr in parameters.attrs:
        if attr.default is not None:
            items.append(prefixed(f"{attr.name}=", literal(attr.default)))
        elif for_kit and attr.name != attr.source.name:
            items.append([f"{attr.name}=None"])  # the kit's value arrives in kwargs
        else:
            items.append([attr.name])
    return items


def _arguments(parameters: _Parameters, *, for_kit: bool) -> list[Atoms]:
    """A list of the inputs, and a dict of the attributes."""

    def value(name: str, spec_name: str) -> str:
        # The kit passes a keyword under the spec's name, even if that is a Python keyword.
        if for_kit and name != spec_name and spec_name not in parameters.names:
            return f"kwargs.get({string(spec_name)}, {name})"
        return name

    inputs = [[value(each.name, each.source.name)] for each in parameters.inputs]
    attrs = [[f"{string(attr.source.name)}: {value(attr.name, attr.source.name)}"] for attr in parameters.attrs]
    return [enclose("[", inputs, "]"), enclose("{", attrs, "}")]


def _docstring(definition: Definition, parameters: _Parameters, outputs: list[Port]) -> str:
    docs = definition.prose.docs
    arguments = {each.name: docs.get(each.source.where) for each in parameters.inputs}
    arguments |= {attr.name: docs.get(("attrs", attr.source.name)) for attr in parameters.attrs}
    results = {port.name: docs.get(port.where) for port in outputs}

    lines = docstring_lines(definition.prose.brief or f"Compute {definition.op.type}.", len(INDENT))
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


def _row(row: grid.Row) -> str:
    return bracketed("[", [_cell(dtypes) for dtypes in row], "]", len(INDENT))


def _cell(dtypes: Column) -> Atoms:
    items = [[string(dtype)] for dtype in dtypes if dtype]
    return enclose("{", items, "}") if items else ["set()"]


def _tensor(port: Port, table: SignatureTable) -> str:
    arguments = [[string(port.name)], [f"column={table.columns.get(port.where)}"]]
    if port.optional:
        arguments.append(["required=False"])
    elif port.is_dynamic:
        arguments += [["required=False"], ["dynamic=True"]]
    return bracketed("_Tensor(", arguments, ")", 3 * len(INDENT))


def _apply_dtype_attr(definition: Definition, attr: Attr, table: SignatureTable) -> str:
    bound_outputs = definition.binds.get(attr.name, ())
    columns = sorted({table.columns[Side.OUTPUTS, name] for name in bound_outputs})
    return bracketed("_apply_dtype_attr(", [["call"], [string(attr.name)], [f"columns={columns}"]], ")", len(INDENT))
