"""The hand-written files beside a def that `render` would replace."""

import os
import re
from dataclasses import replace
from pathlib import Path

from opgen.adopt.not_adopted import NotAdoptedError, is_other_spec, skip_output, with_skipped
from opgen.adopt.prototype import adopt_prototype
from opgen.adopt.prototype_prose import with_better_brief
from opgen.base import files
from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.mark import marked_spec
from opgen.base.words import listing
from opgen.emit import Kind
from opgen.model.definition import Definition
from opgen.project import sources
from opgen.project.layout import Project
from opgen.project.ownership import Target, outputs_of
from opgen.project.rendering import find_output, render_output
from opgen.siblings.folders import DEF_FOLDERS, op_folder, prototype_paths
from opgen.siblings.prototype import PrototypeFile, find_prototype
from opgen.siblings.prototype_text import read_comments

_ONE_FOR_EACH_OP = (Kind.PROTO, Kind.DOCS, Kind.README)


def adopt_siblings(definition: Definition, spec: Path, project: Project) -> Definition:
    """The definition to write to `spec`, with what the op's other files add to it. `adopt.readme` reads the README."""
    spec_name = project.spec_name(spec)
    definition = _skip_outputs_of_main_def(definition, spec_name, project)
    planned = outputs_of(definition, spec_name, project).get(Kind.PROTO)
    output = files.shown(project.root / planned) if planned else None
    try:
        found = _find_prototype(definition, output)
        if found:
            definition = with_better_brief(definition, read_comments(found).doc)
        if found and output:
            definition = _with_prototype(definition, found, output, spec, project)
    except OpgenError as error:
        if output:
            definition = skip_output(definition, Kind.PROTO, error.findings[0].location, error.findings[0].message)
        found = None
    for kind, path in outputs_of(definition, spec_name, project).items():
        is_adopted = kind in (Kind.DEF, Kind.README) or (kind == Kind.PROTO and found is not None)
        if not is_adopted and _is_foreign(Target(project, project.root, definition, spec_name, kind, path)):
            reason = "opgen would write different content"
            if kind == Kind.PROTO:
                reason = f"it does not declare {definition.op.type}"
            definition = skip_output(definition, kind, Location(files.shown(project.root / path)), reason)
    return definition


def skip_absent(definition: Definition, spec: Path, project: Project) -> Definition:
    """An op that has no prototype or README gets none.

    Its prototype may be in a header that many ops share, and a second one would register the op twice.
    """
    outputs = outputs_of(definition, project.spec_name(spec), project)
    if Kind.PROTO in outputs and definition.prototype is None:
        definition = with_skipped(definition, [Kind.PROTO], "the op's folder has none")
    if Kind.README in outputs and not os.path.lexists(project.root / outputs[Kind.README]):
        definition = with_skipped(definition, [Kind.README], "the op has none")
    return definition


def _find_prototype(definition: Definition, output: Path | None) -> PrototypeFile | None:
    paths = [output, *prototype_paths(output.parent, definition.name)] if output else []
    paths += prototype_paths(op_folder(definition.path) / "op_graph", definition.name)
    return find_prototype(dict.fromkeys(paths), definition.op.type, files.read_header, definition.vocabulary)


def _with_prototype(
    definition: Definition, found: PrototypeFile, output: Path, spec: Path, project: Project
) -> Definition:
    owner = marked_spec(found.source)
    if is_other_spec(owner, spec, project):
        return skip_output(definition, Kind.PROTO, found.locate(), f"{owner} writes it")
    is_elsewhere = files.real(found.path.parent) != files.real(output.parent)
    if is_elsewhere and output.exists():
        return skip_output(definition, Kind.PROTO, Location(output), f"it does not declare {definition.op.type}")
    try:
        adopted = adopt_prototype(definition, found, project.header)
    except NotAdoptedError as error:
        return skip_output(definition, Kind.PROTO, found.locate(), str(error))
    own_files = dict(adopted.rendering.files)
    if found.path.name != output.name and not is_elsewhere:  # a second file in that folder would declare the op twice
        own_files[Kind.PROTO] = Path(os.path.relpath(found.path, spec.parent)).as_posix()
    return replace(adopted, prototype=found.prototype, rendering=replace(adopted.rendering, files=own_files))


def _skip_outputs_of_main_def(definition: Definition, spec_name: str, project: Project) -> Definition:
    """Of an op's two defs, only the main one writes the files that an op has only one of."""
    main = main_def(definition)
    if main is None:
        return definition
    theirs = project.outputs_of(project.relative(main.with_name(f"{main.stem.removesuffix('_def')}.yaml")))
    shared = [
        kind
        for kind, path in project.outputs_of(spec_name, definition.rendering.files).items()
        if kind != Kind.DEF and (kind in _ONE_FOR_EACH_OP or path == theirs.get(kind))
    ]
    if not shared:
        return definition
    message = f"the op has two defs, and the files that they share belong to the spec of {files.shown(main)}"
    hint = f"this spec lists {listing(shared)} under 'skip'"
    finding = Finding("not-adopted", definition.locate(()), message, hint)
    return with_skipped(definition, shared, f"left to the spec of {main.parent.name}/{main.name}", finding)


def main_def(definition: Definition) -> Path | None:
    """The op's def in `op_host`, or else its first one, unless that is this def.

    Only defs on disk decide this, so the answer does not depend on which one is imported first.
    """
    if files.real(definition.path).parent.name not in DEF_FOLDERS:
        return None
    registers = re.compile(rf"^\s*OP_ADD\s*\(\s*{re.escape(definition.op.type)}\b", re.MULTILINE)
    for folder in DEF_FOLDERS:
        for path in sorted((op_folder(definition.path) / folder).glob("*_def.cpp")):
            if files.real(path) == files.real(definition.path):
                return None
            if path.is_file() and registers.search(sources.preview(path) or ""):
                return path
    return None


def _is_foreign(target: Target) -> bool:
    """Whether `render` would refuse to replace the file that is there."""
    if not (target.destination / target.output).exists():
        return False
    try:
        return render_output(find_output(target)).objection is not None
    except OpgenError:
        return True
