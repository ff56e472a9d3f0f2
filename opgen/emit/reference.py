"""The reference kernel: a stand-alone Python module that is also the test kit's `golden.py`."""

from dataclasses import dataclass

from opgen.emit.banner import Banner
from opgen.emit.layout import Atoms, bracketed, enclose, render
from opgen.emit.python_helpers import boilerplate
from opgen.emit.python_text import INDENT, comment, docstring_lines, indented, literal, prefixed, string
from opgen.model import grid, python_names
from opgen.model.definition import Definition, Port, Where
from opgen.model.op import Attr, Column
from opgen.model.terms import AttrType, Side

# The helpers that the template calls in every kernel.
_COMMON_HELPERS = frozenset({"_Op", "_Tensor", "_new_call", "_restore_ranks", "_run_golden", "_run_reference"})


@dataclass(frozen=True)
class _Parameters:
    """The parameters of a kernel, under their Python names."""

    inputs: dict[str, Port]
    attrs: dict[str, Attr]


@dataclass(frozen=True)
class _SignatureTable:
    """The dtypes of all chips as one table. Tensors that always have the same dtype can share a column."""

    rows: list[grid.Row]
    columns: dict[Where, int]


def emit(definition: Definition, banner: Banner) -> str:
    inputs = definition.ports_of(Side.INPUTS)
    outputs = definition.ports_of(Side.OUTPUTS)
    parameters = _parameters(inputs, definition.op.attrs)
    table = _signature_table(definition)
    dtype_attrs = [attr for attr in definition.op.attrs if attr.type is AttrType.DTYPE]

    helpers = _COMMON_HELPERS
    if dtype_attrs:
        helpers |= {"_apply_dtype_attr"}

    names = [[name] for name in (*parameters.inputs, *parameters.attrs)]
    golden_signature = [*_signature(definition, parameters, for_kit=True), ["**kwargs"]]
    golden_arguments = [*_arguments(parameters, for_kit=True), ["kwargs"]]
    return render(
        "reference.py.j2",
        op=definition.op.type,
        name=string(definition.name),
        banner=banner,
        header=comment(banner.header),
        compute=bracketed("def _compute(", names, "):", 0),
        body=indented(definition.extras.reference or ""),
        reference=bracketed("def reference(", _signature(definition, parameters, for_kit=False), "):", 0),
        reference_call=bracketed("return _reference(", _arguments(parameters, for_kit=False), ")", len(INDENT)),
        golden=bracketed("def golden(", golden_signature, "):", 0),
        golden_call=bracketed("return _golden(", golden_arguments, ")", len(INDENT)),
        doc=_docstring(definition, parameters, outputs),
        rows=[_row(row) for row in table.rows],
        tensors={
            "inputs": [_tensor(port, table) for port in inputs],
            "outputs": [_tensor(port, table) for port in outputs],
        },
        dtype_attrs=[_apply_dtype_attr(definition, attr, table) for attr in dtype_attrs],
        boilerplate=boilerplate(helpers),
    )


def _parameters(inputs: list[Port], attrs: tuple[Attr, ...]) -> _Parameters:
    names = python_names.parameters([port.name for port in inputs] + [attr.name for attr in attrs])
    return _Parameters(
        inputs=dict(zip(names[: len(inputs)], inputs, strict=True)),
        attrs=dict(zip(names[len(inputs) :], attrs, strict=True)),
    )


def _signature(definition: Definition, parameters: _Parameters, *, for_kit: bool) -> list[Atoms]:
    # Inputs are positional, so only the optional ones after the last required one can have a default.
    items: list[Atoms] = []
    can_be_omitted = True
    for name, port in reversed(parameters.inputs.items()):
        can_be_omitted = can_be_omitted and port.optional
        items.append([f"{name}=None" if can_be_omitted else name])
    items.reverse()

    if parameters.attrs:
        items.append(["*"])
    for name, attr in parameters.attrs.items():
        if attr.optional:
            items.append(prefixed(f"{name}=", literal(definition.default_of(attr.name))))
        elif for_kit and name != attr.name:
            items.append([f"{name}=None"])  # the kit's value arrives in kwargs
        else:
            items.append([name])
    return items


def _arguments(parameters: _Parameters, *, for_kit: bool) -> list[Atoms]:
    """A list of the inputs, and a dict of the attributes."""
    attrs: list[Atoms] = []
    for name, attr in parameters.attrs.items():
        value = name
        if for_kit and name != attr.name:
            # The kit passes an attribute under its own name, even if that is a Python keyword.
            value = f"kwargs.get({string(attr.name)}, {name})"
        attrs.append([f"{string(attr.name)}: {value}"])
    inputs = [[name] for name in parameters.inputs]
    return [enclose("[", inputs, "]"), enclose("{", attrs, "}")]


def _docstring(definition: Definition, parameters: _Parameters, outputs: list[Port]) -> str:
    docs = definition.extras.docs
    arguments = {name: docs.get(port.where) for name, port in parameters.inputs.items()}
    arguments |= {name: docs.get(("attrs", attr.name)) for name, attr in parameters.attrs.items()}
    results = {port.name: docs.get(port.where) for port in outputs}

    lines = docstring_lines(definition.extras.brief or f"Compute {definition.op.type}.", len(INDENT))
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


def _signature_table(definition: Definition) -> _SignatureTable:
    ports = [port for port in definition.ports if port.dtypes]
    if definition.op.socs:
        return _table_of_chips(definition, ports)
    return _table_of_sets(ports)


def _table_of_chips(definition: Definition, ports: list[Port]) -> _SignatureTable:
    """The signatures of each chip, one after another. A tensor that a chip lacks has empty cells there."""
    dtypes: dict[Where, Column] = {port.where: () for port in ports}
    for chips in definition.shared_tables:
        empty = ("",) * len(chips.table.signatures())
        for port in ports:
            tensor = chips.table.find(port.side, port.name)
            dtypes[port.where] += tensor.dtype if tensor and tensor.dtype else empty

    columns: list[Column] = []
    index_of: dict[Where, int] = {}
    shared: dict[Column, int] = {}
    for port in ports:
        column = dtypes[port.where]
        index = len(columns)
        if not _is_fixed_integer_output(port):
            index = shared.setdefault(column, index)
        if index == len(columns):
            columns.append(column)
        index_of[port.where] = index
    return _SignatureTable(grid.folded(columns) or [()], index_of)


def _is_fixed_integer_output(port: Port) -> bool:
    """Whether the spec names one integer or bool dtype for an output, as it does for an index, a count or a mask.

    `golden` gives an output the dtype of the inputs in its column. Such an output must not get that of an input which
    happens to have the same dtype, so it has a column of its own.
    """
    if port.side is not Side.OUTPUTS or port.variable is not None or len(port.dtypes) != 1:
        return False
    return "int" in port.dtypes[0] or port.dtypes[0] == "bool"


def _table_of_sets(ports: list[Port]) -> _SignatureTable:
    """An op without AI Core has no signatures. Each tensor takes any dtype from its own set."""
    row = tuple(port.dtypes for port in ports)
    columns: dict[Where, int] = {port.where: index for index, port in enumerate(ports)}
    return _SignatureTable([row], columns)


def _row(row: grid.Row) -> str:
    return bracketed("[", [_cell(dtypes) for dtypes in row], "]", len(INDENT))


def _cell(dtypes: Column) -> Atoms:
    items = [[string(dtype)] for dtype in dtypes if dtype]
    return enclose("{", items, "}") if items else ["set()"]


def _tensor(port: Port, table: _SignatureTable) -> str:
    arguments = [[string(port.name)], [f"column={table.columns.get(port.where)}"]]
    if port.optional:
        arguments.append(["required=False"])
    elif port.is_dynamic:
        arguments += [["required=False"], ["dynamic=True"]]
    return bracketed("_Tensor(", arguments, ")", 3 * len(INDENT))


def _apply_dtype_attr(definition: Definition, attr: Attr, table: _SignatureTable) -> str:
    bound_outputs = definition.extras.binds.get(attr.name, ())
    columns = sorted({table.columns[Side.OUTPUTS, name] for name in bound_outputs})
    return bracketed("_apply_dtype_attr(", [["call"], [string(attr.name)], [f"columns={columns}"]], ")", len(INDENT))
