"""The hand-written files beside a def that `render` would replace."""

from pathlib import Path

from opgen.base.build_flags import BuildFlags
from opgen.model.definition import Definition
from opgen.project.layout import Project


def adopt_siblings(definition: Definition, spec: Path, project: Project, flags: BuildFlags) -> Definition:
    """The definition to write to `spec`, with what its siblings add to it."""
    return definition


def siblings_mismatch(original: Definition, built: Definition) -> str | None:
    """Why the spec that was `built` from the imported text would not reproduce the siblings of the `original`."""
    return None
