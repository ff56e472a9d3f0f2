"""Warnings about files that a project does not read."""

import os
from collections.abc import Iterator
from pathlib import Path

from opgen.base import files
from opgen.base.findings import Finding, Location
from opgen.project import sources
from opgen.project.layout import FILE_NAME, Project

_WRONG_FILE_NAME = "opgen.yml"


def ignored_project_files() -> Iterator[Finding]:
    """Each opgen.yml that the search for the project file skipped."""
    here = files.real(Path())
    for folder in (here, *here.parents):
        if os.path.isfile(folder / _WRONG_FILE_NAME):
            location = Location(files.shown(folder / _WRONG_FILE_NAME))
            yield Finding("ignored-file", location, "this project file is not read", f"rename it to {FILE_NAME}")
        if os.path.isfile(folder / FILE_NAME):
            break


def ignored_specs(project: Project) -> Iterator[Finding]:
    """The specs that the project's patterns miss only because of their extension."""
    near_misses: set[Path] = set()
    for pattern in project.specs:
        stem, suffix = os.path.splitext(pattern)
        if suffix in sources.SPEC_SUFFIXES:
            matches = project.glob(f"{stem}.[yY]*[lL]")
            near_misses.update(path for path in matches if not path.name.endswith(suffix) and sources.is_spec(path))
    if not near_misses:
        return
    for path in sorted(near_misses.difference(project.find_specs())):
        if path.name not in (FILE_NAME, _WRONG_FILE_NAME) and sources.may_be_spec(path):
            message = f"this spec is not read, because its extension does not match {', '.join(project.specs)}"
            yield Finding("ignored-file", Location(path), message, f"rename it, or add it to 'specs' in {FILE_NAME}")
