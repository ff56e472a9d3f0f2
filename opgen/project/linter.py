"""Everything that opgen can find wrong with one file."""

from collections.abc import Sequence
from pathlib import Path

from opgen.base.findings import Finding, OpgenError, errors
from opgen.project import sources
from opgen.project.settings import Project
from opgen.rules import review, unsilenced
from opgen.rules.drift import drift


def lint_file(path: Path, project: Project, include_dirs: Sequence[Path] = ()) -> list[Finding]:
    try:
        definitions = sources.load(path, project, include_dirs)
    except OpgenError as error:
        return list(error.findings)
    findings = []
    for definition in definitions:
        found = review(definition, project.extra_socs)
        findings += found if errors(found) else [*found, *unsilenced(definition, drift(definition))]
    return findings
