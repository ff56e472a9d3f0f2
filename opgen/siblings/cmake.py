"""What an op's `CMakeLists.txt` says about how the op is built. Conditions are not evaluated."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from opgen.base import files
from opgen.base.findings import Location
from opgen.base.memory import remembered
from opgen.cpp.lexer import blank
from opgen.siblings.folders import op_folder

_COMMENT = re.compile(r'"(?:\\.|[^"\\])*"|#\[(=*)\[.*?\]\1\]|#[^\n]*', re.DOTALL)
_COMMAND = re.compile(r"\b(\w+)[ \t]*\(([^()]*)\)")
_ARGUMENT = re.compile(r'[^\s";]+')
_COMPUTE_UNITS = "SUPPORT_COMPUTE_UNIT"
# Adding a def to one of these targets has the same effect as that ACLNNTYPE.
_ACLNN_TARGETS = {"op_host_aclnn": "aclnn", "op_host_aclnnInner": "aclnn_inner", "op_host_aclnnExc": "aclnn_exclude"}
_OF_INTEREST = re.compile(f"{_COMPUTE_UNITS}|op_host_aclnn|ACLNNTYPE")


@dataclass
class OpBuild:
    aclnn_types: dict[str, set[str]] = field(default_factory=dict)  # by the stem of each def
    compute_units: list[str] = field(default_factory=list)  # from every assignment to SUPPORT_COMPUTE_UNIT
    compute_units_location: Location | None = None
    uses_compute_units: bool = False


def read_op_build(source: Path, read: Callable[[Path], str | None] = files.read_header) -> OpBuild:
    """From the files beside a def or a spec, and in its op's folder. Raises `OpgenError` if one cannot be read."""
    return _op_build(os.path.dirname(source), op_folder(source), read)


@remembered
def _op_build(parent: str, of_op: Path, read: Callable[[Path], str | None]) -> OpBuild:
    build = OpBuild()
    for folder in dict.fromkeys((parent or ".", str(of_op))):
        path = Path(folder, "CMakeLists.txt")
        if text := read(path):
            _read_file(path, text, build)
    return build


def _read_file(path: Path, text: str, build: OpBuild) -> None:
    if not _OF_INTEREST.search(text):
        return
    code = _COMMENT.sub(lambda match: blank(match[0]) if match[0].startswith("#") else match[0], text)
    build.uses_compute_units |= f"${{{_COMPUTE_UNITS}}}" in code
    for command in _COMMAND.finditer(code, len(code) - len(code.lstrip())):  # the licence is now blank
        if not _OF_INTEREST.search(command[2]):
            continue
        arguments = _ARGUMENT.findall(command[2])
        match command[1].lower(), arguments:
            case ("set", [variable, *units]) | ("list", ["APPEND", variable, *units]) if variable == _COMPUTE_UNITS:
                build.compute_units += units
                if build.compute_units_location is None:
                    build.compute_units_location = Location.at_offset(path, text, command.start())
            case ("target_sources", [target, *paths]) if target in _ACLNN_TARGETS:
                for stem in (Path(each).stem for each in paths if each.endswith(".cpp")):
                    build.aclnn_types.setdefault(stem.removesuffix("_def"), set()).add(_ACLNN_TARGETS[target])
            case _:
                names, types = _values_of("OPTYPE", arguments), _values_of("ACLNNTYPE", arguments)
                for name, aclnn_type in zip(names, types, strict=False):
                    build.aclnn_types.setdefault(name, set()).add(aclnn_type)


def _values_of(keyword: str, arguments: list[str]) -> list[str]:
    """The arguments between a keyword and the next one."""
    if keyword not in arguments:
        return []
    following = arguments[arguments.index(keyword) + 1 :]
    return list(takewhile(lambda word: not (word.isidentifier() and word.isupper()), following))


def writes_aclnn(build: OpBuild, name: str) -> bool | None:
    """Whether op_build writes the aclnn API for the def with this stem, if the files say so."""
    types = build.aclnn_types.get(name, set())
    if types and types <= {"aclnn", "aclnn_inner"}:
        return True
    if types and types <= {"aclnn_exclude", "no_need_aclnn"}:
        return False
    return None
