"""Gather the old and the new ops, and pair them up."""

import os
import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.build_flags import BuildFlags
from opgen.base.comments import CommentStyle
from opgen.base.findings import Finding, OpgenError, errors
from opgen.base.mark import marked_spec
from opgen.base.regions import find_regions
from opgen.diff.change import Change, Delta
from opgen.diff.ops import compare
from opgen.diff.revision import Revision
from opgen.model.definition import Definition
from opgen.model.derive_prototype import derive_prototype
from opgen.project import sources
from opgen.project.layout import FILE_NAME, Project
from opgen.project.settings import parse_project, project_of
from opgen.rules import review
from opgen.siblings.folders import op_folder, prototype_paths

_CLASS = re.compile(r"\bclass (\w+)")
_Reader = Callable[[Path], str | None]


class Comparison(NamedTuple):
    changes: list[Change]
    findings: list[Finding]


@dataclass
class _Version:
    folder: Path
    definitions: list[Definition] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    broken: set[str] = field(default_factory=set)  # the names of files whose ops are not known

    def add(self, path: Path, load: Callable[[], list[Definition]]) -> list[Definition]:
        try:
            definitions = load()
            if found := errors(finding for definition in definitions for finding in review(definition)):
                raise OpgenError(*found)
        except OpgenError as error:
            self.findings += errors(error.findings)
            self.broken.add(path.stem.removesuffix("_def"))
            return []
        self.definitions += definitions
        return definitions

    def place(self, definition: Definition) -> Path:
        """Where the op lies within this version, whether a spec or a def states it."""
        return Path(os.path.relpath(definition.path.parent, self.folder), definition.name)


def between(old: Path, new: Path, project: Project, flags: BuildFlags) -> Comparison:
    before, after = _Version(old), _Version(new)
    for version, given in ((before, old), (after, new)):
        for path in sources.select([given], project):
            version.add(path, partial(_load, path, project, flags))
    findings = [*before.findings, *after.findings]
    if old.is_dir() or new.is_dir() or len(before.definitions) > 1 or len(after.definitions) > 1:
        return Comparison(_changes(before, after), findings)
    return Comparison([] if findings else compare(*before.definitions, *after.definitions), findings)


def since(name: str, project: Project, flags: BuildFlags) -> Comparison:
    """The project against itself at a revision. A spec that is newer is set against the def that it replaced."""
    revision = Revision(name, project.root)
    settings = files.shown(project.root / FILE_NAME)
    then = parse_project(files.decode(revision.read_all([settings]).get(settings, b""), settings), project.root)
    listed = {path for path in revision.glob(then.specs) if path.name != FILE_NAME}
    texts = revision.read_all(sorted(path for path in listed if not then.excludes(path) and not then.is_nested(path)))
    before, after = _Version(Path()), _Version(Path())
    compared: set[Path] = set()
    for path in project.find_specs() if texts else sources.project_specs(project):
        if then.sets == project.sets and path in texts and texts[path] == files.read_bytes(path):
            del texts[path]
            continue
        loaded = after.add(path, partial(_load, path, project, flags))
        own_files = loaded[0].extras.files if loaded else None
        outputs = project.outputs_of(project.relative(path), own_files)
        planned = outputs.get("def")
        prototype_files = [files.shown(project.root / outputs["proto"])] if "proto" in outputs else []
        if path not in texts and planned:
            replaced = files.shown(project.root / planned)
            if replaced not in compared:  # one file may hold the regions of several specs
                compared.add(replaced)
                before.add(replaced, partial(_replaced, replaced, revision, flags, prototype_files))
    for path, data in texts.items():
        before.add(path, partial(_spec, path, data, then, revision))
    # An old revision cannot be fixed, so its errors must not fail the change that fixes them.
    past = [replace(f, message=f"not compared, since at {name} {f.message}", lenient=True) for f in before.findings]
    return Comparison(_changes(before, after), [*past, *after.findings])


def _load(path: Path, current: Project, flags: BuildFlags) -> list[Definition]:
    project = project_of(path, current)
    return [_with_prototype(each, project, files.read_header) for each in sources.load(path, project, flags)]


def _spec(path: Path, data: bytes, project: Project, revision: Revision) -> list[Definition]:
    return [_with_prototype(sources.parse_spec(files.decode(data, path), path, project), project, revision.read_code)]


def _replaced(path: Path, revision: Revision, flags: BuildFlags, prototype_files: list[Path]) -> list[Definition]:
    """The ops that were hand-written in a file at the revision, without those that still are."""
    text = revision.read_code(path)
    if text is None or marked_spec(text):
        return []

    from opgen.cpp.read import read_defs

    today = files.read_header(path) or ""
    generated_today = _generated_classes(today, path)
    left_out = _generated_classes(text, path)
    if generated_today:
        left_out |= set(_CLASS.findall(today)) - generated_today
    definitions = [each for each in read_defs(text, path, revision.read_code, flags) if each.op.type not in left_out]
    return [_with_kept_prototype(each, revision.read_code, prototype_files) for each in definitions]


def _generated_classes(text: str, path: Path) -> set[str]:
    generated = [region for region in find_regions(text, path, CommentStyle.CPP) if region.spec]
    return {name for region in generated for name in _CLASS.findall(text[region.start : region.end])}


def _with_prototype(definition: Definition, project: Project, read: _Reader) -> Definition:
    """The definition with the prototype that its spec writes, or else with the one that people keep."""
    extras = definition.extras
    has_kind = "proto" in project.files or "proto" in extras.files
    if definition.is_spec and has_kind and "proto" not in extras.skip and not errors(definition.findings):
        return replace(definition, prototype=derive_prototype(definition))
    return _with_kept_prototype(definition, read, [])


def _with_kept_prototype(definition: Definition, read: _Reader, other_files: list[Path]) -> Definition:
    paths = prototype_paths(op_folder(definition.path) / "op_graph", definition.name) + other_files
    if not paths:
        return definition

    from opgen.siblings.prototype import find_prototype  # it brings the C++ parser with it

    found = find_prototype(paths, definition.op.type, read)
    return replace(definition, prototype=found.prototype) if found else definition


def _changes(before: _Version, after: _Version) -> list[Change]:
    """Ops are paired by the best evidence first, since files move, and names repeat within a repo."""
    evidence: list[Callable[[_Version, Definition], Hashable]] = [
        lambda version, each: (version.place(each), each.op.type),
        lambda _, each: (each.name, each.op.type),
        lambda _, each: (each.op.type, bool(each.op.socs)),
        lambda version, each: version.place(each),
    ]
    old, new = list(before.definitions), list(after.definitions)
    changes = []
    for key in evidence:
        waiting: dict[Hashable, list[Definition]] = {}
        for each in old:
            waiting.setdefault(key(before, each), []).append(each)
        unpaired = []
        for each in new:
            if candidates := waiting.get(key(after, each)):
                changes += compare(candidates.pop(0), each)
            else:
                unpaired.append(each)
        old, new = [each for rest in waiting.values() for each in rest], unpaired
    changes += [Change(d.op.type, d.path, Delta("op", "op removed", True)) for d in old if d.name not in after.broken]
    changes += [Change(d.op.type, d.path, Delta("op", "op added")) for d in new if d.name not in before.broken]
    return sorted(changes, key=lambda change: (change.path, change.op))
