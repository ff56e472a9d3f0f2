"""Find the files that define ops, and read specs and defs into definitions."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from pathlib import Path

from opgen.base import files
from opgen.base.build_flags import NO_FLAGS, BuildFlags
from opgen.base.comments import CommentStyle
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.mark import read_mark
from opgen.base.progress import with_progress
from opgen.base.regions import find_regions
from opgen.cpp.lexer import matching_lines
from opgen.emit import Kind
from opgen.model.definition import Definition
from opgen.project.layout import FILE_NAME, Project
from opgen.project.settings import project_of
from opgen.siblings.cmake import read_op_build, writes_aclnn
from opgen.spec.build import read_spec

SPEC_SUFFIXES = (".yaml", ".yml")
DEF_SUFFIXES = (".cpp", ".cc", ".cxx")

_STATES_AN_OP = re.compile(r"""^(\{.*\b|.*["'])?(op|signatures|aicore)["']? *:""", re.MULTILINE)
_ADDS_AN_OP = re.compile(r"[^/*#\n]*\bOP_ADD\s*\(")
_DEF_CLASS = re.compile(r"public(?<!\wpublic)\s+(?:ops::)?OpDef\b")
_FIRST_BASE = re.compile(rf":\s*{_DEF_CLASS.pattern}")


class Search(Enum):
    """What to look for in a folder."""

    SPECS = "spec"
    DEFS = "def"
    BOTH = "spec or def"


_SUFFIXES = {Search.SPECS: SPEC_SUFFIXES, Search.DEFS: DEF_SUFFIXES, Search.BOTH: SPEC_SUFFIXES + DEF_SUFFIXES}


def is_spec(path: Path) -> bool:
    return path.suffix.lower() in SPEC_SUFFIXES


def is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def parse_spec(text: str, path: Path, project: Project) -> Definition:
    definition = read_spec(text, path, project.sets, project.kinds, project.header, project.vocabulary)
    return with_aclnn(definition, project)


def with_aclnn(
    definition: Definition, project: Project, read: Callable[[Path], str | None] = files.read_header
) -> Definition:
    """Unless the spec says whether the op has a generated aclnn API, ask the project file and then CMakeLists.txt."""
    if definition.aclnn is not None:
        return definition
    aclnn = project.aclnn
    if aclnn is None:
        with suppress(OpgenError):  # it stays unknown, and `lint` reports the file
            aclnn = writes_aclnn(read_op_build(definition.path, read), definition.name)
    return definition if aclnn is None else replace(definition, aclnn=aclnn)


def load_spec(path: Path, project: Project) -> Definition:
    return parse_spec(files.read_text(path), path, project)


def load(path: Path, project: Project, flags: BuildFlags = NO_FLAGS) -> list[Definition]:
    """The op of a spec, or those of a C++ file."""
    if is_spec(path):
        return [load_spec(path, project)]
    if is_json(path):
        message = "only 'opgen import' reads msopgen's JSON"
        raise OpgenError(Finding("unreadable-file", Location(path), message, "import it, and use the spec"))

    from opgen.cpp.read import read_defs  # a command that only reads specs never imports the C++ parser

    return [
        with_aclnn(each, project)
        for each in read_defs(files.read_code(path), path, files.read_header, flags, project.vocabulary)
    ]


def project_specs(project: Project) -> list[Path]:
    if specs := project.find_specs():
        return specs
    message = f"no spec matches {', '.join(project.specs)}"
    hint = f"create one with 'opgen new', import one with 'opgen import', or set 'specs' in {FILE_NAME}"
    raise OpgenError(Finding("no-specs", Location(files.shown(project.root / FILE_NAME)), message, hint))


def select(paths: Iterable[Path], project: Project, search: Search = Search.BOTH) -> list[Path]:
    """The files among `paths` and those in their folders, each once. Without any paths, the project's specs."""
    selected: dict[Path, Path] = {}
    for path in paths:
        if path.name == FILE_NAME:  # a shell pattern may match it
            continue
        found = in_folder(path, project_of(path, project), search) if os.path.isdir(path) else [path]
        if not found:
            hint = "a spec is a .yaml file with an 'op' key, and a def is a .cpp file with OP_ADD"
            raise OpgenError(Finding("no-specs", Location(path), f"the folder contains no {search.value}", hint))
        for file in found:
            selected.setdefault(files.real(file), file)
    return list(selected.values()) or project_specs(project)


def may_be_spec(path: Path) -> bool:
    """A file that cannot be read counts, so that loading it reports the reason."""
    text = preview(path)
    return text is None or bool(_STATES_AN_OP.search(text))


def in_folder(folder: Path, project: Project, search: Search) -> list[Path]:
    """The specs or defs below a folder."""
    # Only the commands that write outputs search for specs alone, and they skip nested projects.
    nested = search is not Search.SPECS
    candidates = list(project.walk_names(folder, _SUFFIXES[search], nested=nested))
    specs = [Path(name) for name in candidates if name.lower().endswith(SPEC_SUFFIXES)]
    if specs:
        listed = set(project.find_specs())
        specs = [path for path in specs if files.shown(path) in listed or may_be_spec(path)]
    known = {files.real(path) for path in specs}
    code = [name for name in candidates if not name.lower().endswith(SPEC_SUFFIXES)]
    likely = map(Path, filter(_may_mention_def, with_progress(code)))
    defs = [path for path in likely if _may_be_new_def(path, project, known)]
    return sorted([*specs, *defs])


def _may_mention_def(path: str) -> bool:
    """This rules out most C++ files, and is much quicker than decoding them."""
    try:
        data = files.read_bytes(path).replace(b"\0", b"")
    except OpgenError:
        return True
    return b"OP_ADD" in data or b"OpDef" in data


def _may_be_new_def(path: Path, project: Project, specs: set[Path]) -> bool:
    """Whether a C++ file may register an op, and does not just repeat some of the `specs`."""
    text = preview(path)
    if text is None:
        return True
    if not (adds_an_op(text) or _FIRST_BASE.search(text)):
        return False
    try:
        origins = generating_specs(text, path, project_of(path, project))
    except OpgenError:
        return True
    return not origins or not specs.issuperset(origins)


def adds_an_op(code: str) -> bool:
    """Whether it has an OP_ADD that does not seem to be in a comment or a directive."""
    return any(matching_lines(_ADDS_AN_OP, "OP_ADD", code))


def generating_specs(code: str, path: Path, project: Project) -> list[Path]:
    """The specs that all the ops in a C++ file come from. It is empty if any op is hand-written."""
    mark = read_mark(code, CommentStyle.CPP)
    if mark and mark.spec:
        spec = files.real(project.root / mark.spec)
        output = mark.output or project.outputs_of(mark.spec).get(Kind.DEF, path.name)
        # Under another name, it is a copy that was made to start another op.
        return [spec] if Path(output).name == path.name else []
    regions = find_regions(code, path, CommentStyle.CPP)
    specs = [files.real(project.root / region.spec) for region in regions if region.spec]
    return specs if len(specs) >= len(_DEF_CLASS.findall(code)) else []


def preview(path: Path) -> str | None:
    """Enough of a file's text to tell what it is, or None if it cannot be read."""
    try:
        return searchable(files.read_bytes(path))
    except OpgenError:
        return None


def searchable(data: bytes) -> str:
    """Without its zero bytes and byte-order mark, the ASCII in a UTF-16 file can be searched too."""
    return files.normalised(data.replace(b"\0", b"").decode(errors="ignore"))
