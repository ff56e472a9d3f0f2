"""What the outputs should be, compared with what is on disk.

`render` carries the plan out, `check` reports it, and the Python API returns its texts.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from opgen.base import files
from opgen.base.comments import CommentStyle
from opgen.base.findings import Finding, OpgenError, errors
from opgen.base.memory import remembering
from opgen.base.regions import Region, fill_regions, find_regions
from opgen.base.words import listing
from opgen.base.workers import mapped_in_batches
from opgen.project import sources
from opgen.project.duplicates import duplicate_bindings, duplicate_ops
from opgen.project.layout import FILE_NAME, Project
from opgen.project.orphans import find_orphans, possibly_marked
from opgen.project.output_path import clash
from opgen.project.ownership import Claim
from opgen.project.review import ReviewedSpec
from opgen.project.spec_plan import SpecPlan, plan_files, plan_spec
from opgen.siblings.registrations import Registered, registered_in


class Output(NamedTuple):
    """A file as it should be."""

    name: str  # relative to the project's root
    spec: Path
    text: str  # `make_plan` leaves it empty if opgen writes the whole file and it is up to date
    is_current: bool
    old: str | None  # the file as it was read, if it is to be replaced
    claims: Sequence[Claim]

    @property
    def path(self) -> Path:
        """As the user would type it."""
        return files.shown(self.claims[0].path)


@dataclass
class Plan:
    findings: list[Finding] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    blocked: list[Output] = field(default_factory=list)  # those that need --force; each has a finding
    orphans: dict[Path, str] = field(default_factory=dict)  # each with its text
    deletions: dict[Path, str] = field(default_factory=dict)  # with --prune, the orphans are here instead

    @property
    def changes(self) -> list[Output]:
        """The outputs that are missing or stale."""
        return [output for output in self.outputs if not output.is_current]


@remembering()
def make_plan(
    project: Project, paths: Sequence[Path], folder: Path | None = None, *, force: bool = False, prune: bool = False
) -> Plan:
    """The plan for some specs, or for all of them. With `folder`, the outputs go there instead of under the root."""
    destination = files.real(folder) if folder else None
    specs = sources.select(paths, project, sources.Search.SPECS)
    plan_batch = partial(plan_files, project=project, destination=destination, are_given=bool(paths))
    marked = cache(partial(possibly_marked, project, destination or project.root, specs))
    parts = list(mapped_in_batches(plan_batch, specs, meanwhile=None if paths else marked))
    plan = _combine(parts, force=force)
    if not paths:
        claims = [claim for part in parts for claim in part.claims]
        broken = {part.name for part in parts if errors(part.findings)}
        orphans = find_orphans(project, destination or project.root, marked(), claims, broken)
        (plan.deletions if prune else plan.orphans).update(orphans.files)
        plan.findings += orphans.findings
    return plan


def plan_for_spec(spec: ReviewedSpec) -> Plan:
    """The plan for one spec that has been read. It keeps the text of every output."""
    return _combine([plan_spec(spec)], force=False)


def carry_out(plan: Plan, project: Project) -> None:
    """Raises `OpgenError`, and changes nothing, if that would lose an edit that was made after the plan."""
    with files.locked(project.root):
        changes = [_with_edits_around_regions(change) for change in plan.changes]
        expected = {change.path: change.old for change in changes}
        files.write({change.path: change.text for change in changes}, {**expected, **plan.deletions})
        files.delete(plan.deletions)
    beside = (path for output in plan.outputs for path in (output.path, output.spec))
    files.remove_leftovers(path.parent for path in (*beside, *plan.orphans, *plan.deletions, project.root / FILE_NAME))


def _with_edits_around_regions(output: Output) -> Output:
    """Another run, as under `make -j`, may have filled other regions of the file."""
    if not all(claim.bodies and claim.text == claim.old for claim in output.claims):
        return output
    text = files.read_output(output.path)
    if text is None or text == output.old:
        return output
    regions = find_regions(text, output.path, CommentStyle.of_file(output.path.name))
    return output._replace(old=text, text=_filled(text, regions, output.claims))


def _combine(parts: Sequence[SpecPlan], *, force: bool) -> Plan:
    plan = Plan([finding for part in parts for finding in part.findings])
    by_file: dict[str, list[Claim]] = {}
    for part in parts:
        for claim in part.claims:
            claims = by_file.setdefault(str(claim.path).casefold(), [])  # some file systems ignore letter case
            if not claims or not _is_same_shared_output(claim, claims[0]):
                claims.append(claim)
    clashing: set[Path] = set()
    for claims in by_file.values():
        objections = [claim.objection for claim in claims if claim.objection and not force]
        if clashes := list(_clashes(claims)):
            plan.findings += clashes
            clashing.update(claim.spec for claim in claims)
            continue
        plan.findings += objections
        try:
            (plan.blocked if objections else plan.outputs).append(_output(claims))
        except OpgenError as error:
            plan.findings += error.findings
    plan.findings += _lost_registrations(parts)
    ops = [part.op for part in parts if part.op]
    for duplicate in [*duplicate_ops(ops), *duplicate_bindings(ops)]:
        if duplicate.op.location.path not in clashing:  # the clash has the same cause
            plan.findings += duplicate.op.project.lint.reported([duplicate.finding])
    return plan


def _is_same_shared_output(claim: Claim, other: Claim) -> bool:
    return claim.is_shared and other.is_shared and (claim.path, claim.text) == (other.path, other.text)


def _clashes(claims: Iterable[Claim]) -> Iterator[Finding]:
    """Different claims can be on one file only if each has its own regions in it."""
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
    claim = next((claim for claim in claims if not claim.is_current), claims[0])
    text = _filled(claim.text, claim.regions, claims) if claim.bodies else claim.text
    return Output(claim.output, claim.spec, text, claim.is_current, claim.old, claims)


def _filled(text: str, regions: Sequence[Region], claims: Sequence[Claim]) -> str:
    """`text` with the claims' bodies. A claim may have read the file at another time, if its own regions are equal."""
    bodies = {}
    for claim in claims:
        if [region.name for region in regions] != [region.name for region in claim.regions]:
            raise OpgenError(files.changed_meanwhile(claim.path))
        for then, now in zip(claim.regions, regions, strict=True):
            if then not in claim.bodies:
                continue
            bodies[now] = claim.bodies[then]
            found = text[now.start : now.end]
            if found != claim.text[then.start : then.end] and not files.is_same_text(found, bodies[now]):
                raise OpgenError(files.changed_meanwhile(claim.path))
    return fill_regions(text, bodies)


def _lost_registrations(parts: Sequence[SpecPlan]) -> Iterator[Finding]:
    """Those that the run would delete, and that none of its specs generates. Even --force does not delete them."""
    hint = (
        "move that code to another file, state it in a spec, or list this output under 'skip'; "
        "if another spec generates it, render both; if nothing needs it, delete it by hand"
    )
    for part in parts:
        for claim in part.claims:
            lost = [each for each in claim.removes if not _is_generated(each.registered, part, parts)]
            if lost:
                names = listing(list(dict.fromkeys(str(each.registered) for each in lost)))
                message = f"{claim.spec} would delete what this file registers and nothing else generates: {names}"
                yield Finding("foreign-file", lost[0].location, message, hint)


def _is_generated(registered: Registered, remover: SpecPlan, parts: Sequence[SpecPlan]) -> bool:
    """An op in a folder such as experimental/ does not stand in for the usual op of that name."""
    return any(
        registered in registered_in(text)
        for part in parts
        if part.op and remover.op and part.op.build.variants == remover.op.build.variants
        if part is remover or part.op.type == registered.op
        for claim in part.claims
        for text in _generated_code(claim)
    )


def _generated_code(claim: Claim) -> list[str]:
    if CommentStyle.of_file(claim.output) is not CommentStyle.CPP:
        return []
    if claim.bodies:
        return list(claim.bodies.values())
    return [claim.text or files.read_output(claim.path) or ""]  # a claim that is up to date does not keep its text
