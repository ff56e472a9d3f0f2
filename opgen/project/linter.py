"""Everything that opgen can find wrong with specs and defs."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from opgen.base.build_flags import NO_FLAGS, BuildFlags
from opgen.base.findings import Finding, OpgenError, errors
from opgen.model.definition import Definition
from opgen.project import sources
from opgen.project.builtin_names import builtin_name_findings
from opgen.project.cases import cases_findings
from opgen.project.duplicate_prototypes import duplicate_prototypes
from opgen.project.duplicates import StatedOp, duplicate_ops
from opgen.project.gate import Gate
from opgen.project.inference import inference_findings
from opgen.project.layout import Project
from opgen.project.region_registration import region_findings
from opgen.project.settings import project_of
from opgen.rules import review, unsilenced
from opgen.rules.drift import drift


class Linted(NamedTuple):
    path: Path
    project: Project | None  # None if its project file has errors
    findings: list[Finding]
    ops: list[StatedOp]


class _Op(NamedTuple):
    """An op that has been read, and what has been found about it so far."""

    definition: Definition
    project: Project
    file: Linted
    findings: list[Finding]


def lint_files(paths: Sequence[Path], project: Project, flags: BuildFlags = NO_FLAGS) -> list[Linted]:
    """Each step runs on all the files before the next one starts, which is quicker, as in `spec_plan.plan_files`."""
    results = []
    ops = []
    for path in paths:
        result, definitions = _read(path, project, flags)
        results.append(result)
        if result.project:
            ops += [_Op(definition, result.project, result, []) for definition in definitions]

    valid = []
    for op in ops:
        op.findings.extend(review(op.definition, op.project.extra_socs))
        if not errors(op.findings):
            valid.append(op)
        name = op.definition.locate(("op",) if op.definition.is_spec else ())
        op.findings.extend(unsilenced(op.definition, builtin_name_findings(op.definition.op.type, name)))
    for op in valid:
        op.findings.extend(unsilenced(op.definition, drift(op.definition)))
    for op in valid:
        op.findings.extend(inference_findings(op.definition, op.project))
        op.findings.extend(region_findings(op.definition, op.project))
        op.findings.extend(cases_findings(op.definition, op.project))

    for op in ops:
        op.file.findings.extend(op.findings)
        op.file.ops.append(StatedOp.of(op.definition, op.project))
    return results


def _read(path: Path, project: Project, flags: BuildFlags) -> tuple[Linted, list[Definition]]:
    try:
        project = project_of(path, project)
    except OpgenError as error:
        return Linted(path, None, list(error.findings), []), []
    try:
        return Linted(path, project, [], []), sources.load(path, project, flags)
    except OpgenError as error:
        return Linted(path, project, list(error.findings), []), []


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
    for duplicate in chain(duplicate_ops(ops, flags), duplicate_prototypes(ops)):
        yield from gate.new_findings(duplicate.op.source, duplicate.op.project, [duplicate.finding])
