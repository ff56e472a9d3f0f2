"""Leave a hand-written file to its authors when a spec cannot reproduce it."""

from dataclasses import replace

from opgen.base.findings import Finding, Location
from opgen.base.words import listing
from opgen.model.definition import Definition

_SKIP = ("skip",)


class NotAdoptedError(Exception):
    """A spec cannot reproduce a prototype or a README's table. The message says why."""


def skip_output(definition: Definition, kind: str, location: Location, reason: str) -> Definition:
    hint = f"the spec lists {kind} under 'skip', so opgen does not change this file"
    finding = Finding("not-adopted", location, f"the {kind} file is not taken over: {reason}", hint)
    return with_skipped(definition, [kind], reason, finding)


def with_skipped(definition: Definition, kinds: list[str], reason: str, *findings: Finding) -> Definition:
    """The reason becomes a comment at `skip` in the spec."""
    lines = [*definition.remarks.get(_SKIP, "").splitlines(), f"{listing(kinds)}: {reason}"]
    return replace(
        definition,
        rendering=replace(definition.rendering, skip=definition.rendering.skip.union(kinds)),
        remarks={**definition.remarks, _SKIP: "\n".join(lines)},
        findings=(*definition.findings, *findings),
    )
