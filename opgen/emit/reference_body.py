"""The statements of one function of the reference file, and the names that they use."""

from collections.abc import Iterable, Mapping

from opgen.conventions import python
from opgen.conventions.python import Function
from opgen.emit.layout import WIDTH
from opgen.emit.python_text import INDENT, statement


class Body:
    """The statements of one function. A parameter can have any name, so every other name gives way to it."""

    def __init__(self, function: Function, code: str) -> None:
        self.function = function
        self.lines: list[str] = []
        self.globals: dict[str, str] = {}  # the name under which the statements see each global that they use
        self.reads_formats = python.uses_format_of(code, function.names)
        self._locals: dict[str, str] = {}
        self._taken = {*function.names, *(result.name for result in function.results)}

    def local(self, name: str) -> str:
        return self._locals.get(name) or self._choose(name, self._locals)

    def use(self, name: str) -> str:
        return self.globals.get(name) or self._choose(name, self.globals)

    def _choose(self, name: str, chosen: dict[str, str]) -> str:
        chosen[name] = python.unused(name, self._taken)
        self._taken.add(chosen[name])
        return chosen[name]

    def call(self, name: str, *arguments: str) -> str:
        return f"{self.use(name)}({listed(arguments)})"

    def add(self, start: str, expression: str) -> None:
        self.lines.append(statement(start, expression))

    def unpack(self, names: list[str], expression: str) -> None:
        needs_brackets = len(names) == 1 or len(listed(names)) > WIDTH // 2
        self.add(f"[{listed(names)}] = " if needs_brackets else f"{listed(names)} = ", expression)

    def assign(self, values: Mapping[str, str]) -> None:
        """Simple assignments share a line if they fit."""
        start, expression = f"{listed(values)} = ", listed(values.values())
        if values and " if " not in expression and _fits(start + expression):
            self.add(start, expression)
        else:
            for name, value in values.items():
                self.add(f"{name} = ", value)

    def finish(self, values: list[str], opening: str, closing: str) -> None:
        if _fits(f"return {opening}{listed(values)}{closing}") or len(values) == 1:
            self.add("return ", f"{opening}{listed(values)}{closing}")
        else:
            items = [statement("", value, level=2) + "," for value in values]
            self.lines += [f"{INDENT}return {opening or '('}", *items, INDENT + (closing or ")")]


def listed(items: Iterable[str]) -> str:
    return ", ".join(items)


def _fits(code: str) -> bool:
    return len(INDENT + code) < WIDTH
