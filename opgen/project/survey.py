"""Warnings about a project as a whole: files that are passed over, and ops that are stated twice."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.findings import Finding, Location
from opgen.base.words import listing
from opgen.model.definition import Definition
from opgen.project import sources
from opgen.project.layout import FILE_NAME, Project

_WRONG_FILE_NAME = "opgen.yml"


class StatedOp(NamedTuple):
    """The op that a spec states."""

    type: str
    targets: frozenset[str]  # its chips and CPU engines
    location: Location
    may_repeat: bool

    @classmethod
    def of(cls, definition: Definition) -> "StatedOp":
        op = definition.op
        targets = frozenset([*op.socs, *op.cpus])
        return cls(op.type, targets, definition.locate(("op",)), "duplicate-op" in definition.extras.allow)


def duplicate_ops(ops: Iterable[StatedOp]) -> Iterator[Finding]:
    """Specs in different folders, or for different chips or engines, may state the same op."""
    first_for_target: dict[tuple[Path, str, str], StatedOp] = {}
    for op in ops:
        if op.may_repeat:
            continue
        folder = files.real(op.location.path.parent)
        earlier = [first_for_target.setdefault((folder, op.type, target), op) for target in sorted(op.targets)]
        if other := next((each for each in earlier if each is not op), None):
            message = f"{other.location.path} also states {op.type} for {listing(sorted(op.targets & other.targets))}"
            yield Finding("duplicate-op", op.location, message, "rename one op, or delete one spec", other.location)


def ignored_project_files() -> Iterator[Finding]:
    """Each opgen.yml that the search for the project file went past."""
    here = files.real(Path())
    for folder in (here, *here.parents):
        if os.path.isfile(folder / _WRONG_FILE_NAME):  # noqa: PTH113
            location = Location(files.shown(folder / _WRONG_FILE_NAME))
            yield Finding("ignored-file", location, "this project file is not read", f"rename it to {FILE_NAME}")
        if os.path.isfile(folder / FILE_NAME):  # noqa: PTH113
            break


def ignored_specs(project: Project) -> Iterator[Finding]:
    """The specs that the project's patterns miss only because of their extension."""
    near_misses: set[Path] = set()
    for pattern in project.specs:
        stem, suffix = os.path.splitext(pattern)  # noqa: PTH122
        if suffix in sources.SPEC_SUFFIXES:
            matches = project.glob(f"{stem}.[yY]*[lL]")
            near_misses.update(path for path in matches if path.suffix != suffix and sources.is_spec(path))
    if not near_misses:
        return
    for path in sorted(near_misses.difference(project.find_specs())):
        if path.name not in (FILE_NAME, _WRONG_FILE_NAME) and sources.may_be_spec(path):
            message = f"this spec is not read, because its extension does not match {', '.join(project.specs)}"
            yield Finding("ignored-file", Location(path), message, f"rename it, or add it to 'specs' in {FILE_NAME}")
