"""The Markdown page for an op's users."""

from collections.abc import Iterator
from typing import NamedTuple

from opgen.base import markdown
from opgen.base.words import count, visible
from opgen.emit import prose
from opgen.emit.banner import Banner
from opgen.emit.layout import WIDTH, render, wrap
from opgen.model import grid
from opgen.model.definition import Definition, Where
from opgen.model.op import Column
from opgen.model.resolve import Table
from opgen.model.terms import Side

_ENGINES = {"aicpu": "AI CPU", "hostcpu": "The host's CPU"}


class _Signatures(NamedTuple):
    intro: str
    free: list[str]  # bullets for what does not depend on anything else
    table: list[str]


def emit(definition: Definition, banner: Banner) -> str:
    op, extras = definition.op, definition.extras

    def entry(where: Where, facts: str) -> str:
        doc = markdown.escape(extras.docs.get(where, ""))
        return _bullet(f"`{where[1]}`: {markdown.escape(facts)} {doc}")

    sections: dict[str, list[str]] = {"Runs on": [], "Inputs": [], "Outputs": [], "Attributes": []}
    if op.socs:
        sections["Runs on"].append(_bullet(f"AI Core of {markdown.escape(', '.join(op.socs))}"))
    sections["Runs on"] += [_bullet(_ENGINES[engine]) for engine in op.cpus]
    if elsewhere := [soc for soc in extras.also_on if soc not in op.socs]:
        sections["Runs on"].append(
            _bullet(f"{markdown.escape(', '.join(elsewhere))}, with kernels that ship elsewhere")
        )
    for port in definition.ports:
        sections[port.side.title()].append(entry(port.where, prose.tensor_facts(port)))
    sections["Attributes"] = [entry(("attrs", attr.name), prose.attr_facts(definition, attr)) for attr in op.attrs]
    return render(
        "docs.md.j2",
        op=markdown.escape(op.type),
        banner=banner,
        header=wrap(visible(banner.header).replace("-->", "--\\>").replace("--!>", "--!\\>"), WIDTH),
        brief=_paragraphs(markdown.escape(extras.brief)),
        formula=markdown.formula_block(extras.formula) if extras.formula else "",
        sections={title: bullets for title, bullets in sections.items() if bullets},
        shapes=_code_block(extras.shapes.text) if extras.shapes else "",
        signatures=[_signatures(socs, table) for socs, table in definition.shared_tables if table.signatures()],
    )


def _code_block(python: str) -> str:
    fence = "```"
    while fence in python:
        fence += "`"
    return "\n".join([f"{fence}python", visible(python).strip("\n"), fence])


def _paragraphs(escaped: str, indent: str = "") -> str:
    lines = wrap(visible(escaped), WIDTH - len(indent) - 1)
    return "\n".join(line and indent + markdown.escape_line_start(line) for line in lines)


def _bullet(escaped: str) -> str:
    return "- " + _paragraphs(escaped, "  ")[2:]


def _signatures(socs: list[str], table: Table) -> _Signatures:
    """Columns that are equal are shown once, and rows that differ in one cell are shown as one."""
    columns: dict[tuple[str, str], Column] = {}
    for side, tensor in table.tensors():
        name = f"`{tensor.name}`"
        if side is Side.OUTPUTS and table.find(Side.INPUTS, tensor.name):
            name += " (output)"
        columns["dtype", name], columns["format", name] = tensor.dtype or (), tensor.format or ()
    groups = grid.tied(columns)
    titles = [f"{keys[0][0]} of {', '.join(name for _, name in keys)}" for keys in groups.values()]
    rows = grid.folded(groups)
    varying = [index for index in range(len(titles)) if len({row[index] for row in rows}) > 1]
    free = [_bullet(f"{title}: {', '.join(rows[0][i])}") for i, title in enumerate(titles) if i not in varying]
    heads = [titles[index] for index in varying]
    if len(_line(heads)) > WIDTH:
        free += [_bullet(f"{title}: column {number} below") for number, title in enumerate(heads, 1)]
        heads = [str(number) for number in range(1, len(heads) + 1)]
    body = [line for row in rows for line in _lines([row[index] for index in varying])]
    intro = f"On {markdown.escape(', '.join(socs))}: {count(len(set(table.signatures())), 'signature')}."
    return _Signatures(_paragraphs(intro), free, [_line(heads), _line(["---"] * len(heads)), *body] if heads else [])


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _lines(row: list[Column]) -> Iterator[str]:
    """A row as one line, or as several that share out its longest cell."""
    line = _line([", ".join(cell) for cell in row])
    longest = max(range(len(row)), key=lambda index: len(row[index]), default=0)
    if len(line) <= WIDTH or len(row[longest]) == 1:
        yield line
        return
    middle = len(row[longest]) // 2
    for half in (row[longest][:middle], row[longest][middle:]):
        yield from _lines([*row[:longest], half, *row[longest + 1 :]])
