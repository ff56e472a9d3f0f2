"""Find the C++ files that register an op's inference, and the prototype that orders what they are passed."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

from opgen.base import files
from opgen.base.findings import Location, OpgenError
from opgen.emit import Kind
from opgen.model.definition import Definition
from opgen.model.derive_prototype import derive_prototype
from opgen.model.prototype import Prototype
from opgen.model.terms import Inference
from opgen.project.builds import Build, build_folder, build_of
from opgen.project.layout import Project
from opgen.project.ownership import outputs_of
from opgen.project.positions import hand_written_prototype
from opgen.project.reg_ops import read_source, reg_ops_in
from opgen.siblings.folders import op_folder, prototype_paths
from opgen.siblings.inference import files_of_op_folder, usually_named_files
from opgen.siblings.prototype import PrototypeFile, find_prototype
from opgen.siblings.registrations import registration_sites

Functions: TypeAlias = Mapping[Inference, Location]  # where one file registers each function of one op

_DEEPEST_OP = 3  # <category>/<group>/<op>
_NOT_OPS = ("tests", "examples", "build", "third_party", "experimental")
_WORDS = ("IMPL_OP", "SetInfer")  # a file without these registers no inference


class Sources(NamedTuple):
    prototype: Prototype  # the hand-written one, or else the one that follows from the definition
    files: Mapping[Path, Functions]


def find_inference(definition: Definition, project: Project) -> Sources:
    """The op's own files come first. The rest of its build is searched only for a function that they lack."""
    op = definition.op.type
    code = _def_path(definition, project)
    found = _registering(op, _own_files(definition, project), project)
    own = {inference for functions in found.values() for inference in functions}
    wanted = {Inference.SHAPE} if definition.shapes is None else {Inference.SHAPE, Inference.DTYPE}
    if missing := wanted - own:
        others = _files_by_op(build_folder(files.real(code), project)).get(op, [])
        for path, functions in _registering(op, others, project).items():
            if not missing.isdisjoint(functions):
                found[path] = functions
    file = _prototype_file(definition, code, project)
    return Sources(file.prototype if file else derive_prototype(definition), found)


def inference_in(path: Path) -> dict[str, Functions]:
    """What a file registers for each op. Functions for the older interface of `INFER_FUNC_REG` are left out."""
    source = files.read_code(path)
    ops: dict[str, dict[Inference, Location]] = {}
    if any(word in source for word in _WORDS):
        for site in registration_sites(source):
            op, what = site.registered
            if op and what in Inference.words() and "INFER_FUNC_REG" not in site.macro:
                ops.setdefault(op, {})[Inference(what)] = site.locate(path, source)
    return dict(ops)


def prototype_near(code: Path, op: str, project: Project) -> PrototypeFile | None:
    """The op's `REG_OP` in the folder of one of its C++ files, or else anywhere in that file's build."""
    paths = prototype_paths(op_folder(code) / "op_graph", code.stem)
    if file := find_prototype(paths, op, files.read_header, project.vocabulary):
        return file
    real = files.real(code)
    build = build_of(real, project)
    for searched in dict.fromkeys([build, Build(build.folder, ())]):
        paths = [each.location.path for each in reg_ops_in(searched, project, [op]).by_op.get(op, [])]
        if file := find_prototype(paths, op, read_source, project.vocabulary):
            return file
    return None


def _prototype_file(definition: Definition, code: Path, project: Project) -> PrototypeFile | None:
    if definition.is_spec:
        name = project.spec_name(definition.path)
        if Kind.PROTO in outputs_of(definition, name, project):
            return None
        if file := hand_written_prototype(definition, project, name):
            return file
    return prototype_near(code, definition.op.type, project)


def _listed_outputs(definition: Definition, project: Project) -> dict[str, Path]:
    """Also those that the spec skips, since a hand-written file is then often in that place."""
    if not definition.is_spec:
        return {}
    outputs = project.outputs_of(project.spec_name(definition.path), definition.rendering.files)
    return {kind: files.shown(project.root / path) for kind, path in outputs.items() if "\0" not in path}


def _def_path(definition: Definition, project: Project) -> Path:
    return _listed_outputs(definition, project).get(Kind.DEF, definition.path)


def _own_files(definition: Definition, project: Project) -> Iterator[Path]:
    outputs = _listed_outputs(definition, project)
    anchors = [definition.path, *(outputs[kind] for kind in (Kind.INFERSHAPE, Kind.DEF) if kind in outputs)]
    for anchor in anchors:
        if anchor != definition.path or not definition.is_spec:
            yield anchor
        yield from usually_named_files(anchor, definition.name)
        # A folder such as generated/ holds the files of every op. Reading it for each would take quadratic time.
        if anchor == definition.path or op_folder(anchor).name == definition.name:
            yield from files_of_op_folder(op_folder(anchor))


def _registering(op: str, paths: Iterable[Path], project: Project) -> dict[Path, Functions]:
    found = {}
    for path in dict.fromkeys(files.shown(files.real(path)) for path in paths):
        if os.path.isfile(path) and not project.excludes(path) and (functions := inference_in(path).get(op)):
            found[path] = functions
    return found


@cache
def _files_by_op(build: Path) -> dict[str, list[Path]]:
    """The files of a build that register inference. One that cannot be read is reported with its own op."""
    found: dict[str, list[Path]] = {}
    beside = sorted(build.glob("*.cpp"))
    for path in (*beside, *(path for folder in _folders(build, _DEEPEST_OP) for path in files_of_op_folder(folder))):
        with suppress(OpgenError):
            for op in inference_in(path):
                found.setdefault(op, []).append(path)
    return found


def _folders(folder: Path, depth: int) -> Iterator[Path]:
    """The folders that have `op_host` or `op_graph`."""
    _, names, _ = next(os.walk(folder), ("", [], []))
    if "op_host" in names or "op_graph" in names:
        yield folder
    elif depth:
        for name in sorted(names):
            if name not in _NOT_OPS and not name.startswith("."):
                yield from _folders(folder / name, depth - 1)
