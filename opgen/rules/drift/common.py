"""What the comparisons share."""

from collections.abc import Sequence

from opgen.base.findings import Finding, OpgenError
from opgen.base.words import listing

HINT = "mend whichever is wrong"


def names_fault(noun: str, ours: Sequence[str], theirs: Sequence[str], other: str) -> tuple[int, str] | None:
    """The first position at which two lists of names part, and how they differ."""
    if ours == theirs:
        return None
    index = next((i for i, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b), min(len(ours), len(theirs)))
    here, there = [name for name in ours if name not in theirs], [name for name in theirs if name not in ours]
    if not here and not there:
        return index, f"the {noun}s are {listing(ours)} here, but {listing(theirs)} in the {other}"
    if here and there:
        return index, f"the {noun}s have {listing(here)} here, but {listing(there)} in the {other}"
    if here:
        return index, f"the {other} lacks the {noun}{'s' * (len(here) > 1)} {listing(here)}"
    return index, f"only the {other} has the {noun}{'s' * (len(there) > 1)} {listing(there)}"


def unreadable(error: OpgenError) -> Finding:
    cause = error.findings[0]
    return Finding("unreadable-sibling", cause.location, f"not compared with the op: {cause.message}", cause.hint)
