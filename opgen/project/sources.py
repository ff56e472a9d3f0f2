"""Find the files that state ops, and read either kind into definitions."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from opgen.base import files
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.mark import marked_spec
from opgen.model.definition import Definition
from opgen.project.settings import FILE_NAME, Project
from opgen.spec.build import read_spec

SPEC_SUFFIXES = (".yaml", ".yml")
DEF_SUFFIXES = (".cpp", ".cc", ".cxx")

_STATES_AN_OP = re.compile(rb"""^(\xef\xbb\xbf)?(\{.*\b|.*["'])?(op|signatures|aicore)["']? *:""", re.MULTILINE)
_REGISTERS_AN_OP = re.compile(rb"^[^/*#\n]*\bOP_ADD\s*\(|:\s*public\s+(ops::)?OpDef\b", re.MULTILINE)


def is_spec(path: Path) -> bool:
    return path.suffix.lower() in SPEC_SUFFIXES


def load_spec(path: Path, project: Project) -> Definition:
    return read_spec(files.read_text(path), path, project.sets)


def load(path: Path, project: Project, include_dirs: Sequence[Path] = ()) -> list[Definition]:
    """The op of a spec, or those of a C++ file."""
    if is_spec(path):
        return [load_spec(path, project)]

    from opgen.cpp.read import read_defs  # a command that only meets specs never pays for the C++ parser

    return read_defs(files.read_code(path), path, files.read_header, include_dirs)


def project_specs(project: Project) -> list[Path]:
    if specs := project.find_specs():
        return specs
    message = f"no spec matches {', '.join(project.specs)}"
    hint = f"start one with 'opgen new', bring one in with 'opgen import', or set 'specs' in {FILE_NAME}"
    raise OpgenError(Finding("no-specs", Location(files.shown(project.root / FILE_NAME)), message, hint))


def select(paths: Iterable[Path], project: Project, *, specs: bool = True, defs: bool = True) -> list[Path]:
    """The files among `paths` and those that their folders hold, each once. Without any, the project's specs."""
    selected: dict[str, Path] = {}
    for path in (path for path in paths if path.name != FILE_NAME):
        found = in_folder(path, project, specs=specs, defs=defs) if path.is_dir() else [path]
        if not found:
            wanted = " or ".join(["spec"] * specs + ["def"] * defs)
            hint = "a spec is a .yaml file with an 'op' key, and a def is a .cpp file with OP_ADD"
            raise OpgenError(Finding("no-specs", Location(path), f"the folder holds no {wanted}", hint))
        for file in found:
            selected.setdefault(os.path.realpath(file), file)
    return list(selected.values()) or project_specs(project)


def in_folder(folder: Path, project: Project, *, specs: bool, defs: bool) -> list[Path]:
    """A folder's specs and defs. A def that was generated from one of those specs would only repeat it."""
    candidates = sorted(_walk(folder, SPEC_SUFFIXES * specs + DEF_SUFFIXES * defs))
    listed = {project.relative(path) for path in project.find_specs()} if specs else set()
    found = [p for p in candidates if is_spec(p) and (project.relative(p) in listed or _STATES_AN_OP.search(_peek(p)))]
    sources = {project.relative(path) for path in found}
    for path in (path for path in candidates if not is_spec(path)):
        data = _peek(path)
        is_def = (b"OP_ADD" in data or b"OpDef" in data) and _REGISTERS_AN_OP.search(data)
        if is_def and marked_spec(data.decode(errors="replace")) not in sources:
            found.append(path)
    return sorted(found)


def _walk(folder: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        wanted = (name for name in names if name.lower().endswith(suffixes) and name[0] != "." and name != FILE_NAME)
        yield from (Path(parent, name) for name in wanted)


def _peek(path: Path) -> bytes:
    """A file that cannot be read passes for an op's, so that loading it reports why."""
    try:
        return files.read_bytes(path)
    except OpgenError:
        return b"op: OP_ADD("
