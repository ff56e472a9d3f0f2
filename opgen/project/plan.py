"""What the outputs should be, compared with what is on disk.

`render` carries the plan out, `check` reports it, and the Python API returns its texts.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.findings import Finding, OpgenError, errors
from opgen.base.regions import fill_regions
from opgen.base.workers import mapped
from opgen.model.definition import Definition
from opgen.project import sources
from opgen.project.cases import cases_findings
from opgen.project.duplicates import StatedOp, duplicate_ops
from opgen.project.inference import inference_findings
from opgen.project.layout import Project
from opgen.project.orphans import find_orphans
from opgen.project.ownership import Claim, Target, clash, outputs_of
from opgen.project.settings import project_of
from opgen.rules import review


class Output(NamedTuple):
    """A file as it should be."""

    name: str  # relative to the project's root
    path: Path  # as the user would type it
    spec: Path
    text: str  # `make_plan` leaves it empty if the file is up to date
    is_current: bool


@dataclass
class Plan:
    findings: list[Finding] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    blocked: list[Output] = field(default_factory=list)  # those that need --force; each has a finding
    orphans: list[Path] = field(default_factory=list)

    @property
    def changes(self) -> list[Output]:
        """The outputs that are missing or stale."""
        return [output for output in self.outputs if not output.is_current]


@dataclass
class _SpecPlan:
    name: str  # relative to the project's root
    findings: list[Finding] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    op: StatedOp | None = None


def make_plan(project: Project, paths: Sequence[Path], folder: Path | None = None, *, force: bool = False) -> Plan:
    """The plan for some specs, or for all of them. With `folder`, the outputs go there instead of under the root."""
    home = files.real(folder) if folder else None
    specs = sources.select(paths, project, sources.Search.SPECS)
    parts = list(mapped(partial(_plan_file, project, home, bool(paths)), specs))
    plan = _combine(parts, force=force)
    if not paths:
        claims = [claim for part in parts for claim in part.claims]
        broken = {part.name for part in parts if errors(part.findings)}
        orphans = find_orphans(project, home or project.root, claims, broken)
        plan.orphans = orphans.files
        plan.findings += orphans.regions
    return plan


def plan_definition(definition: Definition, project: Project) -> Plan:
    """The plan for one spec that has been read and has no errors."""
    part = _SpecPlan(project.spec_name(definition.path))
    _add_claims(part, definition, project, project.root)
    return _combine([part], force=False)


def _plan_file(project: Project, home: Path | None, is_given: bool, spec: Path) -> _SpecPlan:
    """A spec that the user gave may be in another project, or be reached through a link."""
    part = _SpecPlan(project.relative(spec))
    try:
        if is_given:
            project = project_of(spec, project)
            part.name = project.spec_name(spec)
        definition = sources.load_spec(spec, project)
    except OpgenError as error:
        part.findings += error.findings
        return part
    part.findings += review(definition, project.extra_socs)
    if not errors(part.findings):
        part.op = StatedOp.of(definition, project, part.name)
        part.findings += inference_findings(definition, project, part.name)
        part.findings += cases_findings(definition, project)
        _add_claims(part, definition, project, home or project.root)
        # The texts of files that need no change would be most of the memory that a large project takes.
        part.claims = [claim._replace(text="") if claim.is_current else claim for claim in part.claims]
    part.findings = project.lint.reported(part.findings)
    return part


def _add_claims(part: _SpecPlan, definition: Definition, project: Project, home: Path) -> None:
    for kind, output in outputs_of(definition, part.name, project).items():
        try:
            part.claims.append(Target(project, home, definition, part.name, kind, output).claim())
        except OpgenError as error:
            part.findings += error.findings


def _combine(parts: Sequence[_SpecPlan], *, force: bool) -> Plan:
    plan = Plan([finding for part in parts for finding in part.findings])
    by_file: dict[str, list[Claim]] = {}
    for part in parts:
        for claim in part.claims:
            by_file.setdefault(str(claim.path).casefold(), []).append(claim)  # some file systems ignore letter case
    clashing: set[Path] = set()
    for claims in by_file.values():
        objections = [claim.objection for claim in claims if claim.objection and not force]
        if clashes := list(_clashes(claims)):
            plan.findings += clashes
            clashing.update(claim.spec for claim in claims)
        elif objections:
            plan.findings += objections
            plan.blocked.append(_output(claims))
        else:
            plan.outputs.append(_output(claims))
    for duplicate in duplicate_ops([part.op for part in parts if part.op]):
        if duplicate.op.location.path not in clashing:  # the clash has the same cause
            plan.findings += duplicate.op.project.lint.reported([duplicate.finding])
    return plan


def _clashes(claims: Iterable[Claim]) -> Iterator[Finding]:
    """Several specs can share a file only if each has its own regions in it."""
    first, *others = claims
    owners = dict.fromkeys(first.bodies, first)
    for claim in others:
        conflicting = [owners[region] for region in claim.bodies if region in owners]
        if not first.bodies or not claim.bodies or claim.path != first.path:
            conflicting = [first]
        if conflicting:
            other = "another kind of output" if conflicting[0].spec == claim.spec else conflicting[0].spec
            yield clash(claim.spec, claim.output, f"for {other}")
        owners |= dict.fromkeys(claim.bodies, claim)


def _output(claims: Sequence[Claim]) -> Output:
    bodies = {region: body for claim in claims for region, body in claim.bodies.items()}
    claim = next((claim for claim in claims if not claim.is_current), claims[0])
    text = fill_regions(claim.text, bodies) if claim.text else ""
    return Output(claim.output, files.shown(claim.path), claim.spec, text, claim.is_current)
