"""The Python API. Nothing here writes a file, prints or starts a process."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from opgen.base.build_flags import BuildFlags
from opgen.base.findings import Finding, OpgenError, errors
from opgen.model.registration import registration
from opgen.project import sources
from opgen.project.linter import all_findings, lint_file
from opgen.project.plan import plan_definition
from opgen.project.settings import project_of
from opgen.rules import review


class Spec:
    """A spec without errors, as `load` returns it."""

    def __init__(self, path: Path) -> None:
        self._project = project_of(path)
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
    """The text of each output, under its path from the project's root.

    Raises `OpgenError` if `opgen render` could not write them, as when two outputs clash. A hand-written file in an
    output's place is no error here, because nothing is written.
    """
    plan = plan_definition(spec._definition, spec._project)
    if found := [finding for finding in errors(plan.findings) if finding.rule != "foreign-file"]:
        raise OpgenError(*found)
    return {output.name: output.text for output in [*plan.outputs, *plan.blocked]}


def lint(
    path: str | PathLike[str],
    *,
    include_dirs: Iterable[str | PathLike[str]] = (),
    defines: Iterable[str] = (),
    undefines: Iterable[str] = (),
) -> list[Finding]:
    """The findings in a spec, a def or a folder of them. A file that cannot be read is a finding too."""
    flags = BuildFlags.parse(map(Path, include_dirs), defines, undefines)
    try:
        project = project_of(Path(path))
        selected = sources.select([Path(path)], project)
    except OpgenError as error:
        return list(error.findings)
    return list(all_findings(lint_file(file, project, flags) for file in selected))
