"""Templates and line filling, the same for every language."""

import textwrap
from collections.abc import Iterable, Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

WIDTH = 120

# Code as pieces that may stand on one line, with a space between them, or on two.
Atoms = list[str]


@cache
def _environment() -> Environment:
    return Environment(
        loader=PackageLoader("opgen.templates", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        optimized=False,
    )


def render(template: str, **context: object) -> str:
    return _environment().get_template(template).render(context)


def enclose(opening: str, items: Iterable[Sequence[str]], closing: str) -> Atoms:
    """Items with commas between them and brackets around."""
    atoms: Atoms = []
    for item in items:
        if atoms:
            atoms[-1] += ","
        atoms += item
    atoms = atoms or [""]
    atoms[0] = opening + atoms[0]
    atoms[-1] += closing
    return atoms


def fill(atoms: Sequence[str], indent: int, hang: int) -> str:
    """Lines for code that starts at column `indent` and goes on `hang` further in. One column is kept for a `;`."""
    lines = [" " * indent + atoms[0]]
    for atom in atoms[1:]:
        if len(lines[-1]) + len(atom) + 2 > WIDTH:
            lines.append(" " * (indent + hang) + atom)
        else:
            lines[-1] += " " + atom
    return "\n".join(lines)[indent:]


def bracketed(opening: str, items: Iterable[Sequence[str]], closing: str, indent: int) -> str:
    """Items that line up after their bracket, unless that leaves them too little room."""
    atoms = enclose(opening, items, closing)
    aligned = indent + len(opening) + max(map(len, atoms[1:]), default=0) < WIDTH and len(opening) < WIDTH // 3
    return fill(atoms, indent, len(opening) if aligned else 4)


def wrap(prose: str, width: int, hang: str = "") -> list[str]:
    """Prose in lines of at most `width`, keeping its own line breaks."""
    lines: list[str] = []
    for line in prose.expandtabs(4).split("\n"):
        line = (hang + line if lines else line).rstrip()
        if len(line) <= width:
            lines.append(line)
        else:
            lines += textwrap.wrap(line, width, subsequent_indent=hang, break_on_hyphens=False)
    return lines
