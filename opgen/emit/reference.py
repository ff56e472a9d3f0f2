"""The reference kernel: a Python module that stands alone and doubles as the test kit's `golden.py`."""

from collections.abc import Iterator

from opgen.emit.banner import Banner
from opgen.emit.layout import Atoms, bracketed, enclose, fill, render
from opgen.emit.python_text import comment, docstring_lines, indented, literal, string
from opgen.model import grid, python_names
from opgen.model.definition import Definition, Where
from opgen.model.op import Column
from opgen.model.vocabulary import DTYPES, NUMPY_NAMES


def emit(definition: Definition, banner: Banner) -> str:
    op, extras = definition.op, definition.extras
    inputs = [port for port in definition.ports if port.side == "inputs"]
    names = python_names.parameters([*(port.name for port in inputs), *(attr.name for attr in op.attrs)])
    slots: list[Where] = [*(("inputs", port.name) for port in inputs), *(("attrs", attr.name) for attr in op.attrs)]
    python = dict(zip(slots, names, strict=True))
    columns, rows = _signatures(definition)
    ports: dict[str, list[str]] = {"inputs": [], "outputs": []}
    for port in definition.ports:
        kind = "optional" if port.optional else port.param_type
        ports[port.side].append(f'("{port.name}", "{kind}", {columns.get((port.side, port.name))})')
    bound = {
        attr.name: sorted({columns["outputs", name] for name in extras.binds.get(attr.name, ())})
        for attr in op.attrs
        if attr.type == "dtype"
    }
    return render(
        "reference.py.j2",
        op=op.type,
        name=string(definition.name),
        banner=banner,
        header=comment(banner.header),
        compute=bracketed("def _compute(", ([name] for name in names), "):", 0),
        body=indented(extras.reference or ""),
        reference=bracketed("def reference(", _parameters(definition, python, for_kit=False), "):", 0),
        reference_call=bracketed("return _reference(", _arguments(python, for_kit=False), ")", 4),
        golden=bracketed("def golden(", _parameters(definition, python, for_kit=True), "):", 0),
        golden_call=bracketed("return _golden(", _arguments(python, for_kit=True), ")", 4),
        doc="\n".join(_doc(definition, python)).lstrip(),
        ports=ports,
        rows=[bracketed("[", map(_cell, row), "]", 4) for row in rows],
        bound=bound and _mapping("_DTYPE_ATTRS", {f'"{name}"': str(its) for name, its in bound.items()}),
        numbers=bound and _mapping("_DTYPE_NUMBERS", {str(number): f'"{name}"' for name, number in DTYPES.items()}),
        numpy_names=_mapping("_NUMPY_NAMES", {f'"{name}"': f'"{numpy}"' for name, numpy in NUMPY_NAMES.items()}),
    )


def _signatures(definition: Definition) -> tuple[dict[Where, int], list[grid.Row]]:
    """The dtypes of all chips as one table, and each tensor's column in it."""
    ports = [port for port in definition.ports if port.dtypes]
    if not definition.op.socs:
        return {(port.side, port.name): i for i, port in enumerate(ports)}, [tuple(port.dtypes for port in ports)]
    columns: dict[Where, Column] = {(port.side, port.name): () for port in ports}
    for _, table in definition.shared_tables:
        size = len(table.signatures())
        for port in ports:
            tensor = table.find(port.side, port.name)
            columns[port.side, port.name] += (tensor and tensor.dtype) or ("",) * size
    groups = grid.tied(columns)
    return {where: index for index, tied in enumerate(groups.values()) for where in tied}, grid.folded(groups) or [()]


def _cell(dtypes: Column) -> Atoms:
    return enclose("{", ([f'"{dtype}"'] for dtype in dtypes if dtype), "}") if any(dtypes) else ["set()"]


def _mapping(name: str, items: dict[str, str]) -> str:
    return fill(enclose(f"{name} = {{", ([f"{key}: {value}"] for key, value in items.items()), "}"), 0, 4)


def _parameters(definition: Definition, python: dict[Where, str], *, for_kit: bool) -> Iterator[Atoms]:
    inputs = [port for port in definition.ports if port.side == "inputs"]
    for index, port in enumerate(inputs):
        yield [python["inputs", port.name] + "=None" * all(later.optional for later in inputs[index:])]
    if definition.op.attrs:
        yield ["*"]
    for attr in definition.op.attrs:
        name = python["attrs", attr.name]
        if attr.optional:
            first, *rest = literal(definition.default_of(attr.name))
            yield [f"{name}={first}", *rest]
        else:
            yield [name + "=None" * (for_kit and name != attr.name)]
    if for_kit:
        yield ["**kwargs"]


def _arguments(python: dict[Where, str], *, for_kit: bool) -> Iterator[Atoms]:
    def value(own: str, name: str) -> str:
        """The kit passes an attribute under its own name, even where that is a Python keyword."""
        return f'kwargs.get("{own}", {name})' if for_kit and name != own else name

    yield enclose("[", ([name] for (side, _), name in python.items() if side == "inputs"), "]")
    attrs = [(own, name) for (side, own), name in python.items() if side == "attrs"]
    yield enclose("{", ([f'"{own}": {value(own, name)}'] for own, name in attrs), "}")
    if for_kit:
        yield ["kwargs"]


def _doc(definition: Definition, python: dict[Where, str]) -> Iterator[str]:
    docs = definition.extras.docs
    yield from docstring_lines(definition.extras.brief or f"Compute {definition.op.type}.", 4)
    outputs: dict[Where, str] = {
        (port.side, port.name): port.name for port in definition.ports if port.side == "outputs"
    }
    for title, names in (("Args", python), ("Returns", outputs)):
        yield from ["", f"    {title}:"] if names else ()
        for where, name in names.items():
            yield from docstring_lines(f"{name}: {docs[where]}" if docs.get(where) else name, 8, "    ")
