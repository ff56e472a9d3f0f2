"""Everything that opgen can find wrong with specs and defs."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from opgen.base.build_flags import NO_FLAGS, BuildFlags
from opgen.base.findings import Finding, OpgenError, errors
from opgen.project import sources
from opgen.project.builtin_names import builtin_name_findings
from opgen.project.cases import cases_findings
from opgen.project.duplicates import StatedOp, duplicate_ops
from opgen.project.gate import Gate
from opgen.project.inference import inference_findings
from opgen.project.layout import Project
from opgen.project.settings import project_of
from opgen.rules import review, unsilenced
from opgen.rules.drift import drift


class Linted(NamedTuple):
    path: Path
    project: Project | None  # None if its project file has errors
    findings: list[Finding]
    ops: list[StatedOp]


def lint_file(path: Path, project: Project, flags: BuildFlags = NO_FLAGS) -> Linted:
    try:
        project = project_of(path, project)
    except OpgenError as error:
        return Linted(path, None, list(error.findings), [])
    try:
        definitions = sources.load(path, project, flags)
    except OpgenError as error:
        return Linted(path, project, list(error.findings), [])
    findings = []
    for definition in definitions:
        found = review(definition, project.extra_socs)
        findings += found
        name = definition.locate(("op",) if definition.is_spec else ())
        findings += unsilenced(definition, builtin_name_findings(definition.op.type, name))
        if not errors(found):
            findings += unsilenced(definition, drift(definition))
            findings += inference_findings(definition, project)
            findings += cases_findings(definition, project)
    return Linted(path, project, findings, [StatedOp.of(definition, project) for definition in definitions])


def all_findings(results: Iterable[Linted], gate: Gate, flags: BuildFlags) -> Iterator[Finding]:
    """The new findings in each file as it is done, and then those that involve several files."""
    ops = []
    for result in results:
        if result.project is None:
            yield from result.findings
            continue
        gate.mark_linted(result.path, result.project)
        yield from gate.new_findings(result.path, result.project, result.findings)
        ops += result.ops
    for duplicate in duplicate_ops(ops, flags):
        yield from gate.new_findings(duplicate.op.source, duplicate.op.project, [duplicate.finding])
