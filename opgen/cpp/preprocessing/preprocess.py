"""Turn a file and its headers into one text for the parser, and record where each line came from."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from opgen.base import limits
from opgen.base.build_flags import BuildFlags
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.words import listing
from opgen.cpp.errors import LimitError, UnsupportedError
from opgen.cpp.lexer import STRING, blank, without_comments
from opgen.cpp.preprocessing.branches import Branch, Branches
from opgen.cpp.preprocessing.directives import OPENING, Directive, find_directives
from opgen.cpp.preprocessing.left_out import LeftOut, affecting
from opgen.cpp.preprocessing.macros import Flags, Macros, merged, parse_macro
from opgen.cpp.preprocessing.unknown_macros import quote_statement_arguments

Read = Callable[[Path], str | None]  # a file's text, or None where there is no such file

OP_ADD = "__op_add"
ADD_CONFIG = "__op_config"
PROTOTYPE = re.compile(r"REG_OP(?<!\wREG_OP)\s*\((?:(?!\bREG_OP\b)(?s:.))*?\bOP_END_FACTORY_REG\s*\(\s*\w+\s*\)")

# CANN's macros, as code that the parser can read and the evaluator can find.
_BUILT_IN = (
    "__cplusplus 201703L",
    f"OP_ADD(type, ...) using {OP_ADD} = type",
    f"REGISTER_OP_AICORE_CONFIG(type, soc, function) auto {ADD_CONFIG} = {{#type, #soc, function}}",
    "BEGIN_TILING_DATA_DEF(name) struct name {",
    "END_TILING_DATA_DEF };",
    "TILING_DATA_FIELD_DEF(type, name) type name;",
    "TILING_DATA_FIELD_DEF_ARR(type, size, name) type name[size];",
    "TILING_DATA_FIELD_DEF_STRUCT(type, name) type name;",
    "REGISTER_TILING_DATA_CLASS(...)",
)
_BUILT_IN_MACROS = dict(parse_macro(definition, built_in=True) for definition in _BUILT_IN)
CANN_HEADERS = ("register/", "graph/", "exe_graph/")
_BRACKET = re.compile(rf"{STRING}|\(|\)|\[|\]|\{{|\}}")
_REGISTERS = re.compile(r"\b(OP_ADD|REGISTER_OP_AICORE_CONFIG)\b")


class Origin(NamedTuple):
    path: Path
    line: int


@dataclass
class Unit:
    """A file after preprocessing. A row is an index into `lines`."""

    lines: list[str] = field(default_factory=list)
    origins: list[Origin] = field(default_factory=list)  # of each line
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
                warnings[name] = Finding("build-flag", self.locate(row), message, _hint([name], self.missing))
        return list(warnings.values())

    def hint_for(self, first_row: int, last_row: int) -> str:
        """Which flags to give, when the code in these rows is refused. Empty if it depends on none."""
        names = merged(*(self.flags.get(row, ()) for row in range(first_row, last_row + 1)))
        return _hint(sorted(names), self.missing) if names else ""

    def locate(self, row: int, column: int = 0) -> Location:
        """The source location of a row and a byte offset in it."""
        row = min(row, len(self.lines) - 1)
        path, line = self.origins[row]
        source = self.sources[path][line - 1]
        column = len(self.lines[row].encode()[:column].decode(errors="ignore"))
        return Location(path, line, column + 1 if column < len(source) else 1, source)


def preprocess(text: str, path: Path, read: Read, flags: BuildFlags) -> Unit:
    preprocessor = _Preprocessor(read, flags)
    preprocessor.add_file(text, path, 0, frozenset())
    return preprocessor.unit


def _hint(names: list[str], missing: list[str]) -> str:
    options = ", and ".join(f"-D {name}[=VALUE] or -U {name}" for name in names)
    header = f"a header that was not found ({listing(missing, 3)})" if missing else "a header"
    return f"pass {options}, as your build does; if {header} defines it, pass that folder with -I"


class _FlagError(UnsupportedError):
    """A refusal that other build flags may avoid."""

    def __init__(self, message: str, flags: Flags) -> None:
        super().__init__(message)
        self.flags = flags


def _check_brackets(code: str, source: str, path: Path) -> None:
    """Refuse deep nesting early, because the parser is slow to recover from brackets that are never closed."""
    if sum(map(code.count, "([{")) <= limits.CPP_BRACKETS:
        return
    depth = 0
    for match in _BRACKET.finditer(code):
        if match[0] in (")", "]", "}"):
            depth = max(depth - 1, 0)
        elif match[0] in ("(", "[", "{"):
            depth += 1
        if depth > limits.CPP_BRACKETS:
            location = Location.at_offset(path, source, match.start())
            message = f"brackets are nested more than the limit of {limits.CPP_BRACKETS} deep"
            raise OpgenError(Finding("limit-exceeded", location, message, "close them, or reduce the nesting"))


class _Preprocessor:
    def __init__(self, read: Read, flags: BuildFlags) -> None:
        self.read = read
        self.flags = flags
        self.unit = Unit()
        self.macros = Macros(_BUILT_IN_MACROS)
        self.once: set[Path] = set()
        self.included_files = 0
        self.included_bytes = 0
        for name, value in flags.defined.items():
            self.macros.define(f"{name} {without_comments(value)}")
        for name in flags.undefined:
            self.macros.undefine(name)
            self.macros.ruled_out.add(name)

    def add_file(self, text: str, path: Path, depth: int, flags: Flags) -> None:
        source = self.unit.sources[path] = text.split("\n")
        code = without_comments(text)
        _check_brackets(code, text, path)
        branches = Branches(self.macros, flags)
        position, line = 0, 1
        try:
            for directive in find_directives(code):
                line = self.add_code(code[position : directive.start], path, line, branches.current)
                self.macros.lines_done = 0
                if directive.word in (*OPENING, "elif", "else", "endif"):
                    self.conditional(directive, branches)
                else:
                    self.directive(directive, path, depth, branches.current)
                line += code.count("\n", directive.start, directive.end)
                position = directive.end
            self.add_code(code[position:], path, line, branches.current)
            if branches.is_open:
                raise UnsupportedError("an #if is never closed")
        except UnsupportedError as error:
            line = min(line + self.macros.lines_done, len(source))
            hint = "fix this, or write the op's spec by hand"
            if isinstance(error, _FlagError) and error.flags:
                hint = _hint(sorted(error.flags), self.unit.missing)
            raise OpgenError(Finding(error.rule, Location(path, line, 1, source[line - 1]), str(error), hint)) from None

    def add_code(self, text: str, path: Path, line: int, branch: Branch) -> int:
        """Add the code between two directives, and return the line on which it ends."""
        if branch.active:
            expanded = self.macros.expand(PROTOTYPE.sub(lambda match: blank(match[0]), text))
            lines = quote_statement_arguments(expanded).split("\n")
            for offset, code in enumerate(lines):
                self.unit.lines.append(code)
                self.unit.origins.append(Origin(path, line + offset))
                if branch.flags or offset in self.macros.flags_by_line:
                    self.mark_row(merged(branch.flags, self.macros.flags_by_line.get(offset, ())))
        elif branch.undecided or branch.flags:
            self.leave_out(text, branch)
        return line + text.count("\n")

    def leave_out(self, text: str, branch: Branch) -> None:
        """Record code that another build may compile."""
        registration = _REGISTERS.search(text)
        if registration and branch.undecided:
            self.macros.lines_done = text.count("\n", 0, registration.start())
            cause = listing(sorted(branch.flags), 3) if branch.flags else "an #if that opgen cannot evaluate"
            raise _FlagError(f"whether this {registration[0]} is compiled depends on {cause}", branch.flags)
        if text.strip():
            self.mark_row(branch.flags)
            self.unit.left_out.append(LeftOut(len(self.unit.lines) - 1, text, branch.flags, bool(registration)))

    def mark_row(self, flags: Flags) -> None:
        """Record that the latest row depends on these flags."""
        if flags:
            row = len(self.unit.lines) - 1
            self.unit.flags[row] = merged(self.unit.flags.get(row, ()), flags)

    def conditional(self, directive: Directive, branches: Branches) -> None:
        was_undecided = branches.current.undecided
        branches.follow(directive)
        if branches.current.undecided and not was_undecided:
            self.unit.undecided.append(len(self.unit.lines) - 1)
            self.mark_row(branches.current.flags)

    def directive(self, directive: Directive, path: Path, depth: int, branch: Branch) -> None:
        word, rest = directive.word, directive.rest
        if not branch.active:
            if word in ("define", "undef"):
                self.macros.add_flags(directive.macro, branch.flags)
                if branch.undecided:
                    self.macros.forget(directive.macro)
            elif word == "include" and branch.flags:
                self.leave_out(f"#include {rest}", branch)
        elif word == "define":
            # What looks like an include guard is a default value after all, if the macro is ever expanded.
            own = branch.guard if directive.macro in branch.guard else frozenset()
            self.macros.define(rest, merged(branch.flags, own))
        elif word == "undef":
            self.macros.undefine(rest, branch.flags)
        elif word == "include" and rest.startswith(("<", '"')):
            self.include(rest, path, depth, branch.flags)
        elif word == "include":
            target = self.macros.expand(rest).strip()
            self.include(target, path, depth, merged(branch.flags, *self.macros.flags_by_line.values()))
        elif word == "error":
            raise _FlagError(f"#error {rest}", branch.flags)
        elif word == "pragma" and rest == "once":
            self.once.add(path)

    def include(self, target: str, includer: Path, depth: int, flags: Flags) -> None:
        name = target[1:-1]
        if name.startswith(CANN_HEADERS):
            return
        folders = [includer.parent, *self.flags.include_dirs] if target.startswith('"') else self.flags.include_dirs
        for path in (Path(os.path.normpath(folder / name)) for folder in folders):
            if path in self.once:
                return
            if (text := self.read(path)) is not None:
                self.count_include(text, depth + 1)
                self.add_file(text, path, depth + 1, flags)
                return
        if target.startswith('"'):
            if name not in self.unit.missing:
                self.unit.missing.append(name)
            self.unit.undecided.append(len(self.unit.lines) - 1)

    def count_include(self, text: str, depth: int) -> None:
        self.included_files += 1
        self.included_bytes += len(text.encode())
        if depth > limits.NESTING:
            raise LimitError(f"includes are nested more than the limit of {limits.NESTING} deep")
        if self.included_files > limits.INCLUDES:
            raise LimitError(f"the includes exceed the limit of {limits.INCLUDES} files")
        if self.included_bytes > limits.INCLUDED_BYTES:
            raise LimitError(f"the includes exceed the limit of {limits.INCLUDED_BYTES:,} bytes")
