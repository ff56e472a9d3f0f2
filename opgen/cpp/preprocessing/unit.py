"""A file after preprocessing: where each line came from, and which build flags could change it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from opgen.base.findings import Finding, Location
from opgen.base.words import listing
from opgen.cpp.preprocessing.left_out import LeftOut, affecting
from opgen.cpp.preprocessing.macros import Flags, merged


@dataclass
class Unit:
    """A row is an index into `lines`."""

    lines: list[str] = field(default_factory=list)
    origins: list[tuple[Path, int]] = field(default_factory=list)  # the file and the line of each row
    sources: dict[Path, list[str]] = field(default_factory=dict)
    undecided: list[int] = field(default_factory=list)  # rows where code was left out that a build flag may turn on
    missing: list[str] = field(default_factory=list)  # headers that were not found
    flags: dict[int, Flags] = field(default_factory=dict)  # by row, the macros that the build could set to change it
    left_out: list[LeftOut] = field(default_factory=list)

    def warnings_for(self, rows: Iterable[int]) -> list[Finding]:
        """One warning for each macro that the build could set to change what the code in these rows does."""
        evaluated = set(rows)
        flags = {row: self.flags[row] for row in evaluated & self.flags.keys()}
        for block in affecting(self.left_out, self.lines, evaluated):
            flags[block.row] = merged(flags.get(block.row, ()), block.flags)
        warnings: dict[str, Finding] = {}
        for row in sorted(flags):
            for name in sorted(flags[row] - warnings.keys()):
                message = f"the op may change if the build or a header defines the macro {name}"
                warnings[name] = Finding("build-flag", self.locate(row), message, flags_hint([name], self.missing))
        return list(warnings.values())

    def hint_for(self, first_row: int, last_row: int) -> str:
        """Which flags to give, when the code in these rows is refused. Empty if it depends on none."""
        names = merged(*(self.flags.get(row, ()) for row in range(first_row, last_row + 1)))
        return flags_hint(sorted(names), self.missing) if names else ""

    def locate(self, row: int, column: int = 0) -> Location:
        """The source location of a row and a byte offset in it."""
        row = min(row, len(self.lines) - 1)
        path, line = self.origins[row]
        source = self.sources[path][line - 1]
        column = len(self.lines[row].encode()[:column].decode(errors="ignore"))
        return Location(path, line, column + 1 if column < len(source) else 1, source)


def flags_hint(names: list[str], missing: list[str]) -> str:
    options = ", and ".join(f"-D {name}[=VALUE] or -U {name}" for name in names)
    header = f"a header that was not found ({listing(missing, 3)})" if missing else "a header"
    return f"pass {options}, as your build does; if {header} defines it, pass that folder with -I"
