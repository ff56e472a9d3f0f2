"""The Markdown page for an op's users."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from opgen.base import markdown
from opgen.base.words import count, value_text, visible
from opgen.base.wrapping import cut, unwrap, wrap
from opgen.emit.banner import Banner
from opgen.emit.layout import WIDTH, render
from opgen.emit.markdown_layout import Row, bullet, continued, fits, paragraphs, row_fits, table
from opgen.emit.torch_usage import example_call, schema_text
from opgen.model import grid
from opgen.model.definition import Definition, Port, Where
from opgen.model.op import Attr, Column
from opgen.model.resolve import Table
from opgen.model.terms import SIDES, AttrType, Side

_ENGINES = {"aicpu": "AI CPU", "hostcpu": "host CPU"}
_NOTHING = ["-"]
_DEFAULT_WIDTH = 48  # a longer default goes on in the next row


class _Signatures(NamedTuple):
    intro: str
    free: list[str]  # bullets for the dtypes and formats that depend on no others
    table: str


def emit(definition: Definition, banner: Banner) -> str:
    op, binding = definition.op, banner.binding
    sections = {"Runs on": _chips(definition)}
    for side in SIDES:
        tensors = {port.where: [_tensor_row(port)] for port in definition.ports_of(side)}
        sections[side.title()] = _parameters(["Name", "Kind", "Dtypes", "Formats"], tensors, definition.prose.docs)
    attrs: dict[Where, list[Row]] = {("attrs", attr.name): _attr_rows(definition, attr) for attr in op.attrs}
    sections["Attributes"] = _parameters(["Name", "Kind", "Type", "Default"], attrs, definition.prose.docs)
    return render(
        "docs.md.j2",
        op=markdown.escape(op.type),
        banner=banner,
        header=wrap(visible(banner.header).replace("-->", "--\\>").replace("--!>", "--!\\>"), WIDTH),
        brief=paragraphs(markdown.escape_prose(definition.prose.brief)),
        formula=markdown.formula_block(definition.prose.formula) if definition.prose.formula else "",
        sections={title: text for title, text in sections.items() if text},
        call=_code_block(example_call(binding)) if binding else "",
        schema=_code_block(schema_text(binding), "text") if binding else "",
        shapes=_code_block(definition.shapes.text) if definition.shapes else "",
        signatures=[_signatures(socs, chip) for socs, chip in definition.shared_tables if chip.signatures()],
    )


def _code_block(code: str, language: str = "python") -> str:
    fence = "```"
    while fence in code:
        fence += "`"
    return "\n".join([fence + language, visible(code).strip("\n"), fence])


def _code_cell(words: Iterable[str]) -> list[str]:
    return [markdown.code_in_table(word) for word in words]


def _chips(definition: Definition) -> str:
    op = definition.op
    counts: dict[str, str] = {}
    for socs, chip in definition.shared_tables:
        number = len(set(chip.signatures()))
        counts |= dict.fromkeys(socs, f"{number:,}" if number else "-")
    rows: list[Row] = [[_code_cell([soc]), ["AI Core"], [counts[soc]]] for soc in op.socs]
    rows += [[_NOTHING, [_ENGINES[engine]], _NOTHING] for engine in op.cpus]
    for soc in definition.also_on:
        if soc not in op.socs:
            rows.append([_code_cell([soc]), ["ships elsewhere"], _NOTHING])
    return table(["Chip", "Kernel", "Signatures"], rows) if rows else ""


def _tensor_row(port: Port) -> Row:
    kind = "list of tensors" if port.is_dynamic else port.caller_param_type.value
    return [_code_cell([port.name]), [kind], _code_cell(port.dtypes) or ["any"], _code_cell(port.formats or ["ND"])]


def _attr_rows(definition: Definition, attr: Attr) -> list[Row]:
    name, type_ = _code_cell([attr.name]), _code_cell([attr.type])
    if not attr.optional:
        return [[name, ["required"], type_, _NOTHING]]
    default = definition.default_of(attr.name)
    text = visible(str(default) if attr.type is AttrType.DTYPE else value_text(default))
    pieces = cut(text, _DEFAULT_WIDTH) if isinstance(default, str) else wrap(text, _DEFAULT_WIDTH)
    first, *others = _code_cell(pieces)
    return [[name, ["optional"], type_, [first]], *([[], [], [], [other]] for other in others)]


def _parameters(heads: list[str], parameters: Mapping[Where, list[Row]], docs: Mapping[Where, str]) -> str:
    """A table of tensors or attributes. Their descriptions are its last column if they fit, or else a list below."""
    rows = [row for own_rows in parameters.values() for row in own_rows]
    described = {where: docs[where] for where in parameters if docs.get(where)}
    if not described:
        return table(heads, continued(heads, rows)) if rows else ""

    if len(rows) == len(parameters) and not any("\n\n" in doc for doc in described.values()):
        cells = [markdown.escape_prose(visible(unwrap(described.get(where, "-")))) for where in parameters]
        with_descriptions = [[*row, [cell]] for row, cell in zip(rows, cells, strict=True)]
        if fits([*heads, "Description"], with_descriptions):
            return table([*heads, "Description"], with_descriptions)
    bullets = [bullet(f"{markdown.code(where[1])}: {markdown.escape_prose(doc)}") for where, doc in described.items()]
    return "\n".join([table(heads, continued(heads, rows)), "", *bullets])


def _signatures(socs: list[str], chip: Table) -> _Signatures:
    """Columns that are equal are shown once, and rows that differ in one cell are shown as one."""
    columns: dict[tuple[str, str], Column] = {}
    for side, tensor in chip.tensors():
        name = markdown.code(tensor.name)
        if side is Side.OUTPUTS and chip.find(Side.INPUTS, tensor.name):
            name += " (output)"
        columns["dtype", name], columns["format", name] = tensor.dtype or (), tensor.format or ()
    groups = grid.tied(columns)
    titles = [f"{keys[0][0]} of {', '.join(name for _, name in keys)}" for keys in groups.values()]
    rows = grid.folded(groups)
    varying = [index for index in range(len(titles)) if len({row[index] for row in rows}) > 1]

    free = [
        bullet(f"{title}: {', '.join(map(markdown.code, rows[0][index]))}")
        for index, title in enumerate(titles)
        if index not in varying
    ]
    heads = [titles[index] for index in varying]
    if not row_fits([[head] for head in heads]):
        free += [bullet(f"{title}: column {number} below") for number, title in enumerate(heads, 1)]
        heads = [str(number) for number in range(1, len(heads) + 1)]
    body = [part for row in rows for part in _short_rows([_code_cell(row[index]) for index in varying])]
    intro = f"On {', '.join(map(markdown.code, socs))}: {count(len(set(chip.signatures())), 'signature')}."
    return _Signatures(paragraphs(intro), free, table(heads, body) if heads else "")


def _short_rows(row: Row) -> Iterator[Row]:
    """A row of signatures, or several rows that each have a part of its longest cell."""
    longest = max(range(len(row)), key=lambda index: len(row[index]), default=0)
    if row_fits(row) or len(row[longest]) == 1:
        yield row
        return
    middle = len(row[longest]) // 2
    for half in (row[longest][:middle], row[longest][middle:]):
        yield from _short_rows([*row[:longest], half, *row[longest + 1 :]])
