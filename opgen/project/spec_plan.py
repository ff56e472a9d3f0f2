"""What each spec asks for by itself: its findings, and its claims on files."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from opgen.base.findings import Finding, OpgenError, errors
from opgen.emit import Kind
from opgen.model.definition import Definition
from opgen.project import sources
from opgen.project.cases import cases_findings
from opgen.project.duplicates import StatedOp
from opgen.project.inference import inference_findings
from opgen.project.layout import Project
from opgen.project.ownership import Claim, Target, outputs_of
from opgen.project.positions import for_inference
from opgen.project.settings import project_of
from opgen.rules import review


@dataclass
class SpecPlan:
    name: str  # relative to the project's root
    findings: list[Finding] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    op: StatedOp | None = None


class _Spec(NamedTuple):
    """A spec that has been read, and the plan that is being made for it."""

    definition: Definition
    project: Project
    plan: SpecPlan


def plan_files(paths: Sequence[Path], project: Project, home: Path | None, *, are_given: bool) -> list[SpecPlan]:
    """A spec that the user gave may be in another project, or be reached through a link.

    Each step runs on all the specs before the next one starts. That saves about a sixth of the time, because the
    step's code stays in the processor's cache.
    """
    plans = []
    specs = []
    for path in paths:
        plan = SpecPlan(project.relative(path))
        plans.append(plan)
        try:
            own_project = project
            if are_given:
                own_project = project_of(path, project)
                plan.name = own_project.spec_name(path)
            specs.append(_Spec(sources.load_spec(path, own_project), own_project, plan))
        except OpgenError as error:
            plan.findings += error.findings

    for spec in specs:
        spec.plan.findings += review(spec.definition, spec.project.extra_socs)
    valid = [spec for spec in specs if not errors(spec.plan.findings)]
    for spec in valid:
        spec.plan.op = StatedOp.of(spec.definition, spec.project, spec.plan.name)
    for spec in valid:
        spec.plan.findings += inference_findings(spec.definition, spec.project, spec.plan.name)
    for spec in valid:
        spec.plan.findings += cases_findings(spec.definition, spec.project)
    _add_claims([spec for spec in valid if not errors(spec.plan.findings)], home)

    for _, own_project, plan in specs:
        plan.findings = own_project.lint.reported(plan.findings)
        # The texts of files that need no change would be most of the memory that a large project takes.
        plan.claims = [
            claim._replace(text="", old=None) if claim.is_current and not claim.bodies else claim
            for claim in plan.claims
        ]
    return plans


def plan_outputs(definition: Definition, project: Project) -> SpecPlan:
    """The claims of one spec that has been read and has no errors."""
    plan = SpecPlan(project.spec_name(definition.path))
    _add_claims([_Spec(definition, project, plan)], home=None)
    return plan


def _add_claims(specs: Sequence[_Spec], home: Path | None) -> None:
    """Every spec's first output, then every spec's second, and so on."""
    for targets in zip_longest(*(_targets(spec, home) for spec in specs)):
        for spec, target in zip(specs, targets, strict=True):
            if target is None:
                continue
            try:
                spec.plan.claims.append(target.claim())
            except OpgenError as error:
                spec.plan.findings += error.findings


def _targets(spec: _Spec, home: Path | None) -> list[Target]:
    definition, project, plan = spec
    outputs = outputs_of(definition, plan.name, project)
    targets = []
    for kind, output in outputs.items():
        try:
            source = for_inference(definition, project, plan.name) if kind == Kind.INFERSHAPE else definition
        except OpgenError as error:
            plan.findings += error.findings
        else:
            targets.append(Target(project, home or project.root, source, plan.name, kind, output))
    return targets
