"""Everything that opgen can find wrong with specs and defs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.build_flags import BuildFlags
from opgen.base.findings import Finding, OpgenError, errors
from opgen.base.memory import remembering
from opgen.base.workers import mapped_in_batches
from opgen.model.definition import Definition
from opgen.project import sources
from opgen.project.builtin_names import builtin_name_findings
from opgen.project.duplicate_prototypes import duplicate_prototypes
from opgen.project.duplicates import StatedOp, duplicate_bindings, duplicate_ops
from opgen.project.known_findings import BaselineFilter
from opgen.project.layout import Project
from opgen.project.region_registration import region_findings
from opgen.project.review import ReviewedSpec, SpecFile, review_specs
from opgen.project.settings import project_of
from opgen.rules import review, unsilenced
from opgen.rules.drift import drift


@dataclass
class _Linted:
    path: Path
    project: Project | None = None  # None if its project file has errors
    findings: list[Finding] = field(default_factory=list)
    ops: list[StatedOp] = field(default_factory=list)


class _Op(NamedTuple):
    file: _Linted
    definition: Definition
    reviewed: list[Finding]
    about_outputs: list[Finding]


def lint_files(
    paths: Sequence[Path], project: Project, baselines: BaselineFilter, flags: BuildFlags, *, in_parallel: bool
) -> Iterator[Finding]:
    """The new findings in each file as it is done, and then those that involve several files."""
    ops = []
    for result in mapped_in_batches(partial(_lint_batch, project=project, flags=flags), paths, in_parallel=in_parallel):
        if result.project is None:
            yield from result.findings
            continue
        baselines.mark_linted(result.path, result.project)
        yield from baselines.new_findings(result.path, result.project, result.findings)
        ops += result.ops
    for duplicate in chain(duplicate_ops(ops, flags), duplicate_prototypes(ops), duplicate_bindings(ops)):
        yield from baselines.new_findings(duplicate.op.source, duplicate.op.project, [duplicate.finding])


@remembering()
def _lint_batch(paths: Sequence[Path], project: Project, flags: BuildFlags) -> list[_Linted]:
    results = [_Linted(path) for path in paths]
    ops: list[_Op] = []
    specs: list[tuple[SpecFile, _Linted]] = []
    for result in results:
        try:
            result.project = project_of(result.path, project)
            if sources.is_spec(result.path):
                specs.append((SpecFile(result.path, result.project, result.project.spec_name(result.path)), result))
                continue
            for definition in sources.load(result.path, result.project, flags):
                ops.append(_Op(result, definition, review(definition), []))
                result.ops.append(StatedOp.of(definition, result.project))
        except OpgenError as error:
            result.findings += error.findings

    for (_, result), spec in zip(specs, review_specs([file for file, _ in specs]), strict=True):
        if isinstance(spec, OpgenError):
            result.findings += spec.findings
        else:
            result.ops.append(StatedOp.of(spec.definition, spec.project, spec.outputs, spec.binding))
            ops.append(_Op(result, spec.definition, spec.about_op, _about_outputs(spec, result.ops[0].code)))

    drifts = iter(drift([op.definition for op in ops if not errors(op.reviewed)]))
    for result, definition, reviewed, about_outputs in ops:
        name = definition.locate(("op",) if definition.is_spec else ())
        result.findings += [*reviewed, *unsilenced(definition, builtin_name_findings(definition.op.type, name))]
        if not errors(reviewed):
            result.findings += unsilenced(definition, next(drifts))
        result.findings += about_outputs
    return results


def _about_outputs(spec: ReviewedSpec, code: Path | None) -> list[Finding]:
    about_region = region_findings(spec.definition, files.shown(code)) if code and not errors(spec.about_op) else []
    return [*spec.about_inference, *about_region, *spec.about_cases, *spec.about_binding]
