"""Registrations that a run would delete, and that none of its specs generates. Even --force does not delete those."""

from collections.abc import Iterator, Sequence

from opgen.base import files
from opgen.base.comments import CommentStyle
from opgen.base.findings import Finding
from opgen.base.words import listing
from opgen.project.ownership import Claim
from opgen.project.spec_plan import SpecPlan
from opgen.siblings.registrations import Registered, registered_in

_HINT = (
    "move that code to another file, state it in a spec, or list this output under 'skip'; "
    "if another spec generates it, render both; if nothing needs it, delete it by hand"
)


def lost_registrations(parts: Sequence[SpecPlan]) -> Iterator[Finding]:
    for part in parts:
        for claim in part.claims:
            lost = [each for each in claim.removes if not _is_generated(each.registered, part, parts)]
            if lost:
                names = listing(list(dict.fromkeys(str(each.registered) for each in lost)))
                message = f"{claim.spec} would delete what this file registers and nothing else generates: {names}"
                yield Finding("foreign-file", lost[0].location, message, _HINT)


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
