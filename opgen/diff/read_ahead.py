"""Read the files of a large change, such as the one that moves a repo to opgen, on several cores."""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from opgen.base.build_flags import BuildFlags
from opgen.base.findings import Finding, Location
from opgen.base.workers import mapped, usable_cores
from opgen.diff.inventory import Inventory, Registration
from opgen.diff.revision import Revision
from opgen.diff.versions import PastVersion, ProjectVersion
from opgen.model.definition import Definition
from opgen.project.layout import Project

_WORTH_A_PROCESS = 200  # files; each process has to list the revision again


class Work(NamedTuple):
    old: list[Path]  # specs and defs
    new: list[Path]
    code: list[Path]  # searched for registrations in both versions


class _Read(NamedTuple):
    """What a worker found in one version."""

    definitions: dict[Path, list[Definition]]
    registrations: dict[Registration, str]
    unreadable: dict[Path, Finding]


def read_ahead(work: Work, revision: Revision, before: Inventory, after: Inventory) -> None:
    """Add the code to both inventories. Their versions still load whichever specs and defs no worker has."""
    workers = min(usable_cores(), sum(map(len, work)) // _WORTH_A_PROCESS)
    if workers < 2:
        before.add_files(work.code)
        after.add_files(work.code)
        return
    shares = [Work(*(paths[start::workers] for paths in work)) for start in range(workers)]
    read = partial(_read_share, name=revision.name, project=after.version.project, flags=after.version.flags)
    for results in mapped(read, shares, slow=True):
        for inventory, result in zip((before, after), results, strict=True):
            inventory.version.loaded |= result.definitions
            inventory.registrations |= result.registrations
            inventory.unreadable |= result.unreadable


def _read_share(share: Work, name: str, project: Project, flags: BuildFlags) -> tuple[_Read, _Read]:
    with ExitStack() as processes:
        past = PastVersion(Revision(name, project.root, processes), project.root, flags)
        return _read(past, share.old, share.code), _read(ProjectVersion(project, flags), share.new, share.code)


def _read(version: ProjectVersion, paths: list[Path], code: list[Path]) -> _Read:
    inventory = Inventory(version, version.project.root)
    inventory.add_files(code)
    definitions = {}
    for path in paths:
        loaded = version.load([path])
        # Errors are recorded where they are reported, and a custom binding keeps its YAML document.
        if path not in version.errors and not any(each.binding for each in loaded):
            definitions[path] = list(map(_without_places, loaded))
    return _Read(definitions, inventory.registrations, inventory.unreadable)


def _without_places(definition: Definition) -> Definition:
    """A parser's tree cannot be pickled, and a change is reported by its file alone."""
    portable = replace(definition, locate=partial(_start_of, definition.path), locate_in_code=None)
    _ = portable.ports  # this resolves and keeps its tables, which would otherwise be left to one process
    return portable


def _start_of(path: Path, _where: object) -> Location:
    return Location(path)
