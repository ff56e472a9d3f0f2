"""Everything that opgen can find wrong with specs and defs."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from opgen.base.build_flags import NO_FLAGS, BuildFlags
from opgen.base.findings import Finding, OpgenError, errors
from opgen.project import sources
from opgen.project.cases import cases_findings
from opgen.project.inference import inference_findings
from opgen.project.layout import Project
from opgen.project.settings import project_of
from opgen.project.survey import StatedOp, duplicate_ops
from opgen.rules import review, unsilenced
from opgen.rules.drift import drift


class Linted(NamedTuple):
    findings: list[Finding]
    ops: list[StatedOp]


def lint_file(path: Path, project: Project, flags: BuildFlags = NO_FLAGS) -> Linted:
    try:
        project = project_of(path, project)
        definitions = sources.load(path, project, flags)
    except OpgenError as error:
        return Linted(list(error.findings), [])
    findings = []
    for definition in definitions:
        found = review(definition, project.extra_socs)
        findings += found
        if not errors(found):
            findings += unsilenced(definition, drift(definition))
            findings += inference_findings(definition, project)
            findings += cases_findings(definition, project)
    return Linted(findings, [StatedOp.of(definition) for definition in definitions if definition.is_spec])


def all_findings(results: Iterable[Linted]) -> Iterator[Finding]:
    """The findings in each file as it is done, and then those that involve several files."""
    ops = []
    for result in results:
        yield from result.findings
        ops += result.ops
    yield from duplicate_ops(ops)
