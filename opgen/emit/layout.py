"""Templates and line filling, the same for every language."""

from collections.abc import Iterable, Sequence
from functools import cache
from importlib import resources

from jinja2 import Environment, PackageLoader, StrictUndefined

from opgen.base.wrapping import display_width

WIDTH = 120  # in columns on a screen

# Pieces of code. Between two of them goes either a space or a line break.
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


def read_parts(folder: str, parts: Iterable[str]) -> str:
    """Source files from one folder of `templates/`, as one text."""
    place = resources.files("opgen.templates") / folder
    return "\n".join((place / part).read_text(encoding="utf-8") for part in parts)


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
    """Code that starts at column `indent`. Later lines are indented `hang` more. One column is kept for a `;`."""
    if _fits(line := " ".join(atoms), indent):
        return line
    lines = [" " * indent + atoms[0]]
    for atom in atoms[1:]:
        if display_width(lines[-1]) + display_width(atom) + 2 > WIDTH:
            lines.append(" " * (indent + hang) + atom)
        else:
            lines[-1] += " " + atom
    return "\n".join(lines)[indent:]


def bracketed(opening: str, items: Iterable[Sequence[str]], closing: str, indent: int) -> str:
    """Items that line up after their bracket, unless that leaves them too little room."""
    atoms = enclose(opening, items, closing)
    if _fits(line := " ".join(atoms), indent):
        return line
    widest = max(map(display_width, atoms[1:]), default=0)
    aligned = indent + len(opening) + widest < WIDTH and len(opening) < WIDTH // 3
    return fill(atoms, indent, len(opening) if aligned else 4)


def _fits(line: str, indent: int) -> bool:
    return indent + display_width(line) < WIDTH
