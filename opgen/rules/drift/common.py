"""What the comparisons with hand-written files share."""

from collections.abc import Sequence
from typing import NamedTuple

from opgen.base.findings import Finding, Location, OpgenError
from opgen.base.words import listing, plural
from opgen.model.definition import Where
from opgen.rules.problem import NOUNS

HINT = "fix the file that is wrong"


class NamesDifference(NamedTuple):
    position: int  # the first at which the lists differ
    here: Where  # our name at that position, or our last one
    message: str


def compare_names(part: Where, ours: Sequence[str], theirs: Sequence[str], other_file: str) -> NamesDifference | None:
    """`part` is the place of our inputs, outputs or attributes."""
    if list(ours) == list(theirs):
        return None
    noun = NOUNS[part[-1]]
    position = 0
    while position < min(len(ours), len(theirs)) and ours[position] == theirs[position]:
        position += 1
    shared = set(ours) & set(theirs)
    only_here = [name for name in ours if name not in shared]
    only_there = [name for name in theirs if name not in shared]
    if only_here and only_there:
        message = f"the {noun}s have {listing(only_here)} here, but {listing(only_there)} in the {other_file}"
    elif only_here:
        message = f"the {other_file} is missing the {plural(noun, len(only_here))} {listing(only_here)}"
    elif only_there:
        message = f"only the {other_file} has the {plural(noun, len(only_there))} {listing(only_there)}"
    else:
        message = f"the {noun}s are {listing(ours)} here, but {listing(theirs)} in the {other_file}"
    return NamesDifference(position, (*part, ours[min(position, len(ours) - 1)]) if ours else (), message)


def unreadable(error: OpgenError) -> Finding:
    cause = error.findings[0]
    return not_compared(cause.location, cause.message, cause.hint)


def not_compared(location: Location, reason: str, hint: str) -> Finding:
    """About a file, or a part of one, that could not be read."""
    return Finding("unreadable-sibling", location, f"not compared with the op: {reason}", hint)
