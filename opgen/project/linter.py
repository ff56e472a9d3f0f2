"""Everything that opgen can find wrong with specs and defs."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.build_flags import BuildFlags
from opgen.base.findings import Finding, OpgenError, errors
from opgen.base.workers import mapped
from opgen.model.definition import Definition
from opgen.project import sources
from opgen.project.builtin_names import builtin_name_findings
from opgen.project.duplicate_prototypes import duplicate_prototypes
from opgen.project.duplicates import StatedOp, duplicate_bindings, duplicate_ops
from opgen.project.known_findings import BaselineFilter
from opgen.project.layout import Project
from opgen.project.region_registration import region_findings
from opgen.project.review import review_spec
from opgen.project.settings import project_of
from opgen.rules import review, unsilenced
from opgen.rules.drift import drift


class _Linted(NamedTuple):
    path: Path
    project: Project | None  # None if its project file has errors
    findings: list[Finding]
    ops: list[StatedOp]


def lint_files(
    paths: Sequence[Path], project: Project, baselines: BaselineFilter, flags: BuildFlags, *, in_parallel: bool
) -> Iterator[Finding]:
    """The new findings in each file as it is done, and then those that involve several files."""
    lint = partial(_lint_file, project=project, flags=flags)
    ops = []
    for result in mapped(lint, paths) if in_parallel else map(lint, paths):
        if result.project is None:
            yield from result.findings
            continue
        baselines.mark_linted(result.path, result.project)
        yield from baselines.new_findings(result.path, result.project, result.findings)
        ops += result.ops
    for duplicate in chain(duplicate_ops(ops, flags), duplicate_prototypes(ops), duplicate_bindings(ops)):
        yield from baselines.new_findings(duplicate.op.source, duplicate.op.project, [duplicate.finding])


def _lint_file(path: Path, project: Project, flags: BuildFlags) -> _Linted:
    try:
        project = project_of(path, project)
    except OpgenError as error:
        return _Linted(path, None, list(error.findings), [])
    try:
        if sources.is_spec(path):
            return _lint_spec(path, project)
        definitions = sources.load(path, project, flags)
    except OpgenError as error:
        return _Linted(path, project, list(error.findings), [])
    findings: list[Finding] = []
    for definition in definitions:
        findings += _op_findings(definition, review(definition))
    return _Linted(path, project, findings, [StatedOp.of(definition, project) for definition in definitions])


def _lint_spec(path: Path, project: Project) -> _Linted:
    spec = review_spec(path, project, project.spec_name(path))
    op = StatedOp.of(spec.definition, project, spec.name, spec.binding)
    findings = [*_op_findings(spec.definition, spec.about_op), *spec.about_inference]
    if op.code and not errors(spec.about_op):
        findings += region_findings(spec.definition, files.shown(op.code))
    return _Linted(path, project, [*findings, *spec.about_cases, *spec.about_binding], [op])


def _op_findings(definition: Definition, reviewed: list[Finding]) -> Iterator[Finding]:
    """The findings of the review, and those that only `lint` looks for."""
    yield from reviewed
    name = definition.locate(("op",) if definition.is_spec else ())
    yield from unsilenced(definition, builtin_name_findings(definition.op.type, name))
    if not errors(reviewed):
        yield from unsilenced(definition, drift(definition))
