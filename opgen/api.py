"""The Python API. Nothing here writes a file, prints or starts a process."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from opgen.base.findings import Finding, OpgenError, errors
from opgen.model.registration import registration
from opgen.project import sources
from opgen.project.linter import lint_file
from opgen.project.outputs import emit
from opgen.project.settings import Project, find_project, find_root
from opgen.rules import review


class Spec:
    """A spec without errors, as `load` returns it."""

    def __init__(self, path: Path) -> None:
        self._project = _project_of(path)
        self._definition = sources.load_spec(path, self._project)
        findings = review(self._definition, self._project.extra_socs)
        if errors(findings):
            raise OpgenError(*findings)
        self.path = path
        self.op = self._definition.op.type
        self.warnings = tuple(findings)

    def registration(self) -> dict[str, Any]:
        """What CANN will register, as `opgen show --json` prints it."""
        return {"file": str(self.path), **registration(self._definition)}

    def __repr__(self) -> str:
        return f"<opgen.Spec {self.op} from {self.path}>"


def load(path: str | PathLike[str]) -> Spec:
    """Read a spec, with the project file nearest to it. Raises `OpgenError` if either has errors."""
    return Spec(Path(path))


def render(spec: Spec) -> dict[str, str]:
    """The text of each output, under its path from the project's root."""
    project = spec._project
    paths = project.outputs_of(project.relative(spec.path))
    return {paths[kind]: text for kind, text in emit(spec._definition, project).items()}


def lint(path: str | PathLike[str], *, include_dirs: Iterable[str | PathLike[str]] = ()) -> list[Finding]:
    """The findings in a spec, a def or a folder of them. A file that cannot be read is a finding too."""
    folders = [Path(folder) for folder in include_dirs]
    try:
        project = _project_of(Path(path))
        selected = sources.select([Path(path)], project)
    except OpgenError as error:
        return list(error.findings)
    return [finding for file in selected for finding in lint_file(file, project, folders)]


def _project_of(path: Path) -> Project:
    return find_project(find_root(path) or Path())
