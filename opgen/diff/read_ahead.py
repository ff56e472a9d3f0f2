"""Read the files of a large change, such as the one that moves a repo to opgen, on several cores."""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from opgen.base.build_flags import BuildFlags
from opgen.base.findings import Finding, Location
from opgen.base.memory import remembering
from opgen.base.workers import mapped, usable_cores
from opgen.diff.inventory import Inventory, Registration
from opgen.diff.revision import Revision
from opgen.diff.versions import PastVersion, ProjectVersion
from opgen.model.definition import Definition
from opgen.project.layout import Project

_BATCH = 100  # files
_WORTH_PROCESSES = 4  # batches


class Work(NamedTuple):
    old: list[Path]  # specs and defs
    new: list[Path]
    code: list[Path]  # searched for registrations in both versions


class _Past(NamedTuple):
    """What a worker needs to open the revision."""

    name: str
    folder: Path


# A forked worker inherits the open revision. Any other worker opens it once, and its git processes end with it.
_REVISIONS: dict[_Past, Revision] = {}


class _Read(NamedTuple):
    """What a worker found in one version."""

    definitions: dict[Path, list[Definition]]
    registrations: dict[Registration, str]
    unreadable: dict[Path, Finding]


def read_ahead(work: Work, revision: Revision, before: Inventory, after: Inventory) -> None:
    """Add the code to both inventories. Their versions still load whichever specs and defs no worker has."""
    batches = _batches(work)
    if usable_cores() < 2 or len(batches) < _WORTH_PROCESSES:
        before.add_files(work.code)
        after.add_files(work.code)
        return
    version = after.version
    past = _Past(revision.name, version.project.root)
    read = partial(_read_batch, past=past, project=version.project, flags=version.flags)
    _REVISIONS[past] = revision
    try:
        for results in mapped(read, batches, slow=True):
            for inventory, result in zip((before, after), results, strict=True):
                inventory.version.loaded |= result.definitions
                inventory.registrations |= result.registrations
                inventory.unreadable |= result.unreadable
    finally:
        del _REVISIONS[past]


def _batches(work: Work) -> list[Work]:
    """Files that are near each other stay together, since the readers of one op open the same few files."""
    tasks = sorted(((path, part) for part, paths in enumerate(work) for path in paths), key=lambda task: str(task[0]))
    batches = []
    for start in range(0, len(tasks), _BATCH):
        batches.append(Work([], [], []))
        for path, part in tasks[start : start + _BATCH]:
            batches[-1][part].append(path)
    return batches


@remembering()
def _read_batch(batch: Work, past: _Past, project: Project, flags: BuildFlags) -> tuple[_Read, _Read]:
    if past not in _REVISIONS:
        _REVISIONS[past] = Revision(past.name, past.folder, ExitStack())
    old = _read(PastVersion(_REVISIONS[past], project.root, flags), batch.old, batch.code)
    return old, _read(ProjectVersion(project, flags), batch.new, batch.code)


def _read(version: ProjectVersion, paths: list[Path], code: list[Path]) -> _Read:
    inventory = Inventory(version, version.project.root)
    inventory.add_files(code)
    version.load(paths)
    definitions = {}
    for path, loaded in version.loaded.items():
        # Errors are recorded where they are reported, and a custom binding keeps its YAML document.
        if path not in version.errors and not any(each.binding for each in loaded):
            definitions[path] = list(map(_without_places, loaded))
    return _Read(definitions, inventory.registrations, inventory.unreadable)


def _without_places(definition: Definition) -> Definition:
    """A parser's tree cannot be pickled, and a change is reported by its file alone."""
    return replace(definition, locate=partial(_start_of, definition.path), locate_in_code=None)


def _start_of(path: Path, _where: object) -> Location:
    return Location(path)
