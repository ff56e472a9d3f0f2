"""Find every `REG_OP` that a build compiles, in the ops' own folders and in shared headers."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from opgen.base import files, limits
from opgen.base.findings import Finding, Location, OpgenError
from opgen.cpp.lexer import STRING, without_comments
from opgen.project.builds import Build, build_of
from opgen.project.layout import Project
from opgen.siblings.folders import PROTOTYPE_FOLDERS

_FILE_NAME = re.compile(r"[^.].*_proto.*\.(?:h|cpp|cc)")
_NOT_SHIPPED = ("stub", "tests", "examples")  # these have their own copies of prototypes
_DEEPEST_OP = 2  # <category>/<op>, and also common/inc
_REG_OP = re.compile(r"REG_OP(?<!\wREG_OP)\s*\(\s*(?P<op>\w+)\s*\)")
_DIRECTIVE_OR_REG_OP = re.compile(rf"{STRING}|#[ \t]*(?P<directive>\w+)(?P<rest>(?:.*\\\n)*.*)|{_REG_OP.pattern}")
_GUARD = re.compile(r"ifndef (\w+)|if ! ?defined ?\(? ?(\w+) ?\)?")


class RegOp(NamedTuple):
    """One `REG_OP`, in a hand-written or a generated file."""

    op: str
    location: Location
    guard: str | None  # the macro of the nearest `#ifndef` around it


class RegOps(NamedTuple):
    by_op: dict[str, list[RegOp]]  # in the order of their paths
    unreadable: list[Finding]  # about files that may hold more


def read_reg_ops(source: str, path: Path) -> list[RegOp]:
    """Those in a text, except in comments, strings, macro definitions and `#if 0`."""
    found: dict[int, tuple[str, str | None]] = {}  # the op and its guard, by offset
    conditions: list[str] = []
    for match in _DIRECTIVE_OR_REG_OP.finditer(without_comments(source)):
        directive = match["directive"] or ""
        if directive.startswith("if"):
            conditions.append(" ".join([directive, *match["rest"].split()]))
        elif directive in ("else", "elif") and conditions:
            conditions[-1] = directive
        elif directive == "endif" and conditions:
            conditions.pop()
        elif match["op"] and "if 0" not in conditions:
            guard = _GUARD.fullmatch(conditions[-1]) if conditions else None
            found[match.start()] = (match["op"], (guard[1] or guard[2]) if guard else None)
    locations = Location.at_offsets(path, source, found)
    return [RegOp(op, location, macro) for (op, macro), location in zip(found.values(), locations, strict=True)]


def reg_ops_in(build: Build, project: Project, ops: Collection[str]) -> RegOps:
    """Those of some ops. This reads every prototype of the build, so call it once for each build."""
    found = RegOps({}, [])
    for path in sorted(_candidates(build.folder, _DEEPEST_OP)):
        if project.excludes(path):
            continue
        try:
            source = read_source(path)
        except OpgenError as error:
            if build_of(path, project) == build:
                found.unreadable.extend(error.findings)
            continue
        is_wanted = any(op in ops for op in _REG_OP.findall(source))  # much quicker than reading it
        if is_wanted and build_of(path, project) == build:
            for reg_op in read_reg_ops(source, files.shown(path)):
                if reg_op.op in ops:
                    found.by_op.setdefault(reg_op.op, []).append(reg_op)
    return found


def read_source(path: Path) -> str:
    """A shared header holds hundreds of prototypes, so it has the limit of a data file."""
    return files.read_code(files.shown(path), limits.DATA_FILE_BYTES)


def _candidates(folder: Path, depth: int) -> Iterator[Path]:
    """The files with a prototype's name in a build's own folder, and in the ops' folders up to `depth` below it."""
    for entry in _entries(folder):
        if entry.name in PROTOTYPE_FOLDERS:
            yield from (Path(file.path) for file in _entries(entry.path) if _FILE_NAME.fullmatch(file.name))
        elif depth == _DEEPEST_OP and _FILE_NAME.fullmatch(entry.name):
            yield Path(entry.path)
        elif depth and entry.is_dir(follow_symlinks=False) and entry.name not in _NOT_SHIPPED:
            yield from _candidates(Path(entry.path), depth - 1)


def _entries(folder: str | Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return [entry for entry in entries if not entry.name.startswith(".")]
    except OSError:
        return []  # CMake's search finds nothing there either
