"""What each spec asks for by itself: its findings, and its claims on files."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from opgen.base.findings import Finding, OpgenError, errors
from opgen.emit import SHARED_KINDS, Kind
from opgen.project.duplicates import StatedOp
from opgen.project.layout import Project
from opgen.project.ownership import Claim, Target, files_by_soc, needed_shared_outputs, outputs_of
from opgen.project.rendering import render_output
from opgen.project.review import ReviewedSpec, review_spec
from opgen.project.settings import project_of


@dataclass
class SpecPlan:
    name: str  # relative to the project's root
    findings: list[Finding] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    op: StatedOp | None = None


def plan_file(path: Path, project: Project, destination: Path | None, *, is_given: bool) -> SpecPlan:
    """A spec that the user gave may be in another project, or be reached through a link."""
    name = project.relative(path)
    try:
        if is_given:
            project = project_of(path, project)
            name = project.spec_name(path)
        spec = review_spec(path, project, name)
    except OpgenError as error:
        return SpecPlan(name, list(error.findings))
    plan = plan_spec(spec, destination or project.root)
    if not errors(spec.about_op):
        plan.op = StatedOp.of(spec.definition, project, name, spec.binding)
    # The texts of files that need no change would be most of the memory that a large project takes.
    plan.claims = [
        claim._replace(text="", old=None) if claim.is_current and not claim.bodies else claim for claim in plan.claims
    ]
    return plan


def plan_spec(spec: ReviewedSpec, destination: Path) -> SpecPlan:
    """A spec with an error claims no files."""
    project = spec.project
    plan = SpecPlan(spec.name, project.lint.reported(spec.findings))
    if errors(plan.findings):
        return plan
    for target in _targets(spec, destination):
        try:
            plan.claims.append(render_output(target))
        except OpgenError as error:  # the files of several chips can fail in the same way
            plan.findings += [finding for finding in error.findings if finding not in plan.findings]
    return plan


def _targets(spec: ReviewedSpec, destination: Path) -> Iterator[Target]:
    definition, project = spec.definition, spec.project
    outputs = outputs_of(definition, spec.name, project)
    if spec.binding is None and Kind.BINDING not in project.templates:
        outputs.pop(Kind.BINDING, None)
    shared = needed_shared_outputs(definition, spec.name, project, outputs)
    included: dict[str, str] = {SHARED_KINDS[kind]: output for kind, output in shared.items()}
    for name, output in outputs.items():
        source = spec.sources.get(name, definition)
        for soc, path in files_by_soc(definition, project, name, output).items():
            yield Target(project, destination, source, spec.name, name, path, included.get(name, ""), spec.binding, soc)
    for kind, output in shared.items():
        if kind not in definition.rendering.skip or kind in project.templates:  # then `skip` means the template
            yield Target(project, destination, definition, spec.name, kind, output)
