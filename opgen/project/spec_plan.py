"""What each spec asks for by itself: its findings, and its claims on files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from opgen.base.findings import Finding, OpgenError, errors
from opgen.base.memory import remembering
from opgen.base.workers import each_attempted
from opgen.emit import SHARED_KINDS, Kind
from opgen.project.duplicates import StatedOp
from opgen.project.layout import Project
from opgen.project.ownership import Claim, Target, files_by_soc, needed_shared_outputs
from opgen.project.rendering import find_output, render_output
from opgen.project.review import ReviewedSpec, SpecFile, review_specs


@dataclass
class SpecPlan:
    name: str  # relative to the project's root
    findings: list[Finding] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    op: StatedOp | None = None

    def add(self, result: Claim | OpgenError) -> None:
        if isinstance(result, Claim):
            self.claims.append(result)
        else:  # the files of several chips can fail in the same way
            self.findings += [finding for finding in result.findings if finding not in self.findings]


@remembering()
def plan_files(paths: Sequence[Path], project: Project, destination: Path | None, *, are_given: bool) -> list[SpecPlan]:
    if are_given:
        specs = each_attempted(partial(SpecFile.given, current=project), paths)
    else:
        specs = [SpecFile(path, project, project.relative(path)) for path in paths]
    plans, reviewed = [], []
    for path, spec in zip(paths, review_specs(specs), strict=True):
        if isinstance(spec, OpgenError):
            plans.append(SpecPlan(project.relative(path), list(spec.findings)))
        else:
            plans.append(SpecPlan(spec.name))
            reviewed.append((spec, plans[-1]))
    _add_claims(reviewed, destination)
    for spec, plan in reviewed:
        if not errors(spec.about_op):
            plan.op = StatedOp.of(spec.definition, spec.project, spec.outputs, spec.binding)
        plan.claims = [_without_needless_text(claim) for claim in plan.claims]
    return plans


def plan_spec(spec: ReviewedSpec) -> SpecPlan:
    """It keeps the text of every output."""
    plan = SpecPlan(spec.name)
    _add_claims([(spec, plan)], destination=None)
    return plan


def _add_claims(specs: Sequence[tuple[ReviewedSpec, SpecPlan]], destination: Path | None) -> None:
    """Render every spec's first output, then every spec's second, and so on. A spec with an error claims no files."""
    own, shared = [], []
    for spec, plan in specs:
        plan.findings += spec.project.lint.reported(spec.findings)
        if not errors(plan.findings):
            for number, target in enumerate(_targets(spec, destination or spec.project.root)):
                if target.backend.included_by:
                    shared.append((target, plan))
                else:
                    own.append((number, target, plan))
    own.sort(key=lambda each: each[0])
    for (_, _, plan), result in zip(own, _rendered([target for _, target, _ in own]), strict=True):
        plan.add(result)

    up_to_date = set()  # these need no claim from another spec
    for target, plan in shared:
        if (key := (target.project.root, target.kind, target.output)) not in up_to_date:
            [result] = _rendered([target])
            plan.add(result)
            if isinstance(result, Claim) and result.is_current:
                up_to_date.add(key)


def _rendered(targets: Sequence[Target]) -> list[Claim | OpgenError]:
    return each_attempted(render_output, each_attempted(find_output, targets))


def _without_needless_text(claim: Claim) -> Claim:
    """The texts of files that need no change would be most of the memory that a large project takes."""
    return claim._replace(text="", old=None) if claim.is_current and not claim.bodies else claim


def _targets(spec: ReviewedSpec, destination: Path) -> Iterator[Target]:
    definition, project = spec.definition, spec.project
    outputs = dict(spec.outputs)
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
