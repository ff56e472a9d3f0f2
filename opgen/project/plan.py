"""What the outputs should be, compared with what is on disk.

`render` carries the plan out, `check` reports it, and the Python API returns its texts.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.findings import Finding, errors
from opgen.base.regions import fill_regions
from opgen.base.workers import mapped_in_batches
from opgen.model.definition import Definition
from opgen.project import sources
from opgen.project.duplicates import duplicate_ops
from opgen.project.layout import Project
from opgen.project.orphans import find_orphans
from opgen.project.ownership import Claim, clash
from opgen.project.spec_plan import SpecPlan, plan_files, plan_outputs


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


def make_plan(project: Project, paths: Sequence[Path], folder: Path | None = None, *, force: bool = False) -> Plan:
    """The plan for some specs, or for all of them. With `folder`, the outputs go there instead of under the root."""
    home = files.real(folder) if folder else None
    specs = sources.select(paths, project, sources.Search.SPECS)
    parts = list(mapped_in_batches(partial(plan_files, project=project, home=home, are_given=bool(paths)), specs))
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
    return _combine([plan_outputs(definition, project)], force=False)


def _combine(parts: Sequence[SpecPlan], *, force: bool) -> Plan:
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
