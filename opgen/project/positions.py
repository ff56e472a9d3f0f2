"""Make the generated inference follow the prototype that the op is built with."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from opgen.base import files
from opgen.base.findings import Finding, OpgenError
from opgen.emit import Kind
from opgen.model.definition import Definition
from opgen.model.derive_prototype import derive_prototype
from opgen.model.positions import Positions
from opgen.project.layout import Project
from opgen.project.ownership import outputs_of
from opgen.siblings.folders import op_folder, prototype_paths

if TYPE_CHECKING:
    from opgen.siblings.prototype import PrototypeFile


def for_inference(definition: Definition, project: Project, spec_name: str) -> Definition:
    """The definition from which to write the inference. Raises `OpgenError` if that cannot work with the prototype."""
    rule = definition.shapes
    assert rule is not None  # the output exists only for a spec with a rule
    file = hand_written_prototype(definition, project, spec_name)
    prototype = file.prototype if file else derive_prototype(definition)
    positions = Positions(definition, prototype, is_hand_written=file is not None)
    hint = "CANN passes only what the prototype declares; make the two agree, or list infershape under 'skip'"
    related = file.locate() if file else None
    findings = [
        Finding("invalid-shape-rule", definition.locate_anywhere(where), message, hint, related)
        for where, message in positions.obstacles(rule)
    ]
    if file and "the code between the macros" in file.unread:  # it may declare more inputs or attributes
        message = "the inference needs the order in the prototype, which has code that opgen cannot read"
        hint = "write out each of its inputs, outputs and attributes, or list infershape under 'skip'"
        findings = [Finding("invalid-shape-rule", definition.locate(("shapes",)), message, hint, related)]
    if findings:
        raise OpgenError(*findings)
    placed = positions.placed_rule(rule)
    return definition if placed is rule else replace(definition, shapes=placed)


def hand_written_prototype(definition: Definition, project: Project, spec_name: str) -> "PrototypeFile | None":
    outputs = outputs_of(definition, spec_name, project)
    if Kind.PROTO in outputs:
        return None
    outputs = {kind: path for kind, path in outputs.items() if "\0" not in path}  # the plan reports such a path
    anchors = [
        definition.path,
        *(project.root / outputs[kind] for kind in (Kind.INFERSHAPE, Kind.DEF) if kind in outputs),
    ]
    folders = dict.fromkeys(files.shown(op_folder(anchor) / "op_graph") for anchor in anchors)
    paths: Iterator[Path] = (path for folder in folders for path in _candidates(folder, definition.name))
    if skipped := project.outputs_of(spec_name, definition.rendering.files).get(Kind.PROTO):
        paths = chain([files.shown(project.root / skipped)], paths)

    op = definition.op.type
    for path in paths:
        source = files.read_header(path) or ""
        if op in source:
            from opgen.siblings.prototype import read_prototype  # the C++ parser is slow to import

            if file := read_prototype(source, path, op):
                return file
    return None


def _candidates(folder: Path, name: str) -> Iterator[Path]:
    """The folder is listed only if the file that is named after the op does not have its prototype."""
    yield folder / f"{name}_proto.h"
    yield from prototype_paths(folder, name)
