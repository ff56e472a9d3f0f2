"""Turn a file and its headers into one text for the parser, and record where each line came from."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from opgen.base import limits
from opgen.base.build_flags import BuildFlags
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.words import listing
from opgen.cpp.errors import LimitError, UnsupportedError
from opgen.cpp.lexer import IF_DIRECTIVES, STRING, blank, without_comments
from opgen.cpp.preprocessing.branches import Branch, Branches
from opgen.cpp.preprocessing.directives import Directive, find_directives
from opgen.cpp.preprocessing.left_out import LeftOut
from opgen.cpp.preprocessing.macros import Flags, Macros, merged, parse_macro
from opgen.cpp.preprocessing.unit import Unit, flags_hint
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


def preprocess(text: str, path: Path, read: Read, flags: BuildFlags) -> Unit:
    preprocessor = _Preprocessor(read, flags)
    preprocessor.add_file(text, path, 0, frozenset())
    return preprocessor.unit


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
                if directive.word in (*IF_DIRECTIVES, "elif", "else", "endif"):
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
                hint = flags_hint(sorted(error.flags), self.unit.missing)
            raise OpgenError(Finding(error.rule, Location(path, line, 1, source[line - 1]), str(error), hint)) from None

    def add_code(self, text: str, path: Path, line: int, branch: Branch) -> int:
        """Add the code between two directives, and return the line on which it ends."""
        if branch.active:
            expanded = self.macros.expand(PROTOTYPE.sub(lambda match: blank(match[0]), text))
            lines = quote_statement_arguments(expanded).split("\n")
            for offset, code in enumerate(lines):
                self.unit.lines.append(code)
                self.unit.origins.append((path, line + offset))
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
