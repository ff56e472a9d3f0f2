"""A plan's differences from the disk, as findings and as diffs."""

import difflib
from collections.abc import Iterator
from pathlib import Path

from opgen.base import files
from opgen.base.findings import Finding, Location
from opgen.project.plan import Output


def out_of_date(output: Output) -> Finding:
    """A finding at the first line that differs."""
    if output.old is None:
        message = f"this file has not been generated from {output.spec} yet"
        return Finding("missing-output", Location(output.path), message, "run 'opgen render'")
    lines, wanted = _lines(output.old), _lines(output.text)
    last = min(len(lines), len(wanted)) - 1
    row = next((row for row in range(last) if lines[row] != wanted[row]), last)
    hint = (
        "run 'opgen render'; an upgrade of opgen can also cause this; "
        "if you edited this file by hand, make that change in the spec first"
    )
    location = Location(output.path, row + 1, 1, lines[row])
    return Finding("stale-output", location, f"this file differs from what {output.spec} generates", hint)


def orphaned(path: Path, *, lenient: bool = False) -> Finding:
    hint = "delete it with 'opgen render --prune', or it may still be compiled"
    return Finding("orphaned-output", Location(path), "no spec generates this file any more", hint, lenient=lenient)


def unified_diff(output: Output) -> Iterator[str]:
    """The lines of a patch that brings a stale file up to date."""
    if output.old is not None:
        name = output.path.as_posix()
        yield from difflib.unified_diff(_lines(output.old), _lines(output.text), f"a/{name}", f"b/{name}", lineterm="")


def _lines(text: str) -> list[str]:
    return files.normalised(text).removesuffix("\n").split("\n")
