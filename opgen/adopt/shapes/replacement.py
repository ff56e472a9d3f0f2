"""What `render --force` would lose or break, if it wrote the generated inference over a hand-written file."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from opgen.base import files
from opgen.base.findings import Finding, OpgenError
from opgen.emit import Kind
from opgen.project.layout import Project
from opgen.project.ownership import Target
from opgen.project.rendering import find_output, render_output
from opgen.project.review import ReviewedSpec
from opgen.project.sources import searchable
from opgen.shapes.interface import Interface
from opgen.siblings.folders import op_folder
from opgen.siblings.registrations import registered_in
from opgen.siblings.translation import Loss

_CPP_SUFFIXES = (".h", ".hpp", ".cpp", ".cc", ".cxx")
_DECLARATION = re.compile(r"^[ \t]*(?!return\b|else\b)\w[^\n=(;]*[ &*](\w+) ?\([^;{}]*\)\s*;", re.MULTILINE | re.ASCII)


def render_obstacles(spec: ReviewedSpec, source: Path, interface: Interface) -> Iterator[str]:
    """`interface` has the positions with which the hand-written file was run."""
    project = spec.project
    output = spec.outputs[Kind.INFERSHAPE]
    if not project.holds(source):
        yield "the hand-written file is outside the project"
    if files.real(project.root / output) != files.real(source):
        yield f"the spec's 'files' gives the generated file another path than {source.name}"
    if Kind.INFERSHAPE in project.templates:
        yield "the project has its own template for infershape"
    yield from _messages(project.lint.reported(spec.about_inference))
    generated = spec.sources.get(Kind.INFERSHAPE)
    if generated is None or generated.shapes is None:
        return
    if generated.shapes.interface != interface:
        yield "the op's prototype is outside its folder, and has another order than the spec"
    try:
        claim = render_output(find_output(Target(project, project.root, generated, spec.name, Kind.INFERSHAPE, output)))
    except OpgenError as error:
        yield from _messages(error.findings)
        return
    kept = registered_in(claim.text)
    yield from (f"{each.registered} would be lost" for each in claim.removes if each.registered not in kept)
    for path in _including(source):
        yield f"{path.name} includes the hand-written file, and may call its functions"


def lost_code(losses: Sequence[Loss], source: Path, project: Project) -> Iterator[str]:
    """A function that is not static is lost only if another file declares it, since nothing else can call it."""
    for loss in losses:
        if not loss.symbol:
            yield f"{loss.what} would be lost"
        elif users := _declarations(project.root).get(loss.symbol, set()) - {files.real(source)}:
            yield f"the function '{loss.symbol}' would be lost, and {min(users).name} declares it"


@cache
def _declarations(root: Path) -> dict[str, set[Path]]:
    """The files for the host that declare each function without defining it."""
    found: dict[str, set[Path]] = {}
    for parent, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "op_kernel"]
        for path in (Path(parent, name) for name in names if name.endswith(_CPP_SUFFIXES)):
            for name in _DECLARATION.findall(searchable(files.read_bytes(path))) if path.is_file() else ():
                found.setdefault(name, set()).add(path)
    return found


def _messages(findings: Sequence[Finding]) -> list[str]:
    return [f"{finding.message} ({finding.location.path.name})" for finding in findings]


def _including(source: Path) -> Iterator[Path]:
    """The files of the op, such as its unit tests, that include a source file."""
    include = re.compile(rf'^\s*#\s*include\s*["<](?:.*/)?{re.escape(source.name)}[">]', re.MULTILINE)
    for path in sorted(op_folder(source).rglob("*")):
        if path.suffix in _CPP_SUFFIXES and path.is_file() and include.search(searchable(files.read_bytes(path))):
            yield path
