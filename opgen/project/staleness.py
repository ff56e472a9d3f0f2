"""A plan's differences from the disk, as findings and as diffs."""

import difflib
from collections.abc import Iterator
from pathlib import Path

from opgen.base import files
from opgen.base.findings import Finding, Location
from opgen.project.plan import Change


def out_of_date(change: Change) -> Finding:
    """A finding at the first line that differs."""
    old = files.read_output(change.path)
    if old is None:
        message = f"{change.spec} has not been rendered to this file"
        return Finding("missing-output", Location(change.path), message, "run 'opgen render'")
    lines, wanted = old.split("\n"), change.text.split("\n")
    pairs = zip(lines, wanted, strict=False)
    row = next((row for row, (a, b) in enumerate(pairs) if a != b), min(len(lines), len(wanted)) - 1)
    hint = "run 'opgen render'; a change made here by hand belongs in the spec"
    location = Location(change.path, row + 1, 1, lines[row])
    return Finding("stale-output", location, f"this file is not what {change.spec} renders", hint)


def orphaned(path: Path, *, lenient: bool = False) -> Finding:
    hint = "delete it with 'opgen render --prune', or it may still be compiled"
    return Finding("orphaned-output", Location(path), "no spec renders this file any more", hint, lenient=lenient)


def unified_diff(change: Change) -> Iterator[str]:
    """The lines of a patch that brings a stale file up to date."""
    old = files.read_output(change.path)
    if old is not None:
        before, after = (text.removesuffix("\n").split("\n") for text in (old, change.text))
        name = change.path.as_posix()
        yield from difflib.unified_diff(before, after, f"a/{name}", f"b/{name}", lineterm="")
