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
from opgen.cpp.errors import LimitError, UnsupportedError
from opgen.cpp.lexer import IDENTIFIER, STRING, blank, without_comments
from opgen.cpp.preprocessing import conditions
from opgen.cpp.preprocessing.macros import Macros

Read = Callable[[Path], str | None]  # a file's text, or None where there is no such file

OP_ADD = "__op_add"
ADD_CONFIG = "__op_config"
PROTOTYPE = re.compile(r"\bREG_OP\s*\((?:(?!\bREG_OP\b)(?s:.))*?\bOP_END_FACTORY_REG\s*\(\s*\w+\s*\)")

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
_CANN_HEADERS = ("register/", "graph/", "exe_graph/")
_DIRECTIVE = re.compile(rf"{STRING}|^[ \t]*#[ \t]*(?P<word>\w*)(?P<rest>(?:\\\n|.)*)", re.MULTILINE)
_BRACKET = re.compile(rf"{STRING}|(?P<open>[(\[{{])|(?P<close>[)\]}}])")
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
    assumed: dict[int, list[str]] = field(default_factory=dict)  # by row, the macros that were taken as not defined

    def warnings_for(self, rows: Iterable[int]) -> list[Finding]:
        """One warning for each macro that a build flag could set, and that would change one of these rows."""
        warnings: dict[str, Finding] = {}
        for row in sorted(self.assumed.keys() & rows):
            for name in self.assumed[row]:
                message = f"opgen assumed that the build does not define {name}"
                hint = f"give -D {name}=VALUE or -U {name}, or give the folder of its header with -I"
                warnings.setdefault(name, Finding("build-flag", self.locate(row), message, hint))
        return list(warnings.values())

    def locate(self, row: int, column: int = 0) -> Location:
        """The source location of a row and a byte offset in it."""
        row = min(row, len(self.lines) - 1)
        path, line = self.origins[row]
        source = self.sources[path][line - 1]
        column = len(self.lines[row].encode()[:column].decode(errors="ignore"))
        return Location(path, line, column + 1 if column < len(source) else 1, source)


@dataclass
class _Branch:
    """The current branch of an open `#if`."""

    active: bool
    settled: bool  # no later branch of this #if is taken
    undecided: bool = False  # a build flag decides which branch is taken


def preprocess(text: str, path: Path, read: Read, flags: BuildFlags) -> Unit:
    preprocessor = _Preprocessor(read, flags)
    preprocessor.add_file(text, path, 0)
    return preprocessor.unit


def _check_brackets(code: str, source: str, path: Path) -> None:
    """Refuse deep nesting early, because the parser is slow to recover from brackets that are never closed."""
    depth = 0
    for match in _BRACKET.finditer(code):
        if match["close"]:
            depth = max(depth - 1, 0)
        elif match["open"]:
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
        self.macros = Macros()
        self.undefined: set[str] = set()  # names that no build flag sets, as far as this file can tell
        self.once: set[Path] = set()
        self.included_files = 0
        self.included_bytes = 0
        for definition in _BUILT_IN:
            self.macros.define(definition, built_in=True)
        for name, value in flags.defined.items():
            self.macros.define(f"{name} {value}")
        self.undefined |= flags.undefined

    def add_file(self, text: str, path: Path, depth: int) -> None:
        source = self.unit.sources[path] = text.split("\n")
        code = without_comments(text)
        _check_brackets(code, text, path)
        branches: list[_Branch] = []
        directives = [match for match in _DIRECTIVE.finditer(code) if match["word"] is not None]
        position, line = 0, 1
        try:
            for match, following in zip(directives, [*directives[1:], None], strict=False):
                line = self.add_code(code[position : match.start()], path, line, branches)
                word, rest = match["word"], match["rest"].replace("\\\n", "").strip()
                self.macros.lines_done = 0
                if word == "ifndef" and following and _defines(following, rest):
                    self.undefined.add(rest)  # an include guard, or a default value
                self.directive(word, rest, path, depth, branches)
                line += match[0].count("\n")
                position = match.end()
            self.add_code(code[position:], path, line, branches)
            if branches:
                raise UnsupportedError("an #if is never closed")
        except UnsupportedError as error:
            line = min(line + self.macros.lines_done, len(source))
            hint = "fix this, or write the op's spec by hand"
            raise OpgenError(Finding(error.rule, Location(path, line, 1, source[line - 1]), str(error), hint)) from None

    def add_code(self, text: str, path: Path, line: int, branches: list[_Branch]) -> int:
        """Add the code between two directives, and return the line on which it ends."""
        if _is_active(branches):
            lines = self.macros.expand(PROTOTYPE.sub(lambda match: blank(match[0]), text)).split("\n")
            self.unit.lines += lines
            self.unit.origins += [Origin(path, line + row) for row in range(len(lines))]
        elif _is_undecided(branches) and (match := _REGISTERS.search(text)):
            self.macros.lines_done = text.count("\n", 0, match.start())
            raise UnsupportedError(f"whether this {match[0]} is compiled depends on a build flag")
        return line + text.count("\n")

    def directive(self, word: str, rest: str, path: Path, depth: int, branches: list[_Branch]) -> None:
        if word in ("if", "ifdef", "ifndef", "elif", "else", "endif"):
            self.conditional(word, rest, branches)
        elif word in ("define", "undef") and _is_undecided(branches):
            name = re.split(r"\W", rest)[0]
            self.macros.defined.pop(name, None)
            self.undefined.discard(name)
        elif not _is_active(branches):
            return
        elif word == "define":
            self.macros.define(rest)
        elif word == "undef":
            self.macros.defined.pop(rest, None)
            self.undefined.add(rest)
        elif word == "include":
            target = rest if rest.startswith(("<", '"')) else self.macros.expand(rest).strip()
            self.include(target, path, depth)
        elif word == "error":
            raise UnsupportedError(f"#error {rest}")
        elif word == "pragma" and rest == "once":
            self.once.add(path)

    def conditional(self, word: str, rest: str, branches: list[_Branch]) -> None:
        if word in ("if", "ifdef", "ifndef"):
            branches.append(_Branch(active=False, settled=not _is_active(branches), undecided=_is_undecided(branches)))
        elif not branches:
            raise UnsupportedError(f"this #{word} has no #if")
        match word:
            case "if" | "elif":
                self.enter_branch(branches[-1], rest)
            case "ifdef":
                self.enter_branch(branches[-1], f"defined {rest}")
            case "ifndef":
                self.enter_branch(branches[-1], f"!defined {rest}")
            case "else":
                self.enter_branch(branches[-1], "1")
            case "endif":
                branches.pop()

    def enter_branch(self, branch: _Branch, condition: str) -> None:
        holds = False if branch.settled else conditions.holds(condition, self.macros, self.undefined)
        if holds is None:
            branch.undecided = True
            self.unit.undecided.append(len(self.unit.lines) - 1)
            names = set(IDENTIFIER.findall(condition)) - {"defined", *self.macros.defined, *self.undefined}
            self.unit.assumed[len(self.unit.lines) - 1] = sorted(names)
        branch.active = bool(holds)
        branch.settled |= holds is not False

    def include(self, target: str, includer: Path, depth: int) -> None:
        name = target[1:-1]
        if name.startswith(_CANN_HEADERS):
            return
        folders = [includer.parent, *self.flags.include_dirs] if target.startswith('"') else self.flags.include_dirs
        for path in (Path(os.path.normpath(folder / name)) for folder in folders):
            if path in self.once:
                return
            if (text := self.read(path)) is not None:
                self.count_include(text, depth + 1)
                self.add_file(text, path, depth + 1)
                return
        if target.startswith('"'):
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


def _defines(directive: re.Match[str], name: str) -> bool:
    return directive["word"] == "define" and directive["rest"].split()[:1] == [name]


def _is_active(branches: list[_Branch]) -> bool:
    return all(branch.active for branch in branches)


def _is_undecided(branches: list[_Branch]) -> bool:
    return bool(branches) and branches[-1].undecided
